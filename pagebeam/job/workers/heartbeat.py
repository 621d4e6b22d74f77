"""Shared memory in which a worker says what it is doing. Its supervisor reads that, even after a crash."""

import mmap
import struct
from enum import IntEnum
from typing import NamedTuple

_LAYOUT = struct.Struct("5q")
SLOT_BYTES = _LAYOUT.size


class Step(IntEnum):
    """What a worker does with a record. `COMPILE` and `LOAD` are the compiler's work, anew or from its cache."""

    IDLE = 0
    READ = 1
    PARSE = 2
    COMPILE = 3
    WRITE = 4
    LOAD = 5


class Doing(NamedTuple):
    """The step; the record, by its piece and its number there; its size in bytes; the unit's pages so far."""

    step: int = Step.IDLE
    piece: int = 0
    number: int = 0
    size: int = 0
    pages: int = 0


class Slot:
    """The memory, as the map of a file that both processes open."""

    def __init__(self, path: str) -> None:
        with open(path, "r+b") as file:
            self._memory = mmap.mmap(file.fileno(), SLOT_BYTES)

    def say(self, step: int, piece: int, number: int, size: int, pages: int) -> None:
        """Note the step that begins."""
        _LAYOUT.pack_into(self._memory, 0, step, piece, number, size, pages)

    def read(self) -> Doing:
        """The step that began last."""
        return Doing(*_LAYOUT.unpack_from(self._memory))
