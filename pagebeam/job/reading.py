"""The read loop of all jobs and steps. A reader that breaks down gives a last `Failure`, and raises nothing."""

from collections.abc import Iterator

from pagebeam.archives.reading import Reading
from pagebeam.archives.record import Item, Record
from pagebeam.job.failures import attempt


def guarded_items(reading: Reading) -> Iterator[Item]:
    """Yield the items of a file. If its reader raises, yield that as a failure and set `reading.failed`."""
    items, whole_file = iter(reading), Record(b"", source=reading.file.source)
    while isinstance(got := attempt("read", whole_file, _next_as_list, items), list):
        if not got:
            return
        yield got[0]
    reading.failed = True
    yield got


def _next_as_list(items: Iterator[Item]) -> list[Item]:
    """Wrap the next item, so that a failure that the reader yields is told from one that it raises."""
    return [] if (item := next(items, None)) is None else [item]
