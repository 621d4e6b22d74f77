"""Operations that the interpreter has built in and numba lacks. `builtin_loops` spells them out for the compiler."""

import re

import numpy as np

from pagebeam.page.kernels.rows import Buffer, Matrix

NO_BYTE = -1
_ESCAPE = re.compile(rb"[&\0-\x1f]")


def find_byte(data: bytes, byte: int, start: int) -> int:
    """Return the position of the first such byte from `start` on, or the length of the data."""
    found = data.find(byte, start)
    return found if found >= 0 else len(data)


def find_pair(data: bytes, first: int, second: int, start: int, end: int) -> int:
    """Return the position of the first such two bytes between `start` and `end`, or `end`."""
    found = data.find(bytes((first, second)), start, end)
    return found if found >= 0 else end


def count_bytes(data: bytes, first: int, second: int) -> int:
    """Return how often the data has these two bytes in a row, or the first if the second is `NO_BYTE`."""
    return data.count(bytes((first,) if second == NO_BYTE else (first, second)))


def has_escape(data: bytes, start: int, end: int) -> bool:
    """Return whether a piece of the data has an `&` or a control character."""
    return _ESCAPE.search(data, start, end) is not None


def append(out: Buffer, size: int, data: bytes, start: int, end: int) -> int:
    """Copy `data[start:end]` after the first `size` bytes of `out`, and return the new size.

    What `out` holds past that size may be overwritten.
    """
    out[size : size + end - start] = data[start:end]
    return size + end - start


def count_characters(data: Buffer, start: int, end: int) -> int:
    """Return the number of code points in a piece of UTF-8."""
    return len(bytes(data[start:end]).decode())


def nearest_whole(value: float) -> float:
    """Return the nearest whole number, and the even one of two that are equally near."""
    return round(value)


def add_product(
    values: Matrix, target: int, source: int, weights: Matrix, first: int, shape: tuple[int, int, int]
) -> None:
    """Add `weights[first:].T @ values[source:]` to `values[target:]`. `shape` is (outputs, inputs, columns)."""
    outputs, inputs, columns = shape
    values, weights = np.asarray(values), np.asarray(weights)
    product = np.dot(weights[first : first + inputs, :outputs].T, values[source : source + inputs, :columns])
    values[target : target + outputs, :columns] += product
