"""One worker process, as its supervisor sees it: it answers a task, or dies, or is stopped at a limit."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, NamedTuple

import psutil

from pagebeam.errors import PagebeamError
from pagebeam.job.settings.definitions import MB, Settings
from pagebeam.job.workers.descendants import kill_with_descendants
from pagebeam.job.workers.heartbeat import HEARTBEAT_BYTES, Heartbeat, Step, WorkerStatus
from pagebeam.job.workers.task import Outcome, Task

_TICK = 0.05
_STALL_SECONDS = 3600  # for reading and writing, which may wait for a busy server
_LOADING_SECONDS = 35  # more for the first record of a user's parser, which may load its model then
_DIED = object()

_ONE_THREAD = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "ARROW_IO_THREADS",
)
# Each page's tree is a few MB. By default glibc gives them back to the system, and faults them in for the next page.
_ALLOCATORS = {
    "MALLOC_MMAP_THRESHOLD_": str(32 * MB),
    "MALLOC_TRIM_THRESHOLD_": str(192 * MB),
    "MALLOC_TOP_PAD_": str(16 * MB),
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}


class Death(NamedTuple):
    """The end of a worker: `crash`, `deadline` or `memory`, and what it was doing."""

    reason: str
    message: str
    status: WorkerStatus


class WorkerProcess:
    """A worker process. It starts at once, and loads while its supervisor does other things."""

    def __init__(self, settings: Settings, on_compile: Callable[[], None]) -> None:
        self._on_compile = on_compile
        self._settings = settings
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._is_ready = False
        self._is_stopped = False
        self._parser_is_loaded = not settings.plugins
        with tempfile.NamedTemporaryFile(prefix="pagebeam-", delete=False) as file:
            file.write(bytes(HEARTBEAT_BYTES))
        self._heartbeat_path = file.name
        self.heartbeat = Heartbeat(file.name)
        environment = {**_ALLOCATORS, **os.environ, **dict.fromkeys(_ONE_THREAD, "1")}
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "pagebeam.job.workers.main"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,  # Ctrl-C and Ctrl-Z are for the supervisor
        )
        threading.Thread(target=self._listen, args=(self._process.stdout,), daemon=True).start()
        self._send((settings, file.name))

    @property
    def is_alive(self) -> bool:
        """Whether the process still runs."""
        return self._process.poll() is None

    def run(self, task: Task) -> Outcome | Death:
        """Wait for a task's outcome. A fault of the whole job is raised."""
        self.heartbeat.say(*WorkerStatus())
        if not self._is_ready:
            if death := self._wait():
                return death
            self._is_ready = True
        self._send(task)
        return self._wait()  # type: ignore[return-value]

    def stop(self) -> None:
        """End the process and all that it started. It holds nothing that is worth a gentler way."""
        if not self._is_stopped:
            self._is_stopped = True
            kill_with_descendants(self._process.pid)
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()  # type: ignore[union-attr]
        self._remove_heartbeat_file()

    def _send(self, value: object) -> None:
        pipe: IO[bytes] = self._process.stdin  # type: ignore[assignment]
        with suppress(OSError, ValueError):  # a dead worker shows as the end of its replies
            pickle.dump(pickle.dumps(value), pipe)
            pipe.flush()

    def _listen(self, pipe: IO[bytes]) -> None:
        with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._replies.put(pickle.load(pipe))
                self._remove_heartbeat_file()
        self._replies.put(_DIED)

    def _remove_heartbeat_file(self) -> None:
        with suppress(OSError):
            os.remove(self._heartbeat_path)

    def _wait(self) -> Outcome | Death | None:
        seen, stopwatch = WorkerStatus(), _Stopwatch(self._process.pid)
        while True:
            try:
                reply = self._replies.get(timeout=_TICK)
            except queue.Empty:
                status = self.heartbeat.read()
                if status.step == Step.COMPILE:
                    self._on_compile()
                if status != seen:
                    self._parser_is_loaded |= bool(status.pages)
                    seen, stopwatch = status, _Stopwatch(self._process.pid)
                    continue
                if self.is_alive:
                    if death := self._past_limit(status, stopwatch.tick()):
                        self.stop()
                        return death
                    continue
                reply = _DIED  # a process that the worker started still holds its pipe
            if reply is _DIED:
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(1)
                self.stop()
                return Death("crash", f"the worker died ({_ending(self._process.returncode)})", self.heartbeat.read())
            if isinstance(reply, PagebeamError | OSError):
                raise reply
            self._parser_is_loaded |= bool(reply and any(result.pages for result in reply.results))
            return reply  # type: ignore[no-any-return]

    def _past_limit(self, status: WorkerStatus, seconds: float) -> Death | None:
        on_record = status.step == Step.PARSE
        allowed = self._settings.seconds_for(status.size) if on_record else _STALL_SECONDS
        if seconds >= allowed + (0 if self._parser_is_loaded else _LOADING_SECONDS):
            return Death("deadline", f"not done within {allowed:.3g} s", status)
        with suppress(psutil.Error):
            if on_record and psutil.Process(self._process.pid).memory_info().rss > self._settings.memory_mb * MB:
                return Death("memory", f"needs more than {self._settings.memory_mb:g} MB of memory", status)
        return None


class _Stopwatch:
    """The time that a worker has had for one step.

    It is counted in ticks, so a machine that sleeps runs out no deadline. A tick counts in full while the worker waits
    of its own accord. While it is ready to run, swapped out or suspended, only the CPU time that it gets counts.
    """

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._seconds = 0.0
        self._cpu_seconds: float | None = None

    def tick(self) -> float:
        """Count one tick, and return the time so far."""
        with suppress(psutil.Error):
            process = psutil.Process(self._pid)
            before, self._cpu_seconds = self._cpu_seconds, sum(process.cpu_times()[:2])
            state = process.status()
            if state == psutil.STATUS_SLEEPING or (state == psutil.STATUS_RUNNING and not psutil.LINUX):
                self._seconds += _TICK  # only Linux tells a running process from a waiting one
            elif before is not None:
                self._seconds += min(self._cpu_seconds - before, 2 * _TICK)
        return self._seconds


def _ending(code: int) -> str:
    return signal.strsignal(-code) or f"signal {-code}" if code < 0 else f"exit status {code}"
