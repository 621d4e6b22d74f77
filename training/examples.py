"""Labelled pages as the model sees them."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from pagebeam import PagebeamError
from pagebeam.page.chrome.judgement import Judgement
from pagebeam.page.kernels.rows import NONE
from pagebeam.page.model import graph
from pagebeam.page.model.description import describe
from pagebeam.page.model.network import KINDS
from pagebeam.page.scan.scan import Scan
from training.batches import Features, features_of
from training.corpus import Labelled
from training.grafts import Stock, grafted
from training.labels import Labels, label
from training.markup import Sample, sample_of
from training.variations import varied

_VARIATIONS = 9
_LEAST_SITES, _MOST_WORDS = 8, 8000
_LEAST_COVERAGE = 0.6  # of the true text by the blocks; below it, the truth is of some other state of the page
_MAIN_SHARE = 0.9  # of the true text, which the main element holds


class Example(NamedTuple):
    """One page. `kind` and `main` (a group) are NONE if not known. `taught` is what the teachers make of each leaf."""

    site: str
    features: Features
    labels: Labels
    kind: int
    main: int
    taught: np.ndarray | None = None


def examples_of(pages: Sequence[Labelled]) -> list[list[Example]]:
    """Return each page that has something to teach, and then its variations. These borrow only from the pages given."""
    samples = {}
    for number, page in enumerate(pages):
        with suppress(PagebeamError):  # a page past the limits teaches nothing
            samples[number] = sample_of(page.record)
    stocks = {
        n: Stock(sample.markup, pages[n].truth["text"]) for n, sample in samples.items() if "text" in pages[n].truth
    }
    found = []
    for number, sample in samples.items():
        page = pages[number]
        plain = _example(page, sample, page.truth)
        if plain is None or _found(plain) < _LEAST_COVERAGE * plain.labels.wanted:
            continue
        found.append([plain])
        random = np.random.default_rng(zlib.crc32(sample.markup))
        donors = [stock for other, stock in stocks.items() if pages[other].site != page.site]
        for turn in range(_VARIATIONS):
            markup, truth, other = sample.markup, page.truth, None
            if number in stocks and turn % 3:
                markup, text = grafted(stocks[number], donors, random)
                truth = {"text": text}
            with suppress(PagebeamError):  # a graft can nest past the limit
                other = _example(page, varied(sample._replace(markup=markup), random, plainer=turn % 3 < 2), truth)
            if other and (_found(other) or not _found(plain)):
                wanted = plain.labels.wanted * _found(other) / max(_found(plain), 1)
                found[-1].append(other._replace(labels=other.labels._replace(wanted=round(wanted))))
    return found


def _found(example: Example) -> float:
    """Return how many words of the leaves are content."""
    return float(np.nansum(example.labels.shares * example.labels.words))


def _example(page: Labelled, sample: Sample, truth: dict[str, Any]) -> Example | None:
    scan = Scan(sample.markup)
    description = describe(scan, Judgement(scan, sample.titles).headline, sample.summary, sample.types, sample.path)
    if description is None or description.leaf_features.shape[1] < 2:
        return None
    texts = scan.texts()
    labels = label([texts[block] for block in description.leaves.array["block"][:-1].tolist()], truth)
    if np.isnan(labels.shares).all():
        return None
    features = features_of(description)
    kind = KINDS.index(page.kind) if page.kind else NONE
    return Example(page.site, features, labels, kind, _main_group(features, labels))


def _main_group(features: Features, labels: Labels) -> int:
    """Return the innermost group that holds nearly all of the true text, or NONE if there are only passages."""
    before = np.append(0, np.nancumsum(labels.shares * labels.words))
    firsts, ends = features.edges[graph.OWN : graph.OWN_END + 1, : len(features.groups)]
    holders = (before[ends] - before[firsts] > _MAIN_SHARE * before[-1]).nonzero()[0]
    return int(holders[-1]) if labels.wanted and len(holders) else NONE


def common_words(examples: Sequence[Example]) -> np.ndarray:
    """Return the keys of the words that many sites use, sorted."""
    by_site = defaultdict(list)
    for example in examples:
        by_site[example.site].append(example.features.keys)
    used = np.concatenate([np.unique(np.concatenate(keys)) for keys in by_site.values()])
    keys, sites = np.unique(used, return_counts=True)
    order = (-sites).argsort(kind="stable")
    return np.sort(keys[order][sites[order] >= min(_LEAST_SITES, len(by_site))][:_MOST_WORDS])
