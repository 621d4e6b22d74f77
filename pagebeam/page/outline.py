"""Finding headings in content that another parser wrote."""

from collections import defaultdict, deque
from collections.abc import Iterable

from pagebeam.page.values import Heading


def locate(headings: Iterable[Heading], content: str) -> list[Heading]:
    """Return the headings, each placed at the next line that has its words. One that no line has is chrome.

    >>> [heading.content_offset for heading in locate([Heading(2, "Rig"), Heading(2, "Oars")], "Rig it.\\n## Rig")]
    [8, None]
    """
    lines: dict[str, deque[int]] = defaultdict(deque)
    offset = 0
    for line in content.split("\n"):
        lines[_bare(line)].append(offset)
        offset += len(line) + 1
    located, last = [], -1
    for heading in headings:
        offsets = lines[_bare(heading.text)] if heading.in_content else deque()
        while offsets and offsets[0] <= last:
            offsets.popleft()
        last = offsets[0] if offsets else last
        located.append(heading._replace(in_content=bool(offsets), content_offset=last if offsets else None))
    return located


def _bare(line: str) -> str:
    """Return a line without the marks that a text format puts around a heading."""
    return " ".join(line.split()).strip("#>*_= ") or line
