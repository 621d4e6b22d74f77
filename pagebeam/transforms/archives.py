"""`ExtractArchives`: the whole supervised job as one step."""

import os
import uuid
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import apache_beam as beam

from pagebeam.job.faults import SettingError
from pagebeam.job.output.folder import Folder
from pagebeam.job.planning.arrivals import files_of, open_for_arrivals, unit_for
from pagebeam.job.planning.inputs import find_inputs
from pagebeam.job.planning.plan import Plan, plan
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.start import check_parser, opened
from pagebeam.job.unit import Unit
from pagebeam.storage import files
from pagebeam.transforms.context import for_workers
from pagebeam.transforms.counters import count
from pagebeam.transforms.distribute import Deal, Gather
from pagebeam.transforms.supervised import ExtractUnit, Finish


class ExtractArchives(beam.PTransform):
    """What `pagebeam run` does, with its settings as keywords.

    With `inputs` it starts a pipeline, resumes as the command does, and emits the summary. Without, it takes a
    PCollection of inputs and makes each file a unit; an unbounded one emits the names of the units, and no summary.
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
        if takes_paths:
            with opened(settings):
                open_for_arrivals(settings)
            work, done = Plan(), extract_paths(source, settings, job)
            if not source.is_bounded:
                return done
        else:
            listed = find_inputs(settings)
            with opened(settings) as folder:
                files.delete(folder.summary)
                work = plan(settings, listed)
                folder.keep_readable(settings.tables)
            done = source | Deal(work.units) | beam.ParDo(ExtractUnit(settings, job))
        return done | Gather() | beam.ParDo(Finish(settings, job, work))


def extract_paths(paths: beam.PCollection[Any], settings: Settings, job: str) -> beam.PCollection[str]:
    """Extract each file whose rows are not in the output yet. An input is text, a `Path` or `FileMetadata`."""
    return paths | beam.ParDo(_FindUnits(settings)) | beam.Reshuffle() | beam.ParDo(ExtractUnit(settings, job))


class _FindUnits(beam.DoFn):
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def process(self, path: Any) -> Iterator[Unit]:
        files.configure(self._settings.beam)
        for file in files_of(self._settings, os.fspath(getattr(path, "path", path))):
            if unit := unit_for(self._settings, file):
                yield unit
            else:
                count("files_passed_over")
