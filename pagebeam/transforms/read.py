"""`ReadRecords` and `ReadAllRecords`: files to records."""

import math
import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import DirectOptions

from pagebeam.archives.boundaries import NO_RECORD, next_record
from pagebeam.archives.reading import Reading
from pagebeam.archives.record import Failure, Item, Record
from pagebeam.job.failures import attempt
from pagebeam.job.faults import SettingError
from pagebeam.job.planning.inputs import find_inputs
from pagebeam.job.planning.plan import CLUSTER_WORKERS
from pagebeam.job.reading import guarded_items
from pagebeam.job.results import RangeResult
from pagebeam.job.settings.definitions import MB, READING, Settings
from pagebeam.storage import files
from pagebeam.storage.listing import InputError, InputFile, list_inputs
from pagebeam.transforms.byte_ranges import ByteRanges
from pagebeam.transforms.context import for_workers, is_local, runs_splittable_dofns, with_store_options
from pagebeam.transforms.counters import count, count_loss
from pagebeam.transforms.distribute import Distribute

_ALLOWED = ("inputs", "base_url", "unit_mb", *READING)
_SMALLEST_RANGE, _RANGE_OF_UNKNOWN_WORK = 4 * MB, 64 * MB
_RANGES_FOR_WORKER = 4


class ReadRecords(beam.PTransform):
    """A `Record` for each page of the inputs, and a `Failure` for each record or file that cannot be read.

    The inputs are those of `pagebeam run`. They are listed when the step is applied. Workers share a large file.
    """

    def __init__(self, inputs: Any, *, base_url: str | None = None, **settings: Any) -> None:
        super().__init__()
        self._settings = Settings.of_step("ReadRecords", {"inputs": inputs, "base_url": base_url, **settings}, _ALLOWED)
        if not self._settings.inputs:
            raise SettingError("ReadRecords needs an input")

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection[Record | Failure]:
        here = with_store_options(self._settings, begin.pipeline)
        settings = for_workers(here, begin.pipeline)
        storage = settings.storage
        listed = [replace(file, storage=storage) for file in find_inputs(here).values()]
        listed.sort(key=lambda file: -(file.size or 0))
        total = sum(_RANGE_OF_UNKNOWN_WORK if file.size is None else file.size for file in listed)
        return _read(begin | Distribute(listed), settings, total)


class ReadAllRecords(beam.PTransform):
    """`ReadRecords` for a PCollection of inputs, as text or as `FileMetadata`. A missing one is a `Failure`."""

    def __init__(self, *, base_url: str | None = None, **settings: Any) -> None:
        super().__init__()
        self._settings = Settings.of_step("ReadAllRecords", {"base_url": base_url, **settings}, _ALLOWED[1:])

    def expand(self, inputs: beam.PCollection[Any]) -> beam.PCollection[Record | Failure]:
        settings = for_workers(with_store_options(self._settings, inputs.pipeline), inputs.pipeline)
        return _read(inputs | "List" >> beam.ParDo(_List(settings)) | beam.Reshuffle(), settings, None)


def _read(listed: beam.PCollection[Any], settings: Settings, total: int | None) -> beam.PCollection[Record | Failure]:
    reader = ReadFile(settings, _range_size(settings, listed.pipeline, total))
    if not runs_splittable_dofns(listed):
        ranges = listed | "Split" >> beam.FlatMap(_ranges_of, reader) | "Spread" >> beam.Reshuffle()
        items = ranges | "Read" >> beam.FlatMap(_read_range, reader)
    else:
        items = listed | "Read" >> beam.ParDo(reader)
    items.is_bounded = listed.is_bounded
    return items | "Records" >> beam.ParDo(KeepRecords(settings)).with_output_types(Record | Failure)


def _range_size(settings: Settings, pipeline: beam.Pipeline, total: int | None) -> int | None:
    """Return the size of the first ranges. No file is cut while there are enough files for all workers."""
    if settings.unit_mb:
        return math.ceil(settings.unit_mb * MB)
    workers = CLUSTER_WORKERS
    if is_local(pipeline):
        workers = pipeline.options.view_as(DirectOptions).direct_num_workers or settings.worker_count
    if workers == 1:
        return None
    return _RANGE_OF_UNKNOWN_WORK if total is None else max(_SMALLEST_RANGE, total // workers // _RANGES_FOR_WORKER)


class _List(beam.DoFn):
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def process(self, given: Any) -> Iterator[Any]:
        path = os.fspath(getattr(given, "path", given))
        try:
            yield from list_inputs([path], base_url=self._settings.base_url, storage=self._settings.storage)
        except InputError as error:
            yield Failure(stage="read", reason="unreadable", message=str(error), source=files.redact(path))


class ReadFile(beam.DoFn, ByteRanges):
    """Emits each item of a range of a file, and then a `RangeResult` that says how the reading ended."""

    def __init__(self, settings: Settings, range_size: int | None) -> None:
        ByteRanges.__init__(self, settings.read_options, range_size)

    def process(self, file: Any, tracker: Any = beam.DoFn.RestrictionParam()) -> Iterator[Any]:  # noqa: B008
        wanted = tracker.current_restriction()
        first = file
        if isinstance(file, InputFile):
            first = attempt("read", None, next_record, file, wanted.start, wanted.known, self._options)
        if isinstance(first, Failure):
            tracker.try_claim(None)
            yield replace(first, source=file.source, reason="unreadable")
            yield RangeResult(source=file.source, failure=first.message)
            return
        result = RangeResult(source=file.source)
        if first != NO_RECORD:
            end = None if wanted.stop == wanted.size else wanted.stop
            yield from _claimed(Reading(file, first, end, exact=True, options=self._options), tracker, result)
        tracker.try_claim(None)
        yield result


def _claimed(reading: Reading, tracker: Any, result: RangeResult) -> Iterator[Item]:
    """Yield the items up to the first that the runner has given to another worker, and fill in the result."""
    claimed = item = None
    for item in guarded_items(reading):
        if reading.position != claimed and not tracker.try_claim(claimed := reading.position):
            return
        yield item
    result.unknown = list(reading.unknown)
    if reading.failed:
        result.failure = item.message if isinstance(item, Failure) else "it cannot be read"


def _ranges_of(file: Any, reader: ReadFile) -> Iterator[Any]:
    return ((file, byte_range) for byte_range in reader.split(file, reader.initial_restriction(file)))


def _read_range(element: Any, reader: ReadFile) -> Iterator[Any]:
    file, byte_range = element
    return reader.process(file, reader.create_tracker(byte_range))


class KeepRecords(beam.DoFn):
    """Counts what was read, and emits the records and failures. `WriteTables` takes the rest from this step's input."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def process(self, item: Any) -> Iterator[Record | Failure]:
        if isinstance(item, RangeResult):
            count("unknown_files", len(item.unknown))
            return
        count("records")
        if not isinstance(item, Record):
            count_loss(item)
        if isinstance(item, Record | Failure):
            yield item
