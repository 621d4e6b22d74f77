"""The verdict on each block, from the selectors, the rules and the model's scores."""

from typing import NamedTuple

import numpy as np

from pagebeam.page.chrome.rules import Rules
from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.ranges import Floats, Ints, Mask, running, sums, where
from pagebeam.page.layout.shapes import Shapes

REASONS = (
    "no rule applies",
    "keep selector",
    "drop selector",
    "rule: tag or role",
    "rule: class or id",
    "model",
    "model overrules a class or id",
    "with its list or table",
    "heading of a kept section",
    "headline",
    "best text on the page",
    "short page",
)
(_FREE, _KEEP, _DROP, _CERTAIN, _LIKELY, _MODEL, _SURE, _WHOLE, _SECTION, _HEADLINE, _BEST, _SHORT) = range(12)

_SURE_SCORE = 0.8
# A page is short if the rules leave this many bytes of it; or some more, if nothing on it looks like chrome.
_SHORT_PAGE, _SHORT_BARE_PAGE = 400, 1500


class Verdicts(NamedTuple):
    """For each block: whether it is content, and an index into `REASONS`."""

    content: Mask
    reasons: Ints

    def settle(self, blocks: Mask | Ints, content: Mask | bool, reason: int) -> None:
        self.content[blocks], self.reasons[blocks] = content, reason


def decide(layout: Layout, shapes: Shapes, rules: Rules, ruled: Mask, scores: Floats, threshold: float) -> Verdicts:
    """`ruled` says on which pages the rules apply. `scores` is NaN for a block that the model has not seen."""
    verdicts = Verdicts(np.ones(len(scores), np.bool_), np.full(len(scores), _FREE))
    ruled = ruled[layout.page_of]
    verdicts.settle(rules.likely & ruled, False, _LIKELY)
    verdicts.settle(rules.certain & ruled, False, _CERTAIN)
    scored = ~np.isnan(scores)
    short = _short_pages(layout, rules)[layout.page_of] & scored
    verdicts.settle(short & ~rules.likely, True, _SHORT)
    if (scored & ~short).any():
        _follow_model(verdicts, layout, shapes, rules, np.where(short, np.nan, scores), threshold)
    verdicts.settle(rules.kept, True, _KEEP)
    verdicts.settle(rules.dropped, False, _DROP)
    verdicts.content[rules.hidden] = False
    return verdicts


def _short_pages(layout: Layout, rules: Rules) -> Mask:
    firsts, lasts = layout.pages[:-1], layout.pages[1:]
    chrome = rules.certain | rules.likely
    size = sums(layout.sizes * ~(chrome | rules.hidden), firsts, lasts)
    is_bare = sums(2 * chrome + (layout.linked > layout.prose), firsts, lasts) <= 1
    short: Mask = (size > 0) & (size <= np.where(is_bare, _SHORT_BARE_PAGE, _SHORT_PAGE))
    # Where a name has taken most of the text, the model must have its say.
    return short & (sums(layout.prose * (rules.likely & ~rules.certain & ~rules.hidden), firsts, lasts) < 5 * size + 500)


def _follow_model(
    verdicts: Verdicts, layout: Layout, shapes: Shapes, rules: Rules, scores: Floats, threshold: float
) -> None:
    scored = ~np.isnan(scores)
    free = scored & ~rules.likely
    sure = max(_SURE_SCORE, threshold)
    verdicts.settle(free, scores[free] > threshold, _MODEL)
    verdicts.settle(scored & rules.likely & (scores > sure), True, _SURE)

    members = where(scored & (shapes.wholes >= 0))
    _, groups = np.unique(shapes.wholes[members], return_inverse=True)
    sizes = layout.sizes[members]
    means = (np.bincount(groups, scores[members] * sizes) / np.bincount(groups, sizes))[groups]
    kept = means > np.where(rules.likely[members], sure, threshold)
    changed = kept != verdicts.content[members]
    verdicts.settle(members[changed], kept[changed], _WHOLE)

    # A page that has text never comes back empty.
    firsts, lasts = layout.pages[:-1], layout.pages[1:]
    for page in where((sums(verdicts.content, firsts, lasts) == 0) & (sums(scored, firsts, lasts) > 0)).tolist():
        own = scores[firsts[page] : lasts[page]]
        verdicts.settle(firsts[page] + where(own >= 0.6 * np.nanmax(own)), True, _BEST)

    _keep_headings(verdicts, layout, shapes, scored, free)
    headlines = rules.headlines[rules.headlines >= 0]
    verdicts.settle(headlines[scored[headlines] & ~verdicts.content[headlines]], True, _HEADLINE)


def _keep_headings(verdicts: Verdicts, layout: Layout, shapes: Shapes, scored: Mask, free: Mask) -> None:
    """Keep a heading if the text right under it is kept, and the headings that stand right above that one."""
    seen = where(scored)
    levels, pages = shapes.levels[seen], layout.page_of[seen]
    leads = (levels[:-1] > 0) & (pages[:-1] == pages[1:]) & ((levels[1:] == 0) | (levels[1:] > levels[:-1]))
    leads = np.append(leads & free[seen[:-1]], False)
    ends = where(~leads)
    led = seen[ends[running(~leads)[:-1]]]
    verdicts.settle(seen[leads & verdicts.content[led] & ~verdicts.content[seen]], True, _SECTION)
