"""The command line: how its process starts and ends."""

import gc
import os
import signal
import sys
from collections.abc import Sequence

from pagebeam.cli.terminal import open_closed_streams, tell
from pagebeam.errors import PagebeamError
from pagebeam.job.faults import SettingError


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command. Return 0 for success, 1 for a failed input or job, 2 for a wrong call and 130 when stopped."""
    words = list(sys.argv[1:] if argv is None else argv)
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if argv is None:  # a start-up makes many objects that live on, and needs no thread for each core
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
            gc.set_threshold(100_000)
            open_closed_streams()
        from pagebeam.cli.commands import run_command  # here, since Ctrl-C may come while it loads

        return run_command(words, owns_process=argv is None)
    except PagebeamError as error:
        tell(f"pagebeam: {error}")
        return 2 if isinstance(error, SettingError) else 1
    except KeyboardInterrupt:
        tell("pagebeam: stopped" + "; the same command goes on from here" * (words[:1] in (["run"], ["watch"])))
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)
