"""Following inputs on a runner without streaming: poll, run the batch job on what is new, and poll again."""

import glob
import os
import time
from collections.abc import Generator

from pagebeam.job.faults import SettingError
from pagebeam.job.planning.inputs import find_inputs
from pagebeam.job.planning.plan import Poll
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.start import opened
from pagebeam.pipelines.batch import Report, Summary, run_pass, supervised
from pagebeam.pipelines.runners import Runner
from pagebeam.storage import files

_SECONDS_BETWEEN_RETRIES = 300


def watch(settings: Settings, runner: Runner, report: Report) -> Generator[Summary | SettingError, None, None]:
    """Yield the summary after each pass, without end; or why a poll failed, in which case the next one may not.

    A file that differs from the last poll is still being written. Only its whole records are taken, until it rests.
    """
    if settings.limit or settings.subscription or runner.only_launches:
        raise SettingError("`watch` takes no --limit; --subscription and a dry run need `-- --streaming`")
    for given in settings.inputs:  # a pattern or a URL may wait for its first file
        name = given.removeprefix("@")
        if not (files.is_url(name) or glob.has_magic(name) or os.path.lexists(name) or os.path.lexists(given)):
            raise SettingError(f"no such file or folder: {name!r}")
    before = find_inputs(settings, missing_ok=True)
    with opened(settings), supervised(settings) as supervisor:
        time.sleep(min(settings.interval, 1))
        is_current, next_retry = False, time.monotonic()
        while True:
            try:
                listed = find_inputs(settings, missing_ok=True)
            except SettingError as error:
                yield error
            else:
                retry = time.monotonic() >= next_retry
                if listed != before or not is_current or retry:
                    unsettled = {source for source, file in listed.items() if before.get(source) != file}
                    summary = run_pass(settings, runner, supervisor, listed, report, Poll(unsettled, retry))
                    before, is_current = listed, not unsettled
                    next_retry = time.monotonic() + _SECONDS_BETWEEN_RETRIES if retry else next_retry
                    if summary:
                        yield summary
            time.sleep(settings.interval)
