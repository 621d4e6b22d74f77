"""One unit, from its bytes to its parts. Each record ends as exactly one page, skip or error."""

from collections.abc import Iterator
from dataclasses import replace
from zlib import crc32

from pagebeam.archives.reading import Reading
from pagebeam.archives.record import Failure, Fetch, Item, Record, Skip
from pagebeam.job.extractor import Extractor
from pagebeam.job.failures import failure_of
from pagebeam.job.output.parts import Parts
from pagebeam.job.reading import guarded_items
from pagebeam.job.results import PASSING_REASONS, RangeResult, record_hash, sample_of
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.unit import FileRange, Progress
from pagebeam.job.workers.file_state import FileChangedError, note_state_after, note_state_before
from pagebeam.job.workers.heartbeat import Heartbeat, Step
from pagebeam.job.workers.task import Blame, Outcome, Place, Task
from pagebeam.page import compiler
from pagebeam.schemas.parsed import Parsed
from pagebeam.schemas.rows import digest, page_id
from pagebeam.schemas.tables import FETCHES

_CHANGED = Blame("read", "unreadable", "the file changed while it was read")
_NO_ARCHIVE = Blame("read", "unreadable", "the server sent a web page in place of the archive")
_HASHES_HELD = 4096


class _OtherItemsError(Exception):
    """The file does not start with the items that an earlier reading took from it."""


def run_task(task: Task, settings: Settings, extractor: Extractor, heartbeat: Heartbeat) -> Outcome:
    """Run a task. It starts over when a file turns out not to be the one that was planned."""
    compiler.expect(task.job_bytes or task.unit.weight)
    while True:
        extraction = _Extraction(task, settings, extractor, heartbeat)
        try:
            return extraction.probe(task.probe_from) if task.probe_from else extraction.run()
        except FileChangedError:
            task = task._replace(blamed={**task.blamed, (extraction.index, 0): _CHANGED})
        except _OtherItemsError:
            ranges = list(task.unit.ranges)
            ranges[extraction.index] = ranges[extraction.index]._replace(done=Progress())
            task = task._replace(unit=replace(task.unit, ranges=tuple(ranges)))


class _Extraction:
    def __init__(self, task: Task, settings: Settings, extractor: Extractor, heartbeat: Heartbeat) -> None:
        self.index = 0  # of the range that is being read
        self._task = task
        self._settings = settings
        self._extractor = extractor
        self._heartbeat = heartbeat
        self._parts = Parts(task.scratch, settings.tables, settings.chunk_size)
        self._wants_fetches = FETCHES.name not in settings.without
        self._results: list[RangeResult] = []
        self._pages = 0
        self._weight_before = 0  # of the ranges that have been read

    def run(self) -> Outcome:
        """Write the unit's parts."""
        with self._parts:
            for number, record in self._records():
                self._heartbeat.say(Step.PARSE, self.index, number, len(record.body), self._pages)
                blame = self._task.blamed.get((self.index, number))
                outcome = failure_of(record, *blame) if blame else self._extractor.extract(record)
                if isinstance(outcome, Parsed):
                    self._add_page(outcome)
                    if self._pages == self._task.unit.limit:
                        break
                else:
                    self._add_loss(outcome, record.fetch)
                    if outcome.reason in PASSING_REASONS:
                        self._results[-1].retry.append(number)
            self._heartbeat.say(Step.WRITE, 0, 0, 0, self._pages)
            parts = self._parts.close()
        for owner, failure in self._parts.rejected:
            self._results[owner].pages -= 1
            _count(self._results[owner].errors, failure.reason)
        for result in self._results:
            result.sample = sample_of(result.sample)
            result.tries, result.limits = (result.tries + 1, self._settings.limits) if result.retry else (0, [])
        return Outcome(parts, self._results)

    def probe(self, start: Place) -> Outcome:
        """Parse the records from a place on and write nothing, to find all that end a worker in one pass."""
        tried = 0
        with self._parts:
            for number, record in self._records(start[0]):
                if (self.index, number) >= start and (self.index, number) not in self._task.blamed:
                    self._heartbeat.say(Step.PARSE, self.index, number, len(record.body), 0)
                    self._extractor.extract(record)
                    if (tried := tried + 1) == self._task.unit.limit:
                        break
        return Outcome({}, [])

    def _records(self, first_index: int = 0) -> Iterator[tuple[int, Record]]:
        """Yield the records to parse, each with its number in its range. All else that the files hold is counted."""
        for index, wanted in enumerate(self._task.unit.ranges[first_index:], first_index):
            self.index = index
            yield from self._records_of(wanted)
            self._weight_before += wanted.weight

    def _records_of(self, wanted: FileRange) -> Iterator[tuple[int, Record]]:
        self._heartbeat.say(Step.READ, self.index, 0, 0, self._pages)
        self._results.append(result := self._blank_result(wanted))
        if self._task.blamed.get((self.index, 0)) != _CHANGED:
            note_state_before(result, wanted)
        if result.same_as:
            return
        start, options = wanted.start if wanted.first is None else wanted.first, self._settings.read_options
        reading = Reading(
            wanted.file, start, wanted.end, exact=wanted.first is not None, growing=wanted.growing, options=options
        )
        to_retry, done = set(wanted.retry), wanted.done
        items = checksum = 0
        last_failure = "it cannot be read"
        # Failures wait for the next item: if the input itself fails, its last ones belong to that failure.
        held: list[Failure] = []
        for number, item in self._numbered(reading, wanted.weight):
            if wanted.was_archive and reading.format and reading.format.one_page:
                reading.failed, last_failure = True, _NO_ARCHIVE.message
                held.append(failure_of(Record(b"", source=result.source), *_NO_ARCHIVE))
                break
            if isinstance(item, Failure):
                last_failure = item.message
                held.append(item)
                continue
            items, checksum = number + 1, crc32(_trace(item), checksum)
            if items >= done.items > number - len(held) and (items, checksum) != done:
                raise _OtherItemsError
            if held:
                self._add_failures(held if number >= done.items and not wanted.retry else [])
                held = []
            if wanted.retry:
                if number in to_retry and isinstance(item, Record):
                    result.retried.append(number)
                    yield number, item
                if number >= wanted.retry[-1]:
                    break
            elif number < done.items:
                continue
            elif isinstance(item, Record):
                yield number, item
            else:
                self._add_loss(item, item.fetch)

        result.one_page = bool(reading.format and reading.format.one_page)
        if reading.failed:
            self._end_in_failure(wanted, Progress(items, checksum), held, last_failure)
        elif wanted.retry:
            if not result.retried:
                self._results.pop()
        elif items < done.items:
            raise _OtherItemsError
        else:
            self._add_failures(held)
            result.started, result.stopped, result.ends_in_damage = reading.started, reading.stopped, bool(held)
            result.unknown = list(reading.unknown)
            note_state_after(result, wanted.file)

    def _numbered(self, reading: Reading, weight: int) -> Iterator[tuple[int, Item]]:
        """Yield a reading's items, and between them turn what is held into rows, which no deadline runs for."""
        items, number = guarded_items(reading), 0
        while True:
            if self._parts.is_full or self._task.short_of_memory:
                self._heartbeat.say(Step.WRITE, 0, 0, 0, self._pages)
                self._parts.flush()
            self._heartbeat.say(Step.READ, self.index, number, 0, self._pages)
            # A file of unknown size has more bytes than weight.
            self._heartbeat.set_weight_done(self._weight_before + min(reading.consumed, weight))
            if (blame := self._task.blamed.get((self.index, number))) and blame.stage == "read":
                reading.failed = True
                yield number, failure_of(Record(b"", source=reading.file.source), *blame)
                return
            if (item := next(items, None)) is None:
                return
            yield number, item
            number += 1

    def _end_in_failure(self, wanted: FileRange, progress: Progress, failures: list[Failure], message: str) -> None:
        """Keep what was done apart from the failure, so that the next run drops the one and goes on from the other."""
        result = self._results[-1]
        if not wanted.retry and progress.items > wanted.done.items:
            result.progress = list(progress)
        elif not result.retried:
            self._results.pop()
        state = {"size": result.size, "version": result.version} if wanted.file.size is not None else {}
        self._results.append(replace(self._blank_result(wanted), failure=message, growing=False, **state))
        for failure in failures:
            self._add_loss(failure, None)

    def _blank_result(self, wanted: FileRange) -> RangeResult:
        return RangeResult(
            source=wanted.file.source,
            key=wanted.key,
            run=self._task.unit.run,
            size=wanted.file.size,
            version=wanted.file.version,
            start=wanted.start,
            end=wanted.end,
            first=wanted.first,
            growing=wanted.growing,
            resumed=wanted.done.items > 0,
            trial=self._task.unit.limit is not None,
            tries=wanted.tries,
        )

    def _add_page(self, parsed: Parsed) -> None:
        result, (record, page) = self._results[-1], parsed
        name = page_id(record, result.key + (record.source or "").removeprefix(result.source))
        fetch = record.fetch if self._wants_fetches else None
        self._parts.add_page(name, record, page, fetch, owner=len(self._results) - 1)
        result.pages += 1
        result.fetches += fetch is not None
        self._pages += 1
        known_as = page.url or record.record_id or (page.content and digest(page.content))
        self._add_to_sample(record_hash(page.url, record.fetched_at, known_as))

    def _add_failures(self, failures: list[Failure]) -> None:
        for failure in failures:
            self._add_loss(failure, failure.fetch)

    def _add_loss(self, item: Skip | Failure, fetch: Fetch | None) -> None:
        result = self._results[-1]
        _count(result.skipped if isinstance(item, Skip) else result.errors, item.reason)
        if fetch and not (self._wants_fetches and self._extractor.filters.want_url(fetch.url)):
            fetch = None
        self._parts.add_loss(item if isinstance(item, Failure) else None, fetch)
        if fetch:
            result.fetches += 1
            self._add_to_sample(record_hash(fetch.url, fetch.fetched_at))

    def _add_to_sample(self, value: str) -> None:
        result = self._results[-1]
        result.sample.append(value)
        if len(result.sample) > _HASHES_HELD:
            result.sample = sample_of(result.sample)


def _trace(item: Record | Skip) -> bytes:
    """Return a few bytes that tell an item from others."""
    if isinstance(item, Skip):
        return item.reason.encode()
    return f"{item.record_id} {item.offset} {len(item.body)}".encode(errors="replace")


def _count(counts: dict[str, int], reason: str) -> None:
    counts[reason] = counts.get(reason, 0) + 1
