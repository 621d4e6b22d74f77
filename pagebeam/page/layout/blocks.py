"""Blocks: the runs of text that a browser would set apart, and the range of them that each element holds."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pagebeam.html import tags
from pagebeam.page.layout.elements import Elements
from pagebeam.page.layout.flow import NEW_LINE, SPACE, flow
from pagebeam.page.layout.keys import PADDING, key_of, load
from pagebeam.page.layout.names import DROP, HIDDEN, KEEP, Names
from pagebeam.page.layout.ranges import Bytes, Ints, Mask, covered, heads, running, strings, where

BLOCK_LEVEL = tags.PARAGRAPH_LEVEL | tags.LINE_LEVEL | tags.CELLS
LEAST_MAIN_TEXT = 200  # bytes; a hidden element with fewer cannot be what the page has to say
_MOST_TAGS_IN_HEADING, _LONGEST_HEADING = 24, 600  # past these, a heading that holds blocks was never closed
_PERMALINKS = ("¶", "#", "§", "🔗", "\u200b", "\uf0c1")  # the last is a chain in an icon font
_FRAGMENT = re.compile(b"#")
_BLANKS = " \n\x85\xa0\u2028\u2029\u202f\u205f\u2060\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x2010)))
_ENDS_A_BLANK = np.zeros(1 << 16, np.bool_)  # by the last two bytes
_ENDS_A_BLANK[[key_of(blank.encode()[-2:]) for blank in _BLANKS]] = True


class Layout:
    """The blocks of a batch of pages.

    Block `b` is `text[starts[b]:ends[b]]`. It runs from tag `first_tags[b]` to tag `last_tags[b]`, and its text
    begins after tag `tags[b]`. Page `p` has the blocks from `pages[p]` to `pages[p + 1]`.
    Element `e` wholly holds the blocks from `firsts[e]` to `lasts[e]`. The text of `muted` elements, and that after the
    tags of `controls` (a heading's permalink, a button in code), is in no block.
    """

    def __init__(self, pages: Sequence[bytes], selectors: bool = False) -> None:
        self.elements = elements = Elements(pages)
        self.names = Names(elements, selectors)
        hrefs = elements.attribute("href")
        self.hrefs = hrefs.only(elements.named({"a"})[hrefs.owners])
        self.links = self.hrefs.owners
        self.headings = where(elements.named(tags.HEADINGS))
        self.code_elements = where(elements.named(tags.PREFORMATTED))
        self._raw_before = running(elements.tag_starts[1:] - elements.tag_ends[:-1])

        in_heading, verbatim = elements.inside(self._true_headings()), elements.inside(self.code_elements)
        parting, silent = self._parting_elements(in_heading, verbatim)
        boundaries, stands_for = self._boundaries(parting, in_heading, verbatim)
        self.text, self.places, spacing, spacing_places = flow(elements, stands_for, silent, verbatim)

        breaks = elements.opens[elements.named({"br"})]
        breaks = breaks[~(in_heading | verbatim | silent)[breaks]]
        # The batch's last space is never collapsed, and must not count as text between two breaks.
        after_breaks = np.minimum(self._trim_start(self.places[breaks]), len(self.text) - len(PADDING) - 1)
        is_first = heads(after_breaks) | heads(elements.opens[elements.roots[:-1]].searchsorted(breaks))
        boundaries[breaks[~is_first]] = True  # a page's second <br> with no text since the first
        self.text[after_breaks - 1] = NEW_LINE
        self._find_blocks(where(boundaries & ~silent), verbatim)
        self.text[spacing_places] = spacing

        self.open_places, self.close_places = self.places[elements.opens], self.places[elements.closes]
        self._place_elements()
        self.pages = np.append(self.firsts[elements.roots[:-1]], len(self.starts))
        self.page_of = np.arange(len(pages)).repeat(np.diff(self.pages))
        self.in_link = elements.inside(self.links)
        in_links = running(np.diff(self.places) * self.in_link)
        self.sizes = self.ends - self.starts
        self.linked = np.minimum(in_links[self.last_tags] - in_links[self.tags], self.sizes)
        self.prose = self.sizes - self.linked

    @cached_property
    def one_line(self) -> Bytes:
        """The text, with a space for each line break."""
        text: Bytes = self.text + (self.text == NEW_LINE) * np.uint8(SPACE - NEW_LINE)
        return text

    def texts(self, blocks: Ints) -> list[str]:
        """The text of the given blocks, which are in order."""
        return strings(self.text, self.starts[blocks], self.ends[blocks])

    def text_ranges(self, chosen: Ints) -> tuple[Ints, Ints]:
        """Where the text of each chosen element starts and ends."""
        starts = self._trim_start(self.open_places[chosen])
        return starts, np.maximum(self._trim_end(self.close_places[chosen]), starts)

    def blocks_in(self, chosen: Ints) -> Mask:
        """Which blocks lie wholly in one of the chosen elements."""
        return covered(self.firsts[chosen], self.lasts[chosen], len(self.starts))

    def _raw_sizes(self, chosen: Ints) -> Ints:
        return self._raw_before[self.elements.closes[chosen]] - self._raw_before[self.elements.opens[chosen]]

    def _true_headings(self) -> Ints:
        """The headings that are one block whatever they hold."""
        elements, headings = self.elements, self.headings
        few_tags = elements.closes[headings] - elements.opens[headings] <= _MOST_TAGS_IN_HEADING
        return headings[few_tags & (self._raw_sizes(headings) <= _LONGEST_HEADING)]

    def _parting_elements(self, in_heading: Mask, verbatim: Mask) -> tuple[Mask, Mask]:
        """Which elements part their text from what is around it, and after which tags the text is left out."""
        elements, flags = self.elements, self.names.flags
        parting = elements.named(BLOCK_LEVEL) | self.names.custom_chrome
        unwanted = where(flags & (HIDDEN | DROP) != 0)
        hidden = flags[unwanted] & HIDDEN != 0
        # Most hidden text can go at once. That which may be the main text, or is a link or a heading, becomes blocks.
        reported = where(elements.named(tags.HEADINGS | {"a"}))
        # An inline element, hidden or dropped by the user, leaves its sentence whole.
        inline = ~elements.holds(unwanted, where(parting | (flags & KEEP != 0)))
        small = self._raw_sizes(unwanted) < LEAST_MAIN_TEXT
        goes = np.where(hidden, small & (inline | ~elements.holds(unwanted, reported)), inline)
        goes |= (in_heading | verbatim)[elements.opens[unwanted] - 1]  # these are one block, whatever they hold
        self.muted = unwanted[goes]
        parting[unwanted[~goes]] = True
        parting[self.muted] = False
        if len(selected := where(flags & (KEEP | DROP) != 0)):  # what is kept stands apart from text that is not
            kept = flags[selected] & (KEEP | DROP) == KEEP
            parting[selected[kept & ~np.append(kept, False)[elements.nesting(selected).parents()]]] = True
        buttons = where(elements.named({"button"}))
        self.controls = elements.inside(self._permalinks(in_heading)) | elements.inside(
            buttons[verbatim[elements.opens[buttons]]]
        )
        return parting, elements.inside(self.muted) | self.controls

    def _permalinks(self, in_heading: Mask) -> Ints:
        """The links in headings that show only a mark."""
        elements = self.elements
        hrefs = self.hrefs.only(where(in_heading[elements.opens[self.links]]))
        links = elements.matching(hrefs.only(self._raw_sizes(hrefs.owners) <= 4), _FRAGMENT).owners
        return links[[elements.written_text(link) in _PERMALINKS for link in links.tolist()]]

    def _boundaries(self, parting: Mask, in_heading: Mask, verbatim: Mask) -> tuple[Mask, np.ndarray]:
        """Which tags end a block, and the white space that each tag stands for."""
        elements = self.elements
        opens, closes = elements.opens, elements.closes
        boundaries, stands_for = np.zeros(len(verbatim), np.bool_), np.zeros(len(verbatim), np.uint8)
        spaced = where(parting | elements.named({"br", "button"}))
        stands_for[opens[spaced]] = stands_for[closes[spaced]] = SPACE
        # The tag before an element tells what the element itself is in.
        parts = where(parting & ~(in_heading | verbatim)[opens - 1])
        boundaries[opens[parts]] = boundaries[closes[parts]] = True
        if len(self.code_elements):
            stands_for[verbatim] = 0
            stands_for[opens[parts[verbatim[opens[parts]]]]] = NEW_LINE
            breaks = opens[elements.named({"br"})]
            stands_for[breaks[verbatim[breaks]]] = NEW_LINE
            line_ends = closes[parting]
            line_ends = np.sort(line_ends[verbatim[line_ends]])
            has_text = elements.tag_starts[line_ends] > elements.tag_ends[line_ends - 1]
            is_new = (stands_for[line_ends - 1] != NEW_LINE) & heads(line_ends - np.arange(len(line_ends)))
            stands_for[line_ends[has_text | is_new]] = NEW_LINE
        return boundaries, stands_for

    def _trim_start(self, places: Ints) -> Ints:
        return places + (self.text[places] <= SPACE)

    def _trim_end(self, places: Ints) -> Ints:
        return places - (self.text[places - 1] <= SPACE)

    def _find_blocks(self, boundaries: Ints, verbatim: Mask) -> None:
        edges = self.places[boundaries]
        found = where(edges[1:] - edges[:-1] > 0)
        starts, ends = self._trim_start(edges[found]), self._trim_end(edges[found + 1])
        is_code = verbatim[boundaries[found]]
        for block in where(is_code).tolist():
            code = self.text[starts[block] : ends[block]].tobytes()
            ends[block] = starts[block] + len(code.rstrip())
            starts[block] += len(code) - len(code.lstrip(b"\n"))
        doubtful = where((ends - starts > 1) & _ENDS_A_BLANK[load(self.text, ends - 2).astype(np.uint16)])
        ends[doubtful[[not text.strip(_BLANKS) for text in strings(self.text, starts[doubtful], ends[doubtful])]]] = 0
        filled = where(ends > starts)
        self.starts, self.ends, self.is_code = starts[filled], ends[filled], is_code[filled]
        self.first_tags, self.last_tags = boundaries[found[filled]], boundaries[found[filled] + 1]
        self.tags = self.places.searchsorted(self.starts, "right") - 1

    def _place_elements(self) -> None:
        elements, count = self.elements, len(self.elements.tag_starts)
        order = np.arange(len(self.starts) + 1)
        # The blocks whose text begins before each tag; the last of them may go on past it.
        begun = order.repeat(np.diff(self.tags, prepend=-1, append=count - 1))
        self.firsts = begun[elements.opens]
        lasts = begun[elements.closes]
        self.lasts = np.maximum(lasts - (np.append(0, self.ends)[lasts] > self.close_places), self.firsts)
