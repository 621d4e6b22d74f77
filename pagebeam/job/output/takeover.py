"""Finding the archives that hold the records of earlier readings, so that each record keeps one row.

A reading is *retired* when its file is no input any more, has other bytes now, or is being read again. Its rows stay
until another reading has rows of the same records. Only the rows of one retired reading and of its successors are in
memory at a time.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from itertools import cycle
from typing import TYPE_CHECKING

from pagebeam.job.output.edits import Edits
from pagebeam.job.output.shared_hashes import shared_hashes
from pagebeam.job.output.tidy import by_archive
from pagebeam.job.results import RangeResult
from pagebeam.job.unit import name_of

if TYPE_CHECKING:
    from pagebeam.job.output.matching import Matcher

# A run searches all retired rows for its new records. A poll comes too often for that: it searches the rows that it
# has retired itself, and this many of the latest before them.
_MOST_OLDER_ROWS_IN_POLL = 100_000
_MOST_PAIRS_OF_A_RECORD = 1024
_ROWS_IN_COMMIT = 500_000

Predicate = Callable[[RangeResult], bool]


class _Retired:
    """The results of one retired reading, and the keys of the archives that may hold its records."""

    def __init__(self, name: str, results: list[RangeResult], was_compared: bool) -> None:
        self.name, self.results, self.was_compared = name, results, was_compared
        self.source, self.run = results[0].source, min(result.run for result in results)
        self.related = {results[0].key}

    @property
    def size(self) -> int:
        return sum(max(result.pages, result.fetches) for result in self.results)


class Takeover:
    """Matches retired readings with their successors.

    `is_input` tells the results of this run's inputs. `is_new` tells those that no finished run has seen, whose page
    ids are not fixed yet. `compared` names the retired readings that have been matched with all other results.
    """

    def __init__(self, edits: Edits, is_input: Predicate, is_new: Predicate, compared: Collection[str]) -> None:
        self._edits, self._is_input, self._is_new = edits, is_input, is_new
        self._results = edits.results
        self._new = [result for result in self._results if is_new(result)]
        grouped = defaultdict(list)
        for result in self._results:
            if self._is_retired(result):
                grouped[name_of(result.key, result.void and [result.run])[:12]].append(result)
        self._retired = [_Retired(name, results, name in compared) for name, results in grouped.items()]

    def run(self, is_poll: bool) -> list[str]:
        """Hand the rows over. Return the names of the retired readings, which are `compared` from now on."""
        waiting = [old for old in self._retired if (self._new or not old.was_compared) and _has_rows(old.results)]
        if waiting:
            self._relate_by_name(waiting)
            others = [result for result in self._results if self._is_new(result) or not self._is_retired(result)]
            _relate(waiting, others, lambda result: result.sample)
            self._relate_by_rows(waiting, is_poll)
            archives = by_archive(self._results)
            # The oldest goes first, so that a record keeps its first id. In this order, each part is read once.
            for old in sorted(waiting, key=lambda old: (old.run, self._edits.markers.of(old.results[0]).name)):
                if later := self._successors(old, (result for key in sorted(old.related) for result in archives[key])):
                    self._matcher.hand_over(old.results, later)
                    if self._matcher.rows_matched >= _ROWS_IN_COMMIT:
                        self._edits.commit()
                        del self._matcher
            self._forget_failures(waiting)
            self._edits.commit()
        return sorted(old.name for old in self._retired)

    @cached_property
    def _matcher(self) -> "Matcher":
        from pagebeam.job.output.matching import Matcher  # Arrow is slow to load, and a finished job needs none

        return Matcher(self._edits, self._is_new)

    def _forget_failures(self, waiting: Sequence[_Retired]) -> None:
        """A record that failed for a passing reason just before its file went may have a page from an older reading."""
        if failing := [old for old in waiting if not old.was_compared and any(r.retry for r in old.results)]:
            kept = set(self._edits.results)
            holders = defaultdict(list)
            for result in (result for old in self._retired for result in old.results if result in kept):
                if result.pages:
                    holders[result.source].append(result)
            by_key = by_archive(result for same in holders.values() for result in same)
            for old in failing:
                keys = {key for result in old.results for key in result.inherited} - {old.results[0].key}
                others = [*holders[old.source], *(result for key in sorted(keys) for result in by_key.get(key, ()))]
                self._matcher.forget_failures([result for result in old.results if result in kept], others)

    def _is_retired(self, result: RangeResult) -> bool:
        return result.void or not self._is_input(result)

    def _successors(self, old: _Retired, candidates: Iterable[RangeResult]) -> list[RangeResult]:
        own, ceded_in = set(old.results), max(result.ceded_in for result in old.results)

        def may_succeed(result: RangeResult) -> bool:
            if result in own or not result.has_rows or (ceded_in and result.run <= ceded_in):
                return False
            if self._is_retired(result):  # it was read by a run that was killed, and has gone since
                return self._is_new(result) and result.run > old.run
            return self._is_new(result) or not old.was_compared

        return sorted(
            filter(may_succeed, candidates),
            key=lambda result: (self._is_retired(result), result.source != old.source, result.key, result.start),
        )

    def _relate_by_name(self, waiting: Sequence[_Retired]) -> None:
        """The file that has an archive's name may be that archive, changed. Older ones of that name are not asked."""
        latest = {old.source: old for old in sorted(waiting, key=lambda old: old.run)}
        keys = defaultdict(set)
        for result in self._results:
            if result.source in latest and (self._is_new(result) or not self._is_retired(result)):
                keys[result.source].add(result.key)
        for old in waiting:
            if not old.was_compared or latest[old.source] is old:
                old.related |= keys[old.source]

    def _relate_by_rows(self, waiting: Sequence[_Retired], is_poll: bool) -> None:
        """Samples find the archives that share many records. This finds those that share a single one."""
        if not _has_rows(self._new):
            return
        room, searched = _MOST_OLDER_ROWS_IN_POLL, []
        for old in sorted(waiting, key=lambda old: -old.run):
            if not (is_poll and old.was_compared):
                searched.append(old)
            elif old.size <= room:
                room -= old.size
                searched.append(old)
        searched.sort(key=lambda old: self._edits.markers.of(old.results[0]).name)
        _relate(searched, self._new, self._matcher.hashes)


def _relate(
    retired: Sequence[_Retired], others: Sequence[RangeResult], hashes: Callable[[RangeResult], Iterable[str]]
) -> None:
    of_retired = ((value, at) for at, old in enumerate(retired) for result in old.results for value in hashes(result))
    of_others = ((value, at) for at, result in enumerate(others) for value in hashes(result))
    for holders, sharers in shared_hashes(of_retired, of_others):
        keys = list(dict.fromkeys(others[at].key for at in sharers))
        if len(holders) * len(keys) <= _MOST_PAIRS_OF_A_RECORD:
            for at in holders:
                retired[at].related.update(keys)
        else:  # a great many copies of one page, of which any serves
            for at, key in zip(holders, cycle(keys)):
                retired[at].related.add(key)


def _has_rows(results: Iterable[RangeResult]) -> bool:
    return any(result.has_rows for result in results)
