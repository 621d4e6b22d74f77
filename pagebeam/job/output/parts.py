"""Parquet files that are being written, one for each table, in a local folder."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Self

import pyarrow as pa
import pyarrow.parquet as pq

from pagebeam.archives.record import Failure, Record
from pagebeam.job.failures import attempt
from pagebeam.page.chunks import CHUNK_SIZE
from pagebeam.page.values import Page
from pagebeam.schemas.arrow import parquet_writer, record_batches
from pagebeam.schemas.rows import Batch, PageRow
from pagebeam.schemas.tables import Table

_GROUP_BYTES = 16 * 1024 * 1024
_GROUP_BATCHES = 512
_ROWS_IN_BATCH = 128
_BODY_BYTES_IN_BATCH = 8 * 1024 * 1024


class Parts:
    """Results are held until they fill a batch, and rows until they fill a row group, so memory stays level.

    A table without rows gets no file. A page with a value that fits no column becomes an `errors` row, and is noted
    in `rejected` by its id.
    """

    def __init__(self, scratch: str, tables: Sequence[Table] = (), chunk_size: int = CHUNK_SIZE) -> None:
        self.rejected: dict[str, Failure] = {}
        self._scratch = scratch
        self._tables = tables
        self._batch = Batch(chunk_size)
        self._body_bytes = 0
        self._writers: dict[str, pq.ParquetWriter] = {}
        self._held: dict[Table, list[pa.RecordBatch]] = defaultdict(list)
        self._held_bytes: dict[Table, int] = defaultdict(int)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for writer in self._writers.values():
            with suppress(OSError):  # only a writer that has already failed is still open
                writer.close()
            writer.is_open = False

    @property
    def is_full(self) -> bool:
        """Whether it is time to `flush`."""
        rows = len(self._batch.pages) + len(self._batch.failures)
        return rows >= _ROWS_IN_BATCH or self._body_bytes >= _BODY_BYTES_IN_BATCH

    def add_page(self, page_id: str, record: Record, page: Page) -> None:
        """Add the rows of a page."""
        self._batch.add_page(page_id, record, page)
        self._body_bytes += len(record.body)

    def add_failure(self, failure: Failure) -> None:
        """Add a row of `errors`."""
        self._batch.failures.append(failure)

    def flush(self) -> None:
        """Turn the results that are held into Arrow rows."""
        batch, self._batch, self._body_bytes = self._batch, Batch(self._batch.chunk_size), 0
        built = attempt("write", None, record_batches, self._tables, batch)
        if isinstance(built, Failure):
            pages, batch.pages = batch.pages, []
            batch.failures += filter(None, map(self._add_alone, pages))
            built = record_batches(self._tables, batch)
        self.add(built)

    def _add_alone(self, row: PageRow) -> Failure | None:
        built = attempt("write", row.record, record_batches, self._tables, Batch(self._batch.chunk_size, [row]))
        if isinstance(built, Failure):
            self.rejected[row.page_id] = built
            return built
        self.add(built)
        return None

    def add(self, batches: Mapping[Table, pa.RecordBatch]) -> None:
        """Add rows to tables."""
        for table, batch in batches.items():
            if batch.num_rows:
                self._held[table].append(batch)
                self._held_bytes[table] += batch.get_total_buffer_size()
                if self._held_bytes[table] >= _GROUP_BYTES or len(self._held[table]) >= _GROUP_BATCHES:
                    self._write(table)

    def close(self) -> dict[str, str]:
        """Finish the files, and give their paths by table."""
        self.flush()
        for table in list(self._held):
            self._write(table)
        paths = {name: os.path.join(self._scratch, name) for name in self._writers}
        for name, writer in self._writers.items():
            writer.close()
            with open(paths[name], "r+b") as file:
                os.fsync(file)  # or a power cut could leave a marker whose parts are empty
        return paths

    def _write(self, table: Table) -> None:
        if table.name not in self._writers:
            self._writers[table.name] = parquet_writer(table, os.path.join(self._scratch, table.name))
        del self._held_bytes[table]
        self._writers[table.name].write_table(pa.Table.from_batches(self._held.pop(table)))
