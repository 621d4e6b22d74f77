"""Lines of Markdown inside their quotes and list items."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from pagebeam.html.markdown.inline import fence_for
from pagebeam.html.numbering import NO_NUMBER

BREAK, NEW_LINE, BLANK_LINE = 1, 2, 3  # what stands between two lines; a `BREAK` stays inside one paragraph

_DEEPEST = 32  # deeper quotes and lists are written at this depth: parsers give up, and prefixes would outweigh text
_LANGUAGE = re.compile(r"(?:^|\s)(?:lang(?:uage)?-|highlight-(?:source-)?|brush: ?)(?!default\b|none\b)([\w+#.-]+)")


@dataclass(slots=True, eq=False)
class _List:
    last_item: "_Container | None" = None  # the last that was written
    written: int = -1  # the length of the output after the last line of one of its items


@dataclass(slots=True)
class _Container:
    items: _List | None  # None for a quote
    number: int = NO_NUMBER
    indent: str | None = None  # the prefix of its later lines, once the first is written


class Blocks:
    """Writes lines with the prefixes of what they are in. A container that gets no line leaves no trace."""

    def __init__(self, flat: bool) -> None:
        self.out: list[str] = []
        self.gap = 0
        self._flat = flat
        self._margin = 0  # the width of the last line's prefix
        self._open: list[_Container] = []
        self._lists: list[tuple[_List, int]] = [(_List(), 0)]  # each with the number of containers around it

    def start_quote(self) -> None:
        self._open.append(_Container(None))

    def start_item(self, number: int) -> None:
        items, depth = self._lists[-1]
        # An item that strays into another, through a table or a quote, does not carry on that one's numbers.
        stray = len(self._open) > depth and any(container.items is items for container in self._open[depth:])
        self._open.append(_Container(_List() if stray else items, number))

    def end_container(self) -> None:
        self._open.pop()

    def start_list(self) -> None:
        (outer, start), depth = self._lists[-1], len(self._open)
        # A list that stands directly in another belongs to the item before it.
        direct = depth == start or self._open[-1].items not in (None, outer)
        if direct and len(self._lists) > 1 and outer.last_item:
            self._open.append(outer.last_item)
        self._lists.append((_List(), depth))

    def end_list(self) -> None:
        del self._open[self._lists.pop()[1] :]

    def at_item_start(self) -> bool:
        return bool(self._open) and self._open[-1].indent is None and self._open[-1].items is not None

    def write(self, line: str, *more: str) -> None:
        """Write a line, and any more lines of the same block."""
        gap, self.gap = self.gap, 0
        first = rest = shared = ""
        in_item = fresh = False
        for container in self._shown() if self._flat or len(self._open) > _DEEPEST else self._open:
            if container.indent is not None:
                shared = first = first + container.indent
                in_item = container.items is not None
            else:
                items = container.items
                if items is not None and not fresh:
                    # Only a bullet or the number 1 can start a list right after a line of text.
                    can_start = container.number in (NO_NUMBER, 1) or self._margin > len(shared)
                    tight = items.written == len(self.out) or (self._after_item() if self._flat else in_item)
                    gap = NEW_LINE if tight and can_start else BLANK_LINE
                fresh = True
                marker = self._marker(container)
                container.indent = marker if items is None else " " * len(marker)
                first += marker
            rest += container.indent
        if self.out:
            self.out.append(f"\n{shared.rstrip()}\n" if gap == BLANK_LINE else "  \n" if gap == BREAK else "\n")
        self.out.append(first + line)
        self._margin = len(rest)
        if more:
            self.out.append("".join(f"\n{rest}{text}" if text else f"\n{rest.rstrip()}" for text in more))
        for container in self._open if len(self._open) <= _DEEPEST else self._shown():
            if container.items:
                container.items.written = len(self.out)

    def write_code(self, code: str, classes: Iterable[str]) -> None:
        """Write fenced code. Its language is the first that the `classes` of the elements around it name."""
        language, fence = _LANGUAGE.search(" ".join(classes)), fence_for(code, 3)
        lines = code.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        self.write(fence + (language[1] if language else ""), *lines, fence)
        self.gap = BLANK_LINE

    def _shown(self) -> list[_Container]:
        shown = self._open if len(self._open) <= _DEEPEST else [*self._open[: _DEEPEST - 1], self._open[-1]]
        if self._flat:
            flat = []
            for outer, inner in pairwise(shown):
                if not (outer.items and inner.items):
                    flat.append(outer)
                elif outer.indent:  # the inner item ends the outer one, whose later lines then stand alone
                    outer.indent = ""
            return flat + shown[-1:]
        return shown

    def _after_item(self) -> bool:
        return any(items.last_item for items, _ in self._lists[1:_DEEPEST])

    @staticmethod
    def _marker(container: _Container) -> str:
        items = container.items
        if items is None:
            return "> "
        items.last_item = container
        return "- " if container.number == NO_NUMBER else f"{container.number}. "
