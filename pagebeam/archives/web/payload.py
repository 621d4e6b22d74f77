"""From the block of a web record to the body of a page, or the reason why it is none."""

import re
from typing import NamedTuple

from pagebeam.archives import sniff
from pagebeam.archives.faults import too_large
from pagebeam.archives.options import ReadOptions
from pagebeam.archives.web import codings
from pagebeam.archives.web.heads import Head
from pagebeam.archives.web.response import Response
from pagebeam.limits import MAX_BYTES
from pagebeam.media_types import HTML, PLAIN_TEXT, XHTML
from pagebeam.storage.byte_sources import Source
from pagebeam.storage.errors import DamageError

_RANGE = re.compile(rb"(\d{1,18})-(\d{1,18})/(\d{1,18})")
_HTML = {HTML, XHTML, "application/vnd.wap.xhtml+xml", "text/xhtml", "text/x-html"}
_TEXT = {PLAIN_TEXT: PLAIN_TEXT, "text/markdown": "text/markdown", "text/x-markdown": "text/markdown"}
_GENERIC = re.compile(r"$|.*(?:octet-stream|unknown)|application/(?:binary|http)$")
_SNIFFED = 1 << 16


class Body(NamedTuple):
    """A page's bytes, out of their transfer and content codings."""

    data: bytes
    media_type: str
    truncated: bool


def read_body(
    head: Head, response: Response, source: Source, start: int, length: int, options: ReadOptions
) -> Body | str:
    """Return the page in the block at `start`, or the reason to skip it. Only a page's block is read whole."""
    status, media_type, fields = response.status, response.media_type, response.fields
    if head.kind == b"revisit":
        return "record_type"
    if status is not None and not 200 <= status < 300:
        return "status"
    start, length = start + response.body_start, length - response.body_start

    declared = fields.get(b"content-encoding", b"") + fields.get(b"transfer-encoding", b"")
    is_extracted_text = head.kind == b"conversion" and media_type in ("", PLAIN_TEXT)
    if is_extracted_text:
        media_type = PLAIN_TEXT
    elif options.plain_text and media_type in _TEXT and (status or options.text_resources):
        media_type = _TEXT[media_type]
    elif media_type not in _HTML:
        if not _GENERIC.match(media_type):
            return "media_type"
        if length and not _starts_as_html(response.first[response.body_start :], declared):
            return "media_type"
        media_type = HTML
    if length > MAX_BYTES:
        raise too_large("the body")

    stored = source.read(start, length)
    data, whole = (stored, True) if is_extracted_text else codings.decode(stored, declared, MAX_BYTES)
    if len(data) > MAX_BYTES:
        raise too_large("the decompressed body")
    if not data:
        if not whole and length:
            raise DamageError("the body breaks off before any of it can be decoded", "content_encoding")
        return "empty"
    if sniff.is_other_media(data):
        return "media_type"
    truncated = head.truncated or not whole or (data is stored and _is_short(data, fields))
    truncated = truncated or (status == 206 and _is_part(fields))
    return Body(data, media_type, truncated)


def _starts_as_html(first: bytes, declared: bytes) -> bool:
    try:
        return sniff.is_html(codings.decode(first, declared, _SNIFFED)[0][:_SNIFFED])
    except DamageError:
        return False


def _is_short(data: bytes, fields: dict[bytes, bytes]) -> bool:
    """Return whether a body stops before its Content-Length. That is often wrong, so the page must look cut too."""
    stated = fields.get(b"content-length", b"").strip()[:18]
    return stated.isdigit() and int(stated) > len(data) and b"</html" not in data[-2048:].lower()


def _is_part(fields: dict[bytes, bytes]) -> bool:
    part = _RANGE.search(fields.get(b"content-range", b""))
    return part is not None and int(part[2]) - int(part[1]) + 1 < int(part[3])
