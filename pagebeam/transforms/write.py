"""`WriteTables`: pages and failures to the Parquet tables."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows

from pagebeam.job.faults import SettingError
from pagebeam.job.filters import Filters
from pagebeam.job.output.folder import EMPTY, Folder
from pagebeam.job.output.journal import Transaction, complete_journal, publish_staged
from pagebeam.job.output.rethread import rethread
from pagebeam.job.output.summary import summarize
from pagebeam.job.results import RangeResult
from pagebeam.job.settings.definitions import FILTERS, PARSING, READING, Settings
from pagebeam.job.start import fixed_settings, held, opened
from pagebeam.page.options import EXTRAS
from pagebeam.schemas.tables import FETCHES, MESSAGES
from pagebeam.transforms.bypass import CountRead, Tally, dropped_fetches, skipped_fetch, total_of
from pagebeam.transforms.context import for_workers, with_store_options
from pagebeam.transforms.distribute import Gather
from pagebeam.transforms.stage import Stage, staged_path
from pagebeam.transforms.upstream import Upstream

_WRITER = "WriteTables"


class WriteTables(beam.PTransform):
    """Writes each `(record, page)` and each `Failure` as rows, and emits the path of each Parquet file.

    It takes the settings `extras`, `without`, `chunk_size` and `overwrite`, and also writes the `extras` of an
    `ExtractPages` before it. Rows that are in `out` already are refused, unless the input is a stream.
    With `overwrite`, the old tables go in one step once the new ones are complete, so a stream cannot have it.
    At the end of bounded input it joins the threads of mail, and writes `summary.json`.
    """

    def __init__(self, out: str | os.PathLike[str], **settings: Any) -> None:
        super().__init__()
        allowed = ("out", "extras", "without", "chunk_size", "overwrite")
        self._settings = Settings.of_step("WriteTables", {"out": out, **settings}, allowed)

    def expand(self, results: beam.PCollection[Any]) -> beam.PCollection[str]:
        upstream = Upstream.of(results)
        here = with_store_options(self._settings, results.pipeline)
        here = replace(here, extras=_extras(here, upstream), out=Folder(here.out).root)
        _prepare_folder(here, results.is_bounded)
        settings = for_workers(here, results.pipeline)

        # A shuffle passes on the files of one attempt at each bundle, so a retry doubles no row and no count.
        staged = _stage_all(results, upstream, settings)
        if not settings.overwrite:
            staged = staged | beam.Reshuffle() | "Publish" >> beam.Map(_publish, settings)
        if not results.is_bounded:
            return staged | "Paths" >> beam.FlatMap(_path_of, settings)
        return staged | Gather() | "Finish" >> beam.FlatMap(_finish, settings, _stated(settings, upstream))


def _extras(settings: Settings, upstream: Upstream) -> tuple[str, ...]:
    extras = set(settings.extras)
    for extractor in upstream.extractors:
        if lacking := sorted(set(settings.extras).intersection(EXTRAS) - set(extractor.extras)):
            raise SettingError(f"WriteTables cannot write {lacking[0]!r}: name it in the `extras` of ExtractPages")
        extras.update(extractor.extras)
    if not upstream.direct or upstream.extractors[0].select or upstream.extractors[0].parser:
        extras.add("fields")
    return tuple(sorted(extras))


def _stated(settings: Settings, upstream: Upstream) -> dict[str, Any]:
    """Return the settings of all three steps, for the summary. Of several steps of one kind, the first counts."""
    values = {name: getattr(step, name) for step in upstream.readers[:1] for name in ("inputs", "base_url", *READING)}
    values |= {name: getattr(step, name) for step in upstream.extractors[:1] for name in (*PARSING, *FILTERS)}
    values["extras"] = settings.extras
    return replace(settings, **values).stated(lambda _: True)


def _prepare_folder(settings: Settings, is_bounded: bool) -> None:
    if settings.overwrite:
        if not is_bounded:
            raise SettingError(
                "WriteTables cannot `overwrite` from a stream, whose tables are never complete: "
                "write to a new folder, or remove the old one first"
            )
        with held(settings):
            return
    if is_bounded and any((folder := Folder.of(settings)).parts_by_table().values()):
        raise SettingError(f"{folder} already holds tables; use overwrite=True to replace them")
    with opened(settings, _WRITER) as folder:
        folder.storage.delete(folder.summary)
        folder.keep_readable(settings.tables)


def _stage_all(results: beam.PCollection[Any], upstream: Upstream, settings: Settings) -> beam.PCollection[Any]:
    """Return the staged parts and the tallies. Pages pass no `Flatten`, at which a runner might encode them."""
    filters = [Filters(extractor) for extractor in upstream.extractors]
    is_bounded = results.is_bounded
    results = results | beam.WindowInto(GlobalWindows())
    staged = [results | "Stage" >> beam.ParDo(Stage(settings, filters))]
    origins = [
        origin | f"Origin{number}" >> beam.WindowInto(GlobalWindows()) for number, origin in enumerate(upstream.origins)
    ]
    if is_bounded:
        staged += [origin | f"Count{number}" >> beam.ParDo(CountRead()) for number, origin in enumerate(origins)]
    if upstream.readers and FETCHES.name not in settings.without:
        fetches = [origin | f"Skipped{number}" >> beam.FlatMap(skipped_fetch) for number, origin in enumerate(origins)]
        if is_bounded and not upstream.unfiltered:
            fetches.append(dropped_fetches(origins, results))
        for number, some in enumerate(fetches):
            staged.append(some | f"StageFetches{number}" >> beam.ParDo(Stage(settings, filters)))
    return staged | "Staged" >> beam.Flatten()


def _publish(part: Any, settings: Settings) -> Any:
    """Move a staged part into its table, which may be done twice. Return what was given."""
    if not isinstance(part, Tally):
        folder = Folder.of(settings)
        publish_staged(folder, staged_path(folder, *part), path := folder.part(*part))
        folder.storage.stat(path)  # raises if the part is in neither place
        folder.storage.delete(folder.part(part[0], EMPTY))
    return part


def _path_of(part: Any, settings: Settings) -> Iterator[str]:
    if not isinstance(part, Tally):
        yield Folder.of(settings).part(*part)


def _finish(staged: list[Any], settings: Settings, stated: dict[str, Any]) -> list[str]:
    """Complete the output, and return the paths of its parts. Every step can be done twice."""
    folder, parts = Folder.of(settings), [part for part in staged if not isinstance(part, Tally)]
    complete_journal(folder)
    if settings.overwrite:
        _replace_tables(folder, parts, settings)
    rethread(folder, [name for table, name in parts if table == MESSAGES.name])
    total = total_of(tally for tally in staged if isinstance(tally, Tally))
    counts = RangeResult(source="", pages=total.pages, skipped=total.skipped, errors=total.errors)
    summary = summarize(settings, [*total.files, counts], lambda _: True)
    folder.write(folder.summary, summary | {"files": len(total.files), "settings": stated}, indent=2)
    return [folder.part(*part) for part in parts]


def _replace_tables(folder: Folder, parts: list[tuple[str, str]], settings: Settings) -> None:
    """Put all staged parts in the place of the old tables, as one step."""
    change = Transaction(folder)
    for path in folder.contents():
        change.delete(path)
    for part in parts:
        change.move(staged_path(folder, *part), folder.part(*part))
    change.write(folder.settings, fixed_settings(settings, _WRITER))
    change.commit()
    folder.remove_empty_tables()
    folder.keep_readable(settings.tables)
