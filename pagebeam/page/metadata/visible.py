"""The places where a page shows its author and its date: around its headline, and at both ends of its text."""

import re
from itertools import pairwise

import numpy as np

from pagebeam.page.chrome.rules import Rules
from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.keys import KeyTable
from pagebeam.page.layout.names import AUTHOR, COMMENT, DATE
from pagebeam.page.layout.ranges import Ints, Mask, covered, cut, where
from pagebeam.page.layout.words import find_words, words_of
from pagebeam.page.metadata.authors import LABEL_WORDS

# A block's distance is counted in blocks. From END on it lies at the end of the text; FAR is near none of the places.
END, FAR = 40, 99

_LEAST_PARAGRAPH, _LONGEST_LINE, _OPENING = 120, 200, 64  # bytes
_MOST_CANDIDATES, _MOST_TAGS = 10, 60
_REPLIES = ("Comment", "Review", "Answer")  # types of microdata
_OTHER_ITEMS = (*_REPLIES, "ListItem", "ImageObject")
_PROFILE = re.compile(rb"/(?:authors?|autor(?:en|es?|in)?|auteurs?|profile?s?|staff|contributors?|users?|members?|by)/")
_LABELS = KeyTable(
    dict.fromkeys(words_of([word for word in LABEL_WORDS if word.isascii() and word.isalpha()]).keys.tolist(), 1)
)


class Candidates:
    """Rows that start with a distance. Indexing by a page gives its nearest rows, the nearest first."""

    def __init__(self, count: int, pages: Ints, distances: Ints, *columns: Ints) -> None:
        self._rows = np.array((distances, *columns)).T[(pages * (FAR + 1) + distances).argsort(kind="stable")]
        self._bounds = pages.searchsorted(np.arange(count + 1)).tolist()

    def __getitem__(self, page: int) -> list[list[int]]:
        start, end = self._bounds[page : page + 2]
        rows: list[list[int]] = self._rows[start : min(end, start + _MOST_CANDIDATES)].tolist() if end > start else []
        return rows


class Shown:
    """What may be an author or a date on each page of a batch, leaving out comments and reviews.

    `author_elements` and `date_elements` go by names and targets: (distance, element, block). `author_lines` and
    `date_lines` go by text: (distance, block). `values` and `itemprops` have attributes of the date elements, and
    `bare_replies` counts each page's comments and reviews in microdata that do not show their `AUTHOR`, or `DATE`.
    Lines are read only on the pages that have `no_author`, or `no_date`, as yet.
    """

    def __init__(self, layout: Layout, rules: Rules, content: Mask, no_author: list[bool], no_date: list[bool]) -> None:
        self._layout, self._text = layout, layout.text.tobytes()
        self._bounds: list[int] = layout.pages.tolist()
        elements, count = layout.elements, len(rules.headlines)
        flags = layout.names.flags | layout.names.id_flags
        paragraphs = where(content & (layout.prose >= _LEAST_PARAGRAPH))
        leads = np.append(paragraphs, layout.pages[-1])[
            paragraphs.searchsorted(np.maximum(rules.headlines + 1, layout.pages[:-1]))
        ]
        leads = np.where(leads < layout.pages[1:], leads, -1)
        others = self._others(flags, rules.headlines, leads)
        in_others = layout.blocks_in(others)
        paragraphs = paragraphs[~in_others[paragraphs]]
        ends = np.append(-1, paragraphs)[paragraphs.searchsorted(layout.pages[1:])]
        distances = _distances(layout, rules.headlines, leads, np.where(ends < layout.pages[:-1], -1, ends))

        # What the site's own header shows is today's date, or the reader's name.
        in_masthead = rules.certain & (np.arange(len(content)) < rules.headlines[layout.page_of])
        distances[where(in_masthead)] = FAR
        near = where((distances[:-1] < FAR) & ~in_others)
        pages = layout.page_of[near]
        lines = near[(layout.sizes[near] <= _LONGEST_LINE) & np.array(no_author)[pages]]
        self.author_lines, self.date_lines = (
            Candidates(count, layout.page_of[chosen], distances[chosen], chosen)
            for chosen in (_labelled(layout, lines), _with_digits(layout, near[np.array(no_date)[pages]]))
        )
        lines = lines[~rules.certain[lines] & (distances[lines] < END)]
        # A link belongs to the block in which its text begins.
        links = layout.open_places[layout.links]
        firsts = links.searchsorted(np.append(0, layout.ends)[lines])
        in_lines = covered(firsts, links.searchsorted(layout.ends[lines]), len(links))
        flags[elements.matching(layout.hrefs.only(where(in_lines)), _PROFILE).owners] |= AUTHOR
        hinted = where(flags & (AUTHOR | DATE) != 0)
        hinted = hinted[~elements.inside(others)[elements.opens[hinted]]]
        is_date = np.zeros(len(flags), np.bool_)
        is_date[hinted] = flags[hinted] & DATE != 0
        self.itemprops = elements.value_map("itemprop", is_date)
        self.values = elements.value_map("content", is_date) | elements.value_map("datetime", is_date)
        has_text = layout.close_places[hinted] - layout.open_places[hinted] > 2
        self.author_elements, self.date_elements = (
            Candidates(count, elements.page_of[chosen], distances[blocks], chosen, blocks)
            for chosen in (hinted[has_text & (flags[hinted] & AUTHOR != 0)], hinted[is_date[hinted]])
            for blocks in (self._blocks_of(chosen),)
        )

    def _others(self, flags: Ints, *marks: Ints) -> Ints:
        """The comments and the items of microdata, but for those that hold a page's headline or its lead."""
        layout, elements = self._layout, self._layout.elements
        types = elements.attribute("itemtype")
        names = elements.values(types)
        replies = types.owners[[i for i, name in enumerate(names) if name.endswith(_REPLIES)]]
        self.bare_replies: dict[int, list[int]] = {}
        properties = elements.attribute("itemprop").owners
        for flag in (AUTHOR, DATE):
            bare = replies[~elements.holds(replies, properties[flags[properties] & flag != 0])]
            self.bare_replies[flag] = np.bincount(elements.page_of[bare], minlength=len(marks[0])).tolist()
        is_other = flags & COMMENT != 0
        is_other[types.owners[[i for i, name in enumerate(names) if name.endswith(_OTHER_ITEMS)]]] = True
        others = where(is_other)
        for blocks in marks:
            mark = blocks[elements.page_of[others]]
            others = others[(mark < layout.firsts[others]) | (mark >= layout.lasts[others])]
        return others

    def _blocks_of(self, chosen: Ints) -> Ints:
        """The block in which each element's text begins; for an element with none, a block of its page beside it."""
        layout = self._layout
        pages = layout.elements.page_of[chosen]
        blocks = np.minimum(layout.ends.searchsorted(layout.open_places[chosen], "right"), layout.pages[pages + 1] - 1)
        return np.where(blocks < layout.pages[pages], -1, blocks)

    def line(self, block: int) -> str:
        """The start of a block's text."""
        text = self._text[self._layout.starts.item(block) : self._layout.ends.item(block)]
        return text[:_LONGEST_LINE].decode(errors="ignore")

    def label(self, page: int, block: int) -> str:
        """The block before this one, if that is short and has no digit."""
        text = self.line(block - 1) if block > self._bounds[page] and self._layout.sizes[block - 1] < 24 else ""
        return "" if any(map(str.isdigit, text)) else text

    def before(self, page: int, element: int, block: int) -> str:
        """The few words that lead up to an element."""
        place = int(self._layout.open_places[element])
        start = int(self._layout.starts[block]) if block >= 0 else place
        if start >= place:
            return self.label(page, block)
        return self._text[max(start, place - 32) : place].decode(errors="ignore")

    def element_pieces(self, element: int) -> list[str]:
        """The start of an element's text, cut at its tags."""
        return self._pieces(self._layout.elements.opens[element], self._layout.elements.closes[element])

    def line_pieces(self, page: int, block: int, more: int = 0) -> list[str]:
        """The same for a block, and so many of those after it."""
        last = min(block + more, self._bounds[page + 1] - 1)
        return self._pieces(self._layout.tags[block], self._layout.last_tags[last])

    def _pieces(self, first: int, last: int) -> list[str]:
        places = self._layout.places[first : min(last, first + _MOST_TAGS) + 1].tolist()
        origin = places[0]
        text = self._text[origin : origin + 2 * _LONGEST_LINE]
        pieces = [text[start - origin : end - origin] for start, end in pairwise(places) if end > start]
        lines = b"\n".join(pieces).decode(errors="ignore").replace("\xa0", " ").split("\n")
        return list(filter(None, map(str.strip, lines)))


def _distances(layout: Layout, headlines: Ints, leads: Ints, ends: Ints) -> Ints:
    """How far each block is from its page's headline, its lead or its last paragraph; and then FAR, for block -1."""
    distances = np.full(len(layout.starts) + 1, FAR)
    # A place, the reach before and after it, and its handicap.
    for places, before, after, handicap in ((headlines, 6, 18, 0), (leads, 8, 3, 12), (ends, 1, 10, END)):
        steps = np.arange(-before, after + 1)
        blocks = places[:, None] + steps
        fits = (places >= 0)[:, None] & (blocks >= layout.pages[:-1, None]) & (blocks < layout.pages[1:, None])
        np.minimum.at(distances, blocks[fits], (handicap + np.maximum(-2 * steps, steps))[fits.nonzero()[1]])
    distances[headlines] = FAR
    return distances


def _labelled(layout: Layout, lines: Ints) -> Ints:
    """The lines that may have a byline's label."""
    starts, ends = layout.starts[lines], layout.ends[lines]
    text, offsets = cut(layout.text, starts, ends)
    # A label in another script ends in a colon; a full-width one is told by its first byte.
    labelled = (_count((text == ord(":")) | (text == 0xEF), offsets) > 0) & (_count(text > 0x7F, offsets) > 5)
    (owners, keys), _ = find_words(layout.text, starts, ends)
    labelled[owners[_LABELS[keys] > 0]] = True
    return lines[labelled]


def _with_digits(layout: Layout, blocks: Ints) -> Ints:
    """The lines, and the paragraphs by their opening, that have digits enough for a date."""
    starts, sizes = layout.starts[blocks], layout.sizes[blocks]
    text, offsets = cut(layout.text, starts, starts + np.where(sizes > _LONGEST_LINE, _OPENING, sizes))
    return blocks[_count(text - np.uint8(ord("0")) < 10, offsets) >= 4]


def _count(found: Mask, offsets: Ints) -> Ints:
    before = where(found).searchsorted(offsets)
    return before[1:] - before[:-1]
