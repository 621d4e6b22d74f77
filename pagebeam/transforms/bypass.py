"""What goes round a user's steps to `WriteTables`: the counts of what was read, and the fetches that gave no page."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows

from pagebeam.archives.record import Failure, Fetch, Record, Skip
from pagebeam.job.results import RangeResult


@dataclass
class Tally:
    """The counts of one bundle: the records that were `read` and their files, or the rows that were written."""

    read: int = 0
    pages: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    errors: Counter[str] = field(default_factory=Counter)
    files: list[RangeResult] = field(default_factory=list)


class CountRead(beam.DoFn):
    """Emits a `Tally` of each bundle."""

    def start_bundle(self) -> None:
        self._tally = Tally()

    def process(self, item: Any) -> None:
        if isinstance(item, RangeResult):
            self._tally.files.append(item)
            return
        self._tally.read += 1
        if isinstance(item, Skip):
            self._tally.skipped[item.reason] += 1

    def finish_bundle(self) -> Iterator[Any]:
        yield GlobalWindows.windowed_value(self._tally)


def total_of(tallies: Iterable[Tally]) -> Tally:
    """Return the sum, with one result for each file. A record that was read and never arrived counts as `filter`."""
    total, by_source = Tally(), dict[str, RangeResult]()
    for tally in tallies:
        total.read += tally.read
        total.pages += tally.pages
        total.skipped.update(tally.skipped)
        total.errors.update(tally.errors)
        for result in tally.files:
            file = by_source.setdefault(result.source, RangeResult(source=result.source))
            file.failure = file.failure or result.failure
            file.unknown += result.unknown
    if (dropped := total.read - total.pages - total.skipped.total() - total.errors.total()) > 0:
        total.skipped["filter"] += dropped
    total.files = list(by_source.values())
    return total


def skipped_fetch(item: Any) -> list[Fetch]:
    """Return the fetch of a record that the reader skipped."""
    return [item.fetch] if isinstance(item, Skip) and item.fetch else []


def dropped_fetches(origins: list[beam.PCollection[Any]], results: beam.PCollection[Any]) -> beam.PCollection[Fetch]:
    """Return the fetches of the records that are among the origins and not among the results. No body is shuffled."""
    keyed = [
        elements | f"Fetches{number}" >> beam.FlatMap(_keyed, elements is results).with_output_types(tuple[str, Any])
        for number, elements in enumerate([*origins, results])
    ]
    return keyed | "AllFetches" >> beam.Flatten() | "ByFetch" >> beam.GroupByKey() | beam.FlatMap(_never_arrived)


def _keyed(item: Any, has_arrived: bool) -> Iterator[Any]:
    record = item[0] if isinstance(item, tuple) else item
    if isinstance(record, Record | Failure) and (fetch := record.fetch):
        yield ascii(f"{fetch.offset} {fetch.source} {fetch.url} {fetch.fetched_at}"), None if has_arrived else fetch


def _never_arrived(group: Any) -> list[Any]:
    values = list(group[1])
    return [fetch for fetch in values if fetch][values.count(None) :]
