"""MAPI properties, in which both of Outlook's formats keep a message. The ids are those of [MS-OXPROPS]."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from enum import IntEnum

from pagebeam.charsets import decoding as charsets

UNICODE, STRING8, BINARY = 0x1F, 0x1E, 0x102  # types of value

_FILETIME_START = datetime(1601, 1, 1, tzinfo=UTC)
_LABELS = {
    874: "windows-874",
    1200: "utf-16le",
    10000: "macintosh",
    20127: "us-ascii",
    20866: "koi8-r",
    21866: "koi8-u",
    38598: "iso-8859-8-i",
    51932: "euc-jp",
    51949: "euc-kr",
    54936: "gb18030",
    65000: "utf-7",
    65001: "utf-8",
    **dict.fromkeys((50220, 50221, 50222), "iso-2022-jp"),
    **{28590 + part: f"iso-8859-{part}" for part in range(1, 16)},
}


class Id(IntEnum):
    """The properties that are read."""

    MESSAGE_CLASS = 0x001A
    SUBJECT = 0x0037
    SUBMIT_TIME = 0x0039
    AUTHOR_NAME = 0x0042
    AUTHOR_ADDRESS = 0x0065
    TRANSPORT_HEADERS = 0x007D
    RECIPIENT_TYPE = 0x0C15
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    DELIVERY_TIME = 0x0E06
    BODY = 0x1000
    RTF = 0x1009
    HTML = 0x1013
    MESSAGE_ID = 0x1035
    REFERENCES = 0x1039
    IN_REPLY_TO = 0x1042
    DISPLAY_NAME = 0x3001
    ADDRESS = 0x3003
    CREATION_TIME = 0x3007
    TOP_FOLDER = 0x35E0
    SHORT_FILE_NAME = 0x3704
    ATTACH_METHOD = 0x3705
    FILE_NAME = 0x3707
    MEDIA_TYPE = 0x370E
    SMTP_ADDRESS = 0x39FE
    INTERNET_CODE_PAGE = 0x3FDE
    CODE_PAGE = 0x3FFD
    SENDER_SMTP_ADDRESS = 0x5D01
    AUTHOR_SMTP_ADDRESS = 0x5D02


WANTED = frozenset(map(int, Id))


def charset_label(code_page: int) -> str | None:
    """Return the charset label of a Windows code page."""
    return _LABELS.get(code_page, f"cp{code_page}") if code_page else None


class Properties(dict[int, tuple[int, bytes]]):
    """The type and the stored bytes of each property, by its id."""

    def data(self, key: Id) -> bytes:
        return self[key][1] if key in self else b""

    def number(self, key: Id) -> int:
        return int.from_bytes(self.data(key)[:4], "little")

    def time(self, key: Id) -> datetime | None:
        """Return a time. Outlook writes the year 1601 or 4501 for none."""
        microseconds = int.from_bytes(self.data(key)[:8], "little") // 10
        is_set = 300 < microseconds / (365.25 * 86400e6) < 2800
        return _FILETIME_START + timedelta(microseconds=microseconds) if is_set else None

    def text(self, key: Id, label: str | None = None) -> str:
        """Return a string, or "" if it is absent. `label` names the charset of an eight-bit one."""
        kind, data = self.get(key, (UNICODE, b""))
        if kind == UNICODE:
            return data.decode("utf-16-le", "replace").rstrip("\0")
        return charsets.decode(data.rstrip(b"\0"), label=label, mail=True, markup=False).text


@dataclass(slots=True)
class StoredFile:
    """An attachment. `message` is the message that it is, where that can be opened."""

    properties: Properties
    size: int | None
    message: "StoredMessage | None" = None


@dataclass(slots=True)
class StoredMessage:
    """An item of a store, or a `.msg` file. `rtf` is its RTF body, decompressed, if it has no HTML one."""

    properties: Properties
    rtf: bytes = b""
    recipients: list[Properties] = field(default_factory=list)
    files: list[StoredFile] = field(default_factory=list)
