"""Reading some of an output's pages again for its report, as far as that is quick and stays close to the output."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pagebeam.archives.record import Record
from pagebeam.errors import PagebeamError
from pagebeam.job.output.folder import Folder
from pagebeam.job.settings.definitions import Settings
from pagebeam.report.page_view import PageView, view_of
from pagebeam.report.selector_uses import UserSelector, count_matches
from pagebeam.report.tracing import file_of, records_of
from pagebeam.storage.redaction import is_url

_MOST_PARSED = 3_000_000  # bytes of the pages that get a view
_MOST_READ = 50_000_000  # bytes of the sources. A file that is compressed as one stream counts in full each time.


class NotReadError(PagebeamError):
    """A page is not read again for the report. The message says why, to the report's reader."""


class Rereader:
    """Reads pages with the settings of their run, until it has done as much as a quick report allows.

    An output may come from anyone, so a remote source is asked for only in the output's own bucket.
    """

    def __init__(self, folder: Folder, settings: Settings) -> None:
        self._folder, self._settings = folder, settings
        self._bucket = "/".join(folder.root.split("/")[:3]) + "/" if folder.remote else None
        self._parsed = self._read = 0

    def view(self, row: dict[str, Any]) -> PageView:
        """Return the view of a row's page, or raise a `PagebeamError` that says why there is none."""
        return view_of(self._within_budget(self._records(row)), self._settings, row["content"] or "")

    def unmatched(self, rows: list[dict[str, Any]]) -> dict[UserSelector, int]:
        """Return the selectors that match on none of these pages, each with the number that it was tried on."""
        options = self._settings.options
        tried: Counter[UserSelector] = Counter()
        matched: Counter[UserSelector] = Counter()
        for row in rows if options.keep or options.drop or options.sites or options.select else ():
            with suppress(PagebeamError, OSError):
                counts = count_matches(next(self._records(row)), options)
                tried.update(counts.keys())
                matched.update(counts)
        return {selector: pages for selector, pages in tried.items() if not matched[selector]}

    def _records(self, row: dict[str, Any]) -> Iterator[Record]:
        source, storage = row["source"], self._folder.storage
        if is_url(source) and not (self._bucket and source.startswith(self._bucket)):
            raise NotReadError("its source is remote")
        size = row["length"] or file_of(source, storage).size or 0
        if self._read + size > _MOST_READ:
            raise NotReadError("its source would take long to read")
        self._read += size
        return records_of(row, storage, self._settings.read_options)

    def _within_budget(self, records: Iterator[Record]) -> Iterator[Record]:
        for record in records:
            if self._parsed + len(record.body) > _MOST_PARSED:
                raise NotReadError("it would make this report too large")
            self._parsed += len(record.body)
            yield record
