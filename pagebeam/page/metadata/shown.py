"""The places where a page shows its author and its date: around its headline, and at both ends of its text."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pagebeam.page.chrome.rules import Rules
from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.names import AUTHOR, COMMENT, DATE, PROPERTY
from pagebeam.page.layout.ranges import Ints, Mask, covered, where

FAR = 99  # the distance of a block that is near none of the places
END = 40  # distances from this one up lie at the end of the text
_LEAST_PARAGRAPH, _LONGEST_LINE = 120, 200  # bytes
_MOST_HINTS, _MOST_LINES = 12, 24
_OTHER_ITEMS = ("comment", "review", "answer", "listitem", "imageobject")
_PROFILES = (
    "/author",
    "/autor",
    "/auteur",
    "/profil",
    "/staff/",
    "/contributor",
    "/writer",
    "/user",
    "/member",
    "/by/",
)


class Hint(NamedTuple):
    """An element whose names, or whose target, suggest an author or a date."""

    distance: int
    element: int
    block: int
    itemprop: str


class Shown:
    """Each block of a batch has a distance from the places of its page; lookups give the nearest first."""

    def __init__(self, layout: Layout, rules: Rules, content: Mask) -> None:
        self._layout, elements = layout, layout.elements
        self._text = layout.text.tobytes()
        flags = layout.names.flags | layout.names.id_flags
        hinted = where(flags & (AUTHOR | DATE | COMMENT) != 0)
        paragraphs = where(content & (layout.prose >= _LEAST_PARAGRAPH))
        headlines, pages = rules.headlines, layout.pages
        # The lead is the first paragraph after the headline.
        leads = np.append(paragraphs, pages[-1])[paragraphs.searchsorted(np.maximum(headlines + 1, pages[:-1]))]
        leads = np.where(leads < pages[1:], leads, headlines)

        types = elements.attribute("itemtype")
        is_other = [value.lower().endswith(_OTHER_ITEMS) for value in elements.values(types)]
        items = types.owners[np.array(is_other, np.bool_)]
        others = np.union1d(hinted[flags[hinted] & COMMENT != 0], items)
        for marks in (headlines, leads):
            mark = marks[elements.page_of[others]]
            others = others[(mark < layout.firsts[others]) | (mark >= layout.lasts[others])]
        self.other_items = np.bincount(elements.page_of[items], minlength=len(leads)).tolist()
        in_others = layout.blocks_in(others)
        paragraphs = paragraphs[~in_others[paragraphs]]
        ends = np.append(-1, paragraphs)[paragraphs.searchsorted(pages[1:])]
        distances = np.append(_distances(layout, rules, ~in_others, leads, np.where(ends < pages[:-1], -1, ends)), FAR)

        lines = where((distances[:-1] < FAR) & (layout.sizes <= _LONGEST_LINE))
        self._lines = self._by_page(
            layout.page_of[lines], distances[lines], lines, layout.starts[lines], layout.ends[lines]
        )

        links = layout.hrefs.only(distances[self._blocks_of(layout.links)] < END)
        targets = zip(links.owners.tolist(), elements.values(links), strict=True)
        flags[[link for link, href in targets if _is_profile(href)]] |= AUTHOR
        hinted = where(flags & (AUTHOR | DATE) != 0)
        hinted = hinted[
            ~covered(elements.opens[others], elements.closes[others], len(elements.tag_starts))[elements.opens[hinted]]
        ]
        blocks = self._blocks_of(hinted)
        chosen = np.zeros(len(flags), np.bool_)
        chosen[hinted] = True
        self._itemprops = elements.value_map("itemprop", chosen)
        self.values = elements.value_map("content", chosen) | elements.value_map("datetime", chosen)
        self._hints = {}
        for flag in (AUTHOR, DATE):
            own = flags[hinted] & flag != 0
            self._hints[flag] = self._by_page(
                elements.page_of[hinted[own]], distances[blocks[own]], hinted[own], blocks[own]
            )

    def _blocks_of(self, chosen: Ints) -> Ints:
        """The block in which each element's text begins."""
        return self._layout.ends.searchsorted(self._layout.open_places[chosen], "right")

    def _by_page(self, pages: Ints, distances: Ints, *columns: Ints) -> list[Ints]:
        rows = np.stack((distances, *columns), axis=1)[(pages * (FAR + 1) + distances).argsort(kind="stable")]
        return [
            rows[start:end] for start, end in pairwise(pages.searchsorted(np.arange(len(self._layout.pages))).tolist())
        ]

    def hints(self, page: int, flag: int) -> list[Hint]:
        """The elements that suggest an `AUTHOR` or a `DATE`."""
        rows = self._hints[flag][page][:_MOST_HINTS].tolist()
        return [Hint(*row, self._itemprops.get(row[1], "").lower()) for row in rows]

    def lines(self, page: int) -> Iterator[tuple[int, int, bytes]]:
        """The distance, the block and the text of each short block near the places."""
        for distance, block, start, end in self._lines[page][:_MOST_LINES].tolist():
            yield distance, block, self._text[start:end]

    def element_pieces(self, element: int) -> list[str]:
        """The start of an element's text, cut at its tags."""
        return self._pieces(self._layout.elements.opens[element], self._layout.elements.closes[element])

    def line_pieces(self, block: int, page: int, more: int) -> list[str]:
        """The same for a block, and so many of those after it."""
        last = min(block + more, self._layout.pages[page + 1] - 1)
        return self._pieces(self._layout.tags[block], self._layout.last_tags[last])

    def before(self, element: int, block: int) -> str:
        """The few words that lead up to an element."""
        layout = self._layout
        place = layout.open_places[element]
        start = layout.starts[block] if block < len(layout.starts) else place
        if start >= place and block > layout.pages[layout.elements.page_of[element]] and layout.sizes[block - 1] < 30:
            start = layout.starts[block - 1]
        return self._text[max(start, place - 40) : place].decode(errors="ignore")

    def _pieces(self, first: int, last: int) -> list[str]:
        places = dict.fromkeys(self._layout.places[first : min(last, first + 60) + 1].tolist())
        pieces = [
            self._text[start : min(end, start + 300)].decode(errors="ignore").split() for start, end in pairwise(places)
        ]
        return [" ".join(words) for words in pieces if words]


def _is_profile(href: str) -> bool:
    return any(part in href for part in _PROFILES)


def _distances(layout: Layout, rules: Rules, own: Mask, leads: Ints, ends: Ints) -> Ints:
    """How far each block is from its page's headline, its lead or its last paragraph, in blocks and with a handicap."""
    distances = np.full(len(own), FAR)
    # A place, the reach before and after it, and the handicap.
    for places, before, after, handicap in ((rules.headlines, 5, 16, 0), (leads, 8, 3, 6), (ends, 0, 8, END)):
        steps = np.arange(-before, after + 1)
        blocks = places[:, None] + steps
        costs = handicap + np.where(steps < 0, -2 * steps, steps) + np.zeros_like(blocks)
        fits = (places >= 0)[:, None] & (blocks >= layout.pages[:-1, None]) & (blocks < layout.pages[1:, None])
        distances[blocks[fits]] = np.minimum(distances[blocks[fits]], costs[fits])
    distances[~own] = FAR
    distances[rules.headlines[rules.headlines >= 0]] = FAR
    return distances
