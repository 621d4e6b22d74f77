"""A page's content, cut into passages for search and embeddings."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

from pagebeam.page.chunk_guides import Guides, Spans
from pagebeam.page.outline import locate
from pagebeam.page.values import Heading, Page, Span

CHUNK_SIZE = 1000  # code points: about 250 tokens of English

_LONGEST_LABEL = 300  # a title, heading or anchor is repeated in each chunk, so a huge one would multiply the page
_LONGEST_HEADER = 1000
_FRAGMENT_SIGNS = "!#$%&'()*+,/:;=?@[\\]^{|}"  # those that a browser leaves as they are
_NEXT_TEXT = re.compile(r"\S|\Z").search

# The last place to cut in a stretch: after a sentence, else after a clause of a script without spaces or after a word.
_LAST_STOPS = (
    re.compile(r".*(?:[.!?…؟।։።][\"'”’»)\]]{0,2}(?=\s(?![a-z]))|[。！？][」』”）]?(?=.))", re.S).match,
    re.compile(r".*(?:[、，；\u200b](?=.)|(?=\s))", re.S).match,
)


class Chunk(NamedTuple):
    """A passage. `text` is the slice of `Page.content` that starts at `content_offset`.

    `starts_in` is `code` or `table` if the passage goes on with one. `table_header` is then the table's first row.
    """

    url: str | None
    title: str | None
    heading_path: Sequence[str]
    text: str
    content_offset: int
    starts_in: str | None = None
    table_header: str | None = None


def chunks_of(page: Page, size: int = CHUNK_SIZE) -> list[Chunk]:
    """Return the content in passages of at most `size` code points, with only white space left out between them.

    >>> page = Page(content="# Tides\\n\\nThey rise. They fall.", headings=[Heading(1, "Tides", content_offset=0)])
    >>> [(chunk.heading_path, chunk.text) for chunk in chunks_of(page, 20)]
    [(['Tides'], '# Tides\\n\\nThey rise.'), (['Tides'], 'They fall.')]
    """
    if size < 1:
        raise ValueError(f"size must be at least 1, not {size!r}")
    content, title = page.content or "", page.title[:_LONGEST_LABEL] if page.title else None
    headings = [heading for heading in page.headings if heading.in_content]
    if any(heading.content_offset is None for heading in headings):  # as from a user's own parser
        headings = locate(headings, content)
    chunks, guides = [], Guides(page)
    for path, start, body, end in _sections(content, headings):
        names = [heading.text[:_LONGEST_LABEL] for heading in path]
        while (start := _text_from(content, start)) < end:
            stop = end if end - start <= size else _cut_between(content, guides.entries, max(start, body), start + size)
            url = _nearest_url(page.url, path, guides.anchored.around(start))
            text = content[start:stop].rstrip()
            chunks.append(Chunk(url, title, names, text, start, *_continued(content, guides, start)))
            start = stop
    return chunks


def _sections(content: str, headings: Sequence[Heading]) -> Iterator[tuple[list[Heading], int, int, int]]:
    """Yield each section's headings from the top, and where it starts, where its body starts, and where it ends.

    A heading with nothing under it but a lower heading goes with that one, as it would be no passage by itself.
    """
    path: list[Heading] = []
    start = body = 0
    for heading in headings:
        offset = heading.content_offset
        if offset is None or not (start <= offset < len(content) and body <= _text_from(content, offset)):
            continue
        if offset > body or (path and heading.level <= path[-1].level):
            yield path, start, body, offset
            start = offset
        path = [*(above for above in path if above.level < heading.level), heading]
        found = content.find(heading.text, offset, offset + len(heading.text) + _LONGEST_LABEL)
        body = _text_from(content, found + len(heading.text) if found >= 0 else offset)
    yield path, start, body, len(content)


def _nearest_url(url: str | None, path: list[Heading], span: Span | None) -> str | None:
    """Return the URL that leads to the nearest anchor: that of a heading above a chunk, or of the span around it."""
    places = [(heading.content_offset or 0, heading.anchor) for heading in reversed(path)]
    places += [(span.start, span.anchor)] if span else []
    for _, anchor in sorted(places, key=lambda place: -place[0]):
        if url and anchor and len(anchor) <= _LONGEST_LABEL:
            return f"{url.partition('#')[0]}#{quote(anchor, _FRAGMENT_SIGNS, errors='replace')}"
    return url or None


def _continued(content: str, guides: Guides, start: int) -> tuple[str | None, str | None]:
    """Return what a chunk starts in the middle of, and the header of the table around it."""
    code, table = guides.code.around(start), guides.tables.around(start)
    in_table = table is not None and table.start < start
    header = content[table.start : min(table.body, table.start + _LONGEST_HEADER)] if table and in_table else ""
    return "code" if code and code.start < start else "table" if in_table else None, header.strip() or None


def _cut_between(content: str, entries: Spans, least: int, most: int) -> int:
    """Return where to end a chunk: before an entry that does not fit, and not between a term and its description."""
    if (own := entries.around(least)) and least < own.body < most:
        least = own.body
    for entry in entries.starting(least, most):
        if entry.start <= least:
            least = entry.body if least < entry.body < most else least
        elif _text_from(content, most) < entry.end:
            return entry.start
    return _cut(content, least, most)


def _text_from(content: str, start: int) -> int:
    found = _NEXT_TEXT(content, start)
    assert found is not None
    return found.start()


def _cut(content: str, least: int, most: int) -> int:
    """Return the best place after `least` and up to `most` at which to end a chunk."""
    for joint in ("\n\n", "\n"):
        if (found := content.rfind(joint, least, most + len(joint))) > least:
            return found
    for last_stop in _LAST_STOPS:
        if (match := last_stop(content, least, most + 1)) and least < match.end() <= most:
            return match.end()
    # Text with no break in it is cut anywhere but between a letter and its marks.
    return next((cut for cut in range(most, least, -1) if unicodedata.category(content[cut])[0] != "M"), most)
