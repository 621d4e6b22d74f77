"""A page's headings, links or blocks, held as columns: a job writes them out and makes no object for each."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, overload

from numpy.typing import NDArray

END = "\0"  # follows each text in a run of texts; no page's text holds it


class Texts(NamedTuple):
    """Texts in one run of UTF-8, each followed by `END`. An empty one is None, unless `may_be_empty`."""

    run: bytes
    may_be_empty: bool = False

    def tolist(self) -> list[str | None]:
        return [text if text or self.may_be_empty else None for text in self.run.decode().split(END)[:-1]]


class WordLists(NamedTuple):
    """Lists of words in one run of UTF-8. Each list is followed by `END`, and spaces part its words."""

    run: bytes

    def tolist(self) -> list[list[str]]:
        return [text.split() for text in self.run.decode().lower().split(END)[:-1]]


class Choices(NamedTuple):
    """Values that are each one of a few `names`, by their place among those."""

    codes: NDArray[Any]
    names: tuple[str, ...]

    def tolist(self) -> list[str]:
        return [self.names[code] for code in self.codes.tolist()]


class Numbers(NamedTuple):
    """Numbers, of which a negative one stands for None."""

    values: NDArray[Any]

    def tolist(self) -> list[Any]:
        return [value if value >= 0 else None for value in self.values.tolist()]


Column = Texts | WordLists | Choices | Numbers | NDArray[Any]
Row = TypeVar("Row", bound=tuple[Any, ...])


def run_of(texts: list[str]) -> bytes:
    """Return the texts as one run."""
    return (END.join(texts) + END).encode() if texts else b""


class Columns(Sequence[Row]):
    """So many rows of a named tuple's type, which are made only when someone asks for them.

    >>> from pagebeam import Link
    >>> Columns(Link, 2, [Texts(run_of(["/", "/tides"]))])[1].href
    '/tides'
    """

    def __init__(self, row: type[Row], count: int, columns: Sequence[Column]) -> None:
        self._row, self._count, self.columns = row, count, columns

    @cached_property
    def _rows(self) -> list[Row]:
        return list(map(self._row, *(column.tolist() for column in self.columns)))

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | Sequence[Row]:
        return self._rows[index]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._rows == list(other)

    def __reduce__(self) -> tuple[Any, ...]:
        return Columns, (self._row, self._count, self.columns)

    def __repr__(self) -> str:
        return repr(self._rows)
