"""A table's Arrow schema, and its Parquet writer."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pagebeam.schemas.rows import Batch
from pagebeam.schemas.tables import SCHEMA_VERSION, Table

_STRINGS = pa.list_(pa.string())
_TYPES = {
    "string": pa.string(),
    "strings": _STRINGS,
    "int32": pa.int32(),
    "int64": pa.int64(),
    "float": pa.float32(),
    "bool": pa.bool_(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us", tz="UTC"),
    "fields": pa.map_(pa.string(), _STRINGS),
    "headers": pa.list_(pa.struct({"name": pa.string(), "value": pa.string()})),
    "attachments": pa.list_(pa.struct({"name": pa.string(), "media_type": pa.string(), "size": pa.int64()})),
}

# Statistics let a reader pass over row groups. They cost a comparison for each value, and help with no free text.
_SEARCHED = ("fetched_at", "published", "sent_at", "language", "source")


@cache
def arrow_schema(table: Table) -> pa.Schema:
    """Return the schema of a table's Parquet files."""
    fields = [(column.name, _TYPES[column.type]) for column in table.columns]
    return pa.schema(fields, metadata={"pagebeam.schema_version": SCHEMA_VERSION})


def parquet_writer(table: Table, path: str) -> pq.ParquetWriter:
    """Return a writer of one local file of the table."""
    repeating = [c.name + ".list.element" * (c.type == "strings") for c in table.columns if c.repeats]
    file = pa.OSFile(os.fsencode(path), "wb")  # as text, Arrow takes only paths that are UTF-8
    writer = pq.ParquetWriter(
        file,
        arrow_schema(table),
        compression="zstd",
        compression_level=1,
        use_dictionary=repeating,
        write_statistics=[column.name for column in table.columns if column.name in _SEARCHED],
    )
    writer.file_handle = file  # which it then closes
    return writer


def record_batches(tables: Iterable[Table], batch: Batch) -> dict[Table, pa.RecordBatch]:
    """Return a batch's rows, for each table in which it has any."""
    built = ((table, table.build(table, batch)) for table in tables)
    return {table: record_batch(table, columns) for table, columns in built if columns}


def record_batch(table: Table, columns: Mapping[str, Any]) -> pa.RecordBatch:
    """Return the table's columns, picked from sequences and arrays by name."""
    schema = arrow_schema(table)
    return pa.RecordBatch.from_arrays([array(columns[field.name], field.type) for field in schema], schema=schema)


def conformed(table: Table, batch: pa.RecordBatch) -> pa.RecordBatch:
    """Return stored rows with the columns that the table has now. One that they lack is null."""
    names = set(batch.schema.names)
    nulls = {
        field.name: pa.nulls(batch.num_rows, field.type) for field in arrow_schema(table) if field.name not in names
    }
    return record_batch(table, {**{name: batch[name] for name in names}, **nulls})


def array(values: Sequence[Any] | pa.Array, kind: pa.DataType) -> pa.Array:
    """Return the values as an array of the given type."""
    if isinstance(values, pa.Array):
        return values if values.type == kind else values.cast(kind)
    try:
        return pa.array(values, kind)
    except UnicodeEncodeError:
        return pa.array(encodable(values), kind)


def encodable(value: Any) -> Any:
    r"""Return the value with each lone surrogate spelled out. JSON escapes and file names can hold them; UTF-8 cannot.

    >>> encodable({"authors": ["caf\udce9"]})
    {'authors': ['caf\\udce9']}
    """
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    if isinstance(value, Mapping):
        return {encodable(key): encodable(item) for key, item in value.items()}
    return [encodable(item) for item in value] if isinstance(value, list | tuple) else value
