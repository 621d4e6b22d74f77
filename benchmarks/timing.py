"""Timing and printing, shared by the benchmarks."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple


def cpu_seconds(jobs: Mapping[str, Callable[[], object]], rounds: int = 3) -> dict[str, float]:
    """The least CPU time of each job in this process. The jobs run turn about, so that drift hits all alike."""
    best = dict.fromkeys(jobs, float("inf"))
    for _ in range(rounds):
        for name, job in jobs.items():
            start = time.process_time()
            job()
            best[name] = min(best[name], time.process_time() - start)
    return best


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table."""
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row), "|")
    print()


class Usage(NamedTuple):
    """Seconds on the clock and of CPU, and the largest process in MB."""

    seconds: float
    cpu: float
    memory: int


def run_python(*arguments: object) -> Usage:
    """What Python uses with these arguments, the processes that it waits for included."""
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=log)
        _, status, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            log.seek(0)
            sys.exit(log.read() or f"failed: {arguments}")
    return Usage(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss >> (20 if sys.platform == "darwin" else 10))
