"""For each block of a page, a short CSS selector that `--keep` or `--drop` can take.

A name such as `div.feedback` is best, since it holds on a site's other pages too. Where the nearest name would take
much of the content along, the selector is a path such as `article > p:last-of-type`.
"""

import re
from collections import Counter, defaultdict
from itertools import accumulate
from typing import NamedTuple

from pagebeam.page.chrome.zones import IN_CERTAIN, IN_LIKELY
from pagebeam.page.scan.attributes import CLASS, DROP, ID, KEEP, ROLE
from pagebeam.page.scan.scan import Scan
from pagebeam.page.scan.tables import Block, Element
from pagebeam.page.scan.traits import BLOCK_LEVEL, HEADING, TEMPLATE
from pagebeam.report.css_names import escaped, split_classes, tag_of

_MOST_CONTENT = 1 / 3  # the share of the content that a name may match
_MOST_STEPS = 6  # of a path; a longer one is cut at its start, and may then match more
_LONGEST_NAME = 60
_SERIAL_NUMBER = re.compile(r"[0-9]{2}")  # as in `post-1234`, which no other page has
_ONE_A_PAGE = frozenset(("article", "h1", "main"))
_TELLING_TAGS = frozenset(
    ("address", "aside", "blockquote", "details", "dialog", "figcaption", "figure", "footer", "form", "header", "nav")
)


class BlockSelector(NamedTuple):
    """A selector, and the number of the page's blocks that it matches."""

    css: str
    blocks: int


class BlockSelectors:
    """Finds the selectors of one judged page, in time that grows with the page."""

    def __init__(self, scan: Scan) -> None:
        self._scan, self._elements = scan, scan.elements.listed()
        self._tags = [escaped(tag_of(scan, element)) for element in self._elements]
        self._names = [self._names_of(index) for index in range(len(self._elements))]
        self._matches: dict[str, list[int]] = defaultdict(list)
        self._siblings: Counter[tuple[int, str]] = Counter()  # how many children of an element a tag or name matches
        self._positions = []  # of each element among its siblings of the same tag, from 1
        for index, element in enumerate(self._elements):
            for name in {self._tags[index], *self._names[index]}:
                self._matches[name].append(index)
                self._siblings[element.parent, name] += 1
            self._positions.append(self._siblings[element.parent, self._tags[index]])
        self._shown_before = [0, *accumulate(int(not block.is_hidden) for block in scan.blocks)]
        self._content_before = [0, *accumulate(block.size * block.in_content for block in scan.blocks)]

        self._narrow = {name: found for name in self._matches if (found := self._if_narrow(name))}
        self._reachable: list[int] = []  # each element, or the `<template>` around it, into which no selector looks
        self._nearest: list[BlockSelector | None] = []
        for index, element in enumerate(self._elements):
            around = self._reachable[element.parent] if index else 0
            self._reachable.append(around if self._elements[around].tag == TEMPLATE else index)
            # The innermost of the user's selectors wins, so one further out would change nothing.
            inherited = self._nearest[element.parent] if index and not element.flags & (KEEP | DROP) else None
            self._nearest.append(self._own_selector(index) or inherited)

    def of(self, block: Block) -> BlockSelector:
        """Return a selector that matches an element around the whole block."""
        index = self._reachable[block.holder]
        if found := self._nearest[index]:
            return found
        index = self._unit_around(index, self._scan.containers[block.whole].element if block.whole else None)
        return BlockSelector(self._path_to(index), max(1, self._blocks_in(self._elements[index])))

    def narrower(self, block: Block) -> str | None:
        """Return a path that matches fewer blocks than `of` does, if there is one."""
        index = self._unit_around(self._reachable[block.holder], None)
        return self._path_to(index) if self._blocks_in(self._elements[index]) < self.of(block).blocks else None

    def _names_of(self, index: int) -> list[str]:
        """Return the selectors of one step that say what an element is, the most lasting first."""
        scan, element, tag = self._scan, self._elements[index], self._tags[index]
        names = [f"{tag}.{escaped(name)}" for name in split_classes(scan.value(element, CLASS))]
        if identifier := scan.value(element, ID):
            names.append(f"{tag}#{escaped(identifier)}")
        if (role := scan.value(element, ROLE) or "").isascii() and role.isalpha():
            names.append(f"{tag}[role={role}]")
        if tag in _TELLING_TAGS:
            names.append(tag)
        return [name for name in names if len(name) <= _LONGEST_NAME and not _SERIAL_NUMBER.search(_unescaped(name))]

    def _if_narrow(self, name: str) -> BlockSelector | None:
        """Return a name as a selector, unless it matches much of the content, words in a sentence, or unlike things."""
        blocks = content = end = 0
        ruled_out = set()
        for index in self._matches[name]:
            element = self._elements[index]
            if element.end_block == element.first_block and element.text_end > element.text_start:
                return None
            if element.end_block > max(element.first_block, end):  # it has blocks, and lies in no earlier match
                blocks += self._blocks_in(element)
                content += self._content_before[element.end_block] - self._content_before[element.first_block]
                ruled_out.add(element.zones & (IN_CERTAIN | IN_LIKELY) != 0)
                end = element.end_block
        is_narrow = blocks == 1 or (len(ruled_out) == 1 and content <= _MOST_CONTENT * self._content_before[-1])
        return BlockSelector(name, blocks) if is_narrow else None

    def _own_selector(self, index: int) -> BlockSelector | None:
        """Return the narrowest name of an element, unless it is inline and all of its parent."""
        element = self._elements[index]
        if not index or self._is_inline_filling(element):
            return None
        first = self._scan.blocks[element.first_block] if element.end_block > element.first_block else None
        # The id of a section is made from its heading, and says nothing of the kind of text that it holds.
        is_section = first is not None and first.level > 0 and first.in_content and not element.traits & HEADING
        found = [
            self._narrow[name]
            for name in self._names[index]
            if name in self._narrow and not (is_section and name.startswith(f"{self._tags[index]}#"))
        ]
        return min(found, key=lambda selector: ("\\" in selector.css, selector.blocks), default=None)

    def _unit_around(self, index: int, whole: int | None) -> int:
        """Return the element that a path should lead to: a block's list or table, or its paragraph."""
        while index and index != whole and not self._elements[index].flags & (KEEP | DROP):
            element = self._elements[index]
            is_in_whole = whole is not None and index > whole
            if not (is_in_whole or self._is_inline_filling(element)):
                break
            index = element.parent
        return index

    def _path_to(self, index: int) -> str:
        """Return the steps to an element from the nearest one around it that a name or a tag alone finds."""
        steps: list[str] = []
        while len(steps) < _MOST_STEPS:
            if not index:
                steps.append("body")
                break
            tag, parent = self._tags[index], self._elements[index].parent
            names = [*self._names[index], tag]
            anchors = names if tag in _ONE_A_PAGE else names[:-1]  # a lone `p` is not alone on the site's next page
            if unique := next((name for name in anchors if len(self._matches[name]) == 1), None):
                steps.append(unique)
                break
            step = next((name for name in reversed(names) if self._siblings[parent, name] == 1), None)
            position, count = self._positions[index], self._siblings[parent, tag]
            place = "first-of-type" if position == 1 else "last-of-type" if position == count else None
            steps.append(step or f"{tag}:{place or f'nth-of-type({position})'}")
            index = parent
        return " > ".join(reversed(steps))

    def _is_inline_filling(self, element: Element) -> bool:
        """Return whether an element is inline and holds all the text of its parent, as a menu entry's link does."""
        parent = self._elements[element.parent]
        return not element.traits & BLOCK_LEVEL and self._blocks_in(parent) == self._blocks_in(element)

    def _blocks_in(self, element: Element) -> int:
        return self._shown_before[element.end_block] - self._shown_before[element.first_block]


def _unescaped(name: str) -> str:
    """Return a name without its escapes by number, whose digits are not the page's."""
    return re.sub(r"\\[0-9a-f]{6}", "", name)
