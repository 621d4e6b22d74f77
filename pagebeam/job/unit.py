"""A unit of work: the byte ranges of files that one worker reads in one go."""

import json
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from pagebeam.storage.files import is_url
from pagebeam.storage.listing import InputFile

NAME_PATTERN = "[0-9a-f]{20}"

# Opening a file and writing its row cost about as much as this many bytes of an archive.
FILE_WEIGHT = 8 * 1024
_REMOTE_FILE_WEIGHT = 256 * 1024


class Progress(NamedTuple):
    """The number of items that a reading gave before it broke off, and a checksum that knows them again."""

    items: int = 0
    checksum: int = 0


class Twin(NamedTuple):
    """A finished archive that a new name may turn out to stand for, and the state that its file had."""

    key: str
    size: int | None
    version: str
    digest: str


class FileRange(NamedTuple):
    """The records of a file that start in a range of bytes.

    `key` stands for the archive in page ids. `first` is the offset of the range's first record, where that is known.
    A `growing` range leaves out a last record that may be unfinished. `digest` is the fingerprint that the file had
    when it was planned. The items that are `done` are passed over. With `retry`, only the items of these numbers are
    taken, which have failed in `tries` runs. A URL that `was_archive` fails if it answers with a single page.
    A file that is one of its `twins` is not read.
    """

    file: InputFile
    key: str
    start: int = 0
    end: int | None = None
    first: int | None = None
    growing: bool = False
    digest: str | None = None
    done: Progress = Progress()
    retry: tuple[int, ...] = ()
    tries: int = 0
    was_archive: bool = False
    twins: tuple[Twin, ...] = ()

    @property
    def is_whole(self) -> bool:
        """Whether this is all of a file, with nothing taken from an earlier reading."""
        return not (self.start or self.end or self.done.items or self.retry)

    @property
    def weight(self) -> int:
        """The work of reading the range, in bytes."""
        opening = _REMOTE_FILE_WEIGHT if is_url(self.file.path) else FILE_WEIGHT
        return max(0, (self.end or self.file.size or 0) - self.start) + opening


@dataclass(frozen=True)
class Unit:
    """A file, a range of a large file, or a batch of small files. A unit with a `limit` of pages is a trial.

    `run` is the number of the run that planned it. Later runs have higher numbers.
    """

    ranges: tuple[FileRange, ...]
    run: int = 0
    limit: int | None = None
    given_name: str | None = None

    @cached_property
    def name(self) -> str:
        """The name of the unit's parts and marker. It is the same for each attempt at the unit."""
        return self.given_name or name_of(self.run, [(r.key, r.start, r.end, r.first, r.retry) for r in self.ranges])

    @cached_property
    def weight(self) -> int:
        """The work of the unit, in bytes."""
        return sum(file_range.weight for file_range in self.ranges)


def name_of(*values: object) -> str:
    """Return a name of 20 hex digits that follows from some JSON values."""
    return sha256(json.dumps(values).encode()).hexdigest()[:20]
