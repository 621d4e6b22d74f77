"""The byte ranges into which a runner may split a file, before it is read and while it is."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import apache_beam as beam
from apache_beam.io.iobase import RestrictionProgress, RestrictionTracker

from pagebeam.archives.boundaries import next_record
from pagebeam.archives.options import ReadOptions
from pagebeam.archives.reading import splittable
from pagebeam.job.failures import attempt
from pagebeam.job.settings.definitions import MB
from pagebeam.job.unit import FILE_WEIGHT
from pagebeam.storage.listing import InputFile
from pagebeam.storage.redaction import is_http

_SMALLEST_SPLIT_FILE = MB


class ByteRange(NamedTuple):
    """The records that start in [start, stop). A record starts at `known`, which is not past `start`.

    The range that stops at `size` also takes what lies beyond. So a file that is read whole has the `size` 1.
    """

    start: int = 0
    stop: int = 1
    known: int = 0
    size: int = 1


class RangeTracker(RestrictionTracker):
    """Claims the positions of records. Several records may share one, and then stay together."""

    def __init__(self, byte_range: ByteRange) -> None:
        self._range = byte_range
        self._known = byte_range.known
        self._claimed_to = byte_range.start

    def current_restriction(self) -> ByteRange:
        return self._range

    def current_progress(self) -> RestrictionProgress:
        done, left = self._claimed_to - self._range.start, self._range.stop - self._claimed_to
        return RestrictionProgress(completed=done, remaining=left)

    def try_claim(self, position: int | None) -> bool:
        """Claim the record at a position. None claims all that is left, once the reading has ended."""
        if position is None or (clamped := min(position, self._range.size - 1)) >= self._range.stop:
            self._claimed_to = self._range.stop
            return False
        self._known, self._claimed_to = clamped, clamped + 1
        return True

    def try_split(self, fraction_of_remainder: float) -> tuple[ByteRange, ByteRange] | None:
        whole = self._range
        cut = max(whole.start + 1, self._claimed_to + int((whole.stop - self._claimed_to) * fraction_of_remainder))
        if cut >= whole.stop:
            return None
        self._range = whole._replace(stop=cut)
        return self._range, whole._replace(start=cut, known=self._known)

    def check_done(self) -> None:
        if self._claimed_to < self._range.stop:
            raise ValueError(f"bytes {self._claimed_to} to {self._range.stop} have not been read")

    def is_bounded(self) -> bool:
        return True


class ByteRanges(beam.RestrictionProvider):
    """Cuts each file into ranges of about `range_size` bytes. With None, only the runner splits files."""

    def __init__(self, options: ReadOptions, range_size: int | None) -> None:
        self._options, self._range_size = options, range_size

    def initial_restriction(self, file: object) -> ByteRange:
        if not isinstance(file, InputFile) or is_http(file.path):  # a web server is asked once for a file
            return ByteRange()
        size = file.size
        if size is None:
            size = getattr(attempt("", None, file.storage.stat, file.path), "size", None) or 0
        is_large = size > min(_SMALLEST_SPLIT_FILE, self._range_size or _SMALLEST_SPLIT_FILE)
        if is_large and attempt("", None, splittable, file, self._options) is True:
            return ByteRange(0, size, 0, size)
        return ByteRange()

    def split(self, file: InputFile, whole: ByteRange) -> Iterator[ByteRange]:
        count, rest = math.ceil((whole.stop - whole.start) / (self._range_size or whole.size)), whole
        for number in range(1, count):
            if (even_cut := whole.start + (whole.stop - whole.start) * number // count) > rest.start:
                cut = attempt("", None, next_record, file, even_cut, rest.known, self._options)
                if not isinstance(cut, int) or cut >= whole.stop:
                    break  # whoever reads the rest reports what is wrong with it
                yield rest._replace(stop=cut)
                rest = rest._replace(start=cut, known=cut)
        yield rest

    def create_tracker(self, byte_range: ByteRange) -> RangeTracker:
        return RangeTracker(byte_range)

    def restriction_size(self, file: object, byte_range: ByteRange) -> int:
        if byte_range.size > 1:
            return byte_range.stop - byte_range.start
        return getattr(file, "size", None) or FILE_WEIGHT
