"""`pagebeam watch`: Take in files as they arrive or grow, until stopped."""

import argparse
from contextlib import closing

from pagebeam.cli.flags import add_flags, job_settings
from pagebeam.cli.progress import ProgressView, summary_lines
from pagebeam.cli.terminal import tell
from pagebeam.job.settings.definitions import SETTINGS


def declare(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s INPUT... -o OUT [--interval SECONDS] [options] [-- BEAM OPTIONS]"
    add_flags(parser, SETTINGS)


def run(arguments: argparse.Namespace) -> int:
    settings = job_settings(arguments)
    from pagebeam.pipelines.batch import checked_runner
    from pagebeam.pipelines.watch import watch

    runner = checked_runner(settings)
    if runner.streaming:
        from pagebeam.pipelines.streaming import run_stream

        run_stream(settings, runner)
        return 0
    told: list[str] = []
    with closing(ProgressView()) as progress, closing(watch(settings, runner, progress)) as passes:
        for news in passes:
            progress.close()
            lines = [f"pagebeam: {news}; trying again"] if isinstance(news, Exception) else summary_lines(news)
            for line in lines:
                if line not in told:
                    tell(line)
            told = lines
    return 0
