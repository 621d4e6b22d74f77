"""The verdict on each block, from the selectors, the rules and the model's scores."""

import numpy as np

from pagebeam.page.chrome.bars import bars, main_elements
from pagebeam.page.chrome.rules import Rules
from pagebeam.page.chrome.structure import keep_enclosed, keep_headings, keep_parts, keep_sequels, settle_wholes
from pagebeam.page.chrome.verdicts import (
    BEST,
    CERTAIN,
    DROP,
    FREE,
    HEADLINE,
    KEEP,
    LIKELY,
    MODEL,
    SHORT,
    SURE,
    Verdicts,
)
from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.ranges import Floats, Mask, sums, where
from pagebeam.page.layout.shapes import Shapes

_SURE_SCORE = 0.8
_LEAST_OVERRULED = 400  # bytes; a name that takes less from a page with other content has not misled
# A page is short if the rules leave this many bytes of it; or some more, if nothing on it looks like chrome.
_SHORT_PAGE, _SHORT_BARE_PAGE = 400, 1500


def decide(layout: Layout, shapes: Shapes, rules: Rules, ruled: Mask, scores: Floats, threshold: float) -> Verdicts:
    """`ruled` says on which pages the rules apply. `scores` is NaN for a block that the model has not seen."""
    verdicts = Verdicts(np.ones(len(scores), np.bool_), np.full(len(scores), FREE))
    ruled = ruled[layout.page_of]
    verdicts.settle(rules.likely & ruled, False, LIKELY)
    verdicts.settle(rules.certain & ruled, False, CERTAIN)
    scored = ~np.isnan(scores)
    short = _short_pages(layout, rules)[layout.page_of] & scored
    verdicts.settle(short & ~rules.likely, True, SHORT)
    if (scored & ~short).any():
        _follow_model(verdicts, layout, shapes, rules, np.where(short, np.nan, scores), threshold)
    verdicts.settle(rules.kept, True, KEEP)
    verdicts.settle(rules.dropped, False, DROP)
    verdicts.content[rules.hidden] = False
    return verdicts


def _short_pages(layout: Layout, rules: Rules) -> Mask:
    firsts, lasts = layout.pages[:-1], layout.pages[1:]
    chrome = rules.certain | rules.likely
    size = sums(layout.sizes * ~(chrome | rules.hidden), firsts, lasts)
    is_bare = sums(2 * chrome + (layout.linked > layout.prose), firsts, lasts) <= 1
    short: Mask = (size > 0) & (size <= np.where(is_bare, _SHORT_BARE_PAGE, _SHORT_PAGE))
    # Links above the headline are a menu that no rule has found.
    menus = (layout.linked > layout.prose) & ~(chrome | rules.hidden)
    short &= sums(menus, firsts, np.maximum(rules.headlines, firsts)) == 0
    # Where a name has taken most of the text, the model must have its say.
    return short & (
        sums(layout.prose * (rules.likely & ~rules.certain & ~rules.hidden), firsts, lasts) < 5 * size + 500
    )


def _follow_model(
    verdicts: Verdicts, layout: Layout, shapes: Shapes, rules: Rules, scores: Floats, threshold: float
) -> None:
    scored = ~np.isnan(scores)
    free = scored & ~rules.likely
    mains = main_elements(layout, scores)
    bar = np.maximum(bars(layout, scores, layout.blocks_in(mains), threshold), _SURE_SCORE * rules.likely)
    firsts, lasts = layout.pages[:-1], layout.pages[1:]
    passing = layout.sizes * (scores > bar)
    overruled, other = sums(passing * rules.likely, firsts, lasts), sums(passing * free, firsts, lasts)
    bar[rules.likely & ((overruled < _LEAST_OVERRULED) & (other > overruled))[layout.page_of]] = 1
    verdicts.settle(free, (scores > bar)[free], MODEL)
    verdicts.settle(rules.likely & (scores > bar), True, SURE)

    settle_wholes(verdicts, layout, shapes, scores, bar)
    keep_sequels(verdicts, layout, shapes, np.where(free, scores, 0), scored)
    after_headline = np.arange(len(free)) > rules.headlines[layout.page_of]
    keep_parts(verdicts, layout, shapes, free & after_headline, mains)
    keep_enclosed(verdicts, layout, shapes, free)

    # A page that has text never comes back empty.
    for page in where((sums(verdicts.content, firsts, lasts) == 0) & (sums(scored, firsts, lasts) > 0)).tolist():
        own = scores[firsts[page] : lasts[page]]
        verdicts.settle(firsts[page] + where(own >= 0.6 * np.nanmax(own)), True, BEST)

    keep_headings(verdicts, layout, shapes, scored, free)
    headlines = rules.headlines[rules.headlines >= 0]
    verdicts.settle(headlines[scored[headlines] & ~verdicts.content[headlines]], True, HEADLINE)
