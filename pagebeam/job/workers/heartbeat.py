"""Shared memory in which a worker says what it is doing. Its supervisor reads that, even after a crash."""

import mmap
import struct
from enum import IntEnum
from typing import NamedTuple

_LAYOUT = struct.Struct("5q")
_WEIGHT_DONE = struct.Struct("q")  # after the status, and no part of it: a change of status restarts the deadline
HEARTBEAT_BYTES = _LAYOUT.size + _WEIGHT_DONE.size


class Step(IntEnum):
    """What a worker does. `COMPILE` and `LOAD` are the compiler's work, anew or from its cache."""

    IDLE = 0
    READ = 1
    PARSE = 2
    WRITE = 3
    COMPILE = 4
    LOAD = 5


class WorkerStatus(NamedTuple):
    """The step; the record, by its range in the unit and its number there; its size; the unit's pages so far."""

    step: int = Step.IDLE
    range_index: int = 0
    number: int = 0
    size: int = 0
    pages: int = 0


class Heartbeat:
    """The memory, as the map of a file that both processes open."""

    def __init__(self, path: str) -> None:
        with open(path, "r+b") as file:
            self._memory = mmap.mmap(file.fileno(), HEARTBEAT_BYTES)

    def say(self, step: int, range_index: int, number: int, size: int, pages: int) -> None:
        """Note the step that begins."""
        _LAYOUT.pack_into(self._memory, 0, step, range_index, number, size, pages)

    def read(self) -> WorkerStatus:
        """Return the step that began last."""
        return WorkerStatus(*_LAYOUT.unpack_from(self._memory))

    def set_weight_done(self, weight: int) -> None:
        """Note how much of the unit's weight, in bytes, has been read."""
        _WEIGHT_DONE.pack_into(self._memory, _LAYOUT.size, weight)

    def weight_done(self) -> int:
        """Return how much of the unit's weight, in bytes, has been read."""
        return int(_WEIGHT_DONE.unpack_from(self._memory, _LAYOUT.size)[0])
