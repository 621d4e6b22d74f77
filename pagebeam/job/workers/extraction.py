"""One unit, from its bytes to its parts. Each record ends as exactly one page, skip or error."""

from collections.abc import Iterator

from pagebeam.archives.reading import Reading
from pagebeam.archives.record import Failure, Record, Skip
from pagebeam.job.extractor import Drafted, Extractor
from pagebeam.job.failures import attempt, failure_of
from pagebeam.job.output.parts import Parts
from pagebeam.job.planning.fingerprint import fingerprint
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.unit import Piece, Receipt
from pagebeam.job.workers.heartbeat import Slot, Step
from pagebeam.job.workers.task import Outcome, Place, Task
from pagebeam.page.parser import BATCH_BYTES
from pagebeam.schemas.parsed import Parsed
from pagebeam.schemas.rows import page_id


class Extraction:
    """One task, as a worker runs it."""

    def __init__(self, task: Task, settings: Settings, extractor: Extractor, slot: Slot) -> None:
        self._task = task
        self._settings = settings
        self._extractor = extractor
        self._slot = slot
        self._parts = Parts(task.scratch)
        self._receipts: list[Receipt] = []
        self._pages = 0
        self._batch: list[Drafted] = []
        self._places: list[Place] = []
        self._batch_bytes = 0

    def run(self) -> Outcome:
        """Write the unit's parts."""
        limit, full = self._task.unit.limit, BATCH_BYTES // 16**self._task.failed_batches
        with self._parts:
            for place, record in self._records():
                self._slot.say(Step.PARSE, *place, len(record.body), self._pages)
                drafted = self._extractor.prepare(record)
                if not isinstance(drafted, Drafted):
                    self._count(place[0], drafted)
                    continue
                self._batch.append(drafted)
                self._places.append(place)
                self._batch_bytes += drafted.size
                if self._batch_bytes >= full or self._pages + len(self._batch) == limit:
                    self._finish_batch()
                    if self._pages == limit:
                        break
            self._finish_batch()
            self._slot.say(Step.WRITE, 0, 0, 0, self._pages)
            return Outcome(self._parts.close(), self._receipts)

    def probe(self, start: Place) -> Outcome:
        """Try each record alone, so that a death has one cause."""
        with self._parts:
            for tried, (place, record) in enumerate(self._records(start), 1):
                self._slot.say(Step.PARSE, *place, len(record.body), 0)
                self._extractor.extract(record)
                if tried == self._task.unit.limit:
                    break
        return Outcome({}, [])

    def _records(self, start: Place = (0, 0)) -> Iterator[tuple[Place, Record]]:
        """The records to parse. All else that the files hold is counted here."""
        for index, piece in enumerate(self._task.unit.pieces):
            self._receipts.append(receipt := _receipt(piece, trial=self._task.unit.limit is not None))
            if index < start[0]:
                continue
            for number, item in enumerate(self._read(index, piece, receipt)):
                if not isinstance(item, Record):
                    self._count(index, item)
                elif blame := self._task.blamed.get((index, number)):
                    self._count(index, failure_of(item, *blame))
                elif (index, number) >= start:
                    yield (index, number), item

    def _read(self, index: int, piece: Piece, receipt: Receipt) -> Iterator[Record | Skip | Failure]:
        """The piece's records, and a last failure if the reader itself breaks down."""
        self._slot.say(Step.READ, index, 0, 0, self._pages)
        receipt.head, receipt.digest = fingerprint(piece.file.path, piece.file.size)
        start = piece.start if piece.first is None else piece.first
        reading = Reading(piece.file, start, piece.end, exact=piece.first is not None, growing=piece.growing)
        whole_file = Record(b"", source=receipt.source)
        items, number, last_failure = iter(reading), 0, "it cannot be read"

        def advance() -> list[Record | Skip | Failure]:
            return [] if (item := next(items, None)) is None else [item]

        while True:
            self._slot.say(Step.READ, index, number, 0, self._pages)
            blame = self._task.blamed.get((index, number))
            got = (
                failure_of(whole_file, *blame)
                if blame and blame.stage == "read"
                else attempt("read", whole_file, advance)
            )
            if isinstance(got, Failure):
                receipt.failure = got.message
                yield got
                return
            if not got:
                break
            if isinstance(got[0], Failure):
                last_failure = got[0].message
            yield got[0]
            number += 1
        receipt.started, receipt.stopped, receipt.unknown = reading.started, reading.stopped, list(reading.unknown)
        receipt.failure = last_failure if reading.failed else None

    def _finish_batch(self) -> None:
        if not self._batch:
            return
        self._slot.say(Step.BATCH, *self._places[0], self._batch_bytes, self._pages)
        ids, pages, indexes = [], [], []
        for (index, _), result in zip(self._places, self._extractor.finish(self._batch), strict=True):
            if isinstance(result, Parsed):
                receipt, record = self._receipts[index], result.record
                source = receipt.key and receipt.key + (record.source or "").removeprefix(receipt.source)
                ids.append(page_id(record, source or record.source))
                pages.append(result)
                indexes.append(index)
            else:
                self._count(index, result)
        self._batch, self._places, self._batch_bytes = [], [], 0
        self._slot.say(Step.WRITE, 0, 0, 0, self._pages)
        failures = self._parts.add_pages(self._settings, ids, pages)
        for place, index in enumerate(indexes):
            if place in failures:
                self._count(index, failures[place])
            else:
                self._receipts[index].pages += 1
                self._pages += 1

    def _count(self, index: int, item: Skip | Failure) -> None:
        receipt = self._receipts[index]
        counts = receipt.skipped if isinstance(item, Skip) else receipt.errors
        counts[item.reason] = counts.get(item.reason, 0) + 1
        if isinstance(item, Failure):
            self._parts.add_failure(item)


def _receipt(piece: Piece, trial: bool) -> Receipt:
    source = piece.file.source
    return Receipt(
        source=source,
        key="" if piece.key == source else piece.key,
        size=piece.file.size,
        version=piece.file.version,
        start=piece.start,
        end=piece.end,
        growing=piece.growing,
        trial=trial,
    )
