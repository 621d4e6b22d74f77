"""What a supervisor asks of its worker, and what it gets back."""

from collections.abc import Mapping
from typing import NamedTuple

from pagebeam.job.results import RangeResult
from pagebeam.job.unit import Unit

Place = tuple[int, int]
"""A record, by its range in the unit and its number in the range."""


class Blame(NamedTuple):
    """Why a record is not tried again. One that was blamed in the `read` stage ends its range."""

    stage: str
    reason: str
    message: str


class Task(NamedTuple):
    """Extract a unit into `scratch`; or, as a probe, try its records one by one from a place on, and write nothing.

    A task that is `short_of_memory` holds no page longer than it must. `job_bytes` is the size of the job's work.
    """

    unit: Unit
    scratch: str
    blamed: Mapping[Place, Blame]
    probe_from: Place | None = None
    short_of_memory: bool = False
    job_bytes: int = 0


class Outcome(NamedTuple):
    """The local path of each table's part, and the results of the ranges."""

    parts: Mapping[str, str]
    results: list[RangeResult]
