"""Cutting the work that is missing into units of even size."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from pagebeam.archives.reading import splittable
from pagebeam.job.settings.definitions import MB, Settings
from pagebeam.job.unit import Piece, Receipt, Unit
from pagebeam.storage import files
from pagebeam.storage.listing import InputFile

_SMALLEST_UNIT, _LARGEST_UNIT = 4 * MB, 64 * MB
_UNITS_FOR_WORKER = 4
_SMALL_REMOTE_FILE = MB


def _unit_bytes(inputs: Iterable[InputFile], workers: int) -> int:
    """A size of unit that keeps all workers busy to the end, and makes no more parts than that takes."""
    if workers == 1:
        return _LARGEST_UNIT
    total = sum(Piece(file, "").weight for file in inputs)
    rounds = max(_UNITS_FOR_WORKER, math.ceil(total / workers / _LARGEST_UNIT))  # in the last, none stands idle
    return max(_SMALLEST_UNIT, math.ceil(total / workers / rounds))


def missing(whole: Piece, receipts: Sequence[Receipt]) -> Iterator[Piece]:
    """The stretches of a file that its receipts, in order, do not cover."""
    start, first = 0, None
    for receipt in receipts:
        if receipt.start > start:
            yield whole._replace(start=start, end=receipt.start, first=first, growing=False)
        end = receipt.stopped if receipt.growing else receipt.end
        if end is None:
            return
        start, first = max(start, end), receipt.stopped
    if not receipts or whole.file.size is None or start < whole.file.size:
        yield whole._replace(start=start, first=first)


def split(piece: Piece, size: int) -> list[Piece]:
    """Cut a piece where its file divides evenly, so that a resumed job cuts where the first one did."""
    length = piece.file.size or 0
    count = math.ceil(length / size)
    cuts = [cut for i in range(1, count) if piece.start < (cut := length * i // count) < (piece.end or length)]
    if not cuts or not splittable(piece.file):
        return [piece]
    ranges = list(pairwise([piece.start, *cuts]))
    pieces = [Piece(piece.file, piece.key, start, end) for start, end in ranges]
    return [pieces[0]._replace(first=piece.first), *pieces[1:], piece._replace(start=cuts[-1], first=None)]


def units_of(pieces: Sequence[Piece], settings: Settings, inputs: Iterable[InputFile]) -> list[Unit]:
    """Large pieces split and small files batched, the heaviest unit first. A trial is one unit, read in order."""
    if settings.limit and pieces:
        return [Unit(tuple(pieces), settings.limit)]
    size = math.ceil(settings.unit_mb * MB) if settings.unit_mb else _unit_bytes(inputs, settings.worker_count)
    alone: list[Piece] = []
    batches: list[list[Piece]] = []
    room = 0
    for piece in pieces:
        remote = files.is_url(piece.file.path)
        is_whole = piece.start == 0 and piece.end is None and not piece.growing
        small = min(size / 2, _SMALL_REMOTE_FILE if remote else math.inf)
        if piece.file.size is None or piece.weight > small or not is_whole:
            alone += split(piece, size) if settings.unit_mb or not remote else [piece]
            continue
        if piece.weight > room:
            batches.append([])
            room = size
        batches[-1].append(piece)
        room -= piece.weight
    units = [Unit((piece,)) for piece in alone] + [Unit(tuple(batch)) for batch in batches]
    return sorted(units, key=lambda unit: -unit.weight)
