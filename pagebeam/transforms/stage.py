"""Writing a bundle's rows as parts beside the tables, from where `WriteTables` publishes them."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows

from pagebeam.archives.record import Failure, Fetch
from pagebeam.job.filters import Filters
from pagebeam.job.output.folder import Folder
from pagebeam.job.output.parts import Parts
from pagebeam.job.settings.definitions import Settings
from pagebeam.page.values import Page
from pagebeam.schemas.rows import page_id
from pagebeam.storage import files
from pagebeam.transforms.bypass import Tally
from pagebeam.transforms.counters import count, count_loss

_PAGES_IN_PART = 10_000


def staged_path(folder: Folder, table: str, name: str) -> str:
    """Return where a part waits to be published."""
    return files.join(folder.staged, f"{table}-{name}")


class Stage(beam.DoFn):
    """Emits the table and name of each part that it writes, and a `Tally` of the bundle.

    A fetch without a page gets a row only if one of the `filters` wants its URL.
    """

    def __init__(self, settings: Settings, filters: Sequence[Filters]) -> None:
        self._settings, self._filters = settings, filters
        self._folder = Folder.of(settings)

    def start_bundle(self) -> None:
        self._parts: Parts | None = None
        self._open = ExitStack()
        self._pages = 0
        self._staged: list[tuple[str, str]] = []
        self._tally = Tally()

    def process(self, result: Any, timestamp: Any = beam.DoFn.TimestampParam) -> None:
        self._timestamp = timestamp
        if self._parts is None:
            scratch = self._open.enter_context(self._folder.scratch())
            self._parts = self._open.enter_context(Parts(scratch, self._settings.tables, self._settings.chunk_size))
        if isinstance(result, Failure):
            self._parts.add_loss(result, self._if_wanted(result.fetch))
            self._tally.errors[result.reason] += 1
        elif isinstance(result, Fetch):
            self._parts.add_loss(None, self._if_wanted(result))
        elif isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], Page):
            self._parts.add_page(page_id(result[0], result[0].source), *result, result[0].fetch)
            self._pages += 1
        else:
            raise TypeError(f"WriteTables takes what ExtractPages emits, not a {type(result).__name__}")
        if self._pages >= _PAGES_IN_PART:
            self._stage(self._parts)
        elif self._parts.is_full:
            self._parts.flush()

    def finish_bundle(self) -> Iterator[Any]:
        if self._parts:
            self._stage(self._parts)
        for element in [*self._staged, self._tally] if self._staged else ():
            yield GlobalWindows.windowed_value(element, self._timestamp)

    def _if_wanted(self, fetch: Fetch | None) -> Fetch | None:
        is_wanted = fetch and (not self._filters or any(filters.want_url(fetch.url) for filters in self._filters))
        return fetch if is_wanted else None

    def _stage(self, parts: Parts) -> None:
        name = uuid.uuid4().hex[:20]
        with self._open:
            for table, local in parts.close().items():
                self._folder.storage.put_file(local, staged_path(self._folder, table, name))
                self._staged.append((table, name))
        for _, failure in parts.rejected:
            count_loss(failure)
            self._tally.errors[failure.reason] += 1
        count("pages_written", written := self._pages - len(parts.rejected))
        self._tally.pages += written
        self._parts, self._pages = None, 0
