"""A page's content, cut into passages for search and embeddings."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

from pagebeam.page.outline import locate
from pagebeam.page.values import Heading, Page

CHUNK_SIZE = 1000  # code points: about 250 tokens of English

_LONGEST_LABEL = 300  # a title, heading or anchor is repeated in each chunk, so a huge one would multiply the page
_FRAGMENT_SIGNS = "!#$%&'()*+,/:;=?@[\\]^{|}"  # those that a browser leaves as they are
_NEXT_TEXT = re.compile(r"\S|\Z").search

# The last place to cut in a stretch: after a sentence, else after a clause of a script without spaces or after a word.
_LAST_STOPS = (
    re.compile(r".*(?:[.!?…؟।։።][\"'”’»)\]]{0,2}(?=\s(?![a-z]))|[。！？][」』”）]?(?=.))", re.S).match,
    re.compile(r".*(?:[、，；\u200b](?=.)|(?=\s))", re.S).match,
)


class Chunk(NamedTuple):
    """A passage. `text` is the slice of `Page.content` that starts at `content_offset`."""

    url: str | None
    title: str | None
    heading_path: Sequence[str]
    text: str
    content_offset: int


def chunks_of(page: Page, size: int = CHUNK_SIZE) -> list[Chunk]:
    """The content in passages of at most `size` code points, with only white space left out between them.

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
    chunks = []
    for path, start, body, end in _sections(content, headings):
        url, names = _section_url(page.url, path), [heading.text[:_LONGEST_LABEL] for heading in path]
        while (start := _text_from(content, start)) < end:
            stop = end if end - start <= size else _cut(content, max(start, body), start + size)
            chunks.append(Chunk(url, title, names, content[start:stop].rstrip(), start))
            start = stop
    return chunks


def _sections(content: str, headings: Sequence[Heading]) -> Iterator[tuple[list[Heading], int, int, int]]:
    """Each section's headings from the top, and where it starts, where its body starts, and where it ends.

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


def _section_url(url: str | None, path: list[Heading]) -> str | None:
    """The URL that leads to the innermost heading that has an anchor."""
    for heading in reversed(path):
        if url and heading.anchor and len(heading.anchor) <= _LONGEST_LABEL:
            return f"{url.partition('#')[0]}#{quote(heading.anchor, _FRAGMENT_SIGNS, errors='replace')}"
    return url or None


def _text_from(content: str, start: int) -> int:
    found = _NEXT_TEXT(content, start)
    assert found is not None
    return found.start()


def _cut(content: str, least: int, most: int) -> int:
    """The best place after `least` and up to `most` at which to end a chunk."""
    for joint in ("\n\n", "\n"):
        if (found := content.rfind(joint, least, most + len(joint))) > least:
            return found
    for last_stop in _LAST_STOPS:
        if (match := last_stop(content, least, most + 1)) and least < match.end() <= most:
            return match.end()
    # Text with no break in it is cut anywhere but between a letter and its marks.
    return next((cut for cut in range(most, least, -1) if unicodedata.category(content[cut])[0] != "M"), most)
