"""What the shape of a text keeps together, whatever the model makes of each block alone."""

import numpy as np

from pagebeam.page.chrome.verdicts import ENCLOSED, PART, SECTION, WHOLE, Verdicts
from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.ranges import Floats, Ints, Mask, covered, running, sums, where
from pagebeam.page.layout.shapes import Shapes

_SEQUEL_SCORE, _TWIN_SCORE = 0.3, 0.05
_LEAST_PARAGRAPH, _LONGEST_LABEL = 120, 20  # bytes
_STRUCTURES = frozenset({"dl", "details", "caption", "figure", "blockquote", "address", "fieldset"})


def settle_wholes(verdicts: Verdicts, layout: Layout, shapes: Shapes, scores: Floats, bar: Floats) -> None:
    """A list or a table goes by the mean score of its text."""
    members = where(~np.isnan(scores) & (shapes.wholes >= 0))
    groups, sizes = shapes.wholes[members], layout.sizes[members]
    kept = np.bincount(groups, scores[members] * sizes)[groups] > bar[members] * np.bincount(groups, sizes)[groups]
    changed = kept != verdicts.content[members]
    verdicts.settle(members[changed], kept[changed], WHOLE)


def keep_sequels(verdicts: Verdicts, layout: Layout, shapes: Shapes, scores: Floats, scored: Mask) -> None:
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
        verdicts.settle(sequels[fits], True, PART)


def keep_parts(verdicts: Verdicts, layout: Layout, shapes: Shapes, free: Mask, mains: Ints) -> None:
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
    verdicts.settle((parts | layout.is_code) & in_main & free & ~verdicts.content, True, PART)


def _mostly_prose(layout: Layout, groups: Ints) -> Mask:
    found: Mask = np.bincount(groups + 1, layout.prose - layout.linked)[groups + 1] > 0
    return found


def keep_enclosed(verdicts: Verdicts, layout: Layout, shapes: Shapes, free: Mask) -> None:
    """Keep code, tables, lists and quotes that stand right between kept blocks, unless they are mostly links."""
    fits = free & ~verdicts.content & (layout.is_code | (shapes.rows >= 0) | (shapes.wholes >= 0) | (shapes.quotes > 0))
    fits |= free & ~verdicts.content & (shapes.levels > 0) & np.append(fits[1:], False)
    edges = where(np.diff(fits, prepend=False, append=False))
    firsts, lasts = edges[::2], edges[1::2]
    kept, pages = np.append(verdicts.content, False), np.append(layout.page_of, -1)
    enclosed = kept[firsts - 1] & kept[lasts] & (pages[firsts - 1] == pages[lasts])
    enclosed &= sums(layout.prose - 2 * layout.linked, firsts, lasts) > 0
    verdicts.settle(covered(firsts[enclosed], lasts[enclosed], len(fits)), True, ENCLOSED)


def keep_headings(verdicts: Verdicts, layout: Layout, shapes: Shapes, scored: Mask, free: Mask) -> None:
    """Keep a heading if the text right under it is kept, and the headings that stand right above that one."""
    seen = where(scored)
    levels, pages = shapes.levels[seen], layout.page_of[seen]
    leads = (levels[:-1] > 0) & (pages[:-1] == pages[1:]) & ((levels[1:] == 0) | (levels[1:] > levels[:-1]))
    leads = np.append(leads & free[seen[:-1]], False)
    ends = where(~leads)
    led = seen[ends[running(~leads)[:-1]]]
    verdicts.settle(seen[leads & verdicts.content[led] & ~verdicts.content[seen]], True, SECTION)
