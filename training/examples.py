"""Labelled pages as the model sees them, and batches of those."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pagebeam.page.batch import Batch
from pagebeam.page.draft import Draft
from pagebeam.page.layout.keys import hashed
from pagebeam.page.layout.names import Words
from pagebeam.page.model.features import Features
from pagebeam.page.model.outline import Tree
from pagebeam.page.model.scoring import SLOT_BITS, Vocabulary
from pagebeam.page.model.tokens import BAGS
from pagebeam.page.options import Options
from training.corpus import Labelled
from training.labels import Labels, label

_LEAST_SITES = 8
_LEAST_COVERAGE = 0.6  # of the true text by the blocks; below it, the truth is of some other state of the page
_MOST_BLOCKS = 2500
_GROUP_NUMBERS = ("parents", "homes", "roots")


class Example(NamedTuple):
    """One page."""

    site: str
    features: Features
    labels: Labels


def example(page: Labelled, draft: Draft) -> Example | None:
    """The page as an example, unless it has nothing to teach."""
    batch = Batch([draft], Options(), None)
    if not 1 < batch.seen.sum() <= _MOST_BLOCKS:
        return None
    labels = label(batch.layout.texts(batch.seen.nonzero()[0]), page.truth)
    if np.isnan(labels.shares).all() or np.nansum(labels.shares * labels.words) < _LEAST_COVERAGE * labels.wanted:
        return None
    return Example(page.site, batch.features(), labels)


def common_words(examples: Sequence[Example]) -> Vocabulary:
    """The words that many sites use. Where two would share a slot, the commoner has it."""
    by_site = defaultdict(list)
    for site, features, _ in examples:
        by_site[site].append(features.words.keys)
    used = np.concatenate([np.unique(np.concatenate(keys)) for keys in by_site.values()])
    keys, sites = np.unique(used, return_counts=True)
    order = (-sites).argsort(kind="stable")
    keys = keys[order][sites[order] >= min(_LEAST_SITES, len(by_site))][:8000]
    return Vocabulary(keys[np.sort(np.unique(hashed(keys, SLOT_BITS), return_index=True)[1])])


def joined(pages: Sequence[Features]) -> Features:
    """The features of several pages, as those of one batch."""
    blocks = np.cumsum([0, *(len(page.blocks) for page in pages)])
    groups = np.cumsum([0, *(len(page.groups) for page in pages)])
    columns = []
    for name in Tree._fields:
        shifts = groups if name in _GROUP_NUMBERS else blocks * (name != "lengths")
        columns.append(np.concatenate([getattr(page.tree, name) + shifts[p] for p, page in enumerate(pages)]))
    owners = [
        page.words.owners
        + np.where(
            page.words.owners < BAGS * len(page.blocks),
            BAGS * blocks[p],
            BAGS * (blocks[-1] - len(page.blocks)) + groups[p],
        )
        for p, page in enumerate(pages)
    ]
    return Features(
        np.concatenate([page.blocks for page in pages]),
        np.concatenate([page.groups for page in pages]),
        Words(np.concatenate(owners), np.concatenate([page.words.keys for page in pages])),
        Tree(*columns),
    )
