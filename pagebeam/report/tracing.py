"""From a page of an output back to the record that it was read from."""

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow.compute as pc

from pagebeam.archives.lookup import read_record
from pagebeam.archives.options import ReadOptions
from pagebeam.archives.reading import Reading
from pagebeam.archives.record import Record
from pagebeam.errors import PagebeamError
from pagebeam.job.output.folder import Folder
from pagebeam.report.one_record import Choice, fetch_outcome
from pagebeam.report.row_groups import row_groups
from pagebeam.schemas.tables import ERRORS, FETCHES, PAGES, Table
from pagebeam.storage.errors import InputError
from pagebeam.storage.files import Storage
from pagebeam.storage.listing import InputFile

_IDENTITY = ("source", "url", "record_id", "fetched_at")
TRACED = (*_IDENTITY, "offset", "length", "content")  # the columns by which a row's record is found and checked


def find_row(folder: Folder, choice: Choice) -> dict[str, Any]:
    """Return the row of `pages` with the chosen id, or the last one fetched of the chosen URL."""
    by_url = [("url", url) for url in choice.urls]
    by_record = by_url or [("record_id", choice.record_id or "")]
    by_page = by_url or [("page_id", (choice.id or "").lower()), *by_record]
    if row := _last_row(folder, PAGES, by_page, TRACED):
        return row
    if error := _last_row(folder, ERRORS, by_record, ("reason", "message")):
        raise PagebeamError(
            f"the record with {choice} gave no page; it is in the errors table ({error['reason']}): {error['message']}"
        )
    outcome = ("record_type", "status", "content_type", "location")
    if by_url and (fetch := _last_row(folder, FETCHES, by_url, outcome)):
        raise PagebeamError(f"the record with {choice} was skipped or filtered out: it is {fetch_outcome(**fetch)}")
    raise PagebeamError(f"{folder} has no page with {choice}")


def _last_row(
    folder: Folder, table: Table, wanted: Sequence[tuple[str, str]], columns: Sequence[str]
) -> dict[str, Any] | None:
    """Return the last fetched of the rows that have a wanted value in its column. An earlier value counts for more."""
    wanted = [(column, value.encode(errors="backslashreplace").decode()) for column, value in wanted]
    found = [
        (-rank, str(rows["fetched_at"][place].as_py() or ""), group, place)
        for group, rows in row_groups(folder, table, [*dict(wanted), "fetched_at"])
        for rank, (column, value) in enumerate(wanted)
        for place in pc.indices_nonzero(pc.equal(rows[column], value)).to_pylist()
    ]
    if not found:
        return None
    *_, group, place = max(found)
    return group.rows([place], columns)[0]


def records_of(row: dict[str, Any], storage: Storage, options: ReadOptions) -> Iterator[Record]:
    """Yield the record of a row. In a file compressed as one stream, each record that could be it."""
    try:
        if row["offset"] is not None:
            records = iter([read_record(row["source"], row["offset"], row["length"], options=options, storage=storage)])
        else:
            records = (
                item for item in Reading(file_of(row["source"], storage), options=options) if isinstance(item, Record)
            )
        fitting = (record for record in records if all(getattr(record, name) == row[name] for name in _IDENTITY))
        if (first := next(fitting, None)) is None:
            raise InputError(f"{row['source']} no longer holds its record")
    except InputError as error:
        raise InputError(f"the page is read again from its source, which is gone or has changed: {error}") from None
    yield first
    yield from fitting


def file_of(source: str, storage: Storage) -> InputFile:
    """Return the file of a `source`, which may go on with `!member`."""
    path = source
    while path:
        try:
            return InputFile(*storage.stat(path), storage=storage)
        except FileNotFoundError:
            path = path.rpartition("!")[0]
    raise InputError(f"cannot find {source}")
