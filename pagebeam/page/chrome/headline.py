"""Finding the block that is a page's headline."""

import re
from collections.abc import Sequence

from pagebeam.page.kernels.registry import kernel
from pagebeam.page.kernels.rows import NONE, IntMatrix, Rows, ints
from pagebeam.page.metadata.titles import LONGEST_TITLE, words_in
from pagebeam.page.scan.scan import Scan
from pagebeam.page.scan.tables import Block

_TITLE_PARTS = re.compile(r"\s[-|–—·»:•/]+\s|[|_｜]|(?<=[^\0-\u2fff])-+").split
_MOST_CANDIDATES = 40
_LINKED_H1 = 0  # a rank, beside those of the levels 1 to 3
_BONUSES = (0.05, 0.3, 0.0, -0.1)  # by rank
_GOOD_MATCH = 0.45
_SHORTEST_TELLING_TITLE, _MOST_EXTRA_BYTES = 16, 8


def find_headline(scan: Scan, titles: Sequence[str]) -> int:
    """Return the block that best matches one of the page's declared titles, else its first `<h1>`, else NONE."""
    block, match = _best_heading(_candidates(scan, True, 1, LONGEST_TITLE - 1), scan.text, titles)
    if match >= _GOOD_MATCH:
        return block
    # Many pages set their headline in a cell: take the first block that is a title's longest part, and little else.
    part = max((part.strip() for title in titles for part in _TITLE_PARTS(title)), key=len, default="").encode()
    if len(part) >= _SHORTEST_TELLING_TITLE:
        for other, _, start, end in _candidates(scan, False, len(part), len(part) + _MOST_EXTRA_BYTES):
            if part in scan.text[start:end]:
                # The end of a title, set above the page's own <h1>, is the name of the site.
                is_above_h1 = other < block and scan.blocks[block].level == 1 and scan.blocks[block].prose > 0
                ends_titles = all(title.encode().find(part) != 0 for title in titles)
                return block if is_above_h1 and ends_titles else other
    return block


def _candidates(scan: Scan, headings_only: bool, least_size: int, most_size: int) -> list[list[int]]:
    """Return the index, rank, start and end of the first blocks of a size that could be a headline."""
    found = ints(4 * _MOST_CANDIDATES).reshape(-1, 4)
    rows: list[list[int]] = found[: _list_candidates(scan.blocks, headings_only, least_size, most_size, found)].tolist()
    return rows


@kernel
def _list_candidates(
    blocks: Rows[Block], headings_only: bool, least_size: int, most_size: int, found: IntMatrix
) -> int:
    count = 0
    for index, block in enumerate(blocks):
        is_eligible = not block.is_hidden and (block.level == 1 or not block.is_outside)
        fits = least_size <= block.size <= most_size and (1 <= block.level <= 3 or not headings_only)
        if is_eligible and fits and count < _MOST_CANDIDATES:
            # An <h1> that is all link is most often the site's name, so it counts for little more than an <h2>.
            found[count, 0], found[count, 1] = (
                index,
                _LINKED_H1 if block.level == 1 and not block.prose else block.level,
            )
            found[count, 2], found[count, 3] = block.start, block.end
            count += 1
    return count


def _best_heading(headings: list[list[int]], text: bytes, titles: Sequence[str]) -> tuple[int, float]:
    """Return the heading that the titles bear out best, and how well they do."""
    declared = " ".join(titles).lower()
    shortest = min([len(title) for title in titles if len(title) > 3], default=1)
    best, best_match = NONE, 0.0
    for block, rank, start, end in headings:
        heading = text[start:end].decode().lower()
        if heading in declared:
            match = min(len(heading) / shortest, 1) + _BONUSES[rank]
            match *= rank <= 1 or match > 0.35
        elif rank <= 1:
            words = words_in(heading)
            match = 0.1 + 0.1 * rank + 0.6 * sum([word in declared for word in words]) / (len(words) + 2)
        else:
            continue
        if match > best_match:
            best, best_match = block, match
    return best, best_match
