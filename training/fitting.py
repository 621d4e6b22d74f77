"""Fitting the network to examples."""

from collections.abc import Sequence

import numpy as np
import torch
from pagebeam.page.layout.words import Words
from pagebeam.page.model.tokens import KIND_SHIFT, NAME, PATH, TAG, TEXT, TYPE
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from pagebeam.page.model.features import Features
from training.examples import Example, common_words, joined
from training.learner import Learner

_PAGES = 16  # in a step
_LEAST_STEPS = 200
_RATE, _MUON_RATE, _DECAY = 0.003, 0.01, 0.05
_VARIED = 0.6  # how often a page is drawn from among its variations
_WORD_DROP = {NAME: 0.3, TAG: 0.05, TEXT: 0.2, TYPE: 0.3, PATH: 0.3}
_KIND_DROP = {NAME: 0.15, TEXT: 0.3, TYPE: 0.3, PATH: 0.3}  # how often all words of a kind go
_POWER = 0.75  # of its number of words, as a block's weight
_TRUST = 0.75  # in the teachers, against the labels
_F1_WEIGHT = 0.5


def taught(pages: Sequence[Sequence[Example]], teachers: Sequence[Learner]) -> list[list[Example]]:
    """The examples, with the teachers' mean answer for each block."""
    found = []
    for page in pages:
        features = joined([example.features for example in page])
        with torch.no_grad():
            chances = np.mean([teacher(features)[-1].sigmoid().numpy() for teacher in teachers], 0)
        answers = np.split(chances, np.cumsum([len(example.labels.words) for example in page[:-1]], dtype=int))
        found.append([example._replace(taught=answer) for example, answer in zip(page, answers, strict=True)])
    return found


def fit(pages: Sequence[Sequence[Example]], seed: int, width: int, epochs: int, dropout: float) -> Learner:
    """A network that has learned from the pages, each of which is an example and its variations."""
    examples = [page[0] for page in pages]
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    learner = Learner(common_words(examples), joined([example.features for example in examples[::8]]), width, dropout)
    matrices = [layer.weight for layer in learner.layers.values() if len(layer.weight) > 1]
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
            rounds = learner(joined([_disguised(example.features, random) for example in batch]))
            _loss(rounds, batch).backward()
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
    owners, keys = features.words
    drops = np.array([1 if random.random() < _KIND_DROP.get(kind, 0) else _WORD_DROP.get(kind, 0) for kind in range(8)])
    # A word goes from the whole page or not at all, or its copies would stand in for it.
    lots = (keys * (random.integers(1 << 63, dtype=np.uint64) | np.uint64(1)) >> np.uint64(48)) / (1 << 16)
    kept = lots >= drops[keys >> KIND_SHIFT]
    return features._replace(words=Words(owners[kept], keys[kept]))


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


def _loss(rounds: list[Tensor], batch: Sequence[Example]) -> Tensor:
    """Cross entropy, and for a teacher also what each page with a true text lacks of a full F1."""
    shares, weights = (
        torch.from_numpy(np.concatenate(part).astype(np.float32)) for part in zip(*map(_targets, batch), strict=True)
    )
    loss = cross_entropy(rounds[-1], shares, weights, reduction="sum")
    loss = loss + 0.3 * sum(cross_entropy(logits, shares, weights, reduction="sum") for logits in rounds[:-1])

    pages = torch.from_numpy(np.arange(len(batch)).repeat([len(example.labels.words) for example in batch]))
    wanted = torch.tensor([example.labels.wanted * (example.taught is None) for example in batch])
    kept = rounds[-1].sigmoid() * torch.from_numpy(np.concatenate([example.labels.words for example in batch]))
    given, right = (torch.zeros(len(batch)).index_add(0, pages, words) for words in (kept, kept * shares))
    return (loss + _F1_WEIGHT * ((1 - 2 * right / (given + wanted + 1)) * (wanted > 0)).sum()) / len(batch)
