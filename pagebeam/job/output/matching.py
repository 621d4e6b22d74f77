"""Matching the rows of an earlier reading with the rows that a later one gave for the same records.

The later row stays, since it has the record's present place, and it takes the `page_id` of the earlier one.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, Generic, TypeVar

from pagebeam.job.output.edits import Edits
from pagebeam.job.output.markers import COUNTED_TABLES
from pagebeam.job.output.record_keys import ErrorKey, FetchKey, PageKey, StoredRows
from pagebeam.job.results import RangeResult, sample_of
from pagebeam.schemas.rows import digest
from pagebeam.schemas.tables import ERRORS, FETCHES, PAGES
from pagebeam.storage.redaction import is_http

Row = TypeVar("Row", PageKey, FetchKey, ErrorKey)


def _by_everything(row: PageKey) -> Hashable | None:
    size = None if row.content_hash else row.length  # pages without content have little else to differ in
    return row.record_id, row.url, row.fetched_at, row.title, row.published_at, row.content_hash, row.text_hash, size


def _id_of(row: PageKey) -> Hashable | None:
    return (row.record_id, row.url, row.fetched_at) if row.record_id or (row.url and row.fetched_at) else None


def _by_id_under_one_name(row: PageKey) -> Hashable | None:
    return (record_id := _id_of(row)) and (record_id, row.result.source)


def _by_id_and_title(row: PageKey) -> Hashable | None:
    """Crawlers and mail programs make ids that no other archive has. A table's ids may be mere row numbers."""
    return (record_id := _id_of(row)) and (record_id, row.title) if row.fetched_at or row.kind == "mail" else None


def _by_place(row: PageKey) -> Hashable | None:
    """In a file that has only grown, a last message that was unfinished is whole now."""
    bytes_are_known = row.result.digest is not None and row.offset is not None and not is_http(row.source)
    return (row.result.key, row.source, row.offset) if bytes_are_known else None


def _by_file(row: PageKey) -> Hashable | None:
    return row.result.source if row.result.one_page else None


def _by_id_or_headers(row: PageKey) -> Hashable | None:
    """Schema version 1 had another parser, so a row of that time may differ in all that was parsed."""
    if row.fetched_at or row.kind == "mail":
        return _id_of(row) or (row.published_at and (row.title, row.published_at))
    return None


def _by_fetch(row: FetchKey) -> Hashable:
    return row.url, row.fetched_at, row.record_type, row.status


def _by_url_and_time(row: FetchKey) -> Hashable:
    """A record that was cut short had no status."""
    return row.url, row.fetched_at, row.record_type


def _by_message(row: ErrorKey) -> Hashable:
    return row.reason, row.message


_PAGE_RULES = (_by_file, _by_everything, _by_id_under_one_name, _by_id_and_title, _by_place)


class _Candidates(Generic[Row]):
    """The later rows of one table, indexed by each rule when it is first used. Many small archives may share them."""

    def __init__(self, rows: Iterable[Row], is_taken: Callable[[Row], bool], is_dropped: Callable[[Row], bool]) -> None:
        self.rows: list[Row] = list(rows)
        self._is_taken: Callable[[Row], bool] = is_taken
        self._is_dropped: Callable[[Row], bool] = is_dropped
        self._indexes: dict[object, dict[Hashable, tuple[list[Row], deque[Row]]]] = {}

    def pair(self, old: Iterable[Row], rules: Iterable[Callable[[Row], Hashable | None]]) -> Iterator[tuple[Row, Row]]:
        """Pair each old row with at most one later row of equal key, by one rule after the other.

        A row that has taken over another already comes last, so two equal archives each get a successor.
        """
        used: set[tuple[RangeResult, int]] = set()
        left = list(old)
        for rule in rules:
            waiting, left = left, []
            second_choices: dict[Hashable, Iterator[Row]] = {}
            for row in waiting:
                key = rule(row)
                every, free = self._index(rule).get(key, ((), deque()))
                while free and (self._is_taken(free[0]) or self._is_dropped(free[0]) or free[0][:2] in used):
                    free.popleft()
                others = second_choices.setdefault(key, iter(every))
                usable = (other for other in others if other[:2] not in used and not self._is_dropped(other))
                if (new := free.popleft() if free else next(usable, None)) is None:
                    left.append(row)
                else:
                    used.add(new[:2])
                    yield row, new

    def _index(self, rule: Callable[[Row], Hashable | None]) -> dict[Hashable, tuple[list[Row], deque[Row]]]:
        if rule not in self._indexes:
            grouped = defaultdict(list)
            for row in self.rows:
                if (key := rule(row)) is not None:
                    grouped[key].append(row)
            self._indexes[rule] = {key: (rows, deque(rows)) for key, rows in grouped.items()}
        return self._indexes[rule]


class Matcher:
    """Hands rows over from earlier results to later ones, as edits. It must not outlive a commit of those."""

    def __init__(self, edits: Edits, is_new: Callable[[RangeResult], bool]) -> None:
        self.stored = StoredRows(edits)
        self.rows_matched = 0
        self._edits = edits
        self._is_new = is_new
        self._taken: dict[str, set[tuple[RangeResult, int]]] = {table: set() for table in COUNTED_TABLES}
        self._heirs: set[tuple[RangeResult, RangeResult]] = set()
        self._candidates = lru_cache(len(COUNTED_TABLES))(self._read_candidates)

    def hand_over(self, earlier: Sequence[RangeResult], later: Sequence[RangeResult]) -> None:
        """Drop each row of `earlier` whose record has a row in `later`. Results first in `later` are preferred."""
        rows_before = self._row_count(earlier)
        self._match_pages(earlier, later)
        self._match_fetches(earlier, later)
        self._match_errors(earlier, later)
        if matched := rows_before - self._row_count(earlier):
            self.rows_matched += matched
            self._note_ceding(earlier, later)

    def forget_failures(self, retired: Sequence[RangeResult], others: Sequence[RangeResult]) -> None:
        """Drop the errors and fetches of records that failed in a retired reading, but have a page from another."""
        failed = [row for result in retired for row in self.stored.errors(result) if row.record_id or row.url]
        pages = {(row.record_id, row.url): row for result in others for row in self.stored.pages(result)}
        if not (needless := [row for row in failed if (row.record_id, row.url) in pages]):
            return
        self._drop(ERRORS.name, needless)
        fetched = {(page.url, page.fetched_at) for page in (pages[row.record_id, row.url] for row in needless)}
        fetches = (row for result in retired for row in self.stored.fetches(result) if row.page_id is None)
        self._drop(FETCHES.name, [row for row in fetches if (row.url, row.fetched_at) in fetched])
        for result in retired:
            result.read_again = True  # its errors no longer tell which records to try again
            self._edits.touch(result)

    def _row_count(self, results: Iterable[RangeResult]) -> int:
        return sum(self._edits.rows_left(result, table) for result in results for table in COUNTED_TABLES)

    def _read_candidates(self, table: str, later: tuple[RangeResult, ...]) -> _Candidates[Any]:
        rows_of = getattr(self.stored, table)
        return _Candidates(
            (row for result in later for row in rows_of(result)),
            lambda row: row[:2] in self._taken[table],
            lambda row: row.number in self._edits.pending(row.result).dropped[table],
        )

    def _match_pages(self, earlier: Sequence[RangeResult], later: Sequence[RangeResult]) -> None:
        if not (old := [row for result in earlier for row in self.stored.pages(result)]):
            return
        new = self._candidates(PAGES.name, tuple(later))
        rules = [*_PAGE_RULES, *[_by_id_or_headers] * any(result.migrated for result in earlier)]
        for old_row, new_row in new.pair(old, rules):
            self._take_over(old_row, new_row)
        # A URL that is trusted by its name gave other records the second time, whose ids must not clash with these.
        old_ids = {row.page_id for row in old}
        for row in new.rows if any(result.key == earlier[0].key for result in later) else ():
            if row.page_id in old_ids and not self._is_taken(row):
                self._edits.rows(row.result).new_ids[row.number] = digest(f"{row.page_id} {row.result.run}")
                for result in earlier:
                    result.placeless = self._edits.rows(result).clear_places = True

    def _is_taken(self, row: PageKey) -> bool:
        return row[:2] in self._taken[PAGES.name]

    def _take_over(self, old: PageKey, new: PageKey) -> None:
        self._edits.rows(old.result).dropped[PAGES.name].add(old.number)
        heir = new.result
        if self._is_new(heir) and old.result.run < heir.run and not self._is_taken(new):
            if old.page_id != new.page_id:
                self._edits.rows(heir).new_ids[new.number] = old.page_id
            if (old.result, heir) not in self._heirs:
                self._heirs.add((old.result, heir))
                heir.inherited += [old.result.key, *old.result.inherited]
                self._edits.touch(heir)
        self._taken[PAGES.name].add(new[:2])

    def _match_fetches(self, earlier: Sequence[RangeResult], later: Sequence[RangeResult]) -> None:
        """A fetch that gave a page shares the fate of that page. Any other is matched by its URL and time."""
        followed, pageless = [], []
        for result in (result for result in earlier if result.fetches):
            dropped = self._edits.pending(result).dropped[PAGES.name]
            is_dropped = {page_id: at in dropped for at, page_id in enumerate(self.stored.stored_ids(result))}
            for row in self.stored.fetches(result):
                if row.page_id not in is_dropped:
                    pageless.append(row)
                elif is_dropped[row.page_id]:
                    followed.append(row)
        self._drop(FETCHES.name, [*followed, *self._paired(FETCHES.name, pageless, later, _by_fetch, _by_url_and_time)])

    def _paired(
        self, table: str, old: Sequence[Row], later: Sequence[RangeResult], *rules: Callable[[Row], Hashable]
    ) -> Iterator[Row]:
        for row, new in self._candidates(table, tuple(later)).pair(old, rules) if old else ():
            self._taken[table].add(new[:2])
            yield row

    def _match_errors(self, earlier: Sequence[RangeResult], later: Sequence[RangeResult]) -> None:
        """An error goes when the later reading met its record again, with or without success."""
        if not (old := [row for result in earlier for row in self.stored.errors(result)]):
            return
        new = self._candidates(ERRORS.name, tuple(later)).rows
        met_again = {(row.record_id, row.url) for result in later for row in self.stored.pages(result)}
        met_again.update((row.record_id, row.url) for row in new)
        self._drop(ERRORS.name, [row for row in old if (row.record_id or row.url) and row[2:4] in met_again])

        # Damage has no id. It belongs to the bytes, and goes once another reading stands for them.
        lost_pages = any(self._edits.pending(result).dropped[PAGES.name] for result in earlier)
        same_name = any(result.source == earlier[0].source and not result.failure for result in later)
        pages_left = any(self._edits.rows_left(result, PAGES.name) for result in earlier)
        nameless = [row for row in old if not (row.record_id or row.url)]
        if pages_left or not (lost_pages or same_name):
            nameless = list(self._paired(ERRORS.name, nameless if lost_pages else [], later, _by_message))
        self._drop(ERRORS.name, nameless)

    def _drop(self, table: str, rows: Iterable[FetchKey | ErrorKey]) -> None:
        for row in rows:
            self._edits.rows(row.result).dropped[table].add(row.number)

    def _note_ceding(self, earlier: Sequence[RangeResult], later: Sequence[RangeResult]) -> None:
        if not self._row_count(earlier):
            self._edits.remove(earlier)
            return
        skipped_again = sum((Counter(result.skipped) for result in later if result.skipped), Counter[str]())
        last_run = max(result.run for result in (*earlier, *later))
        for result in earlier:
            own = Counter(result.skipped)
            result.skipped, skipped_again = dict(own - skipped_again), skipped_again - own
            result.sample = sample_of(self.hashes(result))
            result.ceded_in, result.read_again = max(last_run, 1), True
            self._edits.touch(result)

    def hashes(self, result: RangeResult) -> Iterator[str]:
        """Yield the hash of each record that a result has a row of."""
        yield from (row.record_hash for row in self.stored.pages(result))
        yield from (row.record_hash for row in self.stored.fetches(result) if row.page_id is None)
