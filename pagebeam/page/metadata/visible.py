"""The places where a page may show its author and its date, and the text there."""

from itertools import pairwise

import numpy as np

from pagebeam.page.metadata.candidates import LONGEST_LINE, find_candidates
from pagebeam.page.scan.attributes import ITEMPROP, attribute
from pagebeam.page.scan.declarations import CONTENT
from pagebeam.page.scan.scan import Scan

_DATETIME = attribute("datetime")
_MOST_CANDIDATES, _MOST_TOKENS = 10, 90
_LONGEST_LABEL, _LONGEST_LEAD_IN, _LONGEST_NOTE = 23, 32, 60  # bytes


class Visible:
    """The nearest candidates of each kind, as (distance, element, block), the nearest first.

    `replies_without_author` and `replies_without_date` count the comments and reviews in microdata that show none.
    """

    def __init__(self, scan: Scan, headline: int, wants_author: bool, wants_date: bool) -> None:
        self._scan = scan
        found = np.empty((2 * (len(scan.elements) + len(scan.blocks)), 4), np.int64)
        tables, distances = (
            (scan.elements, scan.tokens, scan.attributes, scan.blocks),
            np.empty(len(scan.blocks), np.int64),
        )
        count, self.replies_without_author, self.replies_without_date = find_candidates(
            scan.markup, scan.text, *tables, headline, wants_author, wants_date, distances, found
        )
        by_kind: tuple[list[tuple[int, int, int]], ...] = ([], [], [], [])
        for kind, distance, element, block in sorted(found[:count].tolist()):
            if len(by_kind[kind]) < _MOST_CANDIDATES:
                by_kind[kind].append((distance, element, block))
        self.author_elements, self.date_elements, self.author_lines, self.date_lines = by_kind

    def machine_date(self, element: int) -> str | None:
        """Return the value that an element has for machines, or None."""
        own = self._scan.elements[element]
        value = self._scan.value(own, _DATETIME)
        return self._scan.value(own, CONTENT) if value is None else value

    def itemprop(self, element: int) -> str:
        """Return the property of microdata that an element is, or ""."""
        return self._scan.value(self._scan.elements[element], ITEMPROP) or ""

    def line(self, block: int) -> str:
        """Return the start of a block's text."""
        own = self._scan.blocks[block]
        return self._scan.text[own.start : min(own.end, own.start + LONGEST_LINE)].decode(errors="ignore")

    def label(self, block: int) -> str:
        """Return the text of the block before this one, if that is short and has no digit."""
        text = self.line(block - 1) if block > 0 and self._scan.blocks[block - 1].size <= _LONGEST_LABEL else ""
        return "" if any(map(str.isdigit, text)) else text

    def note_above(self, block: int) -> str:
        """Return the text of the block before this one, if that is short."""
        return self.line(block - 1) if block > 0 and self._scan.blocks[block - 1].size <= _LONGEST_NOTE else ""

    def before(self, element: int, block: int) -> str:
        """Return the few words that lead up to an element."""
        scan = self._scan
        place = scan.tokens[scan.elements[element].start_token].place
        start = scan.blocks[block].start if block >= 0 else place
        if start >= place:
            return self.label(block)
        return scan.text[max(start, place - _LONGEST_LEAD_IN) : place].decode(errors="ignore")

    def element_pieces(self, element: int) -> list[str]:
        """Return the start of an element's text, cut at its tags."""
        own = self._scan.elements[element]
        return self._pieces(own.start_token, own.end_token)

    def line_pieces(self, block: int, more: int = 0) -> list[str]:
        """Return the same for a block, and so many of those after it."""
        blocks = self._scan.blocks
        return self._pieces(blocks[block].text_token, blocks[min(block + more, len(blocks) - 1)].end_token)

    def _pieces(self, first: int, last: int) -> list[str]:
        places = self._scan.tokens.array["place"][first : min(last, first + _MOST_TOKENS) + 1].tolist()
        origin = places[0]
        text = self._scan.text[origin : origin + 2 * LONGEST_LINE]
        pieces = [text[start - origin : end - origin] for start, end in pairwise(places) if end > start]
        lines = b"\n".join(pieces).decode(errors="ignore").replace("\xa0", " ").split("\n")
        return list(filter(None, map(str.strip, lines)))
