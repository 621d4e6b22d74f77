"""Arithmetic on many ranges at once. A range includes its start and excludes its end."""

import numpy as np
from numpy.typing import NDArray

from pagebeam.page.layout.arrays import pieces, unpacked

Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Floats = NDArray[np.floating]


def where(mask: Mask) -> Ints:
    """The positions at which the mask is true."""
    return mask.nonzero()[0]


def running(values: Ints | Mask) -> Ints:
    """The sum before each position and then the total, so that a sum over a range is a difference.

    >>> running(np.array([2, 3])).tolist()
    [0, 2, 5]
    """
    sums = np.zeros(len(values) + 1, np.intp)
    sums[1:] = values
    return sums.cumsum(out=sums)


def sums(values: Ints | Mask, starts: Ints, ends: Ints) -> Ints:
    """The sum of the values in each range."""
    before = running(values)
    return before.take(ends) - before.take(starts)


def covered(starts: Ints, ends: Ints, size: int) -> Mask:
    """Which positions lie in any of the ranges, which are sorted by start.

    >>> covered(np.array([1, 1]), np.array([3, 2]), 4).tolist()
    [False, True, True, False]
    """
    edges = np.empty(2 * len(starts) + 2, np.intp)
    edges[0], edges[1:-1:2], edges[2:-1:2], edges[-1] = 0, starts, ends, size
    np.maximum.accumulate(edges, out=edges)
    inside = np.zeros(len(edges) - 1, np.bool_)
    inside[1::2] = True
    return inside.repeat(edges[1:] - edges[:-1])


def heads(values: Ints | Bytes) -> Mask:
    """Where a run of equal values begins."""
    first = np.ones(len(values), np.bool_)
    first[1:] = values[1:] != values[:-1]
    return first


def cut(data: Bytes, starts: Ints, ends: Ints) -> tuple[Bytes, Ints]:
    """The ranges of `data` end to end, and where each begins and the last ends. One stops where the next starts."""
    return unpacked(pieces(data, starts, ends))  # Arrow copies ranges ten times as fast as numpy


def strings(data: Bytes, starts: Ints, ends: Ints) -> list[str]:
    """The ranges of UTF-8 `data`, which are sorted by start, as text. One stops where the next starts."""
    texts: list[str] = pieces(data, starts, ends).to_pylist()
    return texts


class Nesting:
    """Ranges that nest like elements, outer ones first. Lookups give an index into them, or -1.

    >>> Nesting(np.array([0, 1, 5]), np.array([8, 3, 6])).innermost(np.array([1, 4, 5, 9])).tolist()
    [1, 0, 2, -1]
    """

    def __init__(self, starts: Ints, ends: Ints) -> None:
        self._starts, self._ends = starts, np.sort(ends)
        self._count = len(starts) + 1
        order = np.arange(len(starts))
        self.levels = order - self._ends.searchsorted(starts, "right")
        # Among the ranges of one level, the one around a point is the last that starts before it.
        self._keys = np.append(-1, np.sort(self.levels * self._count + order))

    def depth(self, points: Ints) -> Ints:
        """How many ranges hold each point."""
        return self._starts.searchsorted(points, "right") - self._ends.searchsorted(points, "right")

    def innermost(self, points: Ints) -> Ints:
        """The smallest range that holds each point."""
        begun = self._starts.searchsorted(points, "right")
        return self._last_before(begun, begun - self._ends.searchsorted(points, "right") - 1)

    def parents(self) -> Ints:
        """The smallest other range that holds each range."""
        return self._last_before(np.arange(self._count - 1), self.levels - 1)

    def _last_before(self, index: Ints, level: Ints) -> Ints:
        found = self._keys[self._keys.searchsorted(level * self._count + index) - 1] - level * self._count
        return np.where(level < 0, -1, found)
