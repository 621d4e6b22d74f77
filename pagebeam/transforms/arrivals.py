"""The supervised job on a stream of paths. A file that could not be read is tried again."""

import logging
import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import apache_beam as beam
from apache_beam.coders import PickleCoder, VarIntCoder
from apache_beam.transforms.timeutil import TimeDomain
from apache_beam.transforms.userstate import ReadModifyWriteStateSpec, TimerSpec, on_timer
from apache_beam.utils.timestamp import Timestamp

from pagebeam.job.planning.arrivals import KnownFiles, files_of, settle_arrivals, unit_for
from pagebeam.job.settings.definitions import Settings
from pagebeam.storage.listing import InputFile
from pagebeam.transforms.context import takes_turns
from pagebeam.transforms.counters import count
from pagebeam.transforms.supervised import ExtractUnit

_FIRST_WAIT_SECONDS = 30  # each later wait is twice the last, which adds up to over eight hours
_MOST_TRIES = 11
_LOG = logging.getLogger("pagebeam")


def path_of(given: Any) -> str:
    """Return the path of an input that is text, a `Path` or `FileMetadata`."""
    return str(os.fspath(getattr(given, "path", given)))


def extract_arrivals(
    paths: beam.PCollection[Any], settings: Settings, job: str, known: KnownFiles
) -> beam.PCollection[str]:
    """Extract each file of a stream whose rows are not in the output yet, and return the names of the units."""
    extract = ExtractUnit(settings, job, takes_turns(paths.pipeline))
    names = (
        paths
        | beam.WindowInto(beam.window.GlobalWindows())
        | "List" >> beam.FlatMap(_files_by_source, settings).with_output_types(tuple[str, Any])
        | "Extract" >> beam.ParDo(_ExtractFile(settings, known, extract))
    )
    return names | beam.Map(lambda name: (0, name)).with_output_types(tuple[int, str]) | beam.ParDo(_Settle(settings))


def _files_by_source(path: Any, settings: Settings) -> Iterator[tuple[str, Any]]:
    return ((file.source, file) for file in files_of(settings, path_of(path)))


class _ExtractFile(beam.DoFn):
    """Emits the name of each unit that it runs. Its state holds the file that waits for another try."""

    _WAITING = ReadModifyWriteStateSpec("waiting", PickleCoder())
    _RETRY = TimerSpec("retry", TimeDomain.REAL_TIME)

    def __init__(self, settings: Settings, known: KnownFiles, extract: ExtractUnit) -> None:
        self._settings, self._known, self._extract = settings, known, extract

    def process(
        self,
        element: tuple[str, Any],
        waiting: Any = beam.DoFn.StateParam(_WAITING),  # noqa: B008
        retry: Any = beam.DoFn.TimerParam(_RETRY),  # noqa: B008
    ) -> Iterator[str]:
        yield from self._try(element[1], [element[1]], 1, waiting, retry)

    @on_timer(_RETRY)  # type: ignore[untyped-decorator]
    def try_again(
        self,
        waiting: Any = beam.DoFn.StateParam(_WAITING),  # noqa: B008
        retry: Any = beam.DoFn.TimerParam(_RETRY),  # noqa: B008
    ) -> Iterator[str]:
        if failed := waiting.read():
            given, tries = failed
            as_now = [replace(file, named=file.named and given.named) for file in files_of(self._settings, given.path)]
            count("files_retried")
            yield from self._try(given, as_now, tries + 1, waiting, retry)

    def _try(self, given: InputFile, found: list[InputFile], tries: int, waiting: Any, retry: Any) -> Iterator[str]:
        trouble = None
        for file in found:
            if (unit := unit_for(self._settings, self._known, file)) is None:
                count("files_passed_over")
                continue
            for result in self._extract.run(unit):
                if result.failure and "unreadable" in result.errors:
                    trouble = result.failure
                elif result.failure:
                    _LOG.error("%r failed: %r", file.source, result.failure)
            yield unit.name
        if trouble and tries < _MOST_TRIES:
            seconds = _FIRST_WAIT_SECONDS * 2 ** (tries - 1)
            _LOG.warning("%r failed, and is tried again in %d seconds: %r", given.source, seconds, trouble)
            waiting.write((given, tries))
            retry.set(Timestamp.now() + seconds)
            return
        if trouble:
            _LOG.error("%r failed %d times, and is left for the next run: %r", given.source, tries, trouble)
            count("files_given_up")
        waiting.clear()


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
