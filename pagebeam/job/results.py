"""What the reading of one file range gave. A unit's marker is a list of these."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from datetime import datetime
from hashlib import blake2b
from operator import attrgetter
from typing import Any

# A record that failed for one of these reasons may succeed on a machine that is larger or less busy.
PASSING_REASONS = ("deadline", "memory", "crash")
_SAMPLE_SIZE = 16


@dataclass(kw_only=True, eq=False, slots=True)
class RangeResult:
    """What one range gave, and what has become of it since. It holds no credential.

    A unit's parts hold the rows of its results in order, so the counts tell which rows belong to which result.
    """

    # The archive. Its `key` is its first `source`, with a number if another archive had that name before.
    source: str
    key: str = ""
    run: int = 0

    # The file when it was last seen. `checksum` covers the bytes from `start` to `stopped`.
    size: int | None = None
    version: Any = None
    head: str | None = None
    digest: str | None = None
    checksum: int | None = None
    one_page: bool = False

    # The range. `started` and `stopped` are where its first record and the next range's first record begin.
    start: int = 0
    end: int | None = None
    first: int | None = None
    growing: bool = False
    started: int | None = None
    stopped: int | None = None
    ends_in_damage: bool = False

    # Its rows. `sample` holds the lowest hashes of its records, by which the archive is known in other bytes.
    pages: int = 0
    fetches: int = 0
    skipped: dict[str, int] = field(default_factory=dict)
    errors: dict[str, int] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)
    sample: list[str] = field(default_factory=list)

    # A reading that breaks off leaves two results: one with its `progress`, and one with the `failure`.
    failure: str | None = None
    progress: list[int] = field(default_factory=list)
    resumed: bool = False
    trial: bool = False
    same_as: str | None = None  # the key of a finished archive that the file turned out to be, unread

    # The numbers of the items that failed for a passing reason, in how many runs, and under which limits.
    retry: list[int] = field(default_factory=list)
    tries: int = 0
    limits: list[float] = field(default_factory=list)
    retried: list[int] = field(default_factory=list)  # the items of an earlier result that this one took again

    # Its later life.
    void: bool = False  # it no longer counts as read; its rows stay until a new reading takes them over
    read_again: bool = False  # it becomes void when its file is next an input
    displaced: bool = False  # other bytes have its `source`
    placeless: bool = False  # `offset` and `length` of its rows are null
    ceded_in: int = 0  # the last run whose results took over some of its rows
    inherited: list[str] = field(default_factory=list)  # the keys of the page ids that it took over
    migrated: bool = False  # it was written under schema version 1

    def __post_init__(self) -> None:
        self.key = self.key or self.source

    @property
    def error_count(self) -> int:
        """The number of its rows in `errors`."""
        return sum(self.errors.values())

    @property
    def has_rows(self) -> bool:
        """Whether any table holds a row of it."""
        return bool(self.pages or self.fetches or self.errors)

    @property
    def covers_range(self) -> bool:
        """Whether it accounts for its range, alone or with the earlier results that it went on from."""
        return not (self.void or self.failure or self.progress or self.retried or self.trial or self.same_as)

    @property
    def covered_to(self) -> int | None:
        """The end of the range, which is None for the end of the file."""
        return self.stopped if self.growing and self.end is None else self.end

    def to_json(self) -> dict[str, Any]:
        """Return the values that are not defaults."""
        values = {
            name: value
            for name, value, default in zip(_NAMES, _values(self), _DEFAULTS, strict=True)
            if value != default
        }
        if self.inherited:
            values["inherited"] = sorted(set(self.inherited))
        if self.key == self.source:
            del values["key"]
        return values


_NAMES = [item.name for item in fields(RangeResult)]
_values = attrgetter(*_NAMES)
_DEFAULTS = _values(RangeResult(source=""))


def record_hash(url: str | None, fetched_at: datetime | None, name: str | None = None) -> str:
    """Return a hash that is equal for a record wherever it is stored. `name` stands for one without a URL."""
    text = f"{url} {fetched_at and int(fetched_at.timestamp())}" if url else name or ""
    return blake2b(text.encode(errors="backslashreplace"), digest_size=7).hexdigest()


def sample_of(hashes: Iterable[str]) -> list[str]:
    """Return the lowest hashes. Two archives that share many records are likely to share one of these."""
    return sorted(set(hashes))[:_SAMPLE_SIZE]
