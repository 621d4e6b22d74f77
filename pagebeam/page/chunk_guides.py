"""What guides the cuts and labels of chunks, beside the headings: entries, anchors, tables and code."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from operator import attrgetter

from pagebeam.page.values import Page, Span

_START = attrgetter("start")
_FENCES = re.compile(r"^(?:> )*+(`{3,}+)([^`\n]*+)$", re.M).finditer
_PIPE_TABLES = re.compile(
    r"^(?=[^|\n]*+\|)(.++\n(?=[ :-]*+\|)[ |:]*+-[ |:-]*+\n)(?:(?=[^|\n]*+\|).++\n?)*+", re.M
).finditer


class Spans:
    """Spans that may lie inside one another, in the order of their starts."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans = sorted(spans, key=_START)
        self._outer: list[int] = []  # for each span, the last one before it that is still open at its start, or -1
        for index, span in enumerate(self._spans):
            self._outer.append(self._last_open(index - 1, span.start))

    def around(self, offset: int) -> Span | None:
        """Return the innermost span that holds an offset, or None."""
        index = self._last_open(bisect_right(self._spans, offset, key=_START) - 1, offset)
        return self._spans[index] if index >= 0 else None

    def starting(self, least: int, most: int) -> list[Span]:
        """Return the spans that start from `least` up to `most`."""
        first, end = (bisect_right(self._spans, offset, key=_START) for offset in (least - 1, most))
        return self._spans[first:end]

    def _last_open(self, index: int, offset: int) -> int:
        while index >= 0 and self._spans[index].end <= offset:
            index = self._outer[index]
        return index


class Guides:
    """A page's spans by kind. An entry is one or more terms with their description.

    Code is told by its fences, and a Markdown table by its rule, so those are found in any parser's content.
    """

    def __init__(self, page: Page) -> None:
        content, spans = page.content or "", list(page.spans)
        entries = _entries(span for span in spans if span.kind == "term")
        tables = [span for span in spans if span.kind == "table"]
        if not tables and "|" in content and "--" in content:
            tables = [Span("table", found.start(), found.end(1), found.end()) for found in _PIPE_TABLES(content)]
        self.entries, self.tables, self.code = Spans(entries), Spans(tables), Spans(_code(content))
        self.anchored = Spans(span for span in (*(s for s in spans if s.kind != "term"), *entries) if span.anchor)


def _entries(terms: Iterable[Span]) -> list[Span]:
    """Return the terms with each one's end at the next of its list. Terms in a row share a description, and are one."""
    entries: list[Span] = []
    last_by_end: dict[int, int] = {}
    for term in terms:
        if (index := last_by_end.get(term.end)) is not None:
            last = entries[index]
            if last.body >= term.start:
                entries[index] = last._replace(body=term.body, anchor=last.anchor or term.anchor)
                continue
            entries[index] = last._replace(end=term.start)
        last_by_end[term.end] = len(entries)
        entries.append(term)
    return entries


def _code(content: str) -> Iterator[Span]:
    opening = None
    for fence in _FENCES(content) if "```" in content else ():
        if opening is None:
            opening = fence
        elif len(fence[1]) >= len(opening[1]) and not fence[2]:
            yield Span("code", opening.start(), opening.end(), fence.end())
            opening = None
