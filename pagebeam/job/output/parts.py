"""Parquet files that are being written, one for each table, in a local folder."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, Self

import pyarrow as pa
import pyarrow.parquet as pq

from pagebeam.archives.record import Failure, Fetch, Record
from pagebeam.job.failures import attempt
from pagebeam.page.chunks import CHUNK_SIZE
from pagebeam.page.values import Page
from pagebeam.schemas.arrow import parquet_writer, record_batches
from pagebeam.schemas.rows import Batch, FetchRow, PageRow, page_row
from pagebeam.schemas.tables import Table

_GROUP_BYTES = 16 * 1024 * 1024
_GROUP_BATCHES = 512
_RECORDS_IN_BATCH = 192
_BODY_BYTES_IN_BATCH = 8 * 1024 * 1024


class _Entry(NamedTuple):
    """The rows of one record."""

    page: PageRow | None
    failure: Failure | None
    fetch: Fetch | None
    owner: int = 0


class Parts:
    """Results are held until they fill a batch, and rows until they fill a row group, so memory stays level.

    Rows keep the order of their records, and a table without rows gets no file. A page with a value that fits no column
    becomes an `errors` row, and is noted in `rejected` with its `owner`.
    """

    def __init__(self, scratch: str, tables: Sequence[Table] = (), chunk_size: int = CHUNK_SIZE) -> None:
        self.rejected: list[tuple[int, Failure]] = []
        self._scratch = scratch
        self._tables = tables
        self._chunk_size = chunk_size
        self._entries: list[_Entry] = []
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
        return len(self._entries) >= _RECORDS_IN_BATCH or self._body_bytes >= _BODY_BYTES_IN_BATCH

    def add_page(self, page_id: str, record: Record, page: Page, fetch: Fetch | None = None, owner: int = 0) -> None:
        """Add the rows of a page. Its record's body is not held."""
        self._entries.append(_Entry(page_row(page_id, record, page), None, fetch, owner))
        self._body_bytes += len(record.body)

    def add_loss(self, failure: Failure | None, fetch: Fetch | None = None) -> None:
        """Add the rows of a record that gave no page."""
        if failure or fetch:
            self._entries.append(_Entry(None, failure, fetch))

    def flush(self) -> None:
        """Turn the results that are held into Arrow rows."""
        entries, self._entries, self._body_bytes = self._entries, [], 0
        if not isinstance(built := attempt("write", None, self._build, entries), Failure):
            self.add(built)
            return
        for entry in entries:
            if entry.page is None:
                built = self._build([entry])
            elif isinstance(built := attempt("write", entry.page.record, self._build, [entry]), Failure):
                self.rejected.append((entry.owner, built))
                built = self._build([_Entry(None, built, entry.fetch)])
            self.add(built)

    def _build(self, entries: Sequence[_Entry]) -> dict[Table, pa.RecordBatch]:
        batch = Batch(
            self._chunk_size,
            [page for page, _, _, _ in entries if page],
            [failure for _, failure, _, _ in entries if failure],
            [FetchRow(fetch, page) for page, _, fetch, _ in entries if fetch],
        )
        return record_batches(self._tables, batch)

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
