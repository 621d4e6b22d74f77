"""Running a pipeline beside the main thread, which stays free for progress and for Ctrl-C."""

import threading
from collections.abc import Callable
from typing import Any

from pagebeam.job.failures import attempt
from pagebeam.job.faults import JobError
from pagebeam.pipelines.runners import Runner
from pagebeam.storage.redaction import scrubbed

_TICK = 0.2


def launch(pipeline: Any, runner: Runner, on_tick: Callable[[], None]) -> None:
    """Run a pipeline to its end. Whatever `on_tick` or a signal raises cancels it. Its own failure is a `JobError`."""
    results, failures = [], []

    def run() -> None:
        results.append(pipeline.run())
        if not runner.only_launches and (state := results[0].wait_until_finish()) not in ("DONE", None):
            raise JobError(f"it ended as {state}")

    thread = threading.Thread(target=lambda: failures.append(attempt("", None, run)), daemon=True)
    thread.start()
    try:
        while thread.is_alive():
            thread.join(_TICK)
            on_tick()
    finally:
        if results and not failures:
            attempt("", None, results[0].cancel)
    if failures[0]:
        raise JobError(f"the pipeline failed: {scrubbed(failures[0].message, runner.flags)}")
