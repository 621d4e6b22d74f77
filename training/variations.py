"""Other pages that a site could have made of the same text, so that the model leans on no one habit of markup."""

import re

import numpy as np

from pagebeam.page.scan.keys import key_of
from pagebeam.page.scan.traits import BLOCK_LEVEL, DIV
from training.markup import Outline, Sample

# Each rewrite, with how often it is made. The markup is lexbor's own, so patterns are enough.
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


def varied(page: Sample, random: np.random.Generator, plainer: bool) -> Sample:
    """Return the page without some of its parts, and perhaps in plainer markup."""
    bare = plainer and random.random() < _BARE
    markup = _thinned(page.markup, random, 0.4 if bare else 0.12)
    for chance, pattern, replacement in _REWRITES if plainer else ():
        if random.random() < chance * (1 + 2 * bare):
            markup = re.sub(pattern, replacement, markup)
    if bare:
        markup = _unwrapped(re.sub(_DECORATION, b"", markup))
    if bare or random.random() < 0.3:
        return page._replace(markup=markup, summary=None, types=[])
    return page._replace(markup=markup)


def _thinned(markup: bytes, random: np.random.Generator, most: float) -> bytes:
    """Drop some small parts here and there; and at times a long run of siblings, which makes a short article."""
    page = Outline(markup)
    prose = page.sums(page.blocks["prose"])
    small = (page.lasts > page.firsts) & (3 * prose < prose[0])
    cut = small & (random.random(len(prose)) < most * random.random())
    paragraphs = (small & (prose > 100) & (page.elements["tag"] == key_of("p"))).nonzero()[0]
    if len(paragraphs) > 5 and random.random() < 0.3:
        first = paragraphs[random.integers(2, len(paragraphs) // 2 + 1)]
        depths = page.elements["depth"][first:]
        cut[first:] |= (depths == depths[0]) & (np.minimum.accumulate(depths) == depths[0])
    return _without(markup, page.starts[cut], page.ends[cut])


def _unwrapped(markup: bytes) -> bytes:
    """Drop the tags of each `<div>` that holds nothing, or just what its first child holds."""
    page = Outline(markup)
    elements, firsts, lasts = page.elements, page.firsts, page.lasts
    wraps = (
        (firsts == np.roll(firsts, -1))
        & (lasts == np.roll(lasts, -1))
        & (np.roll(elements["traits"], -1) & BLOCK_LEVEL > 0)
    )
    idle = elements[(elements["tag"] == DIV) & (wraps | (firsts == lasts))]
    tags = page.scan.tokens.array[np.sort(np.concatenate((idle["start_token"], idle["end_token"])))]
    return _without(markup, tags["start"], tags["end"])


def _without(markup: bytes, starts: np.ndarray, ends: np.ndarray) -> bytes:
    kept, place = [], 0
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        kept.append(markup[place:start])
        place = max(place, end)
    return b"".join((*kept, markup[place:]))
