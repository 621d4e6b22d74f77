"""The row groups of an output's table, read one at a time and only in the columns that are needed."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from pagebeam.errors import PagebeamError
from pagebeam.job.output.folder import Folder
from pagebeam.schemas.tables import Table
from pagebeam.storage import files
from pagebeam.storage.byte_sources import Source


class Group(NamedTuple):
    """A row group of a part."""

    path: str
    number: int

    def rows(self, places: Sequence[int], columns: Sequence[str]) -> list[dict[str, Any]]:
        """Some of its rows."""
        with _opened(self.path) as part:
            table = part.read_row_group(self.number, columns, use_threads=False)
        return [table.slice(place, 1).to_pylist()[0] for place in places]


def row_groups(folder: Folder, table: Table, columns: Sequence[str]) -> Iterator[tuple[Group, pa.Table]]:
    """Each row group of a table, with some of its columns."""
    for unit in sorted(folder.units_in(table.name)):
        with _opened(path := folder.part(table.name, unit)) as part:
            for number in range(part.num_row_groups):
                yield Group(path, number), part.read_row_group(number, columns, use_threads=False)


@contextmanager
def _opened(path: str) -> Iterator[pq.ParquetFile]:
    try:
        with files.open_source(path) as source:
            yield pq.ParquetFile(_AsFile(source), pre_buffer=False)
    except pa.ArrowInvalid as error:
        raise PagebeamError(f"{files.redact(path)} is damaged: {error}") from None


class _AsFile(io.RawIOBase):
    """A source as the file that Arrow reads, so that a remote part is not fetched whole."""

    def __init__(self, source: Source) -> None:
        self._source, self._at = source, 0

    def readable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._source.extent)[whence]
        return self._at

    def read(self, size: int = -1) -> bytes:
        data = self._source.read(self._at, size)
        self._at += len(data)
        return data
