"""The headers of WARC and ARC records."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from pagebeam.storage.errors import DamageError

_BLANK_LINE = re.compile(rb"\n\r?\n")
_WARC_START = re.compile(rb"WARC/[01]\.\d\d?[ \t]*\r?\n(?=[\w-]{1,64}:)")
_WARC_FIELD = re.compile(
    rb"\n(warc-(?:type|target-uri|date|record-id|payload-digest|truncated|segment-number)|content-(?:type|length))"
    rb"[ \t]*:([^\n]*+(?:\n[ \t][^\n]*+)*+)",
    re.IGNORECASE,
)
# URL, address, date, media type, (in version 2: status, checksum, location, offset, file name), length.
# Old crawlers wrote junk for the address or the date, or swapped the two.
_IP = rb"\d{1,3}(?:\.\d{1,3}){3}"
_ARC_LINE = (
    rb"(?>([a-zA-Z][a-zA-Z0-9+.-]{1,15}:[^\n]{1,8192}?) (?:(\d{14}) %s|(?:%s|\S{0,64}(?= \d{12,18} )) (\S{1,32})) )"
    rb"([^\n]{0,4096}?)(?<= )(\d{1,18}) ?\r?\n"
) % (_IP, _IP)
_ARC_START = re.compile(_ARC_LINE)
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


@dataclass(slots=True)
class Head:
    """A record's header, of `size` bytes, before a block of `length` bytes. The other values are as written."""

    size: int
    length: int
    kind: bytes
    fields: dict[bytes, bytes]

    @property
    def media_type(self) -> bytes:
        return self.fields.get(b"content-type", b"")

    @property
    def truncated(self) -> bool:
        return b"warc-truncated" in self.fields or b"warc-segment-number" in self.fields

    @property
    def record_id(self) -> str | None:
        return self.fields.get(b"warc-record-id", b"").strip(b" \t\r\n<>").decode("utf-8", "replace") or None

    @property
    def payload_digest(self) -> str | None:
        return self.fields.get(b"warc-payload-digest", b"").strip().decode("latin-1") or None

    @property
    def url(self) -> str | None:
        return url_text(self.fields.get(b"warc-target-uri", b"")) or None

    @property
    def date(self) -> datetime | None:
        text = self.fields.get(b"warc-date", b"").strip().decode("latin-1").upper()
        if len(text) >= 10 and text[:14].isdigit():
            text = f"{text[:8]}T{text[8:14]}"
        elif len(text) in (4, 7):  # WARC 1.1 allows a year or a month alone
            text = f"{text}-01-01"[:10]
        try:
            date = datetime.fromisoformat(text)
            return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            return None


def url_text(written: bytes) -> str:
    """Return a header's URL as text. Bytes that are not UTF-8 are percent-encoded, as they go to a server."""
    url = written.strip().decode("utf-8", "surrogateescape")
    if url.startswith("<") and url.endswith(">"):
        url = url[1:-1]
    if not url.isprintable():
        url = _ESCAPED_BYTE.sub(lambda byte: f"%{ord(byte[0]) & 0xFF:02X}", re.sub(r"\r?\n[ \t]*", "", url))
        url = _CONTROL.sub(lambda control: f"%{ord(control[0]):02X}", url)
    return url


@dataclass(frozen=True, slots=True)
class Dialect:
    """How the records of WARC or of ARC are framed.

    `start` matches at a record's start. `next` finds one, `lead` bytes after the match. `end` follows a block.
    `parse` reads the header at the start of some bytes, and gives None if it does not end within them.
    """

    name: str
    start: re.Pattern[bytes]
    next: re.Pattern[bytes]
    lead: int
    end: re.Pattern[bytes]
    parse: Callable[[bytes], Head | None]

    def starts(self, data: bytes) -> bool:
        """Return whether a record starts here, perhaps after blank lines or a byte order mark."""
        if self.start.match(data):
            return True
        blank = BLANK.match(data, 0, 4096)
        return blank is not None and self.start.match(data, blank.end()) is not None


BLANK = re.compile(rb"(?:[\s\0]|\xef\xbb\xbf)++")


def _parse_warc(data: bytes) -> Head | None:
    blank = _BLANK_LINE.search(data)
    if _WARC_START.search(data, 1, blank.end() if blank else len(data)):
        raise DamageError("the record's header breaks off")
    if not blank:
        return None
    fields = {name.lower(): value for name, value in _WARC_FIELD.findall(data, 0, blank.start())}
    if b"content-length" not in fields and data.startswith((b"WARC-", b"Content-"), blank.end()):
        # ClueWeb09 has target URIs that end in a line break of their own.
        if not (blank := _BLANK_LINE.search(data, blank.end())):
            return None
        fields = {name.lower(): value for name, value in _WARC_FIELD.findall(data, 0, blank.start())}
    length, kind = fields.get(b"content-length", b"").strip(), fields.get(b"warc-type", b"").strip().lower()
    if not length.isdigit() or len(length) > 20:
        raise DamageError("the record's header has no valid Content-Length")
    if not kind:
        raise DamageError("the record's header has no WARC-Type")
    return Head(blank.end(), int(length), kind, fields)


def _parse_arc(data: bytes) -> Head | None:
    if not (line := _ARC_START.match(data)):
        return None
    kind = b"warcinfo" if line[1].startswith(b"filedesc:") else b"response"
    fields = {b"warc-target-uri": line[1], b"warc-date": line[2] or line[3], b"content-type": line[4]}
    return Head(line.end(), int(line[5]), kind, fields)


WARC = Dialect("WARC", _WARC_START, _WARC_START, 0, re.compile(rb"\r?\n\r?\n"), _parse_warc)
ARC = Dialect("ARC", _ARC_START, re.compile(rb"\n" + _ARC_LINE), 1, re.compile(rb"\r?\n"), _parse_arc)
