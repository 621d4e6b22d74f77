"""The table of input formats. A new format is a reader and one row of `FORMATS`.

Readers are imported when a file needs them, because most jobs need only one.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from pagebeam import media_types
from pagebeam.archives import compression, sniff
from pagebeam.archives.faults import too_large
from pagebeam.archives.opened import Opened, Sample
from pagebeam.archives.outlook import reading as outlook
from pagebeam.archives.record import Item, Record, Skip
from pagebeam.archives.web import framing, heads
from pagebeam.limits import MAX_BYTES

_JSON_OBJECT_START = re.compile(rb"(?:\s|\xef\xbb\xbf)*+\{")
PARQUET_MAGIC = b"PAR1"


@dataclass(frozen=True, slots=True)
class Format:
    """How a format is recognised and read.

    `suffixes` are those that its files usually have. They never decide alone, but say how hard to look.
    `splittable` says that `read` obeys its span, so that byte ranges of an uncompressed file can be read apart.
    `one_page` says that a file is one page, and not an archive of them.
    `random_access` says that `read` needs a source with a size, so a stream is saved to a temporary file first.
    `extra` is the extra of the package that installs the libraries which `read` imports.
    `dialect` belongs to the web archives, whose records may be compressed one by one.
    """

    name: str
    suffixes: tuple[str, ...]
    recognise: Callable[[Sample], bool]
    read: Callable[[Opened], Iterator[Item]]
    splittable: bool = False
    one_page: bool = False
    random_access: bool = False
    extra: str | None = None
    dialect: heads.Dialect | None = None


def _is_warc(sample: Sample) -> bool:
    return heads.WARC.starts(sample.head)


def _is_arc(sample: Sample) -> bool:
    if sample.head.lstrip().startswith(b"filedesc:"):
        return True
    line = heads.ARC.start.match(sample.head)
    return line is not None and sample.head.startswith(b"HTTP/", line.end())


def _read_web(dialect: heads.Dialect, file: Opened) -> Iterator[Item]:
    return framing.read_plain(file.source, dialect, file.name, file.span, file.options)


def _is_zip(sample: Sample) -> bool:
    named_so = sample.suffix in ZIP.suffixes
    return sample.head.startswith((b"PK\x03\x04", b"PK\x05\x06")) or (named_so and b"PK\x03\x04" in sample.head)


def _read_zip(file: Opened) -> Iterator[Item]:
    from pagebeam.archives import members

    return members.read_zip(file)


def _is_tar(sample: Sample) -> bool:
    if b"\0" not in sample.head[:1024]:
        return False
    from pagebeam.archives import containers

    return containers.is_tar(sample.head) or (sample.suffix == "tar" and b"ustar" in sample.head)


def _read_tar(file: Opened) -> Iterator[Item]:
    from pagebeam.archives import members

    return members.read_tar(file)


def _is_compressed_again(sample: Sample) -> bool:
    return sample.head.startswith((compression.GZIP_MAGIC, compression.ZSTD_MAGIC))


def _read_compressed_again(file: Opened) -> Iterator[Item]:
    return file.read_inner(file.source, file.name)


def _is_outlook(sample: Sample) -> bool:
    return outlook.is_outlook(sample.head, sample.suffix)


def _read_outlook(file: Opened) -> Iterator[Item]:
    return outlook.read_outlook(file.source, file.head, file.name)


def _is_parquet(sample: Sample) -> bool:
    if not sample.head.startswith(PARQUET_MAGIC):
        return False
    from pagebeam.archives.tables import parquet

    return parquet.has_pages(sample)


def _read_parquet(file: Opened) -> Iterator[Item]:
    from pagebeam.archives.tables import parquet

    return parquet.read(file)


def could_be_json_lines(sample: Sample) -> bool:
    """Return whether a file starts with a JSON object, or is named as JSON Lines."""
    return sample.suffix in JSON_LINES.suffixes or _JSON_OBJECT_START.match(sample.head) is not None


def _is_json_lines(sample: Sample) -> bool:
    if not could_be_json_lines(sample):
        return False
    from pagebeam.archives.tables import json_lines

    return json_lines.has_pages(sample)


def _read_json_lines(file: Opened) -> Iterator[Item]:
    from pagebeam.archives.tables import json_lines

    return json_lines.read(file)


def _is_html(sample: Sample) -> bool:
    """Return whether a file starts as HTML or, if it is named as HTML, could be a page and is not mail."""
    head = sample.head
    if sniff.is_html(head):
        return True
    could_be = sample.suffix in HTML.suffixes and head and (sniff.holds_document(head) or not sniff.is_binary(head))
    return bool(could_be) and not _is_mbox(sample) and not _is_message(sample)


def _read_html(file: Opened) -> Iterator[Item]:
    if file.source.read(MAX_BYTES, 1):
        raise too_large("the file")
    body = file.source.read(0, MAX_BYTES)
    if file.source.damage:
        raise file.source.damage
    media_type = media_types.XHTML if file.name.lower().endswith(".xhtml") else media_types.HTML
    yield Record(body, content_type=media_type, source=file.name, offset=0, length=len(body))


def _is_mbox(sample: Sample) -> bool:
    from pagebeam.archives.mail import reading as mail

    return mail.is_mbox(sample.head, sample.name, sample.suffix)


def _read_mbox(file: Opened) -> Iterator[Item]:
    from pagebeam.archives.mail import reading as mail

    for item in mail.read_mbox(file.source, file.head, file.name, file.span):
        file.span.current = item.offset or file.span.current
        yield item


def _is_message(sample: Sample) -> bool:
    from pagebeam.archives.mail import reading as mail

    return mail.is_message(sample.head, sample.name, sample.suffix)


def _read_message(file: Opened) -> Iterator[Item]:
    from pagebeam.archives.mail import reading as mail

    yield mail.read_message(file.source, file.head, file.name)


def _read_empty(file: Opened) -> Iterator[Item]:
    if not file.source.damage:
        yield Skip("empty")


WARC = Format(
    "WARC", ("warc", "wet", "wat"), _is_warc, partial(_read_web, heads.WARC), splittable=True, dialect=heads.WARC
)
ARC = Format("ARC", ("arc",), _is_arc, partial(_read_web, heads.ARC), splittable=True, dialect=heads.ARC)
ZIP = Format("WACZ, zip", ("zip", "wacz"), _is_zip, _read_zip)
TAR = Format("tar", ("tar", "tgz"), _is_tar, _read_tar)
HTML = Format("HTML", ("html", "htm", "xhtml", "xhtm", "shtml", "shtm"), _is_html, _read_html, one_page=True)
MBOX = Format("mbox", ("mbox", "mbx"), _is_mbox, _read_mbox, splittable=True)
MESSAGE = Format("mail, MHTML", ("eml", "emlx", "mht", "mhtml"), _is_message, _read_message, one_page=True)
OUTLOOK = Format("Outlook", ("pst", "ost", "msg"), _is_outlook, _read_outlook, random_access=True, extra="outlook")
PARQUET = Format("Parquet", ("parquet",), _is_parquet, _read_parquet, splittable=True, random_access=True)
JSON_LINES = Format("JSON Lines", ("jsonl", "ndjson"), _is_json_lines, _read_json_lines, splittable=True)
COMPRESSED_AGAIN = Format("", (), _is_compressed_again, _read_compressed_again)
EMPTY = Format("", (), lambda sample: not sample.head, _read_empty)

# The first format that recognises a file reads it.
FORMATS = (WARC, ARC, OUTLOOK, PARQUET, ZIP, TAR, COMPRESSED_AGAIN, JSON_LINES, HTML, MBOX, MESSAGE, EMPTY)
