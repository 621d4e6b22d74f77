"""The block that is each page's headline."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.ranges import Ints, Mask, where
from pagebeam.page.metadata.titles import words_in

_TITLE_PARTS = re.compile(r"\s[-|–—·»:•/]+\s|[|_｜]|(?<=[^\0-\u2fff])-+").split
_MOST_CANDIDATES = 40
_LONGEST = 400
_LINKED_H1 = 0
_BONUSES = (0.05, 0.3, 0.0, -0.1)  # by level


def find_headlines(layout: Layout, levels: Ints, eligible: Mask, titles: Sequence[Sequence[str]]) -> Ints:
    """For each page, the block that best matches one of its stated titles, else its first `<h1>`, else -1."""
    candidates = where((levels > 0) & (levels < 4) & eligible & (layout.sizes < _LONGEST))
    # An <h1> that is all link is most often the site's name, so it counts for little more than an <h2>.
    ranks = np.where((levels[candidates] == 1) & (layout.prose[candidates] == 0), _LINKED_H1, levels[candidates])
    rows = list(zip(candidates.tolist(), ranks.tolist(), layout.texts(candidates), strict=True))
    headlines = np.full(len(titles), -1)
    for page, (start, end) in enumerate(pairwise(candidates.searchsorted(layout.pages).tolist())):
        stated = [title[:_LONGEST] for title in titles[page]]
        block, match = _best_heading(rows[start : min(end, start + _MOST_CANDIDATES)], stated)
        if match < 0.45 and (other := _block_like_title(layout, page, eligible, stated)) >= 0:
            block = other
        headlines[page] = block
    return headlines


def _best_heading(headings: list[tuple[int, int, str]], titles: list[str]) -> tuple[int, float]:
    stated = " ".join(titles).lower()
    shortest = min((len(title) for title in titles if len(title) > 3), default=1)
    best, best_match = -1, 0.0
    for block, level, text in headings:
        text = text.lower()
        if text in stated:
            match = min(len(text) / shortest, 1) + _BONUSES[level]
            match *= level <= 1 or match > 0.35
        elif level <= 1:
            words = words_in(text)
            match = 0.1 + 0.1 * level + 0.6 * sum(word in stated for word in words) / (len(words) + 2)
        else:
            continue
        if match > best_match:
            best, best_match = block, match
    return best, best_match


def _block_like_title(layout: Layout, page: int, eligible: Mask, titles: list[str]) -> int:
    """The first block that is the longest part of a title, and little else. Many pages set their headline in a cell."""
    first, last = layout.pages[page : page + 2]
    wanted = max((part.strip() for title in titles for part in _TITLE_PARTS(title)), key=len, default="").encode()
    if len(wanted) < 16 or first == last:
        return -1
    fitting = first + where(abs(layout.sizes[first:last] - len(wanted) - 4) <= 4)
    fitting = fitting[eligible[fitting]][:_MOST_CANDIDATES]
    for block, start, end in zip(fitting.tolist(), layout.starts[fitting], layout.ends[fitting], strict=True):
        if wanted in layout.text[start:end].tobytes():
            return int(block)
    return -1
