"""`ExtractArchives`: the whole supervised job as one step."""

import os
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import apache_beam as beam

from pagebeam.job.faults import SettingError
from pagebeam.job.output.folder import Folder
from pagebeam.job.planning.arrivals import files_of, open_for_arrivals
from pagebeam.job.planning.inputs import find_inputs
from pagebeam.job.planning.plan import CLUSTER_WORKERS, Plan, plan
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.start import check_parser, opened
from pagebeam.storage.listing import InputFile
from pagebeam.transforms.arrivals import extract_arrivals, path_of
from pagebeam.transforms.context import for_workers, is_local, takes_turns, with_store_options
from pagebeam.transforms.distribute import Distribute, Gather
from pagebeam.transforms.supervised import ExtractUnit, Finish


class ExtractArchives(beam.PTransform):
    """What `pagebeam run` does, with its settings as keywords.

    It takes `inputs` or a PCollection of inputs, resumes as the command does, and emits the summary. From an unbounded
    PCollection it makes each file a unit, and emits the names of the units.
    """

    def __init__(self, inputs: Any = None, out: str | os.PathLike[str] | None = None, **settings: Any) -> None:
        super().__init__()
        self._settings = Settings.of({"inputs": inputs, "out": out, **settings})
        if not self._settings.out:
            raise SettingError("ExtractArchives needs `out`")
        check_parser(self._settings)

    def expand(self, source: Any) -> beam.PCollection[Any]:
        here = replace(with_store_options(self._settings, source.pipeline), out=Folder(self._settings.out).root)
        settings, on_cluster = for_workers(here, source.pipeline), not is_local(source.pipeline)
        job, takes_paths = uuid.uuid4().hex, isinstance(source, beam.PCollection)
        if takes_paths == bool(settings.inputs):
            raise SettingError("ExtractArchives needs either `inputs` or a PCollection of paths")
        workers = CLUSTER_WORKERS if on_cluster else settings.worker_count
        if takes_paths:
            with opened(here):
                if not source.is_bounded:
                    return extract_arrivals(source, settings, job, open_for_arrivals(here))
            planned = source | "Paths" >> Gather() | beam.FlatMap(_plan_paths, settings, workers)
            units, work = planned | beam.Reshuffle(), None
        else:
            listed = find_inputs(here)
            with opened(here):
                work = _start_run(here, listed, workers).using(settings.storage)
            units = source | Distribute(work.units)
        done = units | beam.ParDo(ExtractUnit(settings, job, takes_turns(source.pipeline)))
        return done | Gather() | beam.ParDo(Finish(settings, job, work))


def _start_run(settings: Settings, listed: Mapping[str, InputFile], workers: int) -> Plan:
    folder = Folder.of(settings)
    folder.storage.delete(folder.summary)
    work = plan(settings, listed, workers)
    folder.keep_readable(settings.tables)
    return work


def _plan_paths(paths: list[Any], settings: Settings, workers: int) -> Iterator[Any]:
    """Yield the units for some inputs, and then their plan."""
    found = {name: files_of(settings, name) for name in sorted(set(map(path_of, paths)))}
    folder = Folder.of(settings)
    listed = {file.source: file for same in found.values() for file in same if not folder.owns(file.path)}
    work = _start_run(settings, listed, workers)
    yield from work.units
    keeps_gone = work.keeps_gone or (None if found and all(found.values()) else "an input matched nothing")
    yield replace(work, units=(), keeps_gone=keeps_gone)
