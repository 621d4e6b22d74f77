"""The byte range of a file that one reading covers."""

import sys
from dataclasses import dataclass


@dataclass(slots=True)
class Span:
    """A reader takes the records that start in [start, end), and notes where it `started` and `stopped`.

    `exact` says that a record starts at `start`. With `growing`, an unfinished last record is left for later.
    `current` is where the item that the reader yielded last starts.
    """

    start: int = 0
    end: int = sys.maxsize
    exact: bool = True
    growing: bool = False
    started: int = 0
    stopped: int = 0
    current: int = 0
