"""Bringing an output of schema version 1 up to the present version, one marker at a time.

Columns follow from the tables' declarations: one that old rows lack is null. A marker of version 1 is a JSON list, so
a migration that was cut short knows what is left to do.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pagebeam.job.output.folder import EMPTY, Folder
from pagebeam.job.output.journal import Transaction
from pagebeam.job.output.markers import Marker, read_markers
from pagebeam.job.output.rewrite import with_column
from pagebeam.job.output.stored import read_batches, read_columns, replace_part
from pagebeam.job.results import PASSING_REASONS, RangeResult, record_hash, sample_of
from pagebeam.media_types import PLAIN_TEXT
from pagebeam.schemas.arrow import encodable
from pagebeam.schemas.tables import ERRORS, FETCHES, PAGES, Table
from pagebeam.storage.redaction import is_http

_OPEN = ".open"  # the end of the name of a marker whose unit failed or was a trial
_KEPT_VALUES = ("source", "key", "size", "version", "digest", "start", "end", "growing", "started", "stopped")
_KEPT_COUNTS = ("skipped", "unknown", "trial")
_PAGE_FACTS = ("url", "fetched_at", "record_id", "content_hash", "status", "offset", "content_type")


def migrate(folder: Folder, tables: Sequence[Table], has_markers: bool) -> None:
    """Rewrite every part and marker that is still of version 1. `WriteTables` leaves parts without markers."""
    present = folder.parts_by_table()
    if has_markers:
        _migrate_markers(folder, tables, present)
    else:
        for name in sorted(set[str]().union(*present.values())):
            change = Transaction(folder)
            for table in tables:
                if name in present[table.name] and table.name != FETCHES.name:
                    replace_part(change, folder, table, name, read_batches(folder, table.name, name))
                elif table.name == FETCHES.name and name in present[PAGES.name]:
                    replace_part(change, folder, table, name, _fetches(read_batches(folder, PAGES.name, name)))
            change.commit()
    folder.storage.delete([folder.index, *(folder.part(table.name, EMPTY) for table in tables)])
    folder.keep_readable(tables)


def _migrate_markers(folder: Folder, tables: Sequence[Table], present: Mapping[str, Collection[str]]) -> None:
    amended = folder.read(folder.version_1_journal) or {}  # an amendment that was cut short
    names = sorted(folder.marker_names())
    stored = read_markers(folder, names)
    for name in names:
        if not isinstance(stored[name], list):
            continue
        unit, change = name.removesuffix(_OPEN), Transaction(folder)
        change.delete(folder.marker(name))
        if name == unit or unit not in stored:  # else the unit ran twice, and both attempts share their parts
            receipts = amended.get(name) or stored[name]
            parts = [table for table in tables if unit in present[table.name] and table.name != FETCHES.name]
            marker = _Migration(folder, change, unit, receipts).run(parts, tables, name in amended)
            if marker.results:
                change.write(folder.marker(unit), marker.to_json())
        change.commit()
    folder.storage.delete(folder.version_1_journal)


class _Migration:
    """One unit. Version 1 told the rows of its files apart by their `source`, and not by their order."""

    def __init__(self, folder: Folder, change: Transaction, name: str, receipts: Sequence[dict[str, Any]]) -> None:
        self._folder, self._change, self._name, self._receipts = folder, change, name, receipts
        self._results = [
            RangeResult(migrated=True, **{key: old[key] for key in (*_KEPT_VALUES, *_KEPT_COUNTS) if key in old})
            for old in receipts
        ]
        self._row_count = 0
        self._owners = {
            encodable(old[key]): at for key in ("source", "was") for at, old in enumerate(receipts) if old.get(key)
        }

    def run(self, parts: Sequence[Table], tables: Sequence[Table], was_amended: bool) -> Marker:
        """Stage the unit's parts, and return its marker."""
        marker = Marker(self._name, [], [])
        page_ids = pa.array([], pa.string())
        for table in parts:  # `pages` comes first
            rows: Iterable[pa.RecordBatch] = read_batches(self._folder, table.name, self._name)
            if table.name in (PAGES.name, ERRORS.name):
                owned = self._owned(table.name)
                if table.name == PAGES.name:
                    page_ids = self._count_pages(owned)
                else:
                    self._count_errors(owned)
                rows = self._in_order(table.name, owned)
            else:
                rows = (batch.filter(pc.is_in(batch["page_id"], page_ids)) for batch in rows)
            self._stage(marker, table, rows)
            if table.name == PAGES.name and (fetches := [t for t in tables if t.name == FETCHES.name]):
                self._stage(marker, fetches[0], _fetches(self._in_order(PAGES.name, owned)))
        lacks_parts = not was_amended and not set(self._receipts[0].get("parts", ())) <= {t.name for t in parts}
        for result, old in zip(self._results, self._receipts, strict=True):
            result.fetches *= FETCHES.name in marker.parts
            result.ends_in_damage = bool(result.errors)
            may_be_dropped_download = is_http(result.source) and "cut_short" in result.errors
            result.read_again = may_be_dropped_download or any(reason in result.errors for reason in PASSING_REASONS)
            result.void = bool(old.get("failure")) or lacks_parts or result.pages != old.get("pages", 0)
            if not old.get("stale"):
                marker.results.append(result)
        return marker

    def _stage(self, marker: Marker, table: Table, rows: Iterable[pa.RecordBatch]) -> None:
        if replace_part(self._change, self._folder, table, self._name, rows):
            marker.parts.append(table.name)

    def _owned(self, table: str) -> list[tuple[int, int, str]]:
        """Return the receipt, the number and the present source of each row that stays, in the new order."""
        owned = []
        for number, source in enumerate(self._columns(table, ["source"])["source"].to_pylist()):
            path = source or ""
            while path and path not in self._owners:  # it may go on with `!member`
                path = path.rpartition("!")[0]
            owner = self._owners.get(path, 0)
            if not self._receipts[owner].get("stale"):
                owned.append((owner, number, path and encodable(self._results[owner].source) + source[len(path) :]))
        return sorted(owned)

    def _in_order(self, table: str, owned: Sequence[tuple[int, int, str]]) -> Iterator[pa.RecordBatch]:
        numbers, sources = [row[1] for row in owned], pa.array([row[2] for row in owned], pa.string())
        batches = read_batches(self._folder, table, self._name)
        if numbers != list(range(self._row_count)):
            batches = iter(pa.Table.from_batches(batches).take(pa.array(numbers, pa.int64())).to_batches())
        first = 0
        for batch in batches:
            yield with_column(batch, "source", sources.slice(first, batch.num_rows))
            first += batch.num_rows

    def _columns(self, table: str, names: Sequence[str]) -> pa.Table:
        rows = read_columns(self._folder, table, self._name, names)
        self._row_count = rows.num_rows
        return rows

    def _count_pages(self, owned: Sequence[tuple[int, int, str]]) -> pa.Array:
        rows = self._columns(PAGES.name, ["page_id", *_PAGE_FACTS])
        columns, was_fetched = rows.to_pydict(), _was_fetched(rows).to_pylist()
        for owner, number, source in owned:
            url, fetched_at, record_id, content_hash, status, offset, _ = (columns[n][number] for n in _PAGE_FACTS)
            result = self._results[owner]
            result.pages += 1
            result.fetches += was_fetched[number]
            result.sample.append(record_hash(url, fetched_at, record_id or content_hash))
            result.one_page = result.pages == 1 and not status and not offset and source == result.source
        for result in self._results:
            result.sample = sample_of(result.sample)
        return pa.array([columns["page_id"][number] for _, number, _ in owned], pa.string())

    def _count_errors(self, owned: Sequence[tuple[int, int, str]]) -> None:
        reasons = self._columns(ERRORS.name, ["reason"])["reason"].to_pylist()
        for (owner, reason), count in Counter((owner, reasons[number]) for owner, number, _ in owned).items():
            self._results[owner].errors[reason] = count


def _was_fetched(pages: pa.Table | pa.RecordBatch) -> pa.Array:
    """Return which pages came from a response or a resource record, and not from mail, a file or a text conversion."""
    is_web_record = pc.and_(pages["record_id"].is_valid(), pages["fetched_at"].is_valid())
    is_resource = pc.and_(is_web_record, pc.not_equal(pages["content_type"], PLAIN_TEXT).fill_null(True))
    return pc.or_(pages["status"].is_valid(), is_resource)


def _fetches(pages: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Yield the pages that were fetched. `fetches` takes the columns that it shares with them."""
    for batch in pages:
        record_types = pc.if_else(batch["status"].is_valid(), "response", "resource")
        without_robots = batch.drop_columns("robots")  # these are the page's, and not its headers'
        yield without_robots.append_column("record_type", record_types).filter(_was_fetched(batch))
