"""A unit of work, and the marker that says what it gave."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple

from pagebeam.storage.listing import InputFile

NAME_PATTERN = "[0-9a-f]{20}"

# Opening a file and writing its row cost about as much as this many bytes of an archive.
_FILE_WEIGHT = 8192


class Piece(NamedTuple):
    """The records of a file that start in a range of bytes.

    `key` stands for the file in page ids: its first path, which it keeps when it moves. `first` is the offset of the
    range's first record, where that is known. A `growing` piece leaves out a last record that may be unfinished.
    """

    file: InputFile
    key: str
    start: int = 0
    end: int | None = None
    first: int | None = None
    growing: bool = False

    @property
    def weight(self) -> int:
        """The work of reading the piece, in bytes."""
        return max(0, (self.end or self.file.size or 0) - self.start) + _FILE_WEIGHT


@dataclass(frozen=True)
class Unit:
    """A file, a range of a large file, or a batch of small files. A unit with a `limit` of pages is a trial."""

    pieces: tuple[Piece, ...]
    limit: int | None = None

    @cached_property
    def name(self) -> str:
        """The name of the unit's parts and marker. It follows from the unit, so that a retry overwrites itself."""
        ranges = [(piece.key, piece.start, piece.end, piece.growing) for piece in self.pieces]
        return sha256(json.dumps(ranges).encode()).hexdigest()[:20]

    @cached_property
    def weight(self) -> int:
        """The work of the unit, in bytes."""
        return sum(piece.weight for piece in self.pieces)


@dataclass(kw_only=True)
class Receipt:
    """What one piece gave, and the state of its file at that time. It holds no credential.

    `started` and `stopped` are where its first record and the next piece's first record begin. `head` and `digest`
    know the file again under another name. `stale` and `was` are set while an amendment drops the piece's rows or
    moves them from an earlier `source`. The first receipt of a marker names the tables in which the unit has `parts`.
    """

    source: str
    key: str = ""
    size: int | None = None
    version: Any = None
    head: str | None = None
    digest: str | None = None
    start: int = 0
    end: int | None = None
    growing: bool = False
    started: int | None = None
    stopped: int | None = None
    pages: int = 0
    skipped: dict[str, int] = field(default_factory=dict)
    errors: dict[str, int] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    failure: str | None = None
    trial: bool = False
    stale: bool = False
    was: str | None = None


_BLANK = vars(Receipt(source=""))


def to_json(receipts: Iterable[Receipt]) -> list[dict[str, Any]]:
    """A marker's content: its receipts, without the values that are defaults."""
    return [{name: value for name, value in vars(receipt).items() if value != _BLANK[name]} for receipt in receipts]


def from_json(marker: Iterable[dict[str, Any]]) -> list[Receipt]:
    """The receipts of a marker."""
    return [Receipt(**values) for values in marker]
