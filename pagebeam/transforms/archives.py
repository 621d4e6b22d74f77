"""`ExtractArchives`: the whole supervised job as one step."""

import os
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import apache_beam as beam
from apache_beam.coders import VarIntCoder
from apache_beam.transforms.userstate import ReadModifyWriteStateSpec

from pagebeam.job.faults import SettingError
from pagebeam.job.output.folder import Folder
from pagebeam.job.planning.arrivals import KnownFiles, files_of, open_for_arrivals, settle_arrivals, unit_for
from pagebeam.job.planning.inputs import find_inputs
from pagebeam.job.planning.plan import CLUSTER_WORKERS, Plan, plan
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.start import check_parser, opened
from pagebeam.job.unit import Unit
from pagebeam.storage.listing import InputFile
from pagebeam.transforms.context import for_workers, is_local
from pagebeam.transforms.counters import count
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
        settings = replace(for_workers(self._settings, source.pipeline), out=Folder(self._settings.out).root)
        job, takes_paths = uuid.uuid4().hex, isinstance(source, beam.PCollection)
        if takes_paths == bool(settings.inputs):
            raise SettingError("ExtractArchives needs either `inputs` or a PCollection of paths")
        workers = settings.worker_count if is_local(source.pipeline) else CLUSTER_WORKERS
        if takes_paths:
            with opened(settings):
                if not source.is_bounded:
                    return extract_arrivals(source, settings, job, open_for_arrivals(settings))
            planned = source | "Paths" >> Gather() | beam.FlatMap(_plan_paths, settings, workers)
            units, work = planned | beam.Reshuffle(), None
        else:
            listed = find_inputs(settings)
            with opened(settings):
                work = _start_run(settings, listed, workers)
            units = source | Distribute(work.units)
        return units | beam.ParDo(ExtractUnit(settings, job)) | Gather() | beam.ParDo(Finish(settings, job, work))


def _start_run(settings: Settings, listed: Mapping[str, InputFile], workers: int) -> Plan:
    folder = Folder.of(settings)
    folder.storage.delete(folder.summary)
    work = plan(settings, listed, workers)
    folder.keep_readable(settings.tables)
    return work


def _plan_paths(paths: list[Any], settings: Settings, workers: int) -> Iterator[Any]:
    """Yield the units for some inputs, and then their plan."""
    found = {name: files_of(settings, name) for name in sorted(set(map(_path_of, paths)))}
    folder = Folder.of(settings)
    listed = {file.source: file for same in found.values() for file in same if not folder.owns(file.path)}
    work = _start_run(settings, listed, workers)
    yield from work.units
    keeps_gone = work.keeps_gone or (None if found and all(found.values()) else "an input matched nothing")
    yield replace(work, units=(), keeps_gone=keeps_gone)


def _path_of(given: Any) -> str:
    """An input is text, a `Path` or `FileMetadata`."""
    return str(os.fspath(getattr(given, "path", given)))


def extract_arrivals(
    paths: beam.PCollection[Any], settings: Settings, job: str, known: KnownFiles
) -> beam.PCollection[str]:
    """Extract each file of a stream whose rows are not in the output yet, and return the names of the units."""
    units = paths | beam.ParDo(_FindUnits(settings, known)) | beam.Reshuffle()
    names = units | beam.ParDo(ExtractUnit(settings, job)) | beam.WindowInto(beam.window.GlobalWindows())
    return names | beam.Map(lambda name: (0, name)).with_output_types(tuple[int, str]) | beam.ParDo(_Settle(settings))


class _FindUnits(beam.DoFn):
    def __init__(self, settings: Settings, known: KnownFiles) -> None:
        self._settings, self._known = settings, known

    def process(self, path: Any) -> Iterator[Unit]:
        for file in files_of(self._settings, _path_of(path)):
            if unit := unit_for(self._settings, self._known, file):
                yield unit
            else:
                count("files_passed_over")


class _Settle(beam.DoFn):
    """Its state is never used: a step that has state runs for one key in one place at a time, which is what counts."""

    _TURN = ReadModifyWriteStateSpec("turn", VarIntCoder())

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def start_bundle(self) -> None:
        self._names: set[str] = set()

    def process(self, element: tuple[int, str], _: Any = beam.DoFn.StateParam(_TURN)) -> Iterator[str]:  # noqa: B008
        self._names.add(element[1])
        yield element[1]

    def finish_bundle(self) -> None:
        if self._names:
            settle_arrivals(self._settings, self._names)
