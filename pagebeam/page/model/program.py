"""The network as a list of steps over one matrix of values, and the kernel that runs the steps.

Every value is a whole number of `1 / ONE`, and every weight a whole number of `1 / GRAIN`. Sums are then exact in any
order, so a page's scores are the same compiled or not, on any machine.
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pagebeam.page.kernels.builtins import add_product, nearest_whole
from pagebeam.page.kernels.registry import arithmetic_kernel, unchecked
from pagebeam.page.kernels.rows import NONE, IntMatrix, Matrix, Rows, row
from pagebeam.page.model import graph
from pagebeam.page.model.features import ONE
from pagebeam.page.model.graph import FIRST_ALIKE, LENGTH, PARENT, WEIGHT
from pagebeam.page.model.network import ROUNDS

GRAIN = 512
CERTAINTY = 10_000  # a probability of one in the network's answer; inside it, that is `ONE`
LANES = 16  # products run over whole multiples of this many columns, which vector instructions take at once

_ZERO: Any = np.float32(0)  # of the values' own type, so that compiled code does not widen them
_BIAS, _PRODUCT, _RECTIFY, _LOGISTIC, _TAKE, _MEAN, _SHARE, _INHERIT, _ALIKE = range(9)


@row
class Step:
    """One operation, from `source_width` rows of the matrix at `source` to `width` rows at `target`."""

    operation: int
    target: int
    width: int
    on_groups: bool  # the target has a column for each group, and not for each leaf
    source: int
    source_width: int
    argument: int  # a row of the weights or of the edges, or the value of a probability of one


class Band(NamedTuple):
    """Some rows of the matrix of values."""

    first: int
    width: int
    on_groups: bool


class Recorder:
    """An `Arithmetic` that computes nothing, and writes down the steps. `layers` have their bias as their last row."""

    def __init__(self, layers: Mapping[str, np.ndarray]) -> None:
        self._layers = layers
        self._steps: list[tuple[int, ...]] = []
        self._weights: list[np.ndarray] = []
        self.height = 0  # the rows of values that the steps need

    def band(self, width: int, on_groups: bool) -> Band:
        """Return rows of the matrix that no other value has."""
        self.height += width
        return Band(self.height - width, width, on_groups)

    def program(self) -> tuple[Rows[Step], Matrix]:
        """Return the steps, and the weights of all layers one under the other."""
        steps = Rows(Step, len(self._steps))
        steps.array[:] = self._steps
        widest = max(layer.shape[1] for layer in self._weights)
        weights = np.vstack([np.pad(layer, ((0, 0), (0, widest - layer.shape[1]))) for layer in self._weights])
        return steps, np.ascontiguousarray(weights / GRAIN, np.float32)

    def layer(self, name: str, *inputs: Band, onto: Band | None = None) -> Band:
        return self._step(_RECTIFY, self._linear(name, inputs), onto)

    def judge(self, name: str, *inputs: Band) -> Band:
        is_answer = name == f"content{ROUNDS - 1}"
        return self._step(_LOGISTIC, self._linear(name, inputs), None, CERTAINTY if is_answer else ONE)

    def mean_of_alike(self, values: Band) -> Band:
        return self._step(_ALIKE, self.band(values.width, on_groups=False), values)

    def take(self, values: Band, edge: int) -> Band:
        return self._step(_TAKE, self.band(values.width, edge >= graph.OWN), values, edge)

    def mean(self, values: Band, span: int) -> Band:
        return self._step(_MEAN, self.band(values.width, span >= graph.OWN), values, span)

    def share(self, chances: Band, span: int) -> Band:
        return self._step(_SHARE, self.band(1, span >= graph.OWN), chances, span)

    def inherited(self, values: Band) -> Band:
        return self._step(_INHERIT, self.band(values.width, on_groups=True), values)

    def _linear(self, name: str, inputs: tuple[Band, ...]) -> Band:
        weights, first = self._layers[name], sum(map(len, self._weights))
        if len(weights) != sum(band.width for band in inputs) + 1:
            raise ValueError(f"the layer {name} does not fit its inputs")
        self._weights.append(weights)
        target = self._step(_BIAS, self.band(weights.shape[1], inputs[0].on_groups), None, first + len(weights) - 1)
        for band in inputs:
            self._step(_PRODUCT, target, band, first)
            first += band.width
        return target

    def _step(self, operation: int, target: Band, source: Band | None = None, argument: int = 0) -> Band:
        self._steps.append((operation, *target, *(source[:2] if source else (NONE, 0)), argument))
        return target


@arithmetic_kernel
def run(
    steps: Rows[Step], weights: Matrix, edges: IntMatrix, leaves: int, groups: int, values: Matrix, totals: IntMatrix
) -> None:
    """Run the steps on a page with so many leaves and groups.

    `totals` is room for three rows: the running sum of the leaves' weights, the sums that a step is making, and the
    weight of all leaves that are alike.
    """
    for leaf in range(leaves):
        totals[0, leaf + 1] = totals[0, leaf] + edges[WEIGHT, leaf]
        totals[2, edges[FIRST_ALIKE, leaf]] += edges[WEIGHT, leaf]
    for step in steps:
        columns = groups if step.on_groups else leaves
        padded = -(-columns // LANES) * LANES
        if step.operation == _PRODUCT:
            add_product(
                values, step.target, step.source, weights, step.argument, (step.width, step.source_width, padded)
            )
            continue
        for offset in range(step.width):
            target, source = step.target + offset, step.source + offset
            if step.operation == _BIAS:
                bias = weights[step.argument, offset] * ONE
                for column in range(padded):
                    values[target, column] = bias
            elif step.operation == _RECTIFY:
                for column in range(padded):
                    values[target, column] = nearest_whole(max(values[target, column], _ZERO))
                for column in range(padded if step.source != NONE else 0):
                    values[target, column] += values[source, column]
            elif step.operation == _TAKE:
                for column in range(columns):
                    values[target, column] = values[source, edges[step.argument, column]]
            elif step.operation == _LOGISTIC:
                for column in range(columns):
                    logit = int(values[target, column] * GRAIN) / (ONE * GRAIN)
                    values[target, column] = nearest_whole(step.argument / (1 + math.exp(min(-logit, 50.0))))
            elif step.operation == _ALIKE:
                _pool_alike(values, target, source, edges, leaves, totals)
            elif step.operation == _INHERIT:
                _inherit(values, target, source, edges, columns, totals)
            else:
                _pool(values, target, source, edges, step, leaves, columns, totals)


@unchecked
def _inherit(values: Matrix, target: int, source: int, edges: IntMatrix, groups: int, totals: IntMatrix) -> None:
    totals[1, 0] = 0
    for group in range(groups):
        totals[1, group] = totals[1, edges[PARENT, group]] + int(values[source, group])
        values[target, group] = nearest_whole(totals[1, group] / 4)


@unchecked
def _pool_alike(values: Matrix, target: int, source: int, edges: IntMatrix, leaves: int, totals: IntMatrix) -> None:
    for leaf in range(leaves):
        totals[1, leaf] = 0
        totals[1, edges[FIRST_ALIKE, leaf]] += int(values[source, leaf]) * edges[WEIGHT, leaf]
    for leaf in range(leaves):
        first = edges[FIRST_ALIKE, leaf]
        values[target, leaf] = nearest_whole(totals[1, first] / totals[2, first])


@unchecked
def _pool(
    values: Matrix, target: int, source: int, edges: IntMatrix, step: Step, leaves: int, columns: int, totals: IntMatrix
) -> None:
    """Write the mean, or the share, of a row of the leaves' values over each span."""
    weight, total = WEIGHT if step.operation == _MEAN else LENGTH, 0
    totals[1, 0] = 0
    for leaf in range(leaves):
        total += int(values[source, leaf]) * edges[weight, leaf]
        totals[1, leaf + 1] = total
    for column in range(columns):
        first, end = edges[step.argument, column], edges[step.argument + 1, column]
        part = totals[1, end] - totals[1, first]
        if step.operation == _MEAN:
            values[target, column] = nearest_whole(part / (totals[0, end] - totals[0, first]))
        else:
            values[target, column] = nearest_whole(ONE * part / (total + ONE))
