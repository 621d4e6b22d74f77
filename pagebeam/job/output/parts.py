"""Parquet files that are being written, one for each table, in a local folder."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Self

import pyarrow as pa
import pyarrow.parquet as pq

from pagebeam.archives.record import Failure
from pagebeam.job.failures import attempt
from pagebeam.job.settings.definitions import Settings
from pagebeam.schemas.arrow import parquet_writer
from pagebeam.schemas.parsed import Parsed
from pagebeam.schemas.rows import error_batch, page_batches
from pagebeam.schemas.tables import ERRORS, Table

_GROUP_BYTES = 16 * 1024 * 1024
_GROUP_BATCHES = 512
_FAILURES_IN_BATCH = 256


class Parts:
    """Rows are held until they fill a row group, so memory stays level. A table without rows gets no file."""

    def __init__(self, scratch: str) -> None:
        self._scratch = scratch
        self._writers: dict[str, pq.ParquetWriter] = {}
        self._held: dict[Table, list[pa.RecordBatch]] = defaultdict(list)
        self._held_bytes: dict[Table, int] = defaultdict(int)
        self._failures: list[Failure] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for writer in self._writers.values():
            with suppress(OSError):  # only a writer that has already failed is still open
                writer.close()
            writer.is_open = False

    def add_pages(self, settings: Settings, ids: Sequence[str], pages: Sequence[Parsed]) -> dict[int, Failure]:
        """Add the rows of some pages. Gives the failures of those whose values fit no column, by their place."""
        if not pages:
            return {}
        batches = attempt("write", pages[0].record, page_batches, settings.tables, ids, pages, settings.chunk_size)
        if not isinstance(batches, Failure):
            self.add(batches)
            return {}
        if len(pages) == 1:
            return {0: batches}
        alone = (self.add_pages(settings, [name], [page]) for name, page in zip(ids, pages, strict=True))
        return {place: failures[0] for place, failures in enumerate(alone) if failures}

    def add_failure(self, failure: Failure) -> None:
        """Add a row of `errors`."""
        self._failures.append(failure)
        if len(self._failures) == _FAILURES_IN_BATCH:
            self._add_failures()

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
        self._add_failures()
        for table in list(self._held):
            self._write(table)
        paths = {name: os.path.join(self._scratch, name) for name in self._writers}
        for name, writer in self._writers.items():
            writer.close()
            with open(paths[name], "r+b") as file:
                os.fsync(file)  # or a power cut could leave a marker whose parts are empty
        return paths

    def _add_failures(self) -> None:
        failures, self._failures = self._failures, []
        if failures:
            self.add({ERRORS: error_batch(failures)})

    def _write(self, table: Table) -> None:
        if table.name not in self._writers:
            self._writers[table.name] = parquet_writer(table, os.path.join(self._scratch, table.name))
        del self._held_bytes[table]
        self._writers[table.name].write_table(pa.Table.from_batches(self._held.pop(table)))
