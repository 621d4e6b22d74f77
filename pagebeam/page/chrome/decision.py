"""The verdict on each block, from the selectors, the rules and the model's scores."""

from typing import NamedTuple

import numpy as np

from pagebeam.page.chrome.bars import bars
from pagebeam.page.chrome.rules import Rules
from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.ranges import Floats, Ints, Mask, covered, running, sums, where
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
    "between kept blocks",
    "heading of a kept section",
    "headline",
    "best text on the page",
    "short page",
)
(_FREE, _KEEP, _DROP, _CERTAIN, _LIKELY, _MODEL, _SURE, _WHOLE, _ENCLOSED, _SECTION, _HEADLINE, _BEST, _SHORT) = range(
    13
)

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
    return short & (
        sums(layout.prose * (rules.likely & ~rules.certain & ~rules.hidden), firsts, lasts) < 5 * size + 500
    )


def _follow_model(
    verdicts: Verdicts, layout: Layout, shapes: Shapes, rules: Rules, scores: Floats, threshold: float
) -> None:
    scored = ~np.isnan(scores)
    free = scored & ~rules.likely
    bar = np.maximum(bars(layout, scores, threshold), _SURE_SCORE * rules.likely)
    verdicts.settle(free, (scores > bar)[free], _MODEL)
    verdicts.settle(rules.likely & (scores > bar), True, _SURE)

    _settle_wholes(verdicts, layout, shapes, scores, bar)
    _keep_enclosed(verdicts, layout, shapes, free)

    # A page that has text never comes back empty.
    firsts, lasts = layout.pages[:-1], layout.pages[1:]
    for page in where((sums(verdicts.content, firsts, lasts) == 0) & (sums(scored, firsts, lasts) > 0)).tolist():
        own = scores[firsts[page] : lasts[page]]
        verdicts.settle(firsts[page] + where(own >= 0.6 * np.nanmax(own)), True, _BEST)

    _keep_headings(verdicts, layout, shapes, scored, free)
    headlines = rules.headlines[rules.headlines >= 0]
    verdicts.settle(headlines[scored[headlines] & ~verdicts.content[headlines]], True, _HEADLINE)


def _settle_wholes(verdicts: Verdicts, layout: Layout, shapes: Shapes, scores: Floats, bar: Floats) -> None:
    """A list or a table goes by the mean score of its text."""
    members = where(~np.isnan(scores) & (shapes.wholes >= 0))
    groups, sizes = shapes.wholes[members], layout.sizes[members]
    kept = np.bincount(groups, scores[members] * sizes)[groups] > bar[members] * np.bincount(groups, sizes)[groups]
    changed = kept != verdicts.content[members]
    verdicts.settle(members[changed], kept[changed], _WHOLE)


def _keep_enclosed(verdicts: Verdicts, layout: Layout, shapes: Shapes, free: Mask) -> None:
    """Keep code, tables, lists and quotes that stand right between kept blocks, unless they are mostly links."""
    fits = free & ~verdicts.content & (layout.is_code | (shapes.rows >= 0) | (shapes.wholes >= 0) | (shapes.quotes > 0))
    fits |= free & ~verdicts.content & (shapes.levels > 0) & np.append(fits[1:], False)
    edges = where(np.diff(fits, prepend=False, append=False))
    firsts, lasts = edges[::2], edges[1::2]
    kept, pages = np.append(verdicts.content, False), np.append(layout.page_of, -1)
    enclosed = kept[firsts - 1] & kept[lasts] & (pages[firsts - 1] == pages[lasts])
    enclosed &= sums(layout.prose - 2 * layout.linked, firsts, lasts) > 0
    verdicts.settle(covered(firsts[enclosed], lasts[enclosed], len(fits)), True, _ENCLOSED)


def _keep_headings(verdicts: Verdicts, layout: Layout, shapes: Shapes, scored: Mask, free: Mask) -> None:
    """Keep a heading if the text right under it is kept, and the headings that stand right above that one."""
    seen = where(scored)
    levels, pages = shapes.levels[seen], layout.page_of[seen]
    leads = (levels[:-1] > 0) & (pages[:-1] == pages[1:]) & ((levels[1:] == 0) | (levels[1:] > levels[:-1]))
    leads = np.append(leads & free[seen[:-1]], False)
    ends = where(~leads)
    led = seen[ends[running(~leads)[:-1]]]
    verdicts.settle(seen[leads & verdicts.content[led] & ~verdicts.content[seen]], True, _SECTION)
