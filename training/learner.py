"""The network in PyTorch's arithmetic, and its export as plain arrays."""

import numpy as np
import torch
from pagebeam.page.layout.ranges import Ints
from pagebeam.page.model.tokens import BAGS
from torch import Tensor, nn

from pagebeam.page.model.features import Features
from pagebeam.page.model.network import chances
from pagebeam.page.model.scoring import GRAIN, ONE, VERSION, Vocabulary

_EMBEDDING = 16


class Learner(nn.Module):
    """Layers come into being when they are first used, so `sample` is run once."""

    def __init__(self, vocabulary: Vocabulary, sample: Features, width: int, dropout: float) -> None:
        super().__init__()
        self._dropout = dropout
        self._widths = {"block": width, "group": width, "tell": width * 3 // 4, "say": width * 3 // 8, "verdict": 1}
        self.vocabulary = vocabulary
        self.embeddings = nn.Parameter(0.05 * torch.randn(len(vocabulary.keys), _EMBEDDING))
        self.layers = nn.ModuleDict()
        self._means = {"block": sample.blocks.mean(0), "group": sample.groups.mean(0)}
        self(sample)

    def forward(self, features: Features) -> list[Tensor]:
        """The logits of each round."""
        count = len(features.blocks)
        owners, rows = self.vocabulary.find(features.words)
        sizes = np.bincount(owners, minlength=BAGS * count + len(features.groups))
        starts = torch.from_numpy(sizes.cumsum() - sizes)
        bags = nn.functional.embedding_bag(torch.from_numpy(rows), self.embeddings, starts, mode="sum")
        bags = self.mean(bags, np.sqrt(np.maximum(sizes, 1)))
        blocks = torch.from_numpy(features.blocks - self._means["block"]), bags[: BAGS * count].reshape(count, -1)
        groups = torch.from_numpy(features.groups - self._means["group"]), bags[BAGS * count :]
        self._logits: list[Tensor] = []
        chances(self, blocks, groups, features.tree)
        logits, self._logits = self._logits, []
        return logits

    def arrays(self) -> dict[str, np.ndarray]:
        """The weights as the product reads them."""
        arrays = {"embeddings": np.rint(self.embeddings.detach().numpy() * ONE).clip(-127, 127).astype(np.int8)}
        for name, layer in self.layers.items():
            weights, bias = layer.weight.detach().numpy().T, layer.bias.detach().numpy()
            if name in self._means:
                bias = bias - self._means[name] @ weights[: len(self._means[name])]
            arrays[name] = np.rint(np.vstack((weights, bias)) * GRAIN).astype(np.int16)
        return {"version": np.array(VERSION), "vocabulary": self.vocabulary.keys, **arrays}

    def _linear(self, name: str, inputs: tuple[Tensor, ...]) -> Tensor:
        rows = torch.cat(inputs, 1) if len(inputs) > 1 else inputs[0]
        if name not in self.layers:
            width = next(width for role, width in self._widths.items() if name.startswith(role))
            self.layers[name] = nn.Linear(rows.shape[1], width)
        return self.layers[name](rows)

    def layer(self, name: str, *inputs: Tensor) -> Tensor:
        rows = self._linear(name, inputs).relu_()
        if self.training and self._dropout and name.startswith(("block", "group", "tell")):
            # Rows share their masks in turn, since drawing one for each would cost more than the layer.
            masks = (torch.rand(61, rows.shape[1]) > self._dropout) / (1 - self._dropout)
            rows = rows * masks.index_select(0, torch.randint(61, (len(rows),)))
        return rows

    def chance(self, name: str, *inputs: Tensor) -> Tensor:
        self._logits.append(self._linear(name, inputs)[:, 0])
        return self._logits[-1].detach().sigmoid()[:, None]

    def take(self, rows: Tensor, which: Ints) -> Tensor:
        return rows.index_select(0, torch.from_numpy(which))

    def totals(self, rows: Tensor, weights: Ints | None = None) -> Tensor:
        if weights is not None:
            rows = rows * torch.from_numpy(weights.astype(np.float32))[:, None]
        return nn.functional.pad(rows.cumsum(0), (0, 0, 1, 0))

    def mean(self, sums: Tensor, weights: np.ndarray) -> Tensor:
        return sums / torch.from_numpy(weights.astype(np.float32))[:, None]

    def share(self, part: Tensor, whole: Tensor) -> Tensor:
        return part / (whole + 1)
