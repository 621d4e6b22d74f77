"""Blocks, written out as a page's text."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.ranges import Ints, Mask, running, where
from pagebeam.page.layout.shapes import Shapes

_DEEPEST_MARK = 8  # deeper quotes and lists are written at this depth, or the marks could outgrow the page
_WIDEST_GAP = 32  # likewise for empty cells
_BACKTICKS = re.compile("`{3,}")


class Written(NamedTuple):
    """The text of each page, and where each block's line starts in it, in code points (-1 for a block left out)."""

    texts: list[str | None]
    offsets: Ints


def write(layout: Layout, shapes: Shapes, blocks: Ints) -> Written:
    """Write the given blocks of each page."""
    offsets = np.full(len(layout.starts), -1)
    bounds = blocks.searchsorted(layout.pages)
    if not len(blocks):
        return Written([None] * (len(bounds) - 1), offsets)
    texts = layout.texts(blocks)
    is_first = np.zeros(len(blocks) + 1, np.bool_)
    is_first[bounds] = True
    joints, marks = _joints_and_marks(shapes, blocks, is_first[:-1], texts)

    parts = [""] * (3 * len(blocks))
    parts[::3], parts[1::3], parts[2::3] = joints, marks, texts
    before = running(np.fromiter(map(len, parts), np.intp, len(parts)))
    offsets[blocks] = before[1::3] - before[3 * bounds[:-1]].repeat(np.diff(bounds))
    return Written(["".join(parts[3 * start : 3 * end]) or None for start, end in pairwise(bounds.tolist())], offsets)


def _joints_and_marks(shapes: Shapes, blocks: Ints, is_first: Mask, texts: list[str]) -> tuple[list[str], ...]:
    """What parts each block from the one before, and what starts its line. Rewrites `texts` that span lines."""

    def continues(groups: Ints) -> Mask:
        same: Mask = (groups >= 0) & ~is_first
        same[1:] &= groups[1:] == groups[:-1]
        return same

    levels, items, rows = shapes.levels[blocks], shapes.items[blocks], shapes.rows[blocks]
    is_code = shapes.is_code[blocks]
    quotes, columns = np.minimum(shapes.quotes[blocks], _DEEPEST_MARK), shapes.columns[blocks]
    in_row, in_item = continues(rows), continues(items)
    stands_apart = (levels > 0) | is_code
    is_line = continues(np.where(rows >= 0, shapes.tables[blocks], -1))
    is_line |= continues(np.where(stands_apart, -1, shapes.lists[blocks]))
    joints = np.array(["\n\n", "\n", "", " "], object)[np.where(is_first, 2, np.where(in_row, 3, is_line))]

    # Blocks that look alike share one mark, so that Python is asked once for each look and not for each block.
    first_of_item = np.zeros(len(blocks), np.bool_)
    first_of_item[np.unique(items, return_index=True)[1]] = True
    is_item = (items >= 0) & ~stands_apart & (rows < 0)
    indents = np.minimum(np.maximum(shapes.list_depths[blocks], 1), _DEEPEST_MARK) * is_item
    numbers = (shapes.numbers[blocks] + 2) * (is_item & first_of_item & ~in_item)
    gaps = np.minimum(columns - np.append(0, columns[:-1]) * in_row, _WIDEST_GAP) * (rows >= 0)
    looks = np.where(in_row, 7, levels + (quotes << 3) + (indents << 7)) + (gaps << 11) + (numbers << 17)
    distinct, which = np.unique(looks, return_inverse=True)
    marks = np.array([_mark(look) for look in distinct.tolist()], object)[which].tolist()

    for block in where(is_code).tolist():
        fence = "`" * max([3, *(len(run) + 1 for run in _BACKTICKS.findall(texts[block]))])
        texts[block] = f"{fence}\n{texts[block]}\n{fence}"
    for block in where((rows >= 0) | (levels > 0)).tolist():
        texts[block] = texts[block].replace("\n", " ")
    for block in where(quotes > 0).tolist():
        texts[block] = texts[block].replace("\n", "\n" + "> " * quotes[block])
    return joints.tolist(), marks


def _mark(look: int) -> str:
    level, quotes, indent, gap, number = look & 7, look >> 3 & 15, look >> 7 & 15, look >> 11 & 63, look >> 17
    if level == 7:
        return "| " * gap
    bullet = "" if not indent else "  " * (indent - 1) + ("  ", "- ", f"{number - 2}. ")[min(number, 2)]
    return "> " * quotes + ("#" * level + " " if level else "") + bullet + "| " * gap
