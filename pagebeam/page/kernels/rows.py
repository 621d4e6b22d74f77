"""Tables of rows with named fields, which interpreted and compiled code both read as `rows[index].field`."""

import ctypes
from collections.abc import Iterator
from typing import Any, Generic, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Buffer = NDArray[np.uint8]  # bytes that a kernel writes
Ints = NDArray[np.int64]
IntMatrix = np.ndarray[tuple[int, int], np.dtype[np.int64]]
Matrix = np.ndarray[tuple[int, int], np.dtype[np.float32]]

NONE = -1  # in a field that holds the index of a row: there is no such row

Row = TypeVar("Row")

_FIELD_TYPES = {int: ctypes.c_int64, bool: ctypes.c_bool, float: ctypes.c_double}


def row(declaration: type[Row]) -> type[Row]:
    """Turn a class of annotated `int`, `bool` and `float` fields into the type of a row."""
    fields = [(name, _FIELD_TYPES[kind]) for name, kind in declaration.__annotations__.items()]
    structure: Any = type(declaration.__name__, (ctypes.Structure,), {"_fields_": fields})
    structure.__doc__, structure.dtype = declaration.__doc__, np.dtype(fields, align=True)
    return cast(type[Row], structure)


class Rows(Generic[Row]):
    """Rows whose fields all start at zero. `array` is the same memory as a numpy structured array.

    >>> @row
    ... class Span:
    ...     start: int
    >>> spans = Rows(Span, 2)
    >>> spans[1].start = 7
    >>> spans.array["start"].tolist()
    [0, 7]
    """

    __slots__ = ("_kind", "_listed", "_memory", "array")

    def __init__(self, kind: type[Row], count: int) -> None:
        self._kind: Any = kind
        dtype: np.dtype[Any] = kind.dtype  # type: ignore[attr-defined]
        self._memory = bytearray(count * dtype.itemsize)
        self._listed: list[Row] | None = None
        self.array: NDArray[Any] = np.ndarray(count, dtype, self._memory)

    def truncate(self, count: int) -> None:
        """Keep the first `count` rows, once a kernel has said how many it filled."""
        self.array = self.array[:count]
        if self._listed is not None:
            del self._listed[count:]

    def listed(self) -> list[Row]:
        """Return all rows as objects that share the table's memory, for the interpreter."""
        if self._listed is None:
            self._listed = [self[index] for index in range(len(self))]
        return self._listed

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, index: int) -> Row:
        found: Row = self._kind.from_buffer(self._memory, index * self.array.itemsize)
        return found

    def __iter__(self) -> Iterator[Row]:
        return iter(self.listed())


def buffer(size: int) -> Buffer:
    """Return room for `size` bytes. Memory that is never written costs nothing, so a size may be generous."""
    return np.empty(size, np.uint8)


def ints(count: int) -> Ints:
    """Return `count` zeros."""
    return np.zeros(count, np.int64)


def unset_ints(count: int) -> Ints:
    """Return room for `count` numbers."""
    return np.empty(count, np.int64)
