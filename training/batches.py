"""What the model is given of a page, in a compact form, and batches of several pages."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pagebeam.page.model import graph
from pagebeam.page.model.description import Description
from pagebeam.page.model.features import ONE
from pagebeam.page.model.words import BAGS

_MEASURES, _TO_GROUPS = (graph.LENGTH, graph.WEIGHT), (graph.HOME, graph.PARENT, graph.PAGE)


class Features(NamedTuple):
    """One page. Its distinct words are `keys`; the word `keys[words[i]]` is in the bag `bags[i]`."""

    leaves: np.ndarray
    groups: np.ndarray
    keys: np.ndarray
    bags: np.ndarray
    words: np.ndarray
    edges: np.ndarray


class Batch(NamedTuple):
    """Several pages as one. `words` are rows of the vocabulary, sorted by their `bags`."""

    leaves: np.ndarray
    groups: np.ndarray
    bags: np.ndarray
    words: np.ndarray
    edges: list[np.ndarray]


def features_of(page: Description) -> Features:
    """Return a description in the least memory, with each word once in its bag."""
    keys, words = np.unique(page.words.array["key"], return_inverse=True)
    bags, words = np.divmod(np.unique(page.words.array["bag"] * len(keys) + words), len(keys))
    leaves, groups = (
        np.ascontiguousarray(features.T, np.int16) for features in (page.leaf_features, page.group_features)
    )
    return Features(leaves, groups, keys, bags.astype(np.int32), words.astype(np.int32), page.edges.astype(np.int32))


def joined(pages: Sequence[Features], vocabulary: np.ndarray) -> Batch:
    """Return the pages as one batch, without the words that the sorted vocabulary lacks."""
    leaf_counts, group_counts = [len(page.leaves) for page in pages], [len(page.groups) for page in pages]
    leaves_before, groups_before = np.cumsum([0, *leaf_counts]), np.cumsum([0, *group_counts])
    of_leaves = np.concatenate([page.edges[: graph.OWN] for page in pages], 1, dtype=np.int64)
    of_groups = np.concatenate([page.edges[graph.OWN :, : len(page.groups)] for page in pages], 1, dtype=np.int64)
    edges = [*of_leaves, *of_groups]
    for edge, ends in enumerate(edges):
        if edge not in _MEASURES:
            shifts = groups_before if edge in _TO_GROUPS else leaves_before
            ends += shifts[:-1].repeat(leaf_counts if edge < graph.OWN else group_counts)

    leaf_words, group_words = [], []
    for number, page in enumerate(pages):
        rows = vocabulary.searchsorted(page.keys).clip(max=len(vocabulary) - 1)
        is_known = (vocabulary[rows] == page.keys)[page.words]
        bags, words = page.bags[is_known], rows[page.words[is_known]]
        split = bags.searchsorted(BAGS * len(page.leaves))
        leaf_words.append((bags[:split] + BAGS * leaves_before[number], words[:split]))
        group_shift = BAGS * (leaves_before[-1] - len(page.leaves)) + groups_before[number]
        group_words.append((bags[split:] + group_shift, words[split:]))
    bags, words = map(np.concatenate, zip(*leaf_words, *group_words, strict=True))
    leaves, groups = (
        np.concatenate(rows, dtype=np.float32) / ONE for rows in zip(*(page[:2] for page in pages), strict=True)
    )
    return Batch(leaves, groups, bags, words, edges)
