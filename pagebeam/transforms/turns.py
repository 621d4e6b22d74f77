"""Counting a job's busy workers by machine, where a runner has several processes on each."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

_SECONDS_BETWEEN_TRIES = 0.2


@contextmanager
def machine_turn(job: str, workers: int) -> Iterator[None]:
    """Wait until fewer than `workers` others of the job are inside, in any process that shares the temporary folder."""
    while True:
        for number in range(workers):
            lock = FileLock(os.path.join(tempfile.gettempdir(), f"pagebeam-{job}-{number}.lock"))
            try:
                lock.acquire(blocking=False)
            except Timeout:
                continue
            try:
                yield
            finally:
                lock.release()
            return
        time.sleep(_SECONDS_BETWEEN_TRIES)
