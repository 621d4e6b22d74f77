"""The row groups of an output's table, read one at a time and only in the columns that are needed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pagebeam.job.output.folder import Folder
from pagebeam.job.output.stored import open_part
from pagebeam.schemas.tables import Table


@dataclass(frozen=True, order=True)
class Group:
    """A row group of a part."""

    folder: Folder = field(compare=False)
    table: str
    part: str
    number: int

    def read(self, columns: Sequence[str]) -> pa.Table:
        """Return some of its columns."""
        with open_part(self.folder, self.table, self.part) as part:
            return _read(part, self.number, columns)

    def rows(self, places: Sequence[int], columns: Sequence[str]) -> list[dict[str, Any]]:
        """Return some of its rows."""
        table = self.read(columns)
        return [table.slice(place, 1).to_pylist()[0] for place in places]


def row_groups(folder: Folder, table: Table, columns: Sequence[str]) -> Iterator[tuple[Group, pa.Table]]:
    """Yield each row group of a table, with some of its columns."""
    for name in sorted(folder.part_names(table.name)):
        with open_part(folder, table.name, name) as part:
            for number in range(part.num_row_groups):
                yield Group(folder, table.name, name, number), _read(part, number, columns)


def _read(part: pq.ParquetFile, number: int, columns: Sequence[str]) -> pa.Table:
    """Return columns of a row group. One that an older schema lacks is all null."""
    present = part.schema_arrow.names
    table = part.read_row_group(number, [name for name in columns if name in present], use_threads=False)
    for name in columns:
        if name not in present:
            table = table.append_column(name, pa.nulls(table.num_rows, pa.float64()))
    return table
