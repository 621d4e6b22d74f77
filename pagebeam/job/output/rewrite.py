"""Applying row edits to the parts of one marker. Only the parts that change are written again."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pagebeam.job.output.edits import RowEdit
from pagebeam.job.output.folder import Folder
from pagebeam.job.output.journal import Transaction
from pagebeam.job.output.markers import COUNTED_TABLES, Marker, row_count
from pagebeam.job.output.stored import read_batches, read_counted, replace_part
from pagebeam.job.results import RangeResult
from pagebeam.schemas.arrow import encodable
from pagebeam.schemas.tables import ERRORS, FETCHES, PAGES, Table

RowEdits = Mapping[RangeResult, RowEdit]


def rewrite_parts(
    change: Transaction, folder: Folder, tables: Sequence[Table], marker: Marker, edits: RowEdits
) -> None:
    """Stage the marker's new parts, and bring its counts and its list of parts in line with them."""
    pages_change = PAGES.name in marker.lost or any(e.dropped[PAGES.name] or e.new_ids for e in edits.values())
    old_ids, new_ids = _page_ids(folder, marker, edits) if pages_change else ([], [])
    ids = pa.array(old_ids, pa.string()), pa.array(new_ids, pa.string())
    errors_left = _errors_left(folder, marker, edits)
    for table in tables:
        if table.name not in marker.parts:
            continue
        rows: Iterable[pa.RecordBatch] = read_batches(folder, table.name, marker.name)
        if table.name in COUNTED_TABLES:
            renames = table.name != ERRORS.name and old_ids != new_ids
            if not renames and not any(_changes(table.name, *item) for item in edits.items()):
                continue
            rows = _edited(rows, _Places(folder, table.name, marker, edits))
            rows = (_with_new_ids(batch, *ids) for batch in rows) if renames else rows
        elif pages_change:
            rows = (_with_new_ids(batch.filter(pc.is_in(batch["page_id"], ids[0])), *ids) for batch in rows)
        else:
            continue
        if not replace_part(change, folder, table, marker.name, rows):
            marker.parts = [name for name in marker.parts if name != table.name]
    for result, edit in edits.items():
        result.pages -= len(edit.dropped[PAGES.name])
        result.fetches -= len(edit.dropped[FETCHES.name])
        result.errors = errors_left.get(result, result.errors)


def _changes(table: str, result: RangeResult, edit: RowEdit) -> bool:
    return bool(row_count(result, table) and (edit.dropped[table] or edit.old_source or edit.clear_places))


def _page_ids(folder: Folder, marker: Marker, edits: RowEdits) -> tuple[list[str], list[str]]:
    """Return the ids of the pages that stay, as they are and as they will be."""
    if PAGES.name not in marker.parts:
        return [], []
    stored = read_counted(folder, PAGES.name, marker, ["page_id"])["page_id"].to_pylist()
    old_ids, new_ids, no_edit = [], [], RowEdit()
    for result, first in marker.first_rows(PAGES.name):
        edit = edits.get(result, no_edit)
        for number, page_id in enumerate(stored[first : first + result.pages]):
            if number not in edit.dropped[PAGES.name]:
                old_ids.append(page_id)
                new_ids.append(edit.new_ids.get(number, page_id))
    return old_ids, new_ids


def _errors_left(folder: Folder, marker: Marker, edits: RowEdits) -> dict[RangeResult, dict[str, int]]:
    """Return the new counts by reason of each result that loses rows of `errors`."""
    if not any(edit.dropped[ERRORS.name] for edit in edits.values()):
        return {}
    reasons = read_counted(folder, ERRORS.name, marker, ["reason"])["reason"].to_pylist()
    left = {}
    for result, first in marker.first_rows(ERRORS.name):
        if result in edits:
            own = enumerate(reasons[first : first + result.error_count])
            left[result] = dict(Counter(reason for at, reason in own if at not in edits[result].dropped[ERRORS.name]))
    return left


class _Places:
    """For each row of a part: whether it stays, its new source, and whether it loses its offset and length."""

    def __init__(self, folder: Folder, table: str, marker: Marker, edits: RowEdits) -> None:
        sources = read_counted(folder, table, marker, ["source"])["source"].to_pylist()
        self.stays = np.ones(len(sources), bool)
        self.cleared = np.zeros(len(sources), bool)
        for result, first in marker.first_rows(table):
            if edit := edits.get(result):
                own = slice(first, first + row_count(result, table))
                self.stays[[first + number for number in edit.dropped[table]]] = False
                self.cleared[own] = edit.clear_places
                if edit.old_source:  # a row's source may go on with `!member`
                    old, new = encodable(edit.old_source), encodable(result.source)
                    sources[own] = [new + source.removeprefix(old) for source in sources[own]]
        self.sources = pa.array(sources, pa.string())


def _edited(rows: Iterable[pa.RecordBatch], places: _Places) -> Iterator[pa.RecordBatch]:
    first = 0
    for batch in rows:
        own = slice(first, first + batch.num_rows)
        first = own.stop
        batch = with_column(batch, "source", places.sources[own])
        for name in ("offset", "length"):
            batch = with_column(batch, name, pc.if_else(places.cleared[own], pa.scalar(None, pa.int64()), batch[name]))
        yield batch.filter(places.stays[own])


def _with_new_ids(batch: pa.RecordBatch, old_ids: pa.Array, new_ids: pa.Array) -> pa.RecordBatch:
    renamed = new_ids.take(pc.index_in(batch["page_id"], old_ids))
    return with_column(batch, "page_id", pc.coalesce(renamed, batch["page_id"]))


def with_column(batch: pa.RecordBatch, name: str, values: pa.Array) -> pa.RecordBatch:
    """Return the batch with other values in one column."""
    return batch.set_column(batch.schema.get_field_index(name), name, values)
