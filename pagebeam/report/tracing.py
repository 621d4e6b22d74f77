"""From a page of an output back to the record that it was read from."""

from collections.abc import Iterator
from typing import Any

import pyarrow.compute as pc

from pagebeam.archives.lookup import read_record
from pagebeam.archives.options import ReadOptions
from pagebeam.archives.reading import Reading
from pagebeam.archives.record import Record
from pagebeam.errors import PagebeamError
from pagebeam.job.output.folder import Folder
from pagebeam.page.urls import Base
from pagebeam.report.row_groups import row_groups
from pagebeam.schemas.tables import PAGES
from pagebeam.storage.errors import InputError
from pagebeam.storage.files import Storage
from pagebeam.storage.listing import InputFile

_IDENTITY = ("source", "url", "record_id", "fetched_at")


def find_row(folder: Folder, url: str | None, page_id: str | None) -> dict[str, Any]:
    """Return the row of `pages` with this id, or the last one fetched of this URL."""
    column = "url" if url else "page_id"
    # An address bar gives a URL in its normal form, often with a fragment.
    spellings = dict.fromkeys((url, Base(url.partition("#")[0]).url or url) if url else ((page_id or "").lower(),))
    found = [
        (-rank, str(table["fetched_at"][place].as_py() or ""), group, place)
        for group, table in row_groups(folder, PAGES, (column, "fetched_at"))
        for rank, spelling in enumerate(spellings)
        for place in pc.indices_nonzero(pc.equal(table[column], spelling)).to_pylist()
    ]
    if not found:
        raise PagebeamError(f"{folder} has no page with the {'URL' if url else 'id'} {url or page_id}")
    *_, group, place = max(found)
    return group.rows([place], (*_IDENTITY, "offset", "length", "content"))[0]


def records_of(row: dict[str, Any], storage: Storage, options: ReadOptions) -> Iterator[Record]:
    """Yield the record of a row. In a file compressed as one stream, each record that could be it."""
    try:
        if row["offset"] is not None:
            records = iter([read_record(row["source"], row["offset"], row["length"], options=options, storage=storage)])
        else:
            records = (
                item for item in Reading(_file_of(row["source"], storage), options=options) if isinstance(item, Record)
            )
        fitting = (record for record in records if all(getattr(record, name) == row[name] for name in _IDENTITY))
        if (first := next(fitting, None)) is None:
            raise InputError(f"{row['source']} no longer holds its record")
    except InputError as error:
        raise InputError(f"the page is read again from its source, which is gone or has changed: {error}") from None
    yield first
    yield from fitting


def _file_of(source: str, storage: Storage) -> InputFile:
    """Return the file of a `source`, which may go on with `!member`."""
    path = source
    while path:
        try:
            return InputFile(storage.stat(path).path, storage=storage)
        except FileNotFoundError:
            path = path.rpartition("!")[0]
    raise InputError(f"cannot find {source}")
