"""The score that each block must pass, which depends on the scores of the rest of its page."""

import numpy as np

from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.ranges import Floats, Mask, heads, sums, where

_LIKELY, _CONFIDENT = 0.35, 0.7
_MAIN_SHARE = 0.9
_INSIDE, _OUTSIDE = 0.8, 2.5  # factors on the odds
_POWER = 1.5


def bars(layout: Layout, scores: Floats, threshold: float) -> Floats:
    """The bar is `threshold` on a page that the model is sure of, and lower where it expects to miss content: that is
    the choice with the best expected F1. It is higher outside the element that holds the main text.
    """
    scores, pages = np.nan_to_num(scores), len(layout.pages) - 1
    expected, likely = scores * layout.sizes, scores > _LIKELY
    right, given, wanted = (
        np.bincount(layout.page_of, sizes, pages) for sizes in (expected * likely, layout.sizes * likely, expected)
    )
    bar = threshold * np.maximum(2 * right / (given + wanted + 1), _LIKELY) ** _POWER
    odds = (bar / (1 - bar))[layout.page_of] * np.where(_in_main(layout, scores > _CONFIDENT), _INSIDE, _OUTSIDE)
    found: Floats = odds / (1 + odds)
    return found


def _in_main(layout: Layout, confident: Mask) -> Mask:
    """Which blocks lie in the smallest element that holds nearly all of their page's confident text."""
    roots, page_of = layout.elements.roots[:-1], layout.elements.page_of
    held = sums(layout.sizes * confident, layout.firsts, layout.lasts)
    holds = (held > _MAIN_SHARE * held[roots][page_of]) & (layout.lasts - layout.firsts > 1)
    holds[roots] = True
    holders = where(holds)[::-1]
    return layout.blocks_in(holders[heads(page_of[holders])][::-1])
