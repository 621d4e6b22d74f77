"""Pages and failures as Arrow record batches. A new table is a declaration in `tables.py` and a builder here."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from typing import Any

import pyarrow as pa

from pagebeam.archives.record import Failure, Record
from pagebeam.page.chunks import Chunk, chunks_of
from pagebeam.page.values import Block, Heading, Link
from pagebeam.schemas.arrow import record_batch
from pagebeam.schemas.numbered import numbered_columns
from pagebeam.schemas.parsed import Parsed
from pagebeam.schemas.tables import ERRORS, Table

_FROM_RECORD = ("record_id", "fetched_at", "status", "content_type", "truncated", "source", "offset", "length")

_Columns = Mapping[str, Any]


def page_id(record: Record, source: str | None) -> str:
    """The id of a record by its place in `source`. One that has no place is known by its URL and body."""
    if source is not None and (record.offset is not None or record.index):
        return _digest(f"{record.offset} {record.index} {source}")
    return _digest(f"{source} {record.url} {record.record_id} {record.fetched_at} {_digest(record.body)}")


def page_batches(
    tables: Iterable[Table], ids: Sequence[str], parsed: Sequence[Parsed], chunk_size: int
) -> dict[Table, pa.RecordBatch]:
    """The rows of some pages, for each table in which they have any."""
    built = ((table, _columns(table, ids, parsed, chunk_size)) for table in tables)
    return {table: record_batch(table, columns) for table, columns in built if columns}


def error_batch(failures: Sequence[Failure]) -> pa.RecordBatch:
    """Rows of the `errors` table."""
    return record_batch(ERRORS, _attributes(ERRORS, failures))


def _columns(table: Table, ids: Sequence[str], parsed: Sequence[Parsed], chunk_size: int) -> _Columns:
    match table.name:
        case "pages":
            return _pages(table, ids, parsed)
        case "messages":
            return _messages(table, ids, parsed)
        case "headings":
            return numbered_columns(table, ids, Heading, [page.headings for _, page in parsed])
        case "links":
            return numbered_columns(table, ids, Link, [page.links for _, page in parsed])
        case "blocks":
            return numbered_columns(table, ids, Block, [page.blocks for _, page in parsed])
        case "chunks":
            return numbered_columns(table, ids, Chunk, [chunks_of(page, chunk_size) for _, page in parsed])
    return {}


def _digest(text: str | bytes) -> str:
    return sha256(text.encode(errors="surrogatepass") if isinstance(text, str) else text).hexdigest()[:32]


def _attributes(table: Table, items: Sequence[object], **given: Sequence[Any]) -> dict[str, Sequence[Any]]:
    """The table's columns: those given, and the others from the items' attributes. An empty string is null."""
    columns = {}
    for column in table.columns:
        values = given[column.name] if column.name in given else [getattr(item, column.name) for item in items]
        columns[column.name] = [value or None for value in values] if column.type == "string" else values
    return columns


def _pages(table: Table, ids: Sequence[str], parsed: Sequence[Parsed]) -> _Columns:
    records, pages = zip(*parsed, strict=True)
    return _attributes(
        table,
        pages,
        page_id=ids,
        kind=["mail" if record.message else "web" for record in records],
        content_hash=[page.content and _digest(page.content) for page in pages],
        fields=[dict(page.fields) for page in pages],
        **{name: [getattr(record, name) for record in records] for name in _FROM_RECORD},
    )


def _messages(table: Table, ids: Sequence[str], parsed: Sequence[Parsed]) -> _Columns:
    mail = {name: record.message for name, (record, _) in zip(ids, parsed, strict=True) if record.message}
    if not mail:
        return {}
    attachments = [
        [{"name": a.name, "media_type": a.media_type, "size": a.size} for a in m.attachments] for m in mail.values()
    ]
    return _attributes(table, list(mail.values()), page_id=list(mail), attachments=attachments)
