"""All that the model is given of one page."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pagebeam.page.kernels.rows import NONE, IntMatrix, Matrix, Rows, ints
from pagebeam.page.model.features import (
    GROUP_FEATURES,
    LEAF_FEATURES,
    Alike,
    describe_groups,
    describe_leaves,
    measure_leaves,
)
from pagebeam.page.model.graph import EDGES, Group, Leaf, Position, connect, find_groups
from pagebeam.page.model.text_stats import CLASSES
from pagebeam.page.model.words import Word, list_words
from pagebeam.page.scan.scan import Scan

MOST_LEAVES = 60_000  # the model needs 5 kB for each; a page with more keeps all that the rules leave

_LEAD = 40  # bytes of the description that are looked for
_MOST_PAGE_WORDS = 200  # of its types and its path


class Description(NamedTuple):
    """A page's features, words and edges. The matrices have a column for each leaf, or for each group."""

    leaves: Rows[Leaf]
    leaf_features: Matrix
    group_features: Matrix
    words: Rows[Word]
    edges: IntMatrix


def describe(scan: Scan, headline: int, summary: str | None, types: Sequence[str], path: str) -> Description | None:
    """Describe a page to which the rules have been applied. Return None if the model has no block to see, or too many.

    `summary` and `types` are what the page declares of itself, and `path` is that of its URL.
    """
    elements, tokens, blocks = scan.elements, scan.tokens, scan.blocks
    positions, leaves = Rows(Position, len(elements) + 1), Rows(Leaf, len(blocks) + 1)
    groups = Rows(Group, len(blocks) + 1)
    leaf_count, group_count = find_groups(elements, blocks, positions, leaves, groups)
    if not 0 < leaf_count <= MOST_LEAVES:
        blocks.array["is_scored"] = False
        return None
    leaves.truncate(leaf_count + 1)
    groups.truncate(group_count)

    leaf_features = np.empty((LEAF_FEATURES, leaf_count), np.float32)
    group_features = np.empty((GROUP_FEATURES, group_count), np.float32)
    alike, lead = Rows(Alike, 1 << (6 * leaf_count).bit_length()), _lead(scan, summary)
    measure_leaves(scan.text, elements, tokens, blocks, positions, leaves, groups, alike, ints(CLASSES), leaf_features)
    graph = positions, leaves, groups, alike
    describe_leaves(elements, tokens, blocks, scan.containers, *graph, headline, lead, leaf_features)
    describe_groups(elements, tokens, blocks, *graph, headline, lead, group_features)
    edges = np.zeros((EDGES, leaf_count), np.int64)
    connect(blocks, leaves, groups, headline, edges)

    names = int(elements.array["end_word"][-1])
    words = Rows(Word, names + 2 * (len(elements) + leaf_count) + _MOST_PAGE_WORDS)
    texts = scan.markup, scan.text, " ".join(sorted(set(types))).encode(errors="replace"), path.encode()
    words.truncate(list_words(*texts, elements, scan.attributes, scan.words, blocks, positions, leaves, words))
    return Description(leaves, leaf_features, group_features, words, edges)


def _lead(scan: Scan, summary: str | None) -> int:
    """Return the leaf in which the page's declared summary starts, or NONE."""
    opening = (summary or "").encode(errors="ignore")[:_LEAD]
    place = scan.text.find(opening) if len(opening) == _LEAD else NONE
    if place == NONE:
        return NONE
    block = scan.blocks[max(int(scan.blocks.array["start"].searchsorted(place, "right")) - 1, 0)]
    return block.leaves_before + block.is_scored - 1
