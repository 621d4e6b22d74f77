"""The row builders. Each takes a table and a batch, and returns that table's columns by name."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from hashlib import sha256
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from pagebeam.archives.record import Failure, Fetch, Record
from pagebeam.page.chunks import CHUNK_SIZE, Chunk, chunks_of
from pagebeam.page.metadata.directives import robots_rules
from pagebeam.page.values import Page

if TYPE_CHECKING:
    from pagebeam.schemas.tables import Table

_ALL_BUT_BODY = attrgetter(*(item.name for item in fields(Record) if item.name != "body"))


class PageRow(NamedTuple):
    """A page with its id, and its record without the body."""

    page_id: str
    record: Record
    page: Page


def page_row(page_id: str, record: Record, page: Page) -> PageRow:
    """Return a page's row, which does not keep the record's body alive."""
    return PageRow(page_id, Record(b"", *_ALL_BUT_BODY(record)), page)


class FetchRow(NamedTuple):
    """A fetch, with the page that it gave."""

    fetch: Fetch
    page_row: PageRow | None

    @property
    def page_id(self) -> str | None:
        """The id of the page."""
        return self.page_row.page_id if self.page_row else None

    @property
    def robots(self) -> list[str]:
        """The directives of the fetch's own headers."""
        return robots_rules(self.fetch.robots_headers)

    @property
    def host(self) -> str | None:
        """The host of the fetch's URL."""
        if self.page_row and self.page_row.page.url == self.fetch.url:
            return self.page_row.page.host
        from pagebeam.page.urls import Base  # the declarations must load quickly

        return Base(self.fetch.url).host


@dataclass
class Batch:
    """Results that wait to become rows. Arrow is called once for each column of a batch, not for each page."""

    chunk_size: int = CHUNK_SIZE
    pages: list[PageRow] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    fetches: list[FetchRow] = field(default_factory=list)


ColumnValues = Mapping[str, Any]
RowBuilder = Callable[["Table", Batch], ColumnValues]


def page_id(record: Record, source: str | None) -> str:
    """Return the id of a record by its place in `source`. One that has no place is known by its URL and body."""
    if source is not None and (record.offset is not None or record.index):
        return digest(f"{record.offset} {record.index} {source}")
    return digest(f"{source} {record.url} {record.record_id} {record.fetched_at} {digest(record.body)}")


def digest(text: str | bytes) -> str:
    """Return 32 hex digits that are equal for equal text."""
    return sha256(text.encode(errors="surrogatepass") if isinstance(text, str) else text).hexdigest()[:32]


def page_rows(table: "Table", batch: Batch) -> ColumnValues:
    """Build one row for each page. A column without a `value` is the page's attribute of that name."""
    return _columns(table, batch.pages, "page.")


def message_rows(table: "Table", batch: Batch) -> ColumnValues:
    """Build one row for each mail message. A column without a `value` is the message's attribute of that name."""
    return _columns(table, [row for row in batch.pages if row.record.message], "record.message.")


def error_rows(table: "Table", batch: Batch) -> ColumnValues:
    """Build one row for each failure."""
    return _columns(table, batch.failures)


def fetch_rows(table: "Table", batch: Batch) -> ColumnValues:
    """Build one row for each fetch. A column without a `value` is the fetch's attribute of that name."""
    return _columns(table, batch.fetches, "fetch.")


def numbered_rows(row_type: type[NamedTuple], attribute: str) -> RowBuilder:
    """Return the builder of a table with one row for each item in an attribute of the page, such as `links`."""
    return lambda table, batch: _numbered(table, batch, row_type, [getattr(row.page, attribute) for row in batch.pages])


def chunk_rows(table: "Table", batch: Batch) -> ColumnValues:
    """Build one row for each passage."""
    return _numbered(table, batch, Chunk, [chunks_of(row.page, batch.chunk_size) for row in batch.pages])


def _numbered(table: "Table", batch: Batch, row_type: type[NamedTuple], items: Sequence[Sequence[Any]]) -> ColumnValues:
    from pagebeam.schemas.numbered import numbered_columns  # the declarations must load without Arrow

    return numbered_columns(table, [row.page_id for row in batch.pages], row_type, items)


def _columns(table: "Table", items: Sequence[object], prefix: str = "") -> ColumnValues:
    """Return each column's values for the items. An empty string becomes null."""
    columns = {}
    for column in table.columns if items else ():
        values = list(map(column.value or attrgetter(prefix + column.name), items))
        columns[column.name] = [value or None for value in values] if column.type == "string" else values
    return columns
