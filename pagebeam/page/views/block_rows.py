"""A page's blocks, each with its kind, its verdict and the reason for that."""

import numpy as np

from pagebeam.page.chrome.verdicts import REASONS
from pagebeam.page.chrome.zones import CONTENT, REGIONS
from pagebeam.page.columns import END, Choices, Columns, Numbers, Texts
from pagebeam.page.kernels.rows import Ints
from pagebeam.page.scan.scan import Scan
from pagebeam.page.values import Block

KINDS = ("paragraph", "quote", "item", "cell", "code", "heading")  # of two that fit a block, the later counts


def kinds_of(scan: Scan) -> Ints:
    """Return each block's index into `KINDS`."""
    blocks, containers = scan.blocks.array, scan.containers.array
    around = blocks["container"]
    tests = (
        containers["quote_depth"][around],
        containers["item"][around],
        blocks["row"],
        blocks["is_code"],
        blocks["level"],
    )
    kinds = np.zeros(len(blocks), np.int64)
    for kind, fits in enumerate(tests, 1):
        kinds[fits > 0] = kind
    return kinds


def read_blocks(scan: Scan) -> Columns[Block]:
    """Return the blocks of a judged page that are not hidden."""
    is_shown = ~scan.blocks.array["is_hidden"]
    blocks = scan.blocks.array[is_shown]
    ranges = zip(blocks["start"].tolist(), blocks["end"].tolist(), strict=True)
    columns = (
        Choices(kinds_of(scan)[is_shown], KINDS),
        Texts(END.encode().join([*(scan.text[start:end] for start, end in ranges), b""])),
        blocks["in_content"].copy(),
        Choices(np.where(blocks["in_content"], CONTENT, blocks["region"]), REGIONS),
        Numbers(np.where(blocks["is_scored"], blocks["score"], -1)),
        Choices(blocks["reason"].copy(), REASONS),
    )
    return Columns(Block, len(blocks), columns)
