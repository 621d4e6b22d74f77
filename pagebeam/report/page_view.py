"""The report on one page: each block with its verdict, beside the page's metadata, outline and links."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from pagebeam.archives.record import Record
from pagebeam.job.settings.definitions import Settings
from pagebeam.page.values import Block, Page
from pagebeam.report.one_record import parse_record
from pagebeam.report.rendering import render
from pagebeam.schemas.parsed import Parsed

_SHORT_BLOCK = 60

_Placed = tuple[int, Block]  # with its position


class _Run(NamedTuple):
    """Neighbouring blocks of one region, in the rows that show them."""

    region: str
    in_content: bool
    rows: list[list[_Placed]]
    size: int


def page_report(records: Iterable[Record], settings: Settings, stored: str | None = None) -> str:
    """Return the report on the first record whose content is the `stored` one of an output, or else on the first."""
    record, page = _choose(records, replace(settings, extras=("blocks",)), stored)
    runs = []
    for (region, in_content), members in groupby(enumerate(page.blocks), lambda m: (m[1].region, m[1].in_content)):
        blocks = list(members)
        rows = [list(row) for _, row in groupby(blocks, _row_key)]
        runs.append(_Run(region, in_content, rows, sum(len(block.text) for _, block in blocks)))
    outline = list(zip(page.headings, _heading_positions(page), strict=True))
    return render(
        "page.html",
        record=record,
        page=page,
        settings=settings,
        runs=runs,
        outline=outline,
        levels={position: heading.level for heading, position in outline},
        differs=stored is not None and stored != (page.content or ""),
    )


def _row_key(placed: _Placed) -> object:
    """Short blocks of chrome with the same verdict share a row, or a long menu would bury the content."""
    position, block = placed
    if block.in_content or block.kind == "heading" or len(block.text) > _SHORT_BLOCK:
        return position
    return block.kind, block.reason, None if block.score is None else round(block.score, 2)


def _choose(records: Iterable[Record], settings: Settings, stored: str | None) -> Parsed:
    first = None
    for record in records:
        parsed = parse_record(record, settings)
        if (parsed.page.content or "") == stored:
            return parsed
        first = first or parsed
    assert first is not None
    return first


def _heading_positions(page: Page) -> list[int | None]:
    """Return the block of each heading. One that is hidden, or only an image, has none."""
    waiting: dict[tuple[str, bool], deque[int]] = defaultdict(deque)
    for position, block in enumerate(page.blocks):
        if block.kind == "heading":
            waiting[block.text.replace("\n", " "), block.in_content].append(position)
    queues = (waiting[heading.text, heading.in_content] for heading in page.headings)
    return [queue.popleft() if queue else None for queue in queues]
