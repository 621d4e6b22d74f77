"""From the block of a web record to the body of a page, or the reason why it is none."""

import re
from typing import NamedTuple

from pagebeam.archives import sniff
from pagebeam.archives.faults import too_large
from pagebeam.archives.record import Skip
from pagebeam.archives.web import codings
from pagebeam.archives.web.heads import Head
from pagebeam.limits import MAX_BYTES
from pagebeam.storage.byte_sources import Source
from pagebeam.storage.errors import DamageError

PAGE_KINDS = (b"response", b"resource", b"conversion")
RECORD_TYPE, STATUS, MEDIA_TYPE, EMPTY = map(Skip, ("record_type", "status", "media_type", "empty"))

_STATUS_LINE = re.compile(rb"\s{0,8}(?:HTTP[^ \t\r\n]{0,8}|ICY)[ \t]+(\d{1,9})", re.IGNORECASE)
_HEAD_END = re.compile(rb"\n(?:\r{0,2}\n|(?=<))")  # some servers forget the blank line
_FIELD = re.compile(
    rb"\n(content-(?:type|encoding|length|range)|transfer-encoding)[ \t]*:([^\n]*+(?:\n[ \t][^\n]*+)*+)", re.IGNORECASE
)
_MEDIA_TYPE = re.compile(rb"(?:^|,)[\s\"']*+(?:content-type: *)?([\w.+-]++/[\w.+-]++)")
_CHARSET = re.compile(rb"charset\s*+=[\s\"'\\]*+([\w.:+-]+)")
_RANGE = re.compile(rb"(\d{1,18})-(\d{1,18})/(\d{1,18})")
_HTML = {b"text/html", b"application/xhtml+xml", b"application/vnd.wap.xhtml+xml", b"text/xhtml", b"text/x-html"}
_GENERIC = re.compile(rb"$|.*(?:octet-stream|unknown)|application/(?:binary|http)$")
_SNIFFED = 1 << 16


class Body(NamedTuple):
    data: bytes
    media_type: str
    charset: str | None
    status: int | None
    truncated: bool


def read_body(head: Head, first: bytes, source: Source, start: int, length: int) -> Body | Skip:
    """The page in the block at `start`, whose `first` bytes are given. Only a page's block is read whole."""
    if head.kind not in PAGE_KINDS:
        return RECORD_TYPE
    status, fields, skipped = None, {b"content-type": head.media_type.lower()}, 0
    if head.kind == b"response" or b"application/http" in fields[b"content-type"]:
        while line := _STATUS_LINE.match(first, skipped):
            end = _HEAD_END.search(first, line.end())
            if not end and len(first) < length:
                if len(first) > 4 * _SNIFFED:
                    raise DamageError("the HTTP headers have no end")
                first = source.read(start, min(length, 16 * _SNIFFED))
                continue
            status, skipped = int(line[1]), end.end() if end else length
            fields = _fields(first, line.end(), skipped)
            if status >= 200 and fields:  # else an interim answer or a proxy's, which the real one may follow
                break
        if status is not None and not 200 <= status < 300:
            return STATUS
    start, length = start + skipped, length - skipped

    label = fields.get(b"content-type", b"")
    media_type = (_MEDIA_TYPE.findall(label) or [b""])[-1]
    declared = fields.get(b"content-encoding", b"") + fields.get(b"transfer-encoding", b"")
    if head.kind == b"conversion" and media_type in (b"", b"text/plain"):
        media_type = b"text/plain"
    elif media_type not in _HTML:
        if not _GENERIC.match(media_type):
            return MEDIA_TYPE
        if length and not _starts_as_html(first[skipped:], declared):
            return MEDIA_TYPE
        media_type = b"text/html"
    if length > MAX_BYTES:
        raise too_large("the body")

    stored = source.read(start, length)
    data, whole = (stored, True) if media_type == b"text/plain" else codings.decode(stored, declared, MAX_BYTES)
    if len(data) > MAX_BYTES:
        raise too_large("the decompressed body")
    if not data:
        if not whole and length:
            raise DamageError("the body breaks off before any of it can be decoded", "content_encoding")
        return EMPTY
    if sniff.is_other_media(data):
        return MEDIA_TYPE
    charset = next(filter(None, map(_CHARSET.search, reversed(label.split(b",")))), None)  # the last header's
    truncated = head.truncated or not whole or (data is stored and _is_short(data, fields))
    truncated = truncated or (status == 206 and _is_part(fields))
    return Body(data, media_type.decode(), charset[1].decode() if charset else None, status, truncated)


def _fields(data: bytes, start: int, end: int) -> dict[bytes, bytes]:
    fields: dict[bytes, bytes] = {}
    for name, value in _FIELD.findall(data, start, end):
        name = name.lower()
        fields[name] = (fields[name][-256:] + b"," if name in fields else b"") + value.lower()
    return fields


def _starts_as_html(first: bytes, declared: bytes) -> bool:
    try:
        return sniff.is_html(codings.decode(first, declared, _SNIFFED)[0][:_SNIFFED])
    except DamageError:
        return False


def _is_short(data: bytes, fields: dict[bytes, bytes]) -> bool:
    """Whether a body stops before its Content-Length. The header is often wrong, so the page must look cut too."""
    stated = fields.get(b"content-length", b"").strip()[:18]
    return stated.isdigit() and int(stated) > len(data) and b"</html" not in data[-2048:].lower()


def _is_part(fields: dict[bytes, bytes]) -> bool:
    part = _RANGE.search(fields.get(b"content-range", b""))
    return part is not None and int(part[2]) - int(part[1]) + 1 < int(part[3])
