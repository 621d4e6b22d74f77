"""Running units in worker processes, so that a record that kills or stalls one costs only itself."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from pagebeam.errors import PagebeamError
from pagebeam.job.faults import JobError, reason_of
from pagebeam.job.output.folder import Folder
from pagebeam.job.output.markers import publish
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.unit import Unit
from pagebeam.job.workers.heartbeat import Step
from pagebeam.job.workers.process import Death, WorkerProcess
from pagebeam.job.workers.task import Blame, Outcome, Place, Task

_MOST_UNEXPLAINED_DEATHS = 8
_IDLE_SECONDS = 30


class Supervisor:
    """The workers of one job in this process. Any number of threads may `run` units; `worker_count` work at a time.

    Only the supervisor publishes, so a worker that outlives it cannot touch the tables.
    """

    _running: "dict[str, Supervisor]" = {}  # noqa: RUF012

    def __init__(self, settings: Settings, job: str) -> None:
        self.job = job
        self.total_weight = 0
        self.fault: str | None = None
        self._settings = settings
        self._folder = Folder.of(settings)
        self._turns = threading.Semaphore(settings.worker_count)
        self._lock = threading.Lock()
        self._idle: dict[WorkerProcess, threading.Timer] = {}
        self._busy: set[WorkerProcess] = set()
        self._finished_pages = 0
        self._finished_weight = 0
        self._is_closed = False
        self._first_compile = threading.Lock()

    @classmethod
    def of(cls, settings: Settings, job: str) -> "Supervisor":
        """Return the supervisor of a job. Its workers stay warm while a runner makes and drops DoFns."""
        return cls._running.setdefault(job, cls(settings, job))

    @property
    def pages(self) -> int:
        """The pages so far, also of units that are under way."""
        with self._lock:
            return self._finished_pages + sum(worker.heartbeat.read().pages for worker in self._busy)

    @property
    def weight_done(self) -> int:
        """The work so far in bytes, also of units that are under way. It dips while a unit is published or retried."""
        with self._lock:
            return self._finished_weight + sum(worker.heartbeat.weight_done() for worker in self._busy)

    def warm_up(self, count: int) -> None:
        """Start workers before there is work for them."""
        while len(self._idle) < min(count, self._settings.worker_count):
            self._rest(WorkerProcess(self._settings, self._say_compiling))

    def run(self, unit: Unit) -> Outcome:
        """Extract a unit, and publish its parts and its marker."""
        try:
            with self._turns, self._folder.scratch() as scratch:
                outcome = self._extract(unit, scratch)
                publish(self._folder, unit, outcome.parts, outcome.results)
        except (OSError, PagebeamError) as error:
            message = (
                f"cannot write to {self._folder}: {reason_of(error)}" if isinstance(error, OSError) else str(error)
            )
            self.fault = self.fault or message
            raise JobError(message) from None
        with self._lock:
            self._finished_weight += unit.weight
            self._finished_pages += sum(result.pages for result in outcome.results)
        return outcome

    def close(self) -> None:
        """End all workers. Units under way fail, and no more start."""
        with self._lock:
            self._is_closed = True
            self._running.pop(self.job, None)
            workers = [*self._idle, *self._busy]
            while self._idle:
                self._idle.popitem()[1].cancel()
        for worker in workers:
            worker.stop()

    def _extract(self, unit: Unit, scratch: str) -> Outcome:
        """Run the unit until a worker survives it.

        After a death, a fresh worker probes from the suspect on. A record is blamed when it kills that one too, so a
        worker that was killed from outside costs no page. All bad records are found in that one pass.
        """
        blamed: dict[Place, Blame] = {}
        suspect: Place | None = None
        unexplained, short_of_memory = 0, False
        while True:
            with self._worker() as worker:
                result = worker.run(Task(unit, scratch, blamed, suspect, short_of_memory, self.total_weight))
            if not isinstance(result, Death):
                if suspect is None:
                    return result
                suspect = None
                continue
            step, place = result.status.step, (result.status.range_index, result.status.number)
            on_record = step in (Step.READ, Step.PARSE)
            if on_record and (place == suspect or result.reason == "deadline"):
                blamed[place] = Blame("read" if step == Step.READ else "parse", result.reason, result.message)
                unexplained = 0
                if suspect is None and len(blamed) == 1:
                    continue  # a lone slow record is the rule, and needs no probe
            elif (unexplained := unexplained + 1) >= _MOST_UNEXPLAINED_DEATHS:
                source = unit.ranges[result.status.range_index].file.source
                raise JobError(f"workers keep failing on {source}, and no one record is the cause: {result.message}")
            short_of_memory = short_of_memory or result.reason == "memory"
            if on_record:
                suspect = place

    def _say_compiling(self) -> None:
        if self._first_compile.acquire(blocking=False):
            print("Compiling the page parser. This is done once, and kept for later jobs.", file=sys.stderr)

    @contextmanager
    def _worker(self) -> Iterator[WorkerProcess]:
        with self._lock:
            if self._is_closed:
                raise JobError("the job was stopped")
            if self._idle:
                worker, timer = self._idle.popitem()
                timer.cancel()
            else:
                worker = WorkerProcess(self._settings, self._say_compiling)
            self._busy.add(worker)
        try:
            yield worker
        finally:
            with self._lock:
                self._busy.remove(worker)
            worker.heartbeat.set_weight_done(0)
            if worker.is_alive:
                self._rest(worker)

    def _rest(self, worker: WorkerProcess) -> None:
        timer = threading.Timer(_IDLE_SECONDS, self._dismiss, (worker,))
        timer.daemon = True
        with self._lock:
            self._idle[worker] = timer
        timer.start()

    def _dismiss(self, worker: WorkerProcess) -> None:
        with self._lock:
            if self._idle.pop(worker, None):
                worker.stop()
