"""The operations of `builtins` as loops, for the compiler only.

Each checks its bounds once and then uses unsigned indexes, so that the compiler can use vector instructions.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import uint64 as unsigned

from pagebeam.page.kernels import builtins
from pagebeam.page.kernels.rows import Buffer, Matrix

_VECTOR = 64  # bytes
_STRETCH = 256  # bytes that are tested for a pair at once
_AMPERSAND, _SPACE = b"& "


def find_byte(data: Buffer, byte: int, start: int) -> int:
    position, end = unsigned(start), unsigned(len(data))
    while position < end:
        if data[position] == byte:
            return int(np.int64(position))
        position += unsigned(1)
    return len(data)


def count_bytes(data: Buffer, first: int, second: int) -> int:
    is_single, count = second == builtins.NO_BYTE, np.int32(0)
    for position in range(len(data) - 1):
        is_followed = is_single | (data[unsigned(position + 1)] == np.uint8(second))
        count = np.int32(count + ((data[unsigned(position)] == np.uint8(first)) & is_followed))
    return int(count) + (is_single and len(data) > 0 and data[len(data) - 1] == first)


def find_pair(data: Buffer, first: int, second: int, start: int, end: int) -> int:
    last = min(end, len(data)) - 1
    for stretch in range(max(start, 0), last, _STRETCH):
        stop, found = min(stretch + _STRETCH, last), False
        for position in range(stretch, stop):
            found |= (data[unsigned(position)] == np.uint8(first)) & (data[unsigned(position + 1)] == np.uint8(second))
        if found:
            for position in range(stretch, stop):
                if data[unsigned(position)] == first and data[unsigned(position + 1)] == second:
                    return position
    return end


def has_escape(data: Buffer, start: int, end: int) -> bool:
    found, count = False, np.int32(min(end, len(data)) - start)
    for offset in range(_in_whole_vectors(count, len(data) - start) if start >= 0 else 0):
        byte = data[unsigned(start + offset)]
        found |= ((byte == np.uint8(_AMPERSAND)) | (byte < np.uint8(_SPACE))) & (np.int32(offset) < count)
    return found


def append(out: Buffer, size: int, data: Buffer, start: int, end: int) -> int:
    if not (0 <= start <= end <= len(data) and 0 <= size <= len(out) - (end - start)):
        raise IndexError("a copy is out of bounds")
    for offset in range(_in_whole_vectors(end - start, min(len(data) - start, len(out) - size))):
        out[unsigned(size + offset)] = data[unsigned(start + offset)]
    return size + end - start


def _in_whole_vectors(count: Any, room: int) -> int:
    """Return a count rounded up if there is room: a few bytes more cost less than a loop of uncertain length."""
    rounded: int = count + _VECTOR - 1 & -_VECTOR
    return rounded if rounded <= room else count + 0


def count_characters(data: Buffer, start: int, end: int) -> int:
    count = 0
    for position in range(max(start, 0), min(end, len(data))):
        count += data[unsigned(position)] & 0xC0 != 0x80  # any but a continuation byte
    return count


def nearest_whole(value: float) -> Any:
    return np.rint(value)


def add_product(
    values: Matrix, target: int, source: int, weights: Matrix, first: int, shape: tuple[int, int, int]
) -> None:
    outputs, inputs, columns = shape
    for output in range(outputs):
        sums, taken = unsigned(target + output), 0
        while taken + 4 <= inputs:  # four inputs a pass, so that each sum is loaded and stored less often
            row, a = first + taken, unsigned(source + taken)
            b, c, d = a + unsigned(1), a + unsigned(2), a + unsigned(3)
            wa, wb = weights[row, output], weights[row + 1, output]
            wc, wd = weights[row + 2, output], weights[row + 3, output]
            for i in range(columns):
                values[sums, i] += wa * values[a, i] + wb * values[b, i] + wc * values[c, i] + wd * values[d, i]
            taken += 4
        for rest in range(taken, inputs):
            weight, a = weights[first + rest, output], unsigned(source + rest)
            for i in range(columns):
                values[sums, i] += weight * values[a, i]


# Each operation, its loop, and numba's options. Sums of products are exact, so their order is free.
LOOPS: list[tuple[Callable[..., Any], Callable[..., Any], dict[str, bool]]] = [
    (_in_whole_vectors, _in_whole_vectors, {"forceinline": True}),
    (builtins.find_byte, find_byte, {"forceinline": True}),
    (builtins.find_pair, find_pair, {}),
    (builtins.count_bytes, count_bytes, {}),
    (builtins.has_escape, has_escape, {"forceinline": True}),
    (builtins.append, append, {}),
    (builtins.count_characters, count_characters, {}),
    (builtins.nearest_whole, nearest_whole, {"forceinline": True}),
    (builtins.add_product, add_product, {"fastmath": True}),
]
