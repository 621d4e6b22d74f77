"""The verdict on each block, from the selectors, the rules and the model's scores."""

from typing import NamedTuple

import numpy as np

from pagebeam.page.chrome.bars import bars, main_elements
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
    "part of the main text",
)
_FREE, _KEEP, _DROP, _CERTAIN, _LIKELY = range(5)
_MODEL, _SURE, _WHOLE, _ENCLOSED, _SECTION, _HEADLINE, _BEST, _SHORT, _PART = range(5, len(REASONS))

_SURE_SCORE = 0.8
_LEAST_OVERRULED = 400  # bytes; a name that takes less from a page with other content has not misled
_SEQUEL_SCORE, _TWIN_SCORE = 0.3, 0.05
_LEAST_PARAGRAPH, _LONGEST_LABEL = 120, 20  # bytes
_STRUCTURES = frozenset({"dl", "details", "caption", "figure", "blockquote", "address", "fieldset"})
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
    verdicts.settle(free, (scores > bar)[free], _MODEL)
    verdicts.settle(rules.likely & (scores > bar), True, _SURE)

    _settle_wholes(verdicts, layout, shapes, scores, bar)
    _keep_sequels(verdicts, layout, shapes, np.where(free, scores, 0), scored)
    after_headline = np.arange(len(free)) > rules.headlines[layout.page_of]
    _keep_parts(verdicts, layout, shapes, free & after_headline, mains)
    _keep_enclosed(verdicts, layout, shapes, free)

    # A page that has text never comes back empty.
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


def _keep_sequels(verdicts: Verdicts, layout: Layout, shapes: Shapes, scores: Floats, scored: Mask) -> None:
    """Keep doubtful paragraphs that follow a kept one with at most labels between: a text goes on past an advert.
    The two must share their named wrapper, or each lie in a section; in two wrappers of one name, a low score will do.
    """
    seen = where(scored & ((layout.sizes > _LONGEST_LABEL) | (shapes.levels > 0) | (layout.linked > 0)))
    is_paragraph = (layout.prose >= _LEAST_PARAGRAPH) & (scores > _TWIN_SCORE) & (shapes.levels == 0)
    doubtful = (is_paragraph & ~verdicts.content)[seen]
    before = seen[np.maximum.accumulate(np.arange(len(seen)) * ~doubtful)]
    follows = (is_paragraph & verdicts.content)[before] & (layout.page_of[before] == layout.page_of[seen])
    sequels, before = seen[doubtful & follows], before[doubtful & follows]
    if len(sequels):
        names = layout.names.prints
        named = where((names > 0) & (sums(is_paragraph, layout.firsts, layout.lasts) > 0))
        wrappers, names = layout.elements.nesting(named), np.append(names[named], 0)
        own, other = wrappers.innermost(layout.tags[sequels]), wrappers.innermost(layout.tags[before])
        in_section = layout.blocks_in(where(layout.elements.named({"article", "section"})))
        fits = ((own == other) | (in_section[sequels] & in_section[before])) & (scores[sequels] > _SEQUEL_SCORE)
        fits |= (own != other) & (names[own] == names[other])
        verdicts.settle(sequels[fits], True, _PART)


def _keep_parts(verdicts: Verdicts, layout: Layout, shapes: Shapes, free: Mask, mains: Ints) -> None:
    """Keep the main element's code, and those of its lists, tables and the like that no name or `<div>` sets apart.
    Where they are mostly links, only an `<article>` or a `<main>` vouches for them.
    """
    elements = layout.elements
    below = np.arange(len(elements.opens)) > mains[elements.page_of]
    sets_apart = elements.named({"div", "menu"}) | (layout.names.prints > 0)
    structured = (shapes.wholes >= 0) | shapes.headed | layout.blocks_in(where(elements.named(_STRUCTURES) & below))
    vouched = elements.named({"article", "main"})[mains][layout.page_of] | shapes.headed
    parts = structured & ~layout.blocks_in(where(sets_apart & below))
    parts &= np.where(shapes.wholes >= 0, vouched | _mostly_prose(layout, shapes.wholes), layout.prose > layout.linked)
    in_main = layout.blocks_in(mains)
    verdicts.settle((parts | layout.is_code) & in_main & free & ~verdicts.content, True, _PART)


def _mostly_prose(layout: Layout, groups: Ints) -> Mask:
    found: Mask = np.bincount(groups + 1, layout.prose - layout.linked)[groups + 1] > 0
    return found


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
