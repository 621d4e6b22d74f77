"""Pages and failures as Arrow record batches. A new table is a declaration in `tables.py` and a builder here."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from hashlib import sha256
from typing import Any

import numpy as np
import pyarrow as pa

from pagebeam.archives.record import Failure, Record
from pagebeam.page.values import Block, Columns, Heading, Link, Page, Row
from pagebeam.schemas.arrow import record_batch
from pagebeam.schemas.parsed import Parsed
from pagebeam.schemas.tables import ERRORS, Table

_FROM_RECORD = ("record_id", "fetched_at", "status", "content_type", "truncated", "source", "offset", "length")


_Builder = Callable[[Table, Sequence[str], Sequence[Parsed]], Mapping[str, Any]]


def page_id(record: Record, source: str | None) -> str:
    """The id of a record by its place in `source`. One that came from no file is known by its URL and body."""
    if source is None:
        return _digest(f"{record.url} {record.record_id} {record.fetched_at} {record.body!r}")
    return _digest(f"{record.offset} {record.index} {source}")


def page_batches(tables: Iterable[Table], ids: Sequence[str], pages: Sequence[Parsed]) -> dict[Table, pa.RecordBatch]:
    """The rows of some pages, for each table in which they have any."""
    built = ((table, _BUILDERS[table.name](table, ids, pages)) for table in tables if table.name != ERRORS.name)
    return {table: record_batch(table, columns) for table, columns in built if columns}


def error_batch(failures: Sequence[Failure]) -> pa.RecordBatch:
    """Rows of the `errors` table."""
    return record_batch(ERRORS, _attributes(ERRORS, failures))


def _digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def _attributes(table: Table, items: Sequence[object], **given: Sequence[Any]) -> dict[str, Sequence[Any]]:
    """The table's columns: those given, and the others from the items' attributes. An empty string is null."""
    columns = {}
    for column in table.columns:
        values = given[column.name] if column.name in given else [getattr(item, column.name) for item in items]
        columns[column.name] = [value or None for value in values] if column.type == "string" else values
    return columns


def _pages(table: Table, ids: Sequence[str], parsed: Sequence[Parsed]) -> Mapping[str, Any]:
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


def _messages(table: Table, ids: Sequence[str], parsed: Sequence[Parsed]) -> Mapping[str, Any]:
    mail = {name: record.message for name, (record, _) in zip(ids, parsed, strict=True) if record.message}
    if not mail:
        return {}
    attachments = [
        [{"name": a.name, "media_type": a.media_type, "size": a.size} for a in m.attachments] for m in mail.values()
    ]
    return _attributes(table, list(mail.values()), page_id=list(mail), attachments=attachments)


def _parts_of_page(row: type[Row], rows_of: Callable[[Page], Sequence[Row]]) -> _Builder:
    """The builder of a table with many rows for a page, numbered by `position`."""

    def build(table: Table, ids: Sequence[str], parsed: Sequence[Parsed]) -> Mapping[str, Any]:
        parts = [Columns.of(row, rows_of(page)) for _, page in parsed]
        counts = np.array([len(part) for part in parts], np.int32)
        if not counts.any():
            return {}
        starts = np.cumsum(counts, dtype=np.int32) - counts
        columns: dict[str, Any] = {
            "page_id": pa.array(ids, pa.string()).take(np.repeat(np.arange(len(ids)), counts)),
            "position": np.arange(counts.sum(), dtype=np.int32) - np.repeat(starts, counts),
        }
        for column in table.columns[len(columns) :]:
            columns[column.name] = values = []
            for part in parts:
                values.extend(part.columns[column.name])
        return columns

    return build


_BUILDERS: dict[str, _Builder] = {
    "pages": _pages,
    "messages": _messages,
    "headings": _parts_of_page(Heading, lambda page: page.headings),
    "links": _parts_of_page(Link, lambda page: page.links),
    "blocks": _parts_of_page(Block, lambda page: page.blocks),
}
