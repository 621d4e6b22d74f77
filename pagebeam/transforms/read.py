"""`ReadRecords` and `ReadAllRecords`: files to records."""

import os
from collections.abc import Iterator
from typing import Any

import apache_beam as beam

from pagebeam.archives.options import ReadOptions
from pagebeam.archives.reading import Reading
from pagebeam.archives.record import Failure, Record, Skip
from pagebeam.job.faults import SettingError
from pagebeam.job.planning.inputs import find_inputs
from pagebeam.job.reading import guarded_items
from pagebeam.job.settings.definitions import READING, Settings
from pagebeam.storage import files
from pagebeam.storage.listing import InputError, InputFile, list_inputs
from pagebeam.transforms.context import for_workers
from pagebeam.transforms.counters import count, count_loss
from pagebeam.transforms.distribute import Distribute

_ALLOWED = ("inputs", "base_url", *READING)


class ReadRecords(beam.PTransform):
    """A `Record` for each page of the inputs, and a `Failure` for each record or file that cannot be read.

    The inputs are those of `pagebeam run`. They are listed when the step is applied, and each file is read whole by
    one worker.
    """

    def __init__(self, inputs: Any, *, base_url: str | None = None, **settings: Any) -> None:
        super().__init__()
        self._settings = Settings.of_step("ReadRecords", {"inputs": inputs, "base_url": base_url, **settings}, _ALLOWED)
        if not self._settings.inputs:
            raise SettingError("ReadRecords needs an input")

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection[Record | Failure]:
        settings = for_workers(self._settings, begin.pipeline)
        largest_first = sorted(find_inputs(settings).values(), key=lambda file: -(file.size or 0))
        return begin | Distribute(largest_first) | "Read" >> beam.ParDo(_Read(settings.read_options))


class ReadAllRecords(beam.PTransform):
    """`ReadRecords` for a PCollection of inputs, as text or as `FileMetadata`. A missing one is a `Failure`."""

    def __init__(self, *, base_url: str | None = None, **settings: Any) -> None:
        super().__init__()
        self._settings = Settings.of_step("ReadAllRecords", {"base_url": base_url, **settings}, _ALLOWED[1:])

    def expand(self, inputs: beam.PCollection[Any]) -> beam.PCollection[Record | Failure]:
        settings = for_workers(self._settings, inputs.pipeline)
        return (
            inputs | "List" >> beam.ParDo(_List(settings)) | beam.Reshuffle() | beam.ParDo(_Read(settings.read_options))
        )


class _List(beam.DoFn):
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def process(self, given: Any) -> Iterator[InputFile | Failure]:
        path = os.fspath(getattr(given, "path", given))
        try:
            yield from list_inputs([path], base_url=self._settings.base_url, storage=self._settings.storage)
        except InputError as error:
            yield Failure(stage="read", reason="unreadable", message=str(error), source=files.redact(path))


class _Read(beam.DoFn):
    def __init__(self, options: ReadOptions) -> None:
        self._options = options

    def process(self, file: InputFile | Failure) -> Iterator[Record | Failure]:
        for item in [file] if isinstance(file, Failure) else _items(file, self._options):
            count("records")
            if not isinstance(item, Record):
                count_loss(item)
            if not isinstance(item, Skip):
                yield item


def _items(file: InputFile, options: ReadOptions) -> Iterator[Record | Skip | Failure]:
    reading = Reading(file, options=options)
    yield from guarded_items(reading)
    count("unknown_files", len(reading.unknown))
