"""Parquet. A row group belongs to the byte range in which it starts, and a row's `offset` is its number in the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from pagebeam.archives.faults import failure
from pagebeam.archives.opened import Opened, Sample
from pagebeam.archives.options import ReadOptions
from pagebeam.archives.record import Item
from pagebeam.archives.tables import columns
from pagebeam.storage.byte_sources import CHUNK, Source, SourceFile
from pagebeam.storage.errors import DamageError

_ROWS_PER_BATCH = 16  # a row can hold megabytes


class _RowGroup(NamedTuple):
    number: int
    first_byte: int
    rows: range


def has_pages(sample: Sample) -> bool:
    """Return whether a file has the HTML column. One whose footer is out of reach may have it: reading will tell."""
    names = column_names(sample.source)
    return names is None or columns.find_column(sample.options.html_column, names) is not None


def column_names(source: Source) -> list[str] | None:
    """Return the names of a file's columns, or None if it is a stream or is damaged."""
    try:
        return None if source.size is None else list(_open(source).schema_arrow.names)
    except DamageError:
        return None


def read(file: Opened) -> Iterator[Item]:
    """Yield an item for each row of the row groups that start in the span."""
    span, size = file.span, file.source.extent
    try:
        table = _open(file.source)
    except DamageError:
        if span.growing:  # the footer is written last
            return
        span.started, span.stopped = size if span.start else 0, size
        if span.start:
            return
        raise
    if not columns.find_column(file.options.html_column, table.schema_arrow.names):
        file.unknown.append(file.name)
        return
    groups = [group for group in _row_groups(table) if group.first_byte >= span.start]
    span.started = span.start if span.exact else next((group.first_byte for group in groups), size)
    for group in groups:
        if group.first_byte >= span.end:
            span.stopped = group.first_byte
            return
        span.current = group.first_byte
        yield from _read_group(table, group, file.name, file.options)
    span.stopped = size


def read_row(source: Source, name: str, number: int, options: ReadOptions) -> Item | None:
    """Return the item in the row of this number, or None if there is no such row. Only its row group is read."""
    table = _open(source)
    group = next((group for group in _row_groups(table) if number in group.rows), None)
    return next(_read_group(table, group, name, options, number), None) if group else None


def _open(source: Source) -> pq.ParquetFile:
    with _as_damage("the Parquet file is cut short or its footer is damaged"):
        # With a buffer, Arrow reads a column page by page, so a large row group takes no more memory than a small one.
        return pq.ParquetFile(SourceFile(source), buffer_size=CHUNK, pre_buffer=False, page_checksum_verification=True)


def _row_groups(table: pq.ParquetFile) -> Iterator[_RowGroup]:
    first_byte = first_row = 0
    for number in range(table.num_row_groups):
        about = table.metadata.row_group(number)
        if number:
            column = about.column(0)
            first_byte = max(first_byte, column.dictionary_page_offset or column.data_page_offset)
        yield _RowGroup(number, first_byte, range(first_row, first_row + about.num_rows))
        first_row += about.num_rows


def _read_group(
    table: pq.ParquetFile, group: _RowGroup, name: str, options: ReadOptions, from_row: int = 0
) -> Iterator[Item]:
    columns.check_columns(options, table.schema_arrow.names)
    names, row = columns.columns_of(options, table.schema_arrow.names), group.rows.start
    try:
        with _as_damage("the rest of this row group is damaged"):
            wanted = list(dict.fromkeys(filter(None, names)))
            for batch in table.iter_batches(_ROWS_PER_BATCH, [group.number], wanted, use_threads=False):
                arrays = [batch.column(batch.schema.names.index(each)) if each else None for each in names]
                for place in range(max(0, from_row - row), len(batch)):
                    yield _row_item(arrays, place, name, row + place)
                row += len(batch)
    except DamageError as damage:
        yield failure(damage, name, row, group.rows.stop - row)


def _row_item(arrays: list[pa.Array | None], place: int, name: str, number: int) -> Item:
    try:
        html, url, row_id = (None if array is None else array[place].as_py() for array in arrays)
    except (ValueError, OverflowError) as error:  # such as a string that is not UTF-8
        return failure(DamageError(f"a value in this row is not of its column's type: {error}"), name, number, 1)
    return columns.row_item(html, url, row_id, name, number, 1)


@contextmanager
def _as_damage(what: str) -> Iterator[None]:
    """Turn Arrow's complaints about the bytes into damage. Those of storage, which have an errno, pass through."""
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        if isinstance(error, MemoryError) or getattr(error, "errno", None):
            raise
        raise DamageError(f"{what}: {' '.join(str(error).split())[:200]!r}") from None
