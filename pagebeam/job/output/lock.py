"""One job at a time on a local output folder. The system frees the lock when its process ends, however that is."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from pagebeam.job.faults import SettingError
from pagebeam.job.output.folder import Folder


@contextmanager
def locked(folder: Folder) -> Iterator[None]:
    """Hold a folder. Object stores have no lock."""
    if folder.remote:
        yield
        return
    try:
        os.makedirs(folder.private, exist_ok=True)
        file = open(os.path.join(folder.private, "lock"), "ab")  # noqa: SIM115
    except OSError as error:
        raise SettingError(f"cannot write to {folder}: {error.strerror}") from None
    with file:
        try:
            _lock(file)
        except (BlockingIOError, PermissionError):
            raise SettingError(f"another pagebeam job is writing to {folder}") from None
        yield


def _lock(file: IO[bytes]) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
