"""Timing and printing, shared by the benchmarks."""

import os
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path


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


def command_cpu(command: Sequence[str | Path]) -> float:
    """The CPU seconds of a command and of the processes that it waits for."""
    before = os.times()
    subprocess.run(command, check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system
