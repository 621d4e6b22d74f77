"""One unit, from its bytes to its parts. Each record ends as exactly one page, skip or error."""

from collections.abc import Iterator

from pagebeam.archives.reading import Reading
from pagebeam.archives.record import Failure, Record, Skip
from pagebeam.job.extractor import Extractor
from pagebeam.job.failures import failure_of
from pagebeam.job.output.parts import Parts
from pagebeam.job.planning.fingerprint import fingerprint
from pagebeam.job.reading import guarded_items
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.unit import Piece, Receipt
from pagebeam.job.workers.heartbeat import Slot, Step
from pagebeam.job.workers.task import Outcome, Place, Task
from pagebeam.page import compiler
from pagebeam.schemas.parsed import Parsed
from pagebeam.schemas.rows import page_id


class Extraction:
    """One task, as a worker runs it."""

    def __init__(self, task: Task, settings: Settings, extractor: Extractor, slot: Slot) -> None:
        self._task = task
        self._extractor = extractor
        self._slot = slot
        self._parts = Parts(task.scratch, settings.tables, settings.chunk_size)
        self._receipts: list[Receipt] = []
        self._pages = 0
        self._piece_of: dict[str, int] = {}

    def run(self) -> Outcome:
        """Write the unit's parts."""
        compiler.expect(self._task.job_bytes or self._task.unit.weight)
        with self._parts:
            for place, record in self._records():
                self._slot.say(Step.PARSE, *place, len(record.body), self._pages)
                result = self._extractor.extract(record)
                if isinstance(result, Parsed):
                    self._add_page(place[0], result)
                else:
                    self._count(place[0], result)
                if self._pages == self._task.unit.limit:
                    break
            self._slot.say(Step.WRITE, 0, 0, 0, self._pages)
            parts = self._parts.close()
        for name, failure in self._parts.rejected.items():
            receipt = self._receipts[self._piece_of[name]]
            receipt.pages -= 1
            receipt.errors[failure.reason] = receipt.errors.get(failure.reason, 0) + 1
        return Outcome(parts, self._receipts)

    def probe(self, start: Place) -> Outcome:
        """Parse the records from a place on and write nothing, to find all that end a worker in one pass."""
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
        number, last_failure = 0, "it cannot be read"
        items = guarded_items(reading)
        while True:
            if self._parts.is_full or self._task.short_of_memory:
                self._slot.say(Step.WRITE, 0, 0, 0, self._pages)
                self._parts.flush()
            self._slot.say(Step.READ, index, number, 0, self._pages)
            if (blame := self._task.blamed.get((index, number))) and blame.stage == "read":
                receipt.failure = blame.message
                yield failure_of(Record(b"", source=receipt.source), *blame)
                return
            if (item := next(items, None)) is None:
                break
            if isinstance(item, Failure):
                last_failure = item.message
            yield item
            number += 1
        receipt.started, receipt.stopped, receipt.unknown = reading.started, reading.stopped, list(reading.unknown)
        receipt.failure = last_failure if reading.failed else None

    def _add_page(self, index: int, parsed: Parsed) -> None:
        receipt, record = self._receipts[index], parsed.record
        source = receipt.key and receipt.key + (record.source or "").removeprefix(receipt.source)
        self._parts.add_page(name := page_id(record, source or record.source), *parsed)
        self._piece_of[name] = index
        receipt.pages += 1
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
