"""Labelled pages as the model sees them, and batches of those."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from pagebeam.page.batch import Batch
from pagebeam.page.draft import Draft
from pagebeam.page.layout.keys import hashed
from pagebeam.page.layout.words import Words
from pagebeam.page.model.outline import Tree
from pagebeam.page.model.tokens import BAGS

from pagebeam.page.model.features import Features
from pagebeam.page.model.scoring import SLOT_BITS, Vocabulary
from pagebeam.page.options import Options
from training.corpus import Labelled
from training.grafts import Stock, grafted
from training.labels import Labels, label
from training.variations import varied

_VARIATIONS = 9
_LEAST_SITES = 8
_LEAST_COVERAGE = 0.6  # of the true text by the blocks; below it, the truth is of some other state of the page
_GROUP_NUMBERS = ("parents", "homes", "roots")


class Example(NamedTuple):
    """One page. `taught` is what other networks make of each block."""

    site: str
    features: Features
    labels: Labels
    taught: np.ndarray | None = None


def examples_of(pages: Sequence[Labelled]) -> list[list[Example]]:
    """Each page that has something to teach, and then its variations. These borrow only from the pages given."""
    drafts = [page.draft() for page in pages]
    stocks = {p: Stock(drafts[p].markup, page.truth["text"]) for p, page in enumerate(pages) if "text" in page.truth}
    found = []
    for p, (page, draft) in enumerate(zip(pages, drafts, strict=True)):
        plain = _example(page.site, draft, page.truth)
        if plain is None or _found(plain) < _LEAST_COVERAGE * plain.labels.wanted:
            continue
        found.append([plain])
        random = np.random.default_rng(zlib.crc32(draft.markup))
        donors = [stock for other, stock in stocks.items() if pages[other].site != page.site]
        for turn in range(_VARIATIONS):
            markup, truth = draft.markup, page.truth
            if p in stocks and turn % 3:
                markup, text = grafted(stocks[p], donors, random)
                truth = {"text": text}
            other = _example(page.site, varied(replace(draft, markup=markup), random, plainer=turn % 3 < 2), truth)
            if other and (_found(other) or not _found(plain)):
                wanted = plain.labels.wanted * _found(other) / max(_found(plain), 1)
                found[-1].append(other._replace(labels=other.labels._replace(wanted=round(wanted))))
    return found


def _found(example: Example) -> float:
    """How many words of the blocks are content."""
    return float(np.nansum(example.labels.shares * example.labels.words))


def _example(site: str, draft: Draft, truth: dict[str, Any]) -> Example | None:
    batch = Batch([draft], Options(), None)
    if batch.seen.sum() < 2:
        return None
    labels = label(batch.layout.texts(batch.seen.nonzero()[0]), truth)
    return None if np.isnan(labels.shares).all() else Example(site, batch.features(), labels)


def common_words(examples: Sequence[Example]) -> Vocabulary:
    """The words that many sites use. Where two would share a slot, the commoner has it."""
    by_site = defaultdict(list)
    for site, features, *_ in examples:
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
