"""Writing to a terminal. Text from a page or a file name stays text: it cannot move the cursor or set a colour."""

import io
import re
import sys

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def tell(line: str) -> None:
    """One line on standard error."""
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
    print(shown, file=sys.stderr, flush=True)


def show(text: str) -> None:
    """A result on standard output, in UTF-8. Control characters are spelled as in JSON, which so stays valid."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    print(_CONTROLS.sub(lambda char: f"\\u{ord(char[0]):04x}", text), flush=True)
