"""Listed URLs whose token is renewed between runs.

The planner asks nothing about a listed URL. It tells the worker which finished archives had the same URL but for the
token, and the worker that opens the URL stops at once if it finds the bytes of one of them.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from pagebeam.job.planning.split import is_all_read
from pagebeam.job.results import RangeResult
from pagebeam.job.unit import Twin
from pagebeam.storage.redaction import is_http

_HIDDEN_VALUE = re.compile(r"redacted-[0-9a-f]+")
_MOST_TWINS = 16


def has_token(source: str) -> bool:
    """Return whether a source is a URL of which a part is hidden."""
    return is_http(source) and _HIDDEN_VALUE.search(source) is not None


class Twins:
    """The finished archives that are no input under their old URL."""

    def __init__(self, gone: Iterable[Sequence[RangeResult]]) -> None:
        self._by_place: dict[str, list[Twin]] = defaultdict(list)
        for archive in gone:
            first = archive[0]
            is_intact = not any(result.void or result.read_again or result.placeless for result in archive)
            if has_token(first.source) and first.digest and first.version and is_intact and is_all_read(archive):
                self._by_place[_place(first.source)].append(Twin(first.key, first.size, first.version, first.digest))

    def of(self, source: str) -> tuple[Twin, ...]:
        """Return the archives that a new URL may lead to."""
        return tuple(self._by_place.get(_place(source), ())[-_MOST_TWINS:]) if self._by_place else ()


def _place(source: str) -> str:
    return _HIDDEN_VALUE.sub("", source)
