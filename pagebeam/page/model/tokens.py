"""The words that the model reads: tags, names, each text's first word and last byte, and the page's type."""

from collections.abc import Sequence

import numpy as np

from pagebeam.page.draft import Draft
from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.elements import TAG_NAMES
from pagebeam.page.layout.keys import Keys, key_of, load, through_first_non_letter
from pagebeam.page.layout.ranges import Ints, where
from pagebeam.page.layout.words import Words, words_of
from pagebeam.page.model.outline import Outline

# A key's top three bits tell its kind; the keys of `find_words` leave them free.
NAME, TAG, TEXT, ENDING, LINK, TYPE, PATH = range(7)
KIND_SHIFT = np.uint64(61)
WRAPPING, INSIDE, SAID = range(3)
BAGS = 3  # for each block; a group has one

_LETTERS = np.uint64(0x5F5F5F5F5F5F5F5F)  # drops the case, and makes a space nothing


def marked(keys: Keys, kind: int) -> Keys:
    """The keys, as words of one kind."""
    return keys & np.uint64((1 << 61) - 1) | np.uint64(kind << 61)


TAG_KEYS = marked(np.array([key_of(name.encode()) for name in TAG_NAMES], np.uint64), TAG)


def read_tokens(layout: Layout, outline: Outline, tails: Keys, drafts: Sequence[Draft]) -> Words:
    """The words of each bag. Block `b` has the bags from `BAGS * b`; the bags of groups follow those of all blocks."""
    elements, blocks = layout.elements, outline.blocks
    bags = _bags_of_elements(layout, outline)
    tagged = where(bags >= 0)
    names = layout.names.words(bags >= 0)
    links = layout.hrefs.only(where(bags[layout.links] >= 0))
    schemes = load(elements.data, links.starts) & np.uint64(0xFF)

    said = np.arange(SAID, BAGS * len(blocks), BAGS)
    starts = layout.starts[blocks]
    opening = through_first_non_letter(load(layout.text, starts)) & _LETTERS

    roots = bags[elements.roots[:-1]]
    types = words_of([" ".join(sorted(set(draft.stated.types))) for draft in drafts])
    paths = words_of([draft.base.path for draft in drafts])
    parts = (
        (bags[tagged], TAG_KEYS[elements.codes[tagged]]),
        (bags[names.owners], marked(names.keys, NAME)),
        (bags[links.owners], marked(schemes, LINK)),
        (said, marked(opening, TEXT)),
        (said, marked(tails >> np.uint64(56), ENDING)),
        (roots[types.owners], marked(types.keys, TYPE)),
        (roots[paths.owners], marked(paths.keys, PATH)),
    )
    owners, keys = map(np.concatenate, zip(*parts, strict=True))
    if roots.min() < 0:
        return Words(owners[owners >= 0], keys[owners >= 0])
    return Words(owners, keys)


def _bags_of_elements(layout: Layout, outline: Outline) -> Ints:
    """The bag that each element's words go into, or -1."""
    elements, blocks = layout.elements, outline.blocks
    edges = np.empty(2 * len(blocks), np.intp)
    edges[::2], edges[1::2] = layout.first_tags[blocks] + 1, layout.last_tags[blocks]
    stretches = np.full(2 * len(blocks) + 1, -1)
    stretches[1::2] = np.arange(INSIDE, BAGS * len(blocks), BAGS)
    bags = stretches.repeat(np.diff(edges, prepend=0, append=len(elements.tag_starts)))[elements.opens]
    bags[outline.wrappers] = BAGS * outline.wrapped + WRAPPING
    bags[outline.holders] = BAGS * len(blocks) + outline.group_of
    return bags
