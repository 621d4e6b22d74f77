"""Writing to a terminal. Text from a page or a file name stays text: it cannot move the cursor or set a colour."""

import io
import os
import re
import sys
from contextlib import suppress
from typing import TextIO

from pagebeam.errors import PagebeamError

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def open_closed_streams() -> None:
    """Open the null device for each standard stream that is closed, or its number would go to the next file opened."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
            os.set_inheritable(number, True)


def tell(line: str, end: str = "\n") -> None:
    """Write one line on standard error. A job goes on when nobody reads its messages any more."""
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
    with suppress(OSError):
        _write(sys.stderr, shown + end)


def show(text: str) -> None:
    """Write a result on standard output, in UTF-8. Control characters are spelled as in JSON, which so stays valid."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with suppress(BrokenPipeError):  # as under `| head`
            _write(sys.stdout, _CONTROLS.sub(lambda char: f"\\u{ord(char[0]):04x}", text) + "\n")
    except OSError as error:
        raise PagebeamError(f"cannot write to standard output: {error.strerror}") from None


def _write(stream: TextIO, text: str) -> None:
    try:
        stream.write(text)
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())  # or Python's last flush fails too
        raise
