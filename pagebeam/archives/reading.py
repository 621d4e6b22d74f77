"""Reading one input file, or a byte range of it."""

import errno
import sys
from collections.abc import Iterator

from pagebeam.archives import formats
from pagebeam.archives.compression import Members
from pagebeam.archives.faults import failure
from pagebeam.archives.identify import TOO_SHORT_TO_TELL, Identified, describe_unknown, identify, promises_archive
from pagebeam.archives.options import DEFAULT_OPTIONS, ReadOptions
from pagebeam.archives.record import Failure, Item
from pagebeam.archives.span import Span
from pagebeam.archives.unpacking import Unpacker
from pagebeam.archives.web import framing
from pagebeam.storage.byte_sources import Source
from pagebeam.storage.errors import DamageError
from pagebeam.storage.files import NotAFileError
from pagebeam.storage.listing import InputFile
from pagebeam.storage.redaction import is_http


class Reading:
    """The records that start in [start, end) of a file, to be iterated once. Bad input raises nothing.

    Unless `exact` says that a record starts at `start`, the first one is found by a search, which an archive inside
    a payload can mislead. So ranges are right when each `started` where the one before it `stopped`; one that did not
    is read again from there, with `exact`. A file that cannot be split gives everything to the range that starts at 0.

    With `growing`, an unfinished last record of a file that can be split is left unread, and `stopped` is its start.

    Afterwards `unknown` has the sources of no known format that were passed over, and `failed` says that the input
    itself failed: it cannot be opened or read on, it needs an extra, or it was named and is of no known format.
    """

    def __init__(
        self,
        file: InputFile,
        start: int = 0,
        end: int | None = None,
        *,
        exact: bool = False,
        growing: bool = False,
        options: ReadOptions = DEFAULT_OPTIONS,
    ) -> None:
        self.file = file
        self.format: formats.Format | None = None
        self.failed = False
        self._raw: Source | None = None
        self._consumed = 0
        self._unpacker = Unpacker(options)
        self._span = Span(start, sys.maxsize if end is None else end, exact or not start, growing, start, start, start)

    @property
    def started(self) -> int:
        return self._span.started

    @property
    def stopped(self) -> int:
        return self._span.stopped

    @property
    def unknown(self) -> list[str]:
        return self._unpacker.unknown

    @property
    def position(self) -> int:
        """The byte of the file that the last item belongs to: a range gives that item if it holds this byte.

        It never decreases. Items can share it, as the rows of a row group do, or all of a file that cannot be split.
        """
        return self._span.current

    @property
    def consumed(self) -> int:
        """About how many bytes of the range have been read, in any format. It never decreases."""
        if self._raw is not None:
            reached = min(max(self._raw.last_read, self._span.stopped), self._span.end)
            self._consumed = max(self._consumed, reached - self._span.start)
        return self._consumed

    def __iter__(self) -> Iterator[Item]:
        name = self.file.source
        try:
            with self.file.open() as raw:
                self._raw = raw
                items = self._read(raw, name)
                yield from _unless_cut_at_the_end(items) if raw.may_be_incomplete else items
            self.failed |= self._unpacker.lacks_extra
        except OSError as error:
            if isinstance(error, NotAFileError) and not self.file.named:
                self.unknown.append(name)
            else:
                yield self._fail("unreadable", f"cannot read the file: {error.strerror or error}")

    def _read(self, raw: Source, name: str) -> Iterator[Item]:
        span, size = self._span, raw.extent
        try:
            found = identify(raw, name, self._unpacker.options)
        except DamageError as damage:
            if span.start:
                span.started = span.stopped = size
            elif not (span.growing and damage.reason == "cut_short"):
                span.stopped, self.failed = size, self.file.named
                yield failure(damage, name, 0, size)
            return
        path = self.file.path
        if found.format is formats.HTML and not found.codec and is_http(path) and promises_archive(path):
            raise OSError(errno.EIO, "the server answered with a web page, such as a sign-in page, and not an archive")
        self.format = found.format
        only_begun = span.growing and found.format in (None, formats.EMPTY) and size < TOO_SHORT_TO_TELL
        if found.has_boundaries and (span.exact or _splittable(raw, found)):
            yield from self._unpacker.read(raw, found, name, span)
        elif span.start:
            span.started = span.stopped = size
        elif not only_begun:
            yield from self._read_whole(raw, found, name)
            span.stopped = size

    def _read_whole(self, raw: Source, found: Identified, name: str) -> Iterator[Item]:
        nothing = True
        if found.format:
            for item in self._unpacker.read(raw, found, name, Span()):
                nothing = False
                yield item
        else:
            self.unknown.append(name)
        if nothing and self.file.named:
            self.unknown.clear()
            yield self._fail("unknown_format", describe_unknown(found))

    def _fail(self, reason: str, message: str) -> Failure:
        self.failed = True
        return Failure(stage="read", reason=reason, message=message, source=self.file.source)


def _unless_cut_at_the_end(items: Iterator[Item]) -> Iterator[Item]:
    """Yield the items of a download of no stated length. If it ends inside a record, blame the connection."""
    cut: Failure | None = None
    for item in items:
        if cut:
            yield cut
        cut = item if isinstance(item, Failure) and item.reason == "cut_short" else None
        if not cut:
            yield item
    if cut:
        raise OSError(
            errno.EIO, f"the server gave no length, and the download seems to have ended early: {cut.message}"
        )


def splittable(file: InputFile, options: ReadOptions = DEFAULT_OPTIONS) -> bool:
    """Return whether byte ranges of this file can be read apart. Only the start of the file is read."""
    try:
        with file.open() as raw:
            return _splittable(raw, identify(raw, file.source, options))
    except (OSError, DamageError):
        return False


def _splittable(raw: Source, found: Identified) -> bool:
    if found.dialect and found.codec:
        return not framing.shares_members(Members(raw, found.codec, release=False), found.dialect)
    return found.has_boundaries
