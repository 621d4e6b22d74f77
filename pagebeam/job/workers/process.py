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
from pagebeam.job.workers.heartbeat import SLOT_BYTES, Doing, Slot, Step
from pagebeam.job.workers.task import Outcome, Task

_TICK = 0.05
_STALL_SECONDS = 900  # for reading and writing, which may wait for a network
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
    doing: Doing


class Child:
    """A worker process. It starts at once, and loads while its supervisor does other things."""

    def __init__(self, settings: Settings, on_compile: Callable[[], None]) -> None:
        self._on_compile = on_compile
        self._settings = settings
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._is_ready = False
        with tempfile.NamedTemporaryFile(prefix="pagebeam-", delete=False) as file:
            file.write(bytes(SLOT_BYTES))
        self._slot_path = file.name
        self.slot = Slot(file.name)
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
        self.slot.say(*Doing())
        if not self._is_ready:
            if death := self._wait():
                return death
            self._is_ready = True
        self._send(task)
        return self._wait()  # type: ignore[return-value]

    def stop(self) -> None:
        """End the process. It holds nothing that is worth a gentler way."""
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()  # type: ignore[union-attr]
        self._remove_slot_file()

    def _send(self, value: object) -> None:
        pipe: IO[bytes] = self._process.stdin  # type: ignore[assignment]
        with suppress(OSError, ValueError):  # a dead worker shows as the end of its replies
            pickle.dump(pickle.dumps(value), pipe)
            pipe.flush()

    def _listen(self, pipe: IO[bytes]) -> None:
        with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._replies.put(pickle.load(pipe))
                self._remove_slot_file()
        self._replies.put(_DIED)

    def _remove_slot_file(self) -> None:
        with suppress(OSError):
            os.remove(self._slot_path)

    def _wait(self) -> Outcome | Death | None:
        # Time is counted in ticks, not read from a clock: a machine that sleeps runs out no deadline.
        seen, ticks = Doing(), 0
        while True:
            try:
                reply = self._replies.get(timeout=_TICK)
            except queue.Empty:
                reply = doing = self.slot.read()
                if doing.step == Step.COMPILE:
                    self._on_compile()
                seen, ticks = doing, ticks + 1 if doing == seen else 0
                if ticks and (death := self._past_limit(doing, ticks * _TICK)):
                    self.stop()
                    return death
                if not ticks or self.is_alive:
                    continue
                reply = _DIED  # a process that the worker started still holds its pipe
            if reply is _DIED:
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(1)
                self.stop()
                return Death("crash", f"the worker died ({_ending(self._process.returncode)})", self.slot.read())
            if isinstance(reply, PagebeamError | OSError):
                raise reply
            return reply  # type: ignore[no-any-return]

    def _past_limit(self, doing: Doing, seconds: float) -> Death | None:
        on_record = doing.step == Step.PARSE
        allowed = self._settings.seconds_for(doing.size) if on_record else _STALL_SECONDS
        if seconds >= allowed:
            return Death("deadline", f"not done within {allowed:.3g} s", doing)
        with suppress(psutil.Error):
            if on_record and psutil.Process(self._process.pid).memory_info().rss > self._settings.memory_mb * MB:
                return Death("memory", f"needs more than {self._settings.memory_mb:g} MB of memory", doing)
        return None


def _ending(status: int) -> str:
    return signal.strsignal(-status) or f"signal {-status}" if status < 0 else f"exit status {status}"
