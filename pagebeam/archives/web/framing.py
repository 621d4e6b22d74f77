"""Where each record of a WARC or ARC file starts and ends, also when its stated length is wrong."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from pagebeam.archives import compression
from pagebeam.archives.compression import Codec, Members
from pagebeam.archives.faults import failure
from pagebeam.archives.headers import Headers
from pagebeam.archives.options import DEFAULT_OPTIONS, ReadOptions
from pagebeam.archives.record import Fetch, Item, Record, Skip
from pagebeam.archives.span import Span
from pagebeam.archives.web import payload
from pagebeam.archives.web.heads import BLANK, Dialect, Head
from pagebeam.archives.web.response import Response, read_response
from pagebeam.errors import LimitError
from pagebeam.storage.byte_sources import CHUNK, LOOKAHEAD, Source, Stream
from pagebeam.storage.errors import DamageError

_PEEK = LOOKAHEAD  # holds the headers of nearly every record and of its HTTP response
_SLACK = 16  # writers miscount by a line end or two
_NOT_BLANK = re.compile(rb"[^\s\0]")
_FETCH_KINDS = {b"response": "response", b"revisit": "revisit", b"resource": "resource"}
_KINDS_TO_READ = {*_FETCH_KINDS, b"conversion"}
_VALID_STATUSES = range(100, 1000)
_OTHER_RECORD = Skip("record_type")


@dataclass(slots=True)
class _Frame:
    """A record, or a damaged stretch, that ends at `end`. The next one starts at `next`, unless this is the `last`.

    The `outcome` is a page's body, the reason for a skip, or an error.
    """

    head: Head | None
    outcome: payload.Body | str | DamageError | LimitError
    end: int
    next: int
    last: bool
    response: Response | None = None

    def item(self, name: str, offset: int | None, length: int | None, index: int = 0) -> Item:
        """Return what a reader yields for this frame."""
        head, outcome, response = self.head, self.outcome, self.response
        if isinstance(outcome, str) and not response:
            return _OTHER_RECORD
        if head is None:
            assert isinstance(outcome, Exception)
            return failure(outcome, name, offset, length)
        url, date, fetch = head.url, head.date, None
        if kind := _FETCH_KINDS.get(head.kind):
            status = media_type = location = None
            robots = tuple(Headers(response.header).get_all("x-robots-tag")) if response else ()
            if response:
                status = response.status if response.status and response.status in _VALID_STATUSES else None
                location = response.absolute_location(url)
                media_type = None if response.media_type in ("", "application/http") else response.media_type
            digest = head.payload_digest
            fetch = Fetch(url, date, kind, status, media_type, location, digest, name, offset, length, robots)
        if isinstance(outcome, str):
            return Skip(outcome, fetch)
        if isinstance(outcome, Exception):
            return replace(failure(outcome, name, offset, length, head.record_id, url), fetch=fetch)
        assert response
        return Record(
            outcome.data,
            url,
            response.charset,
            content_type=outcome.media_type,
            record_id=head.record_id,
            fetched_at=date,
            status=response.status,
            truncated=outcome.truncated,
            source=name,
            offset=offset,
            length=length,
            index=index,
            headers=Headers(response.header),
            fetch=fetch,
        )


def read_plain(source: Source, dialect: Dialect, name: str, span: Span, options: ReadOptions) -> Iterator[Item]:
    """Yield the records of an uncompressed file that start in the span."""
    if span.exact:
        span.started = span.start
        at, more = _skip_blank(source, span.start)
    else:
        at, more = _find(source, dialect, span.start)
        span.started = at
    while more and at < span.end:
        frame = _frame(source, dialect, at, options)
        if span.growing and frame.last and isinstance(frame.outcome, DamageError):
            break
        span.current = at
        yield frame.item(name, at, frame.end - at)
        at, more = frame.next, not frame.last
    span.stopped = at


def read_compressed(
    raw: Source, codec: Codec, dialect: Dialect, name: str, span: Span, options: ReadOptions
) -> Iterator[Item]:
    """Yield the records of a compressed file whose members start in the span."""
    span.started = span.start if span.exact else compression.find_member(raw, codec, span.start, dialect.starts)[0]
    runs = _Runs(raw, codec, dialect, span.started)
    while runs.more and runs.next < span.end:
        offset, stream, index = runs.next, Stream(runs.chunks()), 0
        span.current = offset
        at, more = _skip_blank(stream, 0)
        frame = _Frame(None, "empty", 0, 0, True)
        while more:
            frame = _frame(stream, dialect, at, options, checked=not index)
            if more := not frame.last:
                # Records that share a member have no place of their own: `offset` and `index` only tell them apart.
                yield frame.item(name, offset or None, None, index)
                at, index = frame.next, index + 1
        if stream.damage:
            runs.recover()
            if index and not isinstance(frame.outcome, DamageError):
                yield frame.item(name, offset or None, None, index)
                frame.head = None
            frame.outcome = stream.damage
        if span.growing and not runs.more and not index and isinstance(frame.outcome, DamageError):
            span.stopped = offset
            return
        if index:
            yield frame.item(name, offset or None, None, index)
        elif frame.head or isinstance(frame.outcome, DamageError):
            yield frame.item(name, offset, runs.end - offset)
    span.stopped = runs.next


def shares_members(members: Members, dialect: Dialect) -> bool:
    """Return whether the first member holds several records, as in a file that was compressed as one stream."""
    data = b""
    with suppress(DamageError):  # what comes before a cut can tell
        data = members.chunk(4 * CHUNK)
        while len(data) < 4 * CHUNK and not members.between:
            data += members.chunk(within=True)
    source = Stream(iter([data]))
    return not _frame(source, dialect, _skip_blank(source, 0)[0]).last


class _Runs:
    """A compressed file as runs: a member that starts a record, with the members after it that start none.

    So a wrong length cannot reach into the next record, and a record may still span members. `end` is where the
    last run ended, and `next` where the one after it starts, if there are `more`.
    """

    def __init__(self, raw: Source, codec: Codec, dialect: Dialect, at: int) -> None:
        self._raw, self._codec, self._dialect = raw, codec, dialect
        self._restart(at)

    def _restart(self, at: int) -> None:
        self._members, self.end = Members(self._raw, self._codec, at), at
        self._look()

    def _look(self) -> None:
        """Read the start of the next member. One that starts no record is read on, in case it is damaged."""
        members = self._members
        self._first: bytes | DamageError
        try:
            first = members.chunk()
            while not (starts := self._dialect.starts(first)) and not members.between and len(first) < 4 * CHUNK:
                first += members.chunk(within=True)
            self._first, self._goes_on = first, bool(first) and not starts
        except DamageError as damage:
            self._first, self._goes_on = damage, False
        self.next, self.more = members.start, bool(self._first)

    def chunks(self) -> Iterator[bytes]:
        while True:
            if isinstance(self._first, DamageError):
                raise self._first
            yield self._first
            while not self._members.between:
                yield self._members.chunk(within=True)
            self.end = self._members.end
            self._look()
            if not self._goes_on:
                return

    def recover(self) -> None:
        """Go on at the next member that starts a record."""
        after = self._members.after_damage
        self._restart(compression.find_member(self._raw, self._codec, after, self._dialect.starts)[0])


def _frame(
    source: Source, dialect: Dialect, at: int, options: ReadOptions = DEFAULT_OPTIONS, checked: bool = False
) -> _Frame:
    """Read the record at `at`. `checked` says that the source is one checksummed member, which starts with it."""
    source.release(at)
    data = source.read(at, _PEEK)
    head = None
    try:
        if not dialect.start.match(data):
            raise DamageError(f"these bytes are no {dialect.name} record: {data[:24]!r}")
        if (head := dialect.parse(data)) is None and (head := dialect.parse(data := source.read(at, CHUNK))) is None:
            raise DamageError("the record's header has no end", "damaged" if len(data) == CHUNK else "cut_short")
    except DamageError as damage:
        after, more = _find(source, dialect, at + 1)
        return _Frame(None, damage, after, after, not more)

    start = at + head.size
    end = start + head.length
    tail = source.read(end - 1, 64)  # from the block's last byte, to learn that it is there
    after, more = _skip_blank(source, end, tail[1:])
    if not tail or (more and not dialect.start.match(source.read(after, _PEEK))):
        found, any_more = _find(source, dialect, start)
        if found < end or not dialect.end.match(tail, 1):  # else the record is whole, and the damage comes after it
            closed = found - 4 >= max(start, source.earliest) and source.read(found - 4, 4) == b"\r\n\r\n"
            near = abs(found - end) <= _SLACK and (any_more or found >= end)
            if not (near or (checked and closed and not any_more)):
                return _Frame(head, _wrong_length(head, found > end, any_more), found, found, not any_more)
            end, after, more = found - 4 * closed, found, any_more
    frame = _Frame(head, "record_type", end, after, not more)
    if head.kind in _KINDS_TO_READ:
        try:
            first = data[head.size : end - at]
            if len(first) < min(end - start, 4096) and start >= source.earliest:
                first = source.read(start, min(end - start, _PEEK))
            frame.response = read_response(head, first, source, start, end - start)
            frame.outcome = payload.read_body(head, frame.response, source, start, end - start, options)
        except (DamageError, LimitError) as error:
            frame.outcome = error
    return frame


def _wrong_length(head: Head, longer: bool, more: bool) -> DamageError:
    if longer:
        return DamageError(f"the record goes on past its stated length of {head.length} bytes")
    if more:
        return DamageError(f"the next record starts inside this one's stated length of {head.length} bytes")
    return DamageError(f"the data ends inside this record of {head.length} bytes", "cut_short")


def _skip_blank(source: Source, at: int, data: bytes | None = None) -> tuple[int, bool]:
    """Return the position of the next byte that is not blank, or of the end, and whether there is such a byte."""
    if data is None:
        data = source.read(at, 63)
    blank = BLANK.match(data)
    size = blank.end() if blank else 0
    if size == 63:
        return source.search(_NOT_BLANK, at + size)
    return at + size, size < len(data)


def _find(source: Source, dialect: Dialect, at: int) -> tuple[int, bool]:
    at, found = source.search(dialect.next, max(0, at - dialect.lead))
    return at + dialect.lead * found, found
