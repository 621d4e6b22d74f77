"""Reading the parts that an output holds, and writing them anew."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq

from pagebeam.job.faults import JobError
from pagebeam.job.output.folder import Folder
from pagebeam.job.output.journal import Transaction
from pagebeam.job.output.markers import Marker, row_count
from pagebeam.job.output.parts import Parts
from pagebeam.schemas.arrow import conformed
from pagebeam.schemas.tables import Table
from pagebeam.storage import files
from pagebeam.storage.byte_sources import SourceFile


@contextmanager
def open_part(folder: Folder, table: str, name: str) -> Iterator[pq.ParquetFile]:
    """Open a part. Of a remote one, only what is read is fetched."""
    path = folder.part(table, name)
    try:
        with folder.storage.open_source(path) as source:
            yield pq.ParquetFile(SourceFile(source), pre_buffer=False)
    except pa.ArrowInvalid as error:
        raise JobError(f"{files.redact(path)} is damaged: {error}") from None


def read_batches(folder: Folder, table: str, name: str) -> Iterator[pa.RecordBatch]:
    """Yield the rows of a part, with one row group in memory at a time."""
    with open_part(folder, table, name) as part:
        for group in range(part.num_row_groups):
            yield from part.read_row_group(group, use_threads=False).to_batches()


def read_columns(folder: Folder, table: str, name: str, columns: Sequence[str]) -> pa.Table:
    """Return some columns of a part."""
    with open_part(folder, table, name) as part:
        return part.read(list(columns), use_threads=False)


def read_counted(folder: Folder, table: str, marker: Marker, columns: Sequence[str]) -> pa.Table:
    """Return some columns of a part whose rows the marker counts. A part with other rows is refused."""
    rows = read_columns(folder, table, marker.name, columns)
    if rows.num_rows != sum(row_count(result, table) for result in marker.results):
        path = files.redact(folder.part(table, marker.name))
        raise JobError(f"{path} was changed by another program; put it back, or remove it to have it made again")
    return rows


def replace_part(change: Transaction, folder: Folder, table: Table, name: str, rows: Iterable[pa.RecordBatch]) -> bool:
    """Stage a part with these rows, in the table's present schema. Return False if there are none, and so no part."""
    with folder.scratch() as scratch, Parts(scratch) as parts:
        for batch in rows:
            parts.add({table: conformed(table, batch)})
        if local := parts.close().get(table.name):
            change.put(local, folder.part(table.name, name))
        else:
            change.delete(folder.part(table.name, name))
    return local is not None
