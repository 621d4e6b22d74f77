"""The view of one page: each block with its verdict and its selector, beside the page's metadata, outline and links."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from pagebeam.archives.record import Record
from pagebeam.job.markup import media_type_of
from pagebeam.job.settings.definitions import Settings
from pagebeam.media_types import PLAIN_TEXT
from pagebeam.page.analysis import Analysis
from pagebeam.page.scan import tables
from pagebeam.page.scan.scan import Scan
from pagebeam.page.values import Block, Heading, Page
from pagebeam.report.block_selectors import BlockSelector, BlockSelectors
from pagebeam.report.emptiness import why_empty
from pagebeam.report.matched_names import MatchedNames
from pagebeam.report.one_record import parse_record
from pagebeam.report.selector_uses import UserSelector, count_matches

_SHORT_BLOCK = 60  # characters


class ShownBlock(NamedTuple):
    """A block, with the score that it had to pass, its selectors, and the name that a rule matched."""

    position: int
    block: Block
    bar: float | None = None
    selector: BlockSelector | None = None
    narrower: str | None = None
    matched: str | None = None


class Run(NamedTuple):
    """Neighbouring blocks of one region, in the rows that show them. `size` is in characters."""

    region: str
    in_content: bool
    rows: list[list[ShownBlock]]
    size: int


@dataclass(frozen=True)
class PageView:
    """All that a report shows of one page. `differs` says that its content is not what the output holds."""

    record: Record
    page: Page
    settings: Settings
    runs: list[Run]
    outline: list[tuple[Heading, int | None]]
    matches: dict[UserSelector, int]
    why_empty: str | None
    has_selectors: bool
    differs: bool

    @property
    def levels(self) -> dict[int | None, int]:
        """The level of each heading, by the position of its block."""
        return {position: heading.level for heading, position in self.outline}


def view_of(records: Iterable[Record], settings: Settings, stored: str | None = None) -> PageView:
    """Return the view of the first record whose content is the `stored` one of an output, or else of the first."""
    record, page, scan = _choose(records, replace(settings, extras=("blocks",)), stored)
    # A parser of the user's may give other blocks than the scan has, and takes no selectors.
    has_own_blocks = bool(settings.parser or settings.structure_parser)
    has_selectors = scan is not None and not has_own_blocks and media_type_of(record) != PLAIN_TEXT
    if scan and has_selectors:
        blocks = _explained_blocks(page, scan)
    else:
        blocks = [ShownBlock(position, block) for position, block in enumerate(page.blocks)]
    runs = []
    for (region, in_content), group in groupby(blocks, lambda shown: (shown.block.region, shown.block.in_content)):
        members = list(group)
        rows = [list(row) for _, row in groupby(members, _row_key)]
        runs.append(Run(region, in_content, rows, sum(len(shown.block.text) for shown in members)))
    return PageView(
        record=record,
        page=page,
        settings=settings,
        runs=runs,
        outline=list(zip(page.headings, _heading_positions(page), strict=True)),
        matches=count_matches(record, settings.options),
        why_empty=None if page.content else why_empty(record, page, None if settings.text_extractor else scan),
        has_selectors=has_selectors,
        differs=stored is not None and stored != (page.content or ""),
    )


def _choose(records: Iterable[Record], settings: Settings, stored: str | None) -> tuple[Record, Page, Scan | None]:
    first = None
    for record in records:
        analyses: list[Analysis] = []
        page = parse_record(record, settings, analyses.append).page
        found = record, page, analyses[0].scan if analyses else None
        if (page.content or "") == stored:
            return found
        first = first or found
    assert first is not None
    return first


def _explained_blocks(page: Page, scan: Scan) -> list[ShownBlock]:
    selectors, names = BlockSelectors(scan), MatchedNames(scan)
    scanned = (row for row in scan.blocks if not row.is_hidden)
    return [
        ShownBlock(position, block, _bar_of(row), selectors.of(row), selectors.narrower(row), names.of(row))
        for position, (block, row) in enumerate(zip(page.blocks, scanned, strict=True))
    ]


def _bar_of(block: tables.Block) -> float | None:
    """Return the score that a block had to pass, or None if its score had no say."""
    return block.bar if block.is_scored and block.bar and not (block.is_kept or block.is_dropped) else None


def _row_key(shown: ShownBlock) -> object:
    """Return what the blocks of one row have in common. Short chrome shares rows, or menus would bury the content."""
    block = shown.block
    if block.in_content or block.kind == "heading" or len(block.text) > _SHORT_BLOCK:
        return shown.position
    numbers = [number and round(number, 2) for number in (block.score, shown.bar)]
    return block.kind, block.reason, numbers, shown.selector, shown.matched


def _heading_positions(page: Page) -> list[int | None]:
    """Return the block of each heading. One that is hidden, or only an image, has none."""
    waiting: dict[tuple[str, bool], deque[int]] = defaultdict(deque)
    for position, block in enumerate(page.blocks):
        if block.kind == "heading":
            waiting[block.text.replace("\n", " "), block.in_content].append(position)
    queues = (waiting[heading.text, heading.in_content] for heading in page.headings)
    return [queue.popleft() if queue else None for queue in queues]
