"""Trained weights, and the numpy arithmetic that runs them.

Every value is a whole number of `1 / ONE`, and every weight a whole number of `1 / GRAIN`. Sums are then exact in
whatever order BLAS adds them, so a page's scores depend on neither its batch nor the number of threads.
Matrices have many rows and few columns, so they are stored by column.
"""

from functools import cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from threadpoolctl import ThreadpoolController

from pagebeam.errors import PagebeamError
from pagebeam.page.layout.keys import Keys, hashed
from pagebeam.page.layout.ranges import Floats, Ints, heads, running, where
from pagebeam.page.layout.words import Words
from pagebeam.page.model.features import Features
from pagebeam.page.model.network import chances
from pagebeam.page.model.tokens import BAGS

ONE, GRAIN = 64, 512
SLOT_BITS = 17
VERSION = 1  # of the features and the network; weights fit only their own
SHIPPED = Path(__file__).with_name("weights.npz")

_CERTAINTY = 10_000  # a probability of one
_OFFSET = 128  # keeps embeddings above zero


class Vocabulary:
    """The words that have an embedding. No two may share a slot."""

    def __init__(self, keys: Keys) -> None:
        self.keys = keys
        self._rows = np.zeros(1 << SLOT_BITS, np.uint16)
        self._rows[hashed(keys, SLOT_BITS)] = np.arange(len(keys))

    def find(self, words: Words) -> tuple[Ints, Ints]:
        """The bag and the row of each known word, once for each bag and in the order of the bags."""
        rows = self._rows.take(hashed(words.keys, SLOT_BITS)).astype(np.intp)
        packed = np.sort((words.owners << 16 | rows)[where(self.keys.take(rows) == words.keys)])
        packed = packed[heads(packed)]
        return packed >> 16, packed & 0xFFFF


class Model:
    """`arrays` has `vocabulary`, `embeddings`, and a matrix for each layer with the bias as its last row."""

    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self._pools = ThreadpoolController()
        self._vocabulary = Vocabulary(arrays["vocabulary"])
        # Four numbers lie side by side in one, so that each addition does four.
        self._embeddings = (arrays["embeddings"].astype(np.int16) + _OFFSET).view(np.int64)
        self._layers = {name: array.astype(np.float32) / GRAIN for name, array in arrays.items() if array.ndim == 2}

    def score(self, features: Features) -> Floats:
        """Each block's probability of being content."""
        count = len(features.blocks)
        bags = self._bags(features.words, BAGS * count + len(features.groups))
        by_block = np.asfortranarray(bags[: BAGS * count].reshape(count, -1))
        blocks = np.rint(features.blocks * ONE), by_block
        groups = np.rint(features.groups * ONE), bags[BAGS * count :]
        # The matrices are small: more threads would only spin.
        with self._pools.limit(limits=1, user_api="blas"):
            scores: Floats = chances(self, blocks, groups, features.tree)[-1][:, 0] / _CERTAINTY
        return scores

    def _bags(self, words: Words, count: int) -> Floats:
        """The sum of the embeddings in each bag, over the root of their number."""
        bags, rows = self._vocabulary.find(words)
        sizes = np.bincount(bags, minlength=count)
        totals = self.take(self.totals(self._embeddings.take(rows, 0)), running(sizes))
        totals = (
            np.ascontiguousarray(totals[1:] - totals[:-1]).view(np.int16) - (sizes * _OFFSET).astype(np.int16)[:, None]
        )
        return self.mean(totals, np.sqrt(np.maximum(sizes, 1)))

    def _linear(self, name: str, inputs: tuple[Floats, ...]) -> Floats:
        bias = np.full((1, len(inputs[0])), ONE, np.float32)
        columns: Floats = self._layers[name].T @ np.concatenate((*(rows.T for rows in inputs), bias))
        return columns.T

    def layer(self, name: str, *inputs: Floats) -> Floats:
        rows = self._linear(name, inputs)
        np.maximum(rows, np.zeros((len(rows), 1), np.float32), out=rows)
        return np.rint(rows, out=rows)

    def chance(self, name: str, *inputs: Floats) -> Floats:
        rows: Floats = np.rint(_CERTAINTY / 2 * (1 + np.tanh(self._linear(name, inputs) / (2 * ONE))))
        return rows

    def take(self, rows: np.ndarray, which: Ints) -> np.ndarray:
        return rows.T.take(which, 1).T

    def totals(self, rows: np.ndarray, weights: Ints | None = None) -> Ints:
        totals = np.zeros((len(rows) + 1, rows.shape[1]), np.int64, order="F")
        totals[1:] = rows if weights is None else rows * weights.astype(np.float32)[:, None]
        return totals.cumsum(0, out=totals)

    def mean(self, sums: Ints, weights: np.ndarray) -> Floats:
        rows = sums.astype(np.float32)
        rows /= weights.astype(np.float32)[:, None]
        return np.rint(rows, out=rows)

    def share(self, part: Ints, whole: Ints) -> Floats:
        return np.rint(ONE * part / (whole + _CERTAINTY)).astype(np.float32)


@cache
def load_model(path: str | None = None) -> Model:
    """The shipped model, or the one in a file that `training` wrote."""
    path = path or str(SHIPPED)
    try:
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
    except (OSError, ValueError, TypeError, EOFError, BadZipFile) as error:
        raise PagebeamError(
            f"cannot read model weights from {path}: {getattr(error, 'strerror', None) or 'no .npz file'}"
        ) from error
    if not np.array_equal(arrays.get("version", ()), VERSION):
        raise PagebeamError(f"{path} holds no weights for this version of pagebeam: train them again")
    return Model(arrays)
