"""Trained weights, and the scores that they give a page's blocks."""

from functools import cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from pagebeam.errors import PagebeamError
from pagebeam.page.kernels.rows import Rows, ints
from pagebeam.page.model.description import Description
from pagebeam.page.model.features import GROUP_FEATURES, LEAF_FEATURES, ONE
from pagebeam.page.model.network import KINDS, answers
from pagebeam.page.model.program import CERTAINTY, LANES, Recorder, run
from pagebeam.page.model.words import BAGS, EMBEDDING, PACKED, embed, packed
from pagebeam.page.scan.keys import table_of
from pagebeam.page.scan.tables import Block

VERSION = 3  # of the features and the network; weights fit only their own
SHIPPED = Path(__file__).with_name("weights.npz")


class Model:
    """`arrays` has `vocabulary`, `embeddings`, and a matrix for each layer with the bias as its last row."""

    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        keys = arrays["vocabulary"].tolist()
        self._vocabulary = table_of({key: row for row, key in enumerate(keys, 1)})
        self._embeddings = packed(arrays["embeddings"])
        recorder = Recorder(arrays)
        self._leaf_inputs = recorder.band(LEAF_FEATURES + BAGS * EMBEDDING, on_groups=False)
        self._group_inputs = recorder.band(GROUP_FEATURES + EMBEDDING, on_groups=True)
        self._answers = answers(recorder, self._leaf_inputs, self._group_inputs)
        self._steps, self._weights = recorder.program()
        self._height = recorder.height

    def score(self, page: Description, blocks: Rows[Block]) -> list[float]:
        """Give each block that the model sees its probability of being content, and return those of the `KINDS`."""
        leaves, groups = page.leaf_features.shape[1], page.group_features.shape[1]
        values = np.zeros((self._height, -(-leaves // LANES) * LANES), np.float32)
        leaf_inputs, group_inputs = values[self._leaf_inputs.first :], values[self._group_inputs.first :]
        leaf_inputs[:LEAF_FEATURES, :leaves] = page.leaf_features
        group_inputs[:GROUP_FEATURES, :groups] = page.group_features
        seen = ints(1 << (3 * len(page.words) // 2).bit_length())
        sums = np.zeros((BAGS * leaves + groups, PACKED + 1), np.int64)
        bags = leaf_inputs[LEAF_FEATURES:], group_inputs[GROUP_FEATURES:]
        embed(page.words, self._vocabulary, self._embeddings, seen, sums, leaves, *bags)
        run(self._steps, self._weights, page.edges, leaves, groups, values, np.zeros((3, leaves + 1), np.int64))
        scores = values[self._answers.content.first, :leaves].astype(np.float64) / CERTAINTY
        blocks.array["score"][page.leaves.array["block"][:leaves]] = scores
        first = self._answers.kinds.first
        return [value / ONE for value in values[first : first + len(KINDS), 0].tolist()]


@cache
def load_model(path: str | None = None) -> Model:
    """Return the shipped model, or the one in a file that `training` wrote."""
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
