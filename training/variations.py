"""Other pages that a site could have made of the same text, so that the model leans on no one habit of markup."""

import re
from dataclasses import replace

import numpy as np

from pagebeam.page.draft import Draft
from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.ranges import sums
from pagebeam.page.metadata.stated import Stated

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
_CUT = 0.06  # of the elements that hold text


def varied(draft: Draft, random: np.random.Generator, plainer: bool) -> Draft:
    """The page without some of its parts, and perhaps in plainer markup."""
    markup = _thinned(draft.markup, random)
    for chance, pattern, replacement in _REWRITES if plainer else ():
        if random.random() < chance:
            markup = re.sub(pattern, replacement, markup)
    stated = Stated(titles=draft.stated.titles) if random.random() < 0.3 else draft.stated
    return replace(draft, markup=markup, stated=stated)


def _thinned(markup: bytes, random: np.random.Generator) -> bytes:
    """Without some small parts here and there; and at times without a long run of siblings, as in a short article."""
    layout = Layout([markup])
    elements, prose = layout.elements, sums(layout.prose, layout.firsts, layout.lasts)
    small = (layout.lasts > layout.firsts) & (3 * prose < prose[0])
    cut = small & (random.random(len(prose)) < 2 * _CUT * random.random())
    paragraphs = (small & (prose > 100) & elements.named({"p"})).nonzero()[0]
    if len(paragraphs) > 5 and random.random() < 0.3:
        first = paragraphs[random.integers(2, len(paragraphs) // 2 + 1)]
        depths = elements.depths[first:]
        cut[first:] |= (depths == depths[0]) & (np.minimum.accumulate(depths) == depths[0])
    kept, place = [], int(elements.tag_starts[0])
    for element in cut.nonzero()[0]:
        kept.append(elements.markup[place : elements.tag_starts[elements.opens[element]]])
        place = max(place, elements.tag_ends[elements.closes[element]])
    return b"".join((*kept, elements.markup[place : elements.tag_ends[-1]]))
