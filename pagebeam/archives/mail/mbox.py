"""Where each message of an mbox starts and ends, in all the format's variants."""

import re
from collections.abc import Iterator

from pagebeam.archives.faults import failure
from pagebeam.archives.mail import mime
from pagebeam.archives.mail.fields import FIELD, KNOWN_FIELD
from pagebeam.archives.mail.message import mail_record
from pagebeam.archives.record import Failure, Record
from pagebeam.archives.span import Span
from pagebeam.errors import LimitError
from pagebeam.storage.byte_sources import CHUNK, LOOKAHEAD, Source
from pagebeam.storage.errors import DamageError

_FROM_LINE = re.compile(rb"From [^\n]{0,1000}+\n(?:>From [^\n]{0,1000}+\n)?")
_DATED = re.compile(rb"From (?:\S*+|\S++ at \S++|\"[^\"]*+\"\S*+) ++[A-Z][a-z]{2},? .{4,16} \d\d?:\d\d")
_FIELD = re.compile(FIELD)
_TWO_FIELDS = re.compile(rb"(?:" + FIELD + rb"){2,40}+")
_CONTENT_LENGTH = re.compile(rb"\nContent-[Ll]ength:[ \t]*+(\d{1,8})\s")
_BLANK_LINE = re.compile(rb"\n\r?\n")
_LEADING = re.compile(rb"(?:\xef\xbb\xbf)?[\s\0]*+")


def is_separator(data: bytes, at: int) -> bool:
    """Return whether the line at `at` starts a message. Not every writer escapes `From ` in a body."""
    if not (line := _FROM_LINE.match(data, at)):
        return False
    end = at + LOOKAHEAD - 64
    if _DATED.match(data, at, line.end()):
        if _FIELD.match(data, line.end(), end):
            return True
        header = data[line.end() - 1 : line.end() + 512]  # its first line may be broken
        return KNOWN_FIELD.search(_BLANK_LINE.split(header, 1)[0]) is not None
    fields = _TWO_FIELDS.match(data, line.end(), end)
    return bool(fields and KNOWN_FIELD.search(data, line.end(), fields.end()))


def first_line(head: bytes) -> int:
    """Return the position past a byte order mark and blank lines."""
    leading = _LEADING.match(head)
    return leading.end() if leading else 0


def read(source: Source, name: str, span: Span) -> Iterator[Record | Failure]:
    """Yield the messages that start in the span."""
    if span.exact:
        span.started = span.start
        at = span.start + (0 if span.start else first_line(source.read(0, 4 * LOOKAHEAD)))
    else:
        span.started = at = _Extent(source, span.start - 1).finish()
    while at < span.end and (head := source.read(at, 2 * LOOKAHEAD)):
        line = _FROM_LINE.match(head)
        extent = _Extent(source, at + (line.end() if line else 0), _stated_end(source, at, head))
        item: Record | Failure
        try:
            if not line and not KNOWN_FIELD.search(head.partition(b"\n\n")[0].partition(b"\n\r\n")[0]):
                raise DamageError(f"these bytes are no message: {head[:24]!r}")
            root = mime.parse(extent.chunks, escaped=True)
            if extent.last and source.damage:
                raise source.damage
            item = mail_record(root, name, at, extent.finish() - at)
        except (DamageError, LimitError) as error:
            item = failure(error, name, at, extent.finish() - at)
        if span.growing and extent.last:
            break
        yield item
        at = extent.finish()
    span.stopped = at


def _stated_end(source: Source, at: int, head: bytes) -> int:
    """Return where Content-Length ends the message if the next one starts there, or else 0."""
    blank = _BLANK_LINE.search(head)
    if not blank or not (stated := _CONTENT_LENGTH.search(head, 0, blank.end())) or int(stated[1]) > 32 * CHUNK:
        return 0
    end = at + blank.end() + int(stated[1])
    data = source.read(end - 1, LOOKAHEAD)
    rest = data[1:5].lstrip(b"\r\n")
    return end - 1 if data and ((len(data) < 5 and not rest) or is_separator(data, len(data[:5]) - len(rest))) else 0


class _Extent:
    """The bytes from `at` up to the next separator that lies past `not_before`."""

    def __init__(self, source: Source, at: int, not_before: int = 0) -> None:
        self._end, self.last = at, False
        self.chunks = self._read(source, not_before)

    def _read(self, source: Source, not_before: int) -> Iterator[bytes]:
        step = LOOKAHEAD
        while True:
            source.release(self._end - 1)
            data = source.read(self._end, step + LOOKAHEAD)
            self.last = len(data) < step + LOOKAHEAD
            size = len(data) if self.last else step
            found = max(0, not_before - self._end)
            while (found := data.find(b"\nFrom ", found, size + 5) + 1) and not is_separator(data, found):
                pass
            if found:
                self._end, self.last = self._end + found, False
                # The blank line before a separator belongs to the mbox.
                yield data[: found - (2 if data.endswith(b"\n\r\n", 0, found) else data.endswith(b"\n\n", 0, found))]
                return
            self._end += size
            yield data[:size]
            if self.last:
                return
            step = min(4 * step, CHUNK)

    def finish(self) -> int:
        """Return the position of the next message, or of the end."""
        for _ in self.chunks:
            pass
        return self._end
