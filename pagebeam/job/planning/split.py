"""Finding the ranges of a file that are still to be read, and cutting them into units of even size."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pagebeam.archives.options import ReadOptions
from pagebeam.archives.reading import splittable
from pagebeam.job.output.tidy import by_range
from pagebeam.job.results import RangeResult
from pagebeam.job.settings.definitions import MB
from pagebeam.job.unit import FileRange, Progress
from pagebeam.storage import files
from pagebeam.storage.listing import InputFile

_SMALLEST_UNIT, _LARGEST_UNIT = 4 * MB, 64 * MB
_UNITS_FOR_WORKER = 4
_SMALL_REMOTE_FILE = MB


def unit_size(total: int, workers: int) -> int:
    """Return a size of unit that keeps all workers busy to the end, and makes no more parts than that takes."""
    if workers == 1:
        return _LARGEST_UNIT
    rounds = max(_UNITS_FOR_WORKER, math.ceil(total / workers / _LARGEST_UNIT))  # in the last, none stands idle
    return max(_SMALLEST_UNIT, math.ceil(total / workers / rounds))


def missing(whole: FileRange, results: Sequence[RangeResult]) -> Iterator[FileRange]:
    """Yield the stretches of a file that its results do not cover. A reading that broke off goes on from there."""
    start, first, is_begun = 0, None, False
    for same_range in by_range(results):
        covering = [result for result in same_range if result.covers_range]
        broken_off = [result for result in same_range if result.progress and not result.trial]
        if not (covering or broken_off):
            continue
        result, is_begun = (covering or broken_off)[-1], True
        if result.start > start:
            yield whole._replace(start=start, end=result.start, first=first, growing=False)
        if not covering:
            growing, done = whole.growing and result.end is None, Progress(*result.progress)
            yield whole._replace(start=result.start, end=result.end, first=result.first, growing=growing, done=done)
        if (end := result.covered_to if covering else result.end) is None:
            return
        start, first = max(start, end), result.stopped
    if not is_begun or whole.file.size is None or start < whole.file.size:
        yield whole._replace(start=start, first=first)


def is_all_read(archive: Sequence[RangeResult]) -> bool:
    """Return whether an archive's results account for all of its file, or another archive has taken its place."""
    if len(archive) == 1 and archive[0].covers_range and archive[0].start == 0 and archive[0].covered_to is None:
        return True
    size = max(archive, key=lambda result: result.run).size
    has_successor = all(result.ceded_in and not result.void for result in archive)
    return has_successor or not any(missing(FileRange(InputFile("", size), ""), archive))


def split(whole: FileRange, size: int, options: ReadOptions) -> list[FileRange]:
    """Cut a range where its file divides evenly, so that a resumed job cuts where the first one did.

    The cuts are bytes in any format. A record, or a group of rows, belongs to the range that it starts in.
    """
    length = whole.file.size or 0
    count = math.ceil(length / size)
    cuts = [cut for i in range(1, count) if whole.start < (cut := length * i // count) < (whole.end or length)]
    if not cuts or whole.done.items or whole.retry or not splittable(whole.file, options):
        return [whole]
    ranges = [FileRange(whole.file, whole.key, start, end) for start, end in pairwise([whole.start, *cuts])]
    return [ranges[0]._replace(first=whole.first), *ranges[1:], whole._replace(start=cuts[-1], first=None)]


def batched(
    ranges: Sequence[FileRange], size: int, options: ReadOptions, split_remote: bool = False
) -> list[list[FileRange]]:
    """Return the ranges of each unit: large ranges are split, and small files are put together."""
    alone: list[FileRange] = []
    batches: list[list[FileRange]] = []
    room = 0
    for item in ranges:
        remote = files.is_url(item.file.path)
        is_large = item.file.size is None or item.weight > size / 2 or (remote and item.file.size > _SMALL_REMOTE_FILE)
        if is_large or not item.is_whole or item.growing:
            alone += split(item, size, options) if split_remote or not remote else [item]
            continue
        if item.weight > room:
            batches.append([])
            room = size
        batches[-1].append(item)
        room -= item.weight
    return [[item] for item in alone] + batches
