"""Arrow arrays, made from buffers: `pyarrow.array` wants an object for each value, and it imports pandas."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

END = "\0"  # follows each text in a run of texts; no page's text holds it


def integers(values: NDArray[np.integer], valid: NDArray[np.bool_] | None = None) -> pa.Array:
    """The numbers, with null for each that is not `valid`."""
    bits = None if valid is None else _bits(valid)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [bits, pa.py_buffer(values)])


def booleans(values: NDArray[np.bool_]) -> pa.Array:
    """The flags."""
    return pa.Array.from_buffers(pa.bool_(), len(values), [None, _bits(values)])


def pick(values: pa.Array, which: NDArray[np.intp], valid: NDArray[np.bool_] | None = None) -> pa.Array:
    """The values at the given places."""
    return pc.call_function("array_take", [values, integers(which, valid)])


def pieces(
    data: NDArray[np.uint8], starts: NDArray[np.intp], ends: NDArray[np.intp], valid: NDArray[np.bool_] | None = None
) -> pa.Array:
    """The ranges of `data`, which are sorted by start, as text. One stops where the next starts."""
    count = len(starts)
    edges = np.empty(2 * count + 1, np.int64)
    edges[:-1:2], edges[-1] = starts, len(data)
    edges[1::2] = np.minimum(np.maximum(ends, starts), edges[2::2])
    with_gaps = pa.Array.from_buffers(pa.large_string(), 2 * count, [None, pa.py_buffer(edges), pa.py_buffer(data)])
    return pick(with_gaps, np.arange(0, 2 * count, 2), valid)


def unpacked(texts: pa.Array) -> tuple[NDArray[np.uint8], NDArray[np.intp]]:
    """The bytes of texts that `pieces` made, and where each begins and the last ends."""
    _, offsets, values = texts.buffers()
    places = np.frombuffer(offsets, np.int64, len(texts) + 1).astype(np.intp, copy=False)
    return np.frombuffer(values or bytearray(), np.uint8, places[-1]), places


def distinct(arrays: list[pa.Array]) -> tuple[NDArray[np.intp], pa.Array]:
    """For each value of all the arrays, its place among the distinct values; and those."""
    encoded = pc.call_function("dictionary_encode", [pa.concat_arrays(arrays)])
    return np.frombuffer(encoded.indices.buffers()[1], np.int32, len(encoded)).astype(np.intp), encoded.dictionary


def parted(run: bytes, empty_is_null: bool = False) -> pa.Array:
    r"""The texts of a run, each of which is followed by `END`.

    >>> parted(b"a\0\0", empty_is_null=True).to_pylist()
    ['a', None]
    """
    data = np.frombuffer(run, np.uint8)
    ends = (data == ord(END)).nonzero()[0]
    starts = np.append(0, ends + 1)[:-1]
    return pieces(data, starts, ends, ends > starts if empty_is_null else None)


def run_of(texts: list[str]) -> bytes:
    """The texts, for `parted`."""
    return (END.join(texts) + END).encode() if texts else b""


def _bits(mask: NDArray[np.bool_]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(mask, bitorder="little"))
