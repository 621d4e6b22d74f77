"""Ending the programs that a user's parser started."""

import os
import signal
import sys
from contextlib import suppress

import psutil


def kill_with_descendants(pid: int) -> None:
    """End a worker, which leads a process group, with all that it started. The worker may be this process."""
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):  # also those that have left the group
            with suppress(psutil.Error):
                child.kill()
    with suppress(OSError):
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)
