"""What format a file is in. Its bytes tell; its name only decides how hard to look when they start oddly."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from pagebeam.archives import compression, sniff
from pagebeam.archives.compression import Codec, Members
from pagebeam.archives.mail import maildir, mbox
from pagebeam.archives.mail.fields import FIELD, KNOWN_FIELD
from pagebeam.archives.sources import Slice, Source, Stream
from pagebeam.archives.web.heads import ARC, WARC, Dialect
from pagebeam.limits import MAX_BYTES

_HEAD = 1 << 16
_SUFFIX = re.compile(r"\.(warc|wet|wat|arc|mbox|mbx|eml|mht|mhtml|[sx]?html?)(?:\.(?:gz|zstd?|open))*$", re.IGNORECASE)
_FIELD = re.compile(FIELD)
_EMLX = re.compile(rb"(\d{1,10}) *\r?\n")
_TELLING_FIELDS = {b"from", b"to", b"subject", b"received", b"return-path", b"message-id", b"mime-version"}
_HINTS = (
    (b"!BDN", "an Outlook PST file: export it as mbox"),
    (b"\xd0\xcf\x11\xe0", "an Outlook .msg file or another Office document: save mail as .eml"),
    ((b"BZh", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!", b"\x04\x22\x4d\x18"), "compressed, but not by gzip, zstd or zip"),
    ((b"\xff\xfe", b"\xfe\xff"), "UTF-16 or UTF-32 text: save it as UTF-8"),
    (b"version https://git-lfs", "a Git LFS pointer: fetch the file itself"),
    (b"%PDF", "a PDF document"),
)


class Kind(Enum):
    WEB = auto()
    MBOX = auto()
    MESSAGE = auto()
    HTML = auto()
    ZIP = auto()
    TAR = auto()
    COMPRESSED = auto()  # once more, inside the first compression
    EMPTY = auto()
    UNKNOWN = auto()


@dataclass(frozen=True, slots=True)
class Format:
    """`head` is the file's first bytes, decompressed by `codec`. A WEB file has a `dialect`."""

    kind: Kind
    head: bytes
    codec: Codec | None = None
    dialect: Dialect | None = None

    @property
    def has_boundaries(self) -> bool:
        """Whether reading can start in the middle of the file."""
        if self.dialect and self.codec:
            return True
        return self.kind in (Kind.WEB, Kind.MBOX) and not self.codec


def identify(raw: Source, name: str) -> Format:
    """Raises DamageError for compressed data of which nothing can be made."""
    codec = compression.codec_of(raw)
    source = raw
    if codec:
        members = Members(raw, codec, release=False)
        source = Stream(iter(lambda: members.chunk(_HEAD // 16), b""))
    head = source.read(0, _HEAD)
    suffix = found[1].lower() if (found := _SUFFIX.search(name.partition("?")[0][-40:])) else ""

    if WARC.starts(head):
        return Format(Kind.WEB, head, codec, WARC)
    if head.lstrip().startswith(b"filedesc:") or (
        (line := ARC.start.match(head)) and head.startswith(b"HTTP/", line.end())
    ):
        return Format(Kind.WEB, head, codec, ARC)
    if (kind := _kind(head, name, suffix)) is not Kind.UNKNOWN:
        return Format(kind, head, codec)
    if damaged := _past_damage(raw, codec, head, suffix, broken=bool(codec and source.damage)):
        return damaged
    if codec and source.damage and len(head) < 1024:
        raise source.damage
    return Format(Kind.UNKNOWN if head else Kind.EMPTY, head, codec)


def _kind(head: bytes, name: str, suffix: str) -> Kind:
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return Kind.ZIP
    if b"\0" in head[:512]:
        from pagebeam.archives.containers import is_tar  # tarfile and zipfile are slow to import

        if is_tar(head):
            return Kind.TAR
    if head.startswith((compression.GZIP_MAGIC, compression.ZSTD_MAGIC)):
        return Kind.COMPRESSED
    if sniff.is_html(head):
        return Kind.HTML
    text = head.replace(b"\r", b"\n") if has_bare_returns(head) else head
    start, in_maildir = mbox.first_line(text), maildir.folder_of(name) is not None
    if mbox.is_separator(text, start) or (suffix in ("mbox", "mbx") and text.startswith(b"From ", start)):
        return Kind.MESSAGE if in_maildir and maildir.is_delivered(name) else Kind.MBOX
    if _is_message(text[message_extent(text)[0] :], expected=in_maildir or suffix in ("eml", "mht", "mhtml", "mbox")):
        return Kind.MBOX if suffix in ("mbox", "mbx") else Kind.MESSAGE
    if "htm" in suffix and suffix != "mhtml" and head:
        return Kind.HTML if sniff.holds_document(head) or not sniff.is_binary(head) else Kind.UNKNOWN
    return Kind.UNKNOWN


def has_bare_returns(head: bytes) -> bool:
    """Whether lines end in CR alone, as on the classic Mac OS."""
    return b"\r" in head and b"\n" not in head


def message_extent(head: bytes) -> tuple[int, int | None]:
    """The start of a lone message, and its length where the first line states it, as in Apple Mail's .emlx."""
    if stated := _EMLX.match(head):
        return stated.end(), int(stated[1])
    start = mbox.first_line(head)
    return head.find(b"\n", start) + 1 if head.startswith((b"From ", b">From "), start) else start, None


def _is_message(text: bytes, expected: bool) -> bool:
    header = text.partition(b"\n\n")[0].partition(b"\n\r\n")[0]
    names = {name.lower() for name in KNOWN_FIELD.findall(header)}
    if expected:
        return bool(names)
    return _FIELD.match(text) is not None and len(names) > 1 and bool(names & _TELLING_FIELDS)


def _past_damage(raw: Source, codec: Codec | None, head: bytes, suffix: str, broken: bool) -> Format | None:
    """The format of a file whose first record is damaged, by the records after it."""
    dialect = ARC if suffix == "arc" else WARC
    expected = suffix in ("warc", "wet", "wat", "arc")
    if expected or broken:
        near = Slice(raw, 0, MAX_BYTES)
        if codec is None and not head:
            return None
        if (not codec and near.search(dialect.next, 0)[1] and not sniff.is_binary(head[:4])) or (
            codec and dialect.next.search(head)
        ):
            return Format(Kind.WEB, head, codec, dialect)
        from pagebeam.archives import zstandard

        for likely in [codec] if codec else [compression.GZIP, zstandard.codec()]:
            if compression.find_member(near, likely, 1, dialect.starts)[1]:
                return Format(Kind.WEB, head, likely, dialect)
        if not codec and near.search(dialect.next, 0)[1]:
            return Format(Kind.WEB, head, None, dialect)
    elif suffix in ("mbox", "mbx") and any(
        mbox.is_separator(head, m.end()) for m in re.finditer(rb"\n(?=From )", head)
    ):
        return Format(Kind.MBOX, head, codec)
    return None


def describe_unknown(head: bytes) -> str:
    hint = next((f"; it is {hint}" for magic, hint in _HINTS if head.startswith(magic)), "")
    return f"this is not a WARC, ARC, WACZ, mbox, mail, MHTML or HTML file, nor a zip or tar file of them{hint}"
