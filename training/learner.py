"""The network in PyTorch's arithmetic, and its export as plain arrays."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from pagebeam.page.model import graph
from pagebeam.page.model.features import ONE
from pagebeam.page.model.network import KINDS, answers
from pagebeam.page.model.program import GRAIN
from pagebeam.page.model.scoring import VERSION
from pagebeam.page.model.words import BAGS, EMBEDDING
from training.batches import Batch


class Logits(NamedTuple):
    """What the network has judged in each round: of each leaf, and of each group."""

    content: list[Tensor]
    kind: list[Tensor]
    main: list[Tensor]


class Learner(nn.Module):
    """Layers come into being when they are first used, so `sample` is run once. `vocabulary` is sorted."""

    def __init__(self, vocabulary: np.ndarray, sample: Batch, width: int, dropout: float) -> None:
        super().__init__()
        self._dropout = dropout
        self._widths = {"leaf": width, "group": width, "tell": width * 2 // 3, "say": width // 3}
        self._widths |= {"content": 1, "main": 1, "kind": len(KINDS)}
        self.vocabulary = vocabulary
        self.embeddings = nn.Parameter(0.05 * torch.randn(len(vocabulary), EMBEDDING))
        self.layers = nn.ModuleDict()
        self._means = {"leaf": sample.leaves.mean(0), "group": sample.groups.mean(0)}
        self(sample)

    def forward(self, batch: Batch) -> Logits:
        """Return the logits of each round."""
        count = len(batch.leaves)
        sizes = np.bincount(batch.bags, minlength=BAGS * count + len(batch.groups))
        starts = torch.from_numpy(sizes.cumsum() - sizes)
        bags = nn.functional.embedding_bag(torch.from_numpy(batch.words), self.embeddings, starts, mode="sum")
        bags = bags / _column(np.sqrt(np.maximum(sizes, 1)))
        leaves = torch.from_numpy(batch.leaves - self._means["leaf"]), bags[: BAGS * count].reshape(count, -1)
        groups = torch.from_numpy(batch.groups - self._means["group"]), bags[BAGS * count :]
        do = _Pass(self, batch)
        answers(do, torch.cat(leaves, 1), torch.cat(groups, 1))
        return do.logits

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the weights as the product reads them."""
        arrays = {"embeddings": np.rint(self.embeddings.detach().numpy() * ONE).clip(-127, 127).astype(np.int8)}
        for name, layer in self.layers.items():
            weights, bias = layer.weight.detach().numpy().T, layer.bias.detach().numpy()
            if name in self._means:
                bias = bias - self._means[name] @ weights[: len(self._means[name])]
            arrays[name] = np.rint(np.vstack((weights, bias)) * GRAIN).astype(np.int16)
        return {"version": np.array(VERSION), "vocabulary": self.vocabulary, **arrays}

    def linear(self, name: str, inputs: tuple[Tensor, ...]) -> Tensor:
        """Apply the layer of this name."""
        rows = torch.cat(inputs, 1) if len(inputs) > 1 else inputs[0]
        if name not in self.layers:
            width = next(width for role, width in self._widths.items() if name.startswith(role))
            self.layers[name] = nn.Linear(rows.shape[1], width)
        return self.layers[name](rows)

    def thinned(self, rows: Tensor) -> Tensor:
        """Apply dropout. Rows share their masks in turn, since drawing one for each would cost more than the layer."""
        if not (self.training and self._dropout):
            return rows
        masks = (torch.rand(61, rows.shape[1]) > self._dropout) / (1 - self._dropout)
        return rows * masks.index_select(0, torch.randint(61, (len(rows),)))


class _Pass:
    """The network's `Arithmetic` on one batch. Values have a row for each leaf, or for each group."""

    def __init__(self, learner: Learner, batch: Batch) -> None:
        self._learner, self._edges, self.logits = learner, batch.edges, Logits([], [], [])
        self._weights = _column(batch.edges[graph.WEIGHT])
        self._weight_before = np.append(0, batch.edges[graph.WEIGHT].cumsum())
        self._pages = batch.edges[graph.PAGE][batch.edges[graph.HOME]], batch.edges[graph.PAGE]

    def layer(self, name: str, *inputs: Tensor, onto: Tensor | None = None) -> Tensor:
        rows = self._learner.linear(name, inputs).relu_()
        rows = rows if name.startswith("say") else self._learner.thinned(rows)
        return rows if onto is None else onto + rows

    def judge(self, name: str, *inputs: Tensor) -> Tensor:
        logits = self._learner.linear(name, inputs)
        getattr(self.logits, name[:-1]).append(logits)
        return logits.detach().sigmoid()

    def take(self, values: Tensor, edge: int) -> Tensor:
        return _rows(values, self._edges[edge])

    def mean(self, values: Tensor, span: int) -> Tensor:
        firsts, ends = self._edges[span], self._edges[span + 1]
        return _sums(values * self._weights, firsts, ends) / _column(
            self._weight_before[ends] - self._weight_before[firsts]
        )

    def mean_of_alike(self, values: Tensor) -> Tensor:
        alike = self._edges[graph.FIRST_ALIKE]
        sums = torch.zeros_like(values).index_add(0, torch.from_numpy(alike), values * self._weights)
        return _rows(sums, alike) / _column(np.bincount(alike, self._edges[graph.WEIGHT])[alike])

    def share(self, chances: Tensor, span: int) -> Tensor:
        mass, pages = chances.double() * _column(self._edges[graph.LENGTH]), self._pages[span >= graph.OWN]
        whole = _sums(mass, self._edges[graph.OWN][pages], self._edges[graph.OWN_END][pages])
        return (_sums(mass, self._edges[span], self._edges[span + 1]) / (whole + 1)).float()

    def inherited(self, values: Tensor) -> Tensor:
        # The groups around a group are those that have begun, less those that have ended.
        firsts, ends = self._edges[graph.OWN], self._edges[graph.OWN_END]
        by_end = ends.argsort(kind="stable")
        ended = _rows(_totals(_rows(values, by_end)), ends[by_end].searchsorted(firsts, "right"))
        return (values.cumsum(0) - ended) / 4


def _column(numbers: np.ndarray) -> Tensor:
    return torch.from_numpy(numbers.astype(np.float32))[:, None]


def _rows(values: Tensor, which: np.ndarray) -> Tensor:
    return values.index_select(0, torch.from_numpy(which))


def _totals(values: Tensor) -> Tensor:
    return nn.functional.pad(values.cumsum(0), (0, 0, 1, 0))


def _sums(values: Tensor, firsts: np.ndarray, ends: np.ndarray) -> Tensor:
    totals = _totals(values)
    return _rows(totals, ends) - _rows(totals, firsts)
