"""Reading one input file, or a byte range of it."""

import sys
from collections.abc import Iterator

from pagebeam.archives import formats
from pagebeam.archives.compression import Members
from pagebeam.archives.faults import failure
from pagebeam.archives.formats import Format, Kind
from pagebeam.archives.record import Failure, Item
from pagebeam.archives.span import Span
from pagebeam.archives.unpacking import unpack
from pagebeam.archives.web import framing
from pagebeam.storage import files
from pagebeam.storage.byte_sources import Source
from pagebeam.storage.errors import DamageError
from pagebeam.storage.listing import InputFile

_TOO_SHORT_TO_TELL = 1024


class Reading:
    """The records that start in [start, end) of a file, to be iterated once. Bad input raises nothing.

    Unless `exact` says that a record starts at `start`, the first one is found by a search, which an archive inside
    a payload can mislead. So ranges are right when each `started` where the one before it `stopped`; one that did not
    is read again from there, with `exact`. A file that cannot be split gives everything to the range that starts at 0.

    With `growing`, an unfinished last record of a file that can be split is left unread, and `stopped` is its start.

    Afterwards `unknown` has the sources of no known format that were passed over, and `failed` says that the input
    itself failed: it cannot be opened or read on, or it was named and is of no known format.
    """

    def __init__(
        self, file: InputFile, start: int = 0, end: int | None = None, *, exact: bool = False, growing: bool = False
    ) -> None:
        self.file = file
        self.unknown: list[str] = []
        self.failed = False
        self._span = Span(start, sys.maxsize if end is None else end, exact or not start, growing, start, start)

    @property
    def started(self) -> int:
        return self._span.started

    @property
    def stopped(self) -> int:
        return self._span.stopped

    def __iter__(self) -> Iterator[Item]:
        name = self.file.source
        try:
            with files.open_source(self.file.path) as raw:
                yield from self._read(raw, name)
        except OSError as error:
            if isinstance(error, files.NotAFileError) and not self.file.named:
                self.unknown.append(name)
            else:
                yield self._fail("unreadable", f"cannot read the file: {error.strerror or error}")

    def _read(self, raw: Source, name: str) -> Iterator[Item]:
        span, size = self._span, raw.extent
        try:
            found = formats.identify(raw, name)
        except DamageError as damage:
            if span.start:
                span.started = span.stopped = size
            elif not (span.growing and damage.reason == "cut_short"):
                span.stopped, self.failed = size, self.file.named
                yield failure(damage, name, 0, size)
            return
        if found.has_boundaries and (span.exact or _splittable(raw, found)):
            yield from unpack(raw, found, name, span, self.unknown)
        elif span.start:
            span.started = span.stopped = size
        elif not (span.growing and found.kind in (Kind.EMPTY, Kind.UNKNOWN) and size < _TOO_SHORT_TO_TELL):
            span.stopped = size
            yield from self._read_whole(raw, found, name)

    def _read_whole(self, raw: Source, found: Format, name: str) -> Iterator[Item]:
        nothing = True
        if found.kind is Kind.UNKNOWN:
            self.unknown.append(name)
        else:
            for item in unpack(raw, found, name, Span(), self.unknown):
                nothing = False
                yield item
        if nothing and self.file.named:
            self.unknown.clear()
            yield self._fail("unknown_format", formats.describe_unknown(found.head))

    def _fail(self, reason: str, message: str) -> Failure:
        self.failed = True
        return Failure(stage="read", reason=reason, message=message, source=self.file.source)


def splittable(file: InputFile) -> bool:
    """Whether byte ranges of this file can be read apart. It reads only the start of the file."""
    try:
        with files.open_source(file.path) as raw:
            return _splittable(raw, formats.identify(raw, file.source))
    except (OSError, DamageError):
        return False


def _splittable(raw: Source, found: Format) -> bool:
    if found.dialect and found.codec:
        return not framing.shares_members(Members(raw, found.codec, release=False), found.dialect)
    return found.has_boundaries
