"""The status line and header of the HTTP response in a web record."""

import re
from functools import lru_cache
from typing import NamedTuple

from pagebeam.archives.web.heads import Head, url_text
from pagebeam.storage.byte_sources import Source
from pagebeam.storage.errors import DamageError

_STATUS_LINE = re.compile(rb"\s{0,8}(?:HTTP[^ \t\r\n]{0,8}|ICY)[ \t]+(\d{1,9})", re.IGNORECASE)
_HEAD_END = re.compile(rb"\n(?:\r{0,2}\n|(?=<))")  # some servers forget the blank line
_FIELD = re.compile(
    rb"\n(content-(?:type|encoding|length|range)|transfer-encoding|location)[ \t]*:([^\n]*+(?:\n[ \t][^\n]*+)*+)",
    re.IGNORECASE,
)
_MEDIA_TYPE = re.compile(rb"(?:^|,)[\s\"']*+(?:content-type: *)?([\w.+-]++/[\w.+-]++)")
_CHARSET = re.compile(rb"charset\s*+=[\s\"'\\]*+([\w.:+-]+)")
_LONGEST_CONTENT_TYPE = 4096
_MAX_HEADER = 1 << 20


class Response(NamedTuple):
    """What precedes the body in a record's block. A block without HTTP has no `status`, and the record's media type.

    `fields` holds, in lower case, those that say how to read the body. `header` is all fields, as they are stored.
    The body starts at `body_start` in `first`, the first bytes of the block.
    """

    status: int | None
    media_type: str
    charset: str | None
    fields: dict[bytes, bytes]
    location: bytes | None
    header: bytes
    first: bytes
    body_start: int

    def absolute_location(self, url: str | None) -> str | None:
        """Return the Location header as a browser at `url` resolves it, or None if it is missing or no URL."""
        if not self.location:
            return None
        import can_ada

        location = url_text(self.location)
        try:
            return (can_ada.parse(url) + location if url and can_ada.can_parse(url) else can_ada.parse(location)).href
        except ValueError:
            return None


def read_response(head: Head, first: bytes, source: Source, start: int, length: int) -> Response:
    """Parse the start of the block at `start`, whose `first` bytes are given."""
    status, location, header, body_start = None, None, b"", 0
    fields = {b"content-type": head.media_type.lower()}
    if head.kind in (b"response", b"revisit") or b"application/http" in fields[b"content-type"]:
        while line := _STATUS_LINE.match(first, body_start):
            end = _HEAD_END.search(first, line.end())
            if not end and len(first) < length:
                if len(first) > _MAX_HEADER // 4:
                    raise DamageError("the HTTP headers have no end")
                first = source.read(start, min(length, _MAX_HEADER))
                continue
            status, body_start = int(line[1]), end.end() if end else length
            header = first[max(line.end(), first.find(b"\n", line.end(), body_start)) : body_start]
            fields, location = _fields(header)
            if status >= 200 and fields:  # else an interim answer or a proxy's, which the real one may follow
                break
    media_type, charset = _parse_content_type(fields.get(b"content-type", b"")[:_LONGEST_CONTENT_TYPE])
    return Response(status, media_type, charset, fields, location, header, first, body_start)


@lru_cache(maxsize=256)  # a crawl holds few different ones
def _parse_content_type(value: bytes) -> tuple[str, str | None]:
    """Return the media type and the charset label. Of several Content-Type fields, the last that has one counts."""
    media_types = _MEDIA_TYPE.findall(value)
    charset = next(filter(None, map(_CHARSET.search, reversed(value.split(b",")))), None)
    return media_types[-1].decode() if media_types else "", charset[1].decode() if charset else None


def _fields(header: bytes) -> tuple[dict[bytes, bytes], bytes | None]:
    """Return the fields that describe the body, with repeated ones joined by commas, and the first Location."""
    fields: dict[bytes, bytes] = {}
    location = None
    for name, value in _FIELD.findall(header):
        name = name.lower()
        if name == b"location":
            location = location or value.strip()
        else:
            fields[name] = (fields[name][-256:] + b"," if name in fields else b"") + value.lower()
    return fields, location
