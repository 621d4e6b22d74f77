"""The score that each block must pass, which depends on the scores of the rest of its page."""

import numpy as np

from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.ranges import Floats, Ints, Mask, heads, sums, where

_LIKELY, _CONFIDENT = 0.35, 0.7
_MAIN_SHARE = 0.9
_INSIDE, _OUTSIDE = 0.75, 2.2  # factors on the odds
_POWER = 2
_LEAST_ARTICLE, _STRAY_LINKS = 400, 30.0  # bytes of prose, and the factor for a block of links outside them


def bars(layout: Layout, scores: Floats, in_main: Mask, threshold: float) -> Floats:
    """The bar is `threshold` on a page that the model is sure of, and lower where it expects to miss content: that is
    the choice with the best expected F1. It is higher outside the element that holds the main text.
    """
    scores, pages = np.nan_to_num(scores), len(layout.pages) - 1
    expected, likely = scores * layout.sizes, scores > _LIKELY
    right, given, wanted = (
        np.bincount(layout.page_of, sizes, pages) for sizes in (expected * likely, layout.sizes * likely, expected)
    )
    bar = threshold * np.maximum(2 * right / (given + wanted + 1), _LIKELY) ** _POWER
    is_article = np.bincount(layout.page_of, layout.prose * scores * in_main, pages) > _LEAST_ARTICLE
    outside = np.where(is_article[layout.page_of] & (layout.prose == 0), _STRAY_LINKS, _OUTSIDE)
    odds = (bar / (1 - bar))[layout.page_of] * np.where(in_main, _INSIDE, outside)
    found: Floats = odds / (1 + odds)
    return found


def main_elements(layout: Layout, scores: Floats) -> Ints:
    """For each page, the smallest element that holds nearly all of the prose that the model is confident of."""
    roots, page_of = layout.elements.roots[:-1], layout.elements.page_of
    held = sums(layout.prose * (scores > _CONFIDENT), layout.firsts, layout.lasts)
    holds = (held > _MAIN_SHARE * held[roots][page_of]) & (layout.lasts - layout.firsts > 1)
    holds[roots] = True
    holders = where(holds)[::-1]
    return holders[heads(page_of[holders])][::-1]
