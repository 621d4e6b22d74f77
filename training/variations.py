"""Other pages that a site could have made of the same text, so that the model leans on no one habit of markup."""

import re
from dataclasses import replace

import numpy as np
from pagebeam.page.draft import Draft
from pagebeam.page.layout.blocks import BLOCK_LEVEL, Layout
from pagebeam.page.layout.elements import Elements
from pagebeam.page.layout.ranges import Ints, sums

from pagebeam.page.metadata.declared import Stated

# Each rewrite, with how often it is made. The markup is the layout's own, so patterns are enough.
_REWRITES = (
    (0.5, rb"(</?)(?:nav|header|footer|aside|form|main|article|section|figure|figcaption)(?=[ >])", rb"\1div"),
    (0.5, rb' (?:role|itemprop)="[^"]*"', b""),
    (0.2, rb' (?:class|id)="[^"]*"', b""),
    (0.1, rb"</p>\s*<p(?: [^>]*)?>", b"<br><br>"),
    (0.15, rb"(</?)p(?=[ >])", rb"\1div"),
    (0.15, rb"(</?)h1(?=[ >])", rb"\1h2"),
    (0.1, rb"(</?)h[1-6](?=[ >])", rb"\1div"),
    (0.1, rb"(</?)(?:ul|li)(?=[ >])", rb"\1div"),
)
_BARE = 0.25  # how often a plainer page is also small and shallow, as one written by hand is
_DECORATION = rb"</?(?:span|img|button|picture|i)(?: [^>]*)?>"


def varied(draft: Draft, random: np.random.Generator, plainer: bool) -> Draft:
    """The page without some of its parts, and perhaps in plainer markup."""
    bare = plainer and random.random() < _BARE
    markup = _thinned(draft.markup, random, 0.4 if bare else 0.12)
    for chance, pattern, replacement in _REWRITES if plainer else ():
        if random.random() < chance * (1 + 2 * bare):
            markup = re.sub(pattern, replacement, markup)
    if bare:
        markup = _unwrapped(re.sub(_DECORATION, b"", markup))
    stated = Stated(titles=draft.stated.titles) if bare or random.random() < 0.3 else draft.stated
    return replace(draft, markup=markup, stated=stated)


def _thinned(markup: bytes, random: np.random.Generator, most: float) -> bytes:
    """Without some small parts here and there; and at times without a long run of siblings, as in a short article."""
    layout = Layout([markup])
    elements, prose = layout.elements, sums(layout.prose, layout.firsts, layout.lasts)
    small = (layout.lasts > layout.firsts) & (3 * prose < prose[0])
    cut = small & (random.random(len(prose)) < most * random.random())
    paragraphs = (small & (prose > 100) & elements.named({"p"})).nonzero()[0]
    if len(paragraphs) > 5 and random.random() < 0.3:
        first = paragraphs[random.integers(2, len(paragraphs) // 2 + 1)]
        depths = elements.depths[first:]
        cut[first:] |= (depths == depths[0]) & (np.minimum.accumulate(depths) == depths[0])
    return _without(elements, elements.opens[cut], elements.closes[cut])


def _unwrapped(markup: bytes) -> bytes:
    """Without each `<div>` that holds nothing, or just what its first child holds."""
    layout = Layout([markup])
    elements, firsts, lasts = layout.elements, layout.firsts, layout.lasts
    wraps = (firsts == np.roll(firsts, -1)) & (lasts == np.roll(lasts, -1)) & np.roll(elements.named(BLOCK_LEVEL), -1)
    idle = elements.named({"div"}) & (wraps | (firsts == lasts))
    tags = np.sort(np.concatenate((elements.opens[idle], elements.closes[idle])))
    return _without(elements, tags, tags)


def _without(elements: Elements, first_tags: Ints, last_tags: Ints) -> bytes:
    kept, place = [], elements.tag_starts[0]
    for start, end in zip(elements.tag_starts[first_tags], elements.tag_ends[last_tags], strict=True):
        kept.append(elements.markup[place:start])
        place = max(place, end)
    return b"".join((*kept, elements.markup[place : elements.tag_ends[-1]]))
