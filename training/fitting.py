"""Fitting the network to examples."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from pagebeam.page.model.words import KINDS, NAME, OPENING, PATH, TAG, TYPE
from training.batches import Features, joined
from training.examples import Example, common_words
from training.learner import Learner, Logits

_PAGES = 16  # in a step
_LEAST_STEPS = 200
_NARROWEST_MATRIX = 5  # the layers that judge are narrower, and Muon is not for those
_RATE, _MUON_RATE, _DECAY = 0.003, 0.01, 0.05
_VARIED = 0.6  # how often a page is drawn from among its variations
_WORD_DROP = {NAME: 0.3, TAG: 0.05, OPENING: 0.2, TYPE: 0.3, PATH: 0.3}
_KIND_DROP = {NAME: 0.15, OPENING: 0.3, TYPE: 0.3, PATH: 0.3}  # how often all words of a kind go
_POWER = 0.75  # of its number of words, as a block's weight
_TRUST = 0.75  # in the teachers, against the labels
_F1_WEIGHT, _KIND_WEIGHT, _MAIN_WEIGHT, _FIRST_ROUND_WEIGHT = 0.5, 0.02, 0.01, 0.3


def taught(pages: Sequence[Sequence[Example]], teachers: Sequence[Learner]) -> list[list[Example]]:
    """The examples, with the teachers' mean answer for each block."""
    found = []
    for page in pages:
        batch = joined([example.features for example in page], teachers[0].vocabulary)
        with torch.no_grad():
            chances = np.mean([teacher(batch).content[-1][:, 0].sigmoid().numpy() for teacher in teachers], 0)
        answers = np.split(chances, np.cumsum([len(example.labels.words) for example in page[:-1]], dtype=int))
        found.append([example._replace(taught=answer) for example, answer in zip(page, answers, strict=True)])
    return found


def fit(pages: Sequence[Sequence[Example]], seed: int, width: int, epochs: int, dropout: float) -> Learner:
    """A network that has learned from the pages, each of which is an example and its variations."""
    examples = [page[0] for page in pages]
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    vocabulary = common_words(examples)
    learner = Learner(vocabulary, joined([example.features for example in examples[::8]], vocabulary), width, dropout)
    matrices = [layer.weight for layer in learner.layers.values() if min(layer.weight.shape) > _NARROWEST_MATRIX]
    others = [parameter for parameter in learner.parameters() if not any(parameter is matrix for matrix in matrices)]
    optimizers = (
        torch.optim.Muon(matrices, _MUON_RATE, weight_decay=_DECAY),
        torch.optim.AdamW(others, _RATE, weight_decay=_DECAY, fused=True),
    )
    batches = -(-len(examples) // _PAGES)
    epochs = max(epochs, _LEAST_STEPS // batches)
    steps = epochs * batches
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / 30, 1 - step / steps))
        for optimizer in optimizers
    ]
    for _ in range(epochs):
        for chosen in np.array_split(random.permutation(len(examples)), batches):
            batch = [_any_of(pages[index], random) for index in chosen]
            logits = learner(joined([_disguised(example.features, random) for example in batch], vocabulary))
            ((_content_loss(logits, batch) + _page_loss(logits, batch)) / len(batch)).backward()
            torch.nn.utils.clip_grad_norm_(learner.parameters(), 1.0, foreach=True)
            for optimizer, schedule in zip(optimizers, schedules, strict=True):
                optimizer.step()
                optimizer.zero_grad()
                schedule.step()
    return learner.eval()


def _any_of(page: Sequence[Example], random: np.random.Generator) -> Example:
    return page[random.integers(len(page)) if random.random() < _VARIED else 0]


def _disguised(features: Features, random: np.random.Generator) -> Features:
    """The page with some of its words unknown, as on a site that is new or in another language."""
    drops = [1 if random.random() < _KIND_DROP.get(kind, 0) else _WORD_DROP.get(kind, 0) for kind in range(KINDS)]
    # A word goes from the whole page or not at all, or its copies would stand in for it.
    kept = (random.random(len(features.keys)) >= np.array(drops)[features.keys % KINDS])[features.words]
    return features._replace(bags=features.bags[kept], words=features.words[kept])


def _targets(example: Example) -> tuple[np.ndarray, np.ndarray]:
    """What each block should score, and its weight. Every page weighs the same."""
    shares, words, wanted = example.labels
    known = ~np.isnan(shares)
    weights = known * (words**_POWER if wanted else 1)
    weights = weights / max(weights.sum(), 1)
    if example.taught is None:
        return np.nan_to_num(shares), weights
    if not wanted:  # the teachers label all that the passages leave out
        weights = (weights + words**_POWER / max((words**_POWER).sum(), 1)) * 0.7
    return np.where(known, (1 - _TRUST) * shares + _TRUST * example.taught, example.taught), weights


def _content_loss(logits: Logits, batch: Sequence[Example]) -> Tensor:
    """Cross entropy, and for a teacher also what each page with a true text lacks of a full F1."""
    shares, weights = (
        torch.from_numpy(np.concatenate(part).astype(np.float32)) for part in zip(*map(_targets, batch), strict=True)
    )
    rounds = [column[:, 0] for column in logits.content]
    loss = cross_entropy(rounds[-1], shares, weights, reduction="sum")
    loss = loss + _FIRST_ROUND_WEIGHT * sum(
        cross_entropy(early, shares, weights, reduction="sum") for early in rounds[:-1]
    )

    pages = torch.from_numpy(np.arange(len(batch)).repeat([len(example.labels.words) for example in batch]))
    wanted = torch.tensor([example.labels.wanted * (example.taught is None) for example in batch])
    kept = rounds[-1].sigmoid() * torch.from_numpy(np.concatenate([example.labels.words for example in batch]))
    given, right = (torch.zeros(len(batch)).index_add(0, pages, words) for words in (kept, kept * shares))
    return loss + _F1_WEIGHT * ((1 - 2 * right / (given + wanted + 1)) * (wanted > 0)).sum()


def _page_loss(logits: Logits, batch: Sequence[Example]) -> Tensor:
    """Return the cross entropy of each page's kind and main element, where these are known."""
    sizes = np.array([len(example.features.groups) for example in batch])
    firsts = sizes.cumsum() - sizes
    kinds, mains = (
        np.array(labels) for labels in zip(*((example.kind, example.main) for example in batch), strict=True)
    )
    is_kind = torch.from_numpy(kinds[:, None] == np.arange(logits.kind[0].shape[1])).float()
    is_main, has_main = torch.zeros(sizes.sum(), 1), torch.from_numpy((mains >= 0).repeat(sizes)).float()[:, None]
    is_main[(firsts + mains)[mains >= 0]] = 1
    kind_loss = sum(
        cross_entropy(kind[firsts], is_kind, is_kind.sum(1, keepdim=True), reduction="sum") for kind in logits.kind
    )
    main_loss = sum(cross_entropy(main, is_main, has_main, reduction="sum") for main in logits.main)
    return _KIND_WEIGHT * kind_loss + _MAIN_WEIGHT * main_loss
