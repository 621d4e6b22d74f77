"""The columns by which a stored row is known again as the row of a record."""

from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

import pyarrow.compute as pc

from pagebeam.job.output.edits import Edits
from pagebeam.job.output.markers import Marker, row_count
from pagebeam.job.output.stored import read_batches, read_counted
from pagebeam.job.results import RangeResult, record_hash
from pagebeam.schemas.rows import digest
from pagebeam.schemas.tables import ERRORS, FETCHES, PAGES

_PARTS_KEPT = 8


class PageKey(NamedTuple):
    """A row of `pages`. `number` is its place among the rows of its result."""

    result: RangeResult
    number: int
    page_id: str
    kind: str
    record_id: str | None
    url: str | None
    fetched_at: datetime | None
    title: str | None
    published_at: datetime | None
    content_hash: str | None
    source: str
    offset: int | None
    length: int | None
    text_hash: str | None  # only of mail without an id, whose content may be a small part of its text

    @property
    def record_hash(self) -> str:
        """The hash that a result's sample would have of it."""
        return record_hash(self.url, self.fetched_at, self.record_id or self.content_hash)


class FetchKey(NamedTuple):
    """A row of `fetches`."""

    result: RangeResult
    number: int
    page_id: str | None
    url: str | None
    fetched_at: datetime | None
    record_type: str | None
    status: int | None
    offset: int | None

    @property
    def record_hash(self) -> str:
        """The hash that a result's sample would have of it."""
        return record_hash(self.url, self.fetched_at)


class ErrorKey(NamedTuple):
    """A row of `errors`."""

    result: RangeResult
    number: int
    record_id: str | None
    url: str | None
    stage: str
    reason: str
    message: str
    offset: int | None


_KEYS: dict[str, Any] = {PAGES.name: PageKey, FETCHES.name: FetchKey, ERRORS.name: ErrorKey}


class StoredRows:
    """The rows of results, as the pending edits will leave them. It must not outlive a commit of those."""

    def __init__(self, edits: Edits) -> None:
        self._edits = edits
        self._part = lru_cache(_PARTS_KEPT)(self._read)

    def pages(self, result: RangeResult) -> Iterator[PageKey]:
        """Yield a result's pages."""
        new_ids = self._edits.pending(result).new_ids
        for row in self._rows(PAGES.name, result):
            yield row._replace(page_id=new_ids[row.number]) if row.number in new_ids else row

    def fetches(self, result: RangeResult) -> Iterator[FetchKey]:
        """Yield a result's fetches."""
        return self._rows(FETCHES.name, result)

    def errors(self, result: RangeResult) -> Iterator[ErrorKey]:
        """Yield a result's errors."""
        return self._rows(ERRORS.name, result)

    def stored_ids(self, result: RangeResult) -> list[str]:
        """Return the ids that a result's pages have in its parts, whatever is pending."""
        return [row.page_id for row in self._part(PAGES.name, self._edits.markers.of(result)).get(result, ())]

    def _rows(self, table: str, result: RangeResult) -> Iterator[Any]:
        if row_count(result, table):
            dropped = self._edits.pending(result).dropped[table]
            rows = self._part(table, self._edits.markers.of(result))[result]
            yield from (row for row in rows if row.number not in dropped)

    def _read(self, table: str, marker: Marker) -> dict[RangeResult, list[Any]]:
        if table not in marker.parts:
            return {}
        row_type = _KEYS[table]
        names = [name for name in row_type._fields[2:] if name != "text_hash"]
        part = read_counted(self._edits.markers.folder, table, marker, names)
        columns = [part[name].to_pylist() for name in names]
        if table == PAGES.name:
            has_nameless_mail = pc.any(pc.and_(pc.equal(part["kind"], "mail"), part["record_id"].is_null())).as_py()
            columns.append(self._text_hashes(marker) if has_nameless_mail else [None] * part.num_rows)
        values = list(zip(*columns, strict=True))
        return {
            result: [row_type(result, at, *row) for at, row in enumerate(values[first : first + count])]
            for result, first in marker.first_rows(table)
            if (count := row_count(result, table))
        }

    def _text_hashes(self, marker: Marker) -> list[str | None]:
        return [
            digest(f"{row['authors']} {row['text']}") if row["kind"] == "mail" and not row["record_id"] else None
            for batch in read_batches(self._edits.markers.folder, PAGES.name, marker.name)
            for row in batch.select(["kind", "record_id", "authors", "text"]).to_pylist()
        ]
