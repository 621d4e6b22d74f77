"""`WriteTables`: pages and failures to the Parquet tables."""

import os
import uuid
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows

from pagebeam.archives.record import Failure
from pagebeam.job.faults import SettingError
from pagebeam.job.output.folder import EMPTY, Folder
from pagebeam.job.output.journal import Transaction, publish_staged
from pagebeam.job.output.parts import Parts
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.start import fixed_settings, held, opened
from pagebeam.page.options import EXTRAS
from pagebeam.page.values import Page
from pagebeam.schemas.rows import page_id
from pagebeam.storage import files
from pagebeam.transforms.context import for_workers
from pagebeam.transforms.counters import count, count_loss
from pagebeam.transforms.distribute import Gather
from pagebeam.transforms.extract import ExtractPage

_PAGES_IN_PART = 10_000
_WRITER = "WriteTables"


class WriteTables(beam.PTransform):
    """Writes each `(record, page)` and each `Failure` as rows, and emits the path of each Parquet file.

    It takes the settings `extras`, `without`, `chunk_size` and `overwrite`, and also writes the `extras` of an
    `ExtractPages` before it. Rows that are in `out` already are refused, unless the input is a stream.
    With `overwrite`, the old tables go in one step once the new ones are complete, or when a stream has its first rows.
    """

    def __init__(self, out: str | os.PathLike[str], **settings: Any) -> None:
        super().__init__()
        allowed = ("out", "extras", "without", "chunk_size", "overwrite")
        self._settings = Settings.of_step("WriteTables", {"out": out, **settings}, allowed)

    def expand(self, results: beam.PCollection[Any]) -> beam.PCollection[str]:
        settings = for_workers(self._settings, results.pipeline)
        extras = set(settings.extras)
        for made in _extras_before(results):
            if lacking := sorted(set(settings.extras).intersection(EXTRAS) - set(made)):
                raise SettingError(f"WriteTables cannot write {lacking[0]!r}: name it in the `extras` of ExtractPages")
            extras.update(made)
        if _may_have_fields(results):
            extras.add("fields")
        settings = replace(settings, extras=tuple(sorted(extras)), out=Folder(settings.out).root)
        # A shuffle passes on the files of one attempt at each bundle, so a retry doubles no row.
        staged = results | beam.WindowInto(GlobalWindows()) | "Stage" >> beam.ParDo(_Stage(settings))
        if settings.overwrite:
            with held(settings) as folder:
                old = folder.contents()
            if results.is_bounded:
                return staged | Gather() | "Replace" >> beam.FlatMap(_replace_tables, settings)
            return staged | beam.Reshuffle() | "Publish" >> beam.ParDo(_Publish(settings, old))
        if results.is_bounded and any((folder := Folder.of(settings)).parts_by_table().values()):
            raise SettingError(f"{folder} already holds tables; use overwrite=True to replace them")
        with opened(settings, _WRITER) as folder:
            folder.keep_readable(settings.tables)
        return staged | beam.Reshuffle() | "Publish" >> beam.ParDo(_Publish(settings))


def _may_have_fields(results: beam.PCollection[Any]) -> bool:
    """Return False only for what comes straight from an `ExtractPages` that cannot fill `fields`."""
    dofn = getattr(results.producer.transform, "fn", None) if results.producer else None
    return type(dofn) is not ExtractPage or bool(dofn.settings.select or dofn.settings.parser)


def _extras_before(results: beam.PCollection[Any]) -> Iterator[tuple[str, ...]]:
    """Yield the `extras` of each `ExtractPages` that feeds a PCollection."""
    pending, seen = [results], set()
    while pending:
        step = pending.pop().producer
        if step is not None and step not in seen:
            seen.add(step)
            if type(dofn := getattr(step.transform, "fn", None)) is ExtractPage:
                yield dofn.settings.extras
            else:
                pending += step.inputs


class _Stage(beam.DoFn):
    """Writes a bundle's parts beside the tables, and emits the table and name of each."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folder = Folder.of(settings)

    def start_bundle(self) -> None:
        self._parts: Parts | None = None
        self._open = ExitStack()
        self._pages = 0
        self._staged: list[tuple[str, str]] = []

    def process(self, result: Any, timestamp: Any = beam.DoFn.TimestampParam) -> None:
        self._timestamp = timestamp
        if self._parts is None:
            scratch = self._open.enter_context(self._folder.scratch())
            self._parts = self._open.enter_context(Parts(scratch, self._settings.tables, self._settings.chunk_size))
        if isinstance(result, Failure):
            self._parts.add_loss(result, result.fetch)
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
        for part in self._staged:
            yield GlobalWindows.windowed_value(part, self._timestamp)

    def _stage(self, parts: Parts) -> None:
        name = uuid.uuid4().hex[:20]
        with self._open:
            for table, local in parts.close().items():
                self._folder.storage.put_file(local, _staged_path(self._folder, table, name))
                self._staged.append((table, name))
        for _, failure in parts.rejected:
            count_loss(failure)
        count("pages_written", self._pages - len(parts.rejected))
        self._parts, self._pages = None, 0


def _staged_path(folder: Folder, table: str, name: str) -> str:
    return files.join(folder.staged, f"{table}-{name}")


class _Publish(beam.DoFn):
    """Moves each staged part into its table, which may be done twice. The `old` files go before the first."""

    def __init__(self, settings: Settings, old: list[str] | None = None) -> None:
        self._settings, self._old = settings, old

    def process(self, part: tuple[str, str]) -> Iterator[str]:
        folder = Folder.of(self._settings)
        if self._old is not None:
            folder.storage.delete(self._old)
            folder.write(folder.settings, fixed_settings(self._settings, _WRITER), indent=2)
            folder.keep_readable(self._settings.tables)
            self._old = None
        publish_staged(folder, _staged_path(folder, *part), path := folder.part(*part))
        folder.storage.stat(path)  # raises if the part is in neither place
        folder.storage.delete(folder.part(part[0], EMPTY))
        yield path


def _replace_tables(parts: list[tuple[str, str]], settings: Settings) -> list[str]:
    """Put all staged parts in the place of the old tables, as one step that may be done twice. Return their paths."""
    folder = Folder.of(settings)
    change = Transaction(folder)
    for path in folder.contents():
        change.delete(path)
    for part in parts:
        change.move(_staged_path(folder, *part), folder.part(*part))
    change.write(folder.settings, fixed_settings(settings, _WRITER))
    change.commit()
    folder.remove_empty_tables()
    folder.keep_readable(settings.tables)
    return [folder.part(*part) for part in parts]
