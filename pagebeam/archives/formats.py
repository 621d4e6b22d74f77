"""What format a file is in. Its bytes tell; its name only decides how hard to look when they start oddly."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from pagebeam.archives import compression, sniff
from pagebeam.archives.compression import Codec, Members
from pagebeam.archives.web.heads import ARC, WARC, Dialect
from pagebeam.limits import MAX_BYTES
from pagebeam.storage.byte_sources import Slice, Source, Stream

_HEAD = 1 << 16
_SUFFIX = re.compile(
    r"\.(warc|wet|wat|arc|wacz|zip|tar|mbox|mbx|emlx?|mht|mhtml|[sx]?html?)(?:\.(?:gz|zstd?|open))*$", re.IGNORECASE
)
_HINTS = (
    (b"!BDN", "an Outlook PST file: export it as mbox"),
    (b"\xd0\xcf\x11\xe0", "an Outlook .msg file or another Office document: save mail as .eml"),
    ((b"BZh", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!", b"\x04\x22\x4d\x18"), "compressed, but not by gzip, zstd or zip"),
    ((b"\xff\xfe", b"\xfe\xff"), "UTF-16 or UTF-32 text: save it as UTF-8"),
    (b"version https://git-lfs", "a Git LFS pointer: fetch the file itself"),
    ((b"WARC/1.0\r\r", b"WARC/1.1\r\r"), "a WARC file whose line ends were converted: copy it again, as binary"),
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
    suspect = suffix in ("warc", "wet", "wat", "arc") or (codec and source.damage)
    if suspect and (damaged := _past_damage(raw, codec, head, ARC if suffix == "arc" else WARC)):
        return damaged
    if codec and source.damage and len(head) < 1024:
        raise source.damage
    return Format(Kind.UNKNOWN if head else Kind.EMPTY, head, codec)


def _kind(head: bytes, name: str, suffix: str) -> Kind:
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")) or (suffix in ("zip", "wacz") and b"PK\x03\x04" in head):
        return Kind.ZIP
    if b"\0" in head[:1024]:
        from pagebeam.archives.containers import is_tar  # tarfile and zipfile are slow to import

        if is_tar(head) or (suffix == "tar" and b"ustar" in head):
            return Kind.TAR
    if head.startswith((compression.GZIP_MAGIC, compression.ZSTD_MAGIC)):
        return Kind.COMPRESSED
    if sniff.is_html(head):
        return Kind.HTML
    from pagebeam.archives.mail import reading as mail  # its many patterns are slow to compile

    if mail.is_mbox(head, name, suffix):
        return Kind.MBOX
    if mail.is_message(head, name, suffix):
        return Kind.MESSAGE
    if "htm" in suffix and suffix != "mhtml" and head:
        return Kind.HTML if sniff.holds_document(head) or not sniff.is_binary(head) else Kind.UNKNOWN
    return Kind.UNKNOWN


def _past_damage(raw: Source, codec: Codec | None, head: bytes, dialect: Dialect) -> Format | None:
    """The format of a web archive whose first record is damaged, by the records after it."""
    from pagebeam.archives import zstandard

    near = Slice(raw, 0, MAX_BYTES)
    if dialect.next.search(head) and (codec or not sniff.is_binary(head[:4])):
        return Format(Kind.WEB, head, codec, dialect)
    for likely in [codec] if codec else [compression.GZIP, zstandard.codec()]:
        if compression.find_member(near, likely, 1, dialect.starts)[1]:
            return Format(Kind.WEB, head, likely, dialect)
    return Format(Kind.WEB, head, None, dialect) if not codec and near.search(dialect.next, 0)[1] else None


def describe_unknown(head: bytes) -> str:
    hint = next((f"; it is {hint}" for magic, hint in _HINTS if head.startswith(magic)), "")
    return f"this is not a WARC, ARC, WACZ, mbox, mail, MHTML or HTML file, nor a zip or tar file of them{hint}"
