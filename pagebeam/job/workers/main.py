"""The worker process. It takes pickled tasks on its standard input, and ends the moment that input closes."""

import faulthandler
import gc
import logging
import os
import pickle
import queue
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, Any

from pagebeam.job.workers.descendants import kill_with_descendants
from pagebeam.job.workers.heartbeat import Heartbeat, Step
from pagebeam.job.workers.imports import hidden

_FIRST_PAGE = "<h1>Tides</h1><p>High water is at noon, and low water comes some six hours later. <a href=/>Home</a>"


def main() -> None:
    """Serve a supervisor."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests, replies = _take_pipes()
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    logging.getLogger().addHandler(logging.NullHandler())  # a storage client's log lines can hold credentials
    gc.disable()

    from pagebeam.job.extractor import Extractor
    from pagebeam.job.faults import SettingError, reason_of
    from pagebeam.job.workers.extraction import run_task
    from pagebeam.page import compiler
    from pagebeam.page.parser import DefaultPageParser

    def reply(value: Any) -> None:
        try:
            pickle.dump(value, replies)
            replies.flush()
        except OSError:
            kill_with_descendants(os.getpid())

    settings, heartbeat_path = pickle.loads(inbox.get())
    heartbeat = Heartbeat(heartbeat_path)
    compiler.while_compiling = partial(_compiling, heartbeat, not settings.plugins)
    try:
        extractor = Extractor(settings)
    except SettingError as error:
        reply(error)
        return
    if not settings.plugins:
        _keep_pandas_out()
    # What loads on first use loads now, while no record's deadline runs and the supervisor still starts Beam.
    DefaultPageParser(settings.options).parse(_FIRST_PAGE, "https://example.org/")
    threading.Thread(target=_beat, args=(settings.seconds_for(128 * 2**20) + 60,), daemon=True).start()
    # Pages make few cycles and many small containers: the default threshold would scan them over and over.
    gc.freeze()
    gc.set_threshold(100_000, 5, 5)
    gc.enable()
    reply(None)
    while True:
        task = pickle.loads(inbox.get())
        try:
            reply(run_task(task, settings, extractor, heartbeat))
        except OSError as error:
            reply(OSError(error.errno, reason_of(error)))


@contextmanager
def _compiling(heartbeat: Heartbeat, hide_scipy: bool, anew: bool) -> Iterator[None]:
    """Stop the record's deadline while the compiler works. numba loads scipy only for linear algebra that we lack."""
    before = heartbeat.read()
    heartbeat.say(Step.COMPILE if anew else Step.LOAD, *before[1:])
    try:
        with hidden(*["scipy"] * hide_scipy):
            yield
    finally:
        heartbeat.say(*before)


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes out of the way of a user's parser, whose `print` then goes to standard error."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


def _listen(requests: IO[bytes], inbox: "queue.SimpleQueue[bytes]") -> None:
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(requests))
    kill_with_descendants(os.getpid())


def _beat(patience: float) -> None:
    """End a worker that is stuck in native code with no supervisor left. This timer runs without the GIL."""
    with open(os.devnull, "w") as nowhere:
        while True:
            faulthandler.dump_traceback_later(min(patience, 86_400), file=nowhere, exit=True)
            time.sleep(5)


def _keep_pandas_out() -> None:
    """pyarrow imports pandas, where it is installed, on its first array: a third of a second and 60 MB for nothing."""
    import pyarrow as pa

    with hidden("pandas"):
        pa.array([0])


if __name__ == "__main__":
    main()
