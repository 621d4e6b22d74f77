"""Running a pipeline beside the main thread, which stays free for progress and for Ctrl-C."""

import sys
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
    results, failures, job_pages = [], [], []

    def run() -> None:
        results.append(pipeline.run())
        if runner.name == "dataflow" and not runner.only_launches:
            job_pages.append(_console_url(pipeline, job := results[0].job_id()))
            print(f"Dataflow runs the job {job}: {job_pages[0]}", file=sys.stderr)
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
        reason = scrubbed(failures[0].message, runner.flags)
        if job_pages:
            raise JobError(f"the job failed, or runs on out of reach (see {job_pages[0]}): {reason}")
        raise JobError(f"the pipeline failed: {reason}")


def _console_url(pipeline: Any, job: str) -> str:
    from apache_beam.options.pipeline_options import GoogleCloudOptions

    cloud = pipeline.options.view_as(GoogleCloudOptions)
    return f"https://console.cloud.google.com/dataflow/jobs/{cloud.region}/{job}?project={cloud.project}"
