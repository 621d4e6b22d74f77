"""`pagebeam run`: Turn archives into Parquet tables. The same command again does only what is missing."""

import argparse
from contextlib import closing

from pagebeam.cli.flags import WATCH_ONLY, add_flags, job_settings
from pagebeam.cli.progress import ProgressView, summary_lines
from pagebeam.cli.terminal import tell
from pagebeam.job.settings.definitions import SETTINGS


def declare(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s INPUT... -o OUT [options] [-- BEAM OPTIONS]"
    add_flags(parser, (name for name in SETTINGS if name not in WATCH_ONLY))


def run(arguments: argparse.Namespace) -> int:
    settings = job_settings(arguments)
    from pagebeam.pipelines.batch import run_job
    from pagebeam.storage.files import redact

    with closing(ProgressView()) as progress:
        summary = run_job(settings, progress, owns_process=arguments.owns_process)
    if summary is None:
        tell("The job graph is built; nothing was run from here.")
        return 0
    for line in summary_lines(summary):
        tell(line)
    trial = " (a trial; without --limit, all is read)" if settings.limit and not summary["finished"] else ""
    tell(f"The tables are in {redact(settings.out)}{trial}")
    every_record_failed = summary["errors"] and not summary["pages"] and "filter" not in summary["skipped"]
    return 1 if summary["failed_files"]["count"] or every_record_failed else 0
