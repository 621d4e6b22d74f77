"""JSON Lines: one object a line. A line belongs to the byte range in which it starts."""

import codecs
import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import orjson

from pagebeam.archives.faults import failure, too_large
from pagebeam.archives.opened import Opened, Sample
from pagebeam.archives.options import ReadOptions
from pagebeam.archives.record import Item
from pagebeam.archives.tables import columns
from pagebeam.errors import LimitError
from pagebeam.limits import MAX_BYTES
from pagebeam.storage.byte_sources import CHUNK, ReturnsAsNewlines, Source
from pagebeam.storage.errors import DamageError

_LINE_END = re.compile(rb"\n")
_BLANK = re.compile(rb"(?:\s|\xef\xbb\xbf)*+\Z")
_SURROGATE = re.compile("[\ud800-\udfff]")
_READ_SIZE = CHUNK // 4
_ROWS_SAMPLED, _BYTES_SAMPLED = 10_000, 2 * CHUNK


class Line(NamedTuple):
    """The bytes from `start` to `end`, where the next line starts. `data` is None if it is past the limit."""

    start: int
    end: int
    data: bytes | None


def has_pages(sample: Sample) -> bool:
    """Return whether one of the first rows has the HTML column."""
    return columns.find_column(sample.options.html_column, first_keys(sample.source, sample.options)) is not None


def first_keys(source: Source, options: ReadOptions) -> list[str]:
    """Return the keys of the first rows. It stops looking once it has seen those that the options need."""
    keys: dict[str, Any] = {}
    source = _with_newlines(source)
    required = columns.required_columns(options)
    for line in islice(lines(source, 0, release=False), _ROWS_SAMPLED):
        try:
            keys |= dict.fromkeys(parse(line))
        except (DamageError, LimitError):  # such as a first row that is still being written
            start = source.read(line.start, _READ_SIZE).partition(b"\n")[0] if line.start >= source.earliest else b""
            if start.removeprefix(codecs.BOM_UTF8).startswith(b"{"):
                keys |= {name: None for name in required if b'"%s":' % name.encode() in start}
        if line.end > _BYTES_SAMPLED or all(columns.find_column(name, keys) for name in required):
            break
    return list(keys)


def read(file: Opened) -> Iterator[Item]:
    """Yield an item for each line that starts in the span and is not blank."""
    span, options, source = file.span, file.options, _with_newlines(file.source)
    columns.check_columns(options, first_keys(file.source, options))
    span.started = span.start
    if not span.exact:
        line_end, found = source.search(_LINE_END, span.start - 1)
        span.started = line_end + found
    span.stopped = span.started
    for line in lines(source, span.started):
        if line.start >= span.end:
            return
        length = line.end - line.start
        try:
            row = parse(line)
            html, url, row_id = (name and row[name] for name in columns.columns_of(options, row))
            item = columns.row_item(html, url, row_id, file.name, line.start, length)
        except (DamageError, LimitError) as error:
            if span.growing and not source.read(line.end - 1, 1).endswith(b"\n"):
                return
            item = failure(error, file.name, line.start, length)
        span.current, span.stopped = line.start, line.end
        if line.data is None or not _BLANK.match(line.data):
            yield item


def _with_newlines(source: Source) -> Source:
    """Return the source with LF at the ends of its lines, if they end in CR alone."""
    start = source.read(0, _READ_SIZE)
    return ReturnsAsNewlines(source) if b"}\r{" in start and b"\n" not in start else source


def lines(source: Source, at: int, *, release: bool = True) -> Iterator[Line]:
    """Yield each line from `at` on, with its line end. No more than one line and one chunk are held."""
    start = at
    pieces: list[bytes] = []
    while chunk := source.read(at, _READ_SIZE):
        taken = 0
        while end := chunk.find(b"\n", taken) + 1:
            pieces.append(chunk[taken:end])
            yield Line(start, at + end, b"".join(pieces) if at + end - start <= MAX_BYTES else None)
            start, taken, pieces = at + end, end, []
        at += len(chunk)
        if at - start <= MAX_BYTES:
            pieces.append(chunk[taken:])
        elif not release:  # the caller wants to read these bytes again, and a stream can keep no more
            break
        if release:
            source.release(at - 1)
    if at > start:
        yield Line(start, at, b"".join(pieces) if at - start <= MAX_BYTES else None)


def parse(line: Line) -> dict[str, Any]:
    """Return the object on a line. That of a blank line, or of `null`, is empty."""
    if line.data is None:
        raise too_large("the line")
    if _BLANK.match(line.data):
        return {}
    try:
        row = orjson.loads(line.data)
    except orjson.JSONDecodeError:
        row = _parse_leniently(line.data)
    if not isinstance(row, dict | None):
        raise DamageError("the line is no JSON object")
    return row or {}


def _parse_leniently(data: bytes) -> Any:
    """Accept a byte order mark, and what Python writes though JSON forbids it: NaN and half of a surrogate pair."""
    try:
        row = json.loads(data.decode("utf-8-sig"), strict=False)
    except (ValueError, RecursionError) as error:
        wrong = "UTF-8" if isinstance(error, UnicodeError) else "JSON"
        reason = "damaged" if data.endswith(b"\n") else "cut_short"
        raise DamageError(f"the line is not valid {wrong}: {error}", reason) from None
    if not isinstance(row, dict):
        return row
    return {key: _SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value for key, value in row.items()}
