"""Making the markers say one thing of each range, after units that ran twice and records that were tried again."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from pagebeam.job.output.edits import Edits
from pagebeam.job.output.markers import Marker
from pagebeam.job.results import PASSING_REASONS, RangeResult
from pagebeam.schemas.tables import ERRORS, FETCHES


def tidy(edits: Edits) -> None:
    """Keep one attempt at each unit and one reading of each range, and drop the errors that a retry has replaced."""
    _keep_best_attempts(edits)
    for results in by_archive(edits.results).values():
        if len(results) > 1:
            _void_overlaps(edits, by_range(results))
            for same_range in by_range(results):
                _settle_retries(edits, same_range)
    edits.commit()


def by_archive(results: Iterable[RangeResult]) -> dict[str, list[RangeResult]]:
    """Return the results of each archive, by its key."""
    grouped = defaultdict(list)
    for result in results:
        grouped[result.key].append(result)
    return dict(grouped)


def by_range(results: Iterable[RangeResult]) -> list[list[RangeResult]]:
    """Return an archive's results that are not void: a list for each range, in the file's order, the oldest first."""
    grouped = defaultdict(list)
    for result in sorted(results, key=lambda result: (result.start, result.run)):
        if not result.void:
            grouped[result.start].append(result)
    return list(grouped.values())


def _keep_best_attempts(edits: Edits) -> None:
    attempts = defaultdict(list)
    for marker in edits.markers.by_name.values():
        attempts[marker.unit].append(marker)
    for markers in attempts.values():
        for marker in sorted(markers, key=_trouble)[1:] if len(markers) > 1 else ():
            holds_older_rows = any(result.inherited or result.void for result in marker.results)
            (edits.void if holds_older_rows else edits.remove)(marker.results)


def _trouble(marker: Marker) -> tuple[int, int, int, str]:
    results = marker.results
    failures = sum(bool(result.failure or result.void) for result in results)
    return failures, sum(len(result.retry) for result in results), -sum(r.pages for r in results), marker.name


def _void_overlaps(edits: Edits, ranges: Sequence[list[RangeResult]]) -> None:
    """Where two readings cover the same bytes, the later one counts."""
    covering = []
    for results in ranges:
        anew = [at for at, result in enumerate(results) if not (result.resumed or result.retried or result.failure)]
        if anew and anew[-1]:
            _void(edits, results[: anew[-1]])
        covering += [(result, results) for result in results if result.covers_range]
    for (one, of_one), (other, of_other) in pairwise(covering):
        if not one.void and (one.covered_to is None or one.covered_to > other.start):
            _void(edits, of_one if one.run < other.run else of_other)


def _void(edits: Edits, results: Sequence[RangeResult]) -> None:
    edits.void(results)
    for result in results:
        result.void = True  # also those without rows, which are about to be removed


def _settle_retries(edits: Edits, results: Sequence[RangeResult]) -> None:
    for at, later in enumerate(results):
        count = len(later.retried)
        for earlier in results[:at] if count else ():
            if earlier.run < later.run and earlier.retry[:count] == later.retried:
                earlier.retry = earlier.retry[count:]
                _drop_passing_errors(edits, earlier, count)


def _drop_passing_errors(edits: Edits, result: RangeResult, count: int) -> None:
    """Drop a result's first errors that had a passing reason, and the rows of their records in `fetches`."""
    from pagebeam.job.output.record_keys import StoredRows  # Arrow is slow to load

    stored, dropped = StoredRows(edits), edits.rows(result).dropped
    passing = [row for row in stored.errors(result) if row.stage == "parse" and row.reason in PASSING_REASONS][:count]
    dropped[ERRORS.name].update(row.number for row in passing)
    pageless = defaultdict(list)
    for fetch in stored.fetches(result):
        if fetch.page_id is None:
            pageless[fetch.url, fetch.offset].append(fetch)
    for row in passing:
        if fetches := pageless[row.url, row.offset]:
            # Where records have no offset, a redirect or a revisit can have the same URL.
            fetches.sort(key=lambda fetch: fetch.record_type == "revisit" or (fetch.status or 200) >= 300)
            dropped[FETCHES.name].add(fetches.pop(0).number)
