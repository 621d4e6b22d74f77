"""Telling a file's format. Its bytes decide; its name only says how hard to look when they start oddly."""

import re
from dataclasses import dataclass

from pagebeam.archives import compression, formats, sniff
from pagebeam.archives.compression import Codec, Members
from pagebeam.archives.formats import FORMATS, Format
from pagebeam.archives.opened import Sample
from pagebeam.archives.options import ReadOptions
from pagebeam.archives.web.heads import Dialect
from pagebeam.limits import MAX_BYTES
from pagebeam.storage.byte_sources import Slice, Source, Stream
from pagebeam.storage.redaction import split_url

_HEAD_BYTES = 1 << 16
TOO_SHORT_TO_TELL = 1024
_BY_SUFFIX = {suffix: format for format in FORMATS for suffix in format.suffixes}
_SUFFIX = re.compile(r"\.(\w+)(?:\.(?:gz|zstd?|open))*$", re.IGNORECASE)
_HINTS = (
    (b"\xd0\xcf\x11\xe0", "an Office document"),
    ((b"BZh", b"\xfd7zXZ", b"7z\xbc\xaf", b"Rar!", b"\x04\x22\x4d\x18"), "compressed, but not by gzip, zstd or zip"),
    ((b"\xff\xfe", b"\xfe\xff"), "UTF-16 or UTF-32 text: save it as UTF-8"),
    (b"version https://git-lfs", "a Git LFS pointer: fetch the file itself"),
    ((b"WARC/1.0\r\r", b"WARC/1.1\r\r"), "a WARC file whose line ends were converted: copy it again, as binary"),
    ((b"[{", b"[\n", b"[\r"), "perhaps a JSON array: write each row on a line of its own, as JSON Lines"),
    (b"%PDF", "a PDF document"),
)


@dataclass(frozen=True, slots=True)
class Identified:
    """A file's `format`, which is None if it is unknown, and its first bytes, decompressed by `codec`.

    An unknown file keeps its `sample`, from which a message can say what it is.
    """

    format: Format | None
    head: bytes
    codec: Codec | None = None
    sample: Sample | None = None

    @property
    def dialect(self) -> Dialect | None:
        """The dialect of a web archive."""
        return self.format.dialect if self.format else None

    @property
    def has_boundaries(self) -> bool:
        """Whether reading can start in the middle of the file."""
        return self.format is not None and self.format.splittable and bool(self.dialect or not self.codec)


def identify(raw: Source, name: str, options: ReadOptions) -> Identified:
    """Return the format and compression of a file. Raise `DamageError` if none of it can be decompressed."""
    codec = compression.codec_of(raw)
    source = raw
    if codec:
        members = Members(raw, codec, release=False)
        source = Stream(iter(lambda: members.chunk(_HEAD_BYTES // 16), b""))
    head = source.read(0, _HEAD_BYTES)
    sample = Sample(source, head, name, _suffix_of(name), options)
    found = next((format for format in FORMATS if format.recognise(sample)), None)
    if found not in (None, formats.EMPTY):
        return Identified(found, head, codec)

    promised = _BY_SUFFIX.get(sample.suffix)
    damage = source.damage if codec else None
    if damage or promised in (formats.WARC, formats.ARC):
        likely = formats.ARC if promised is formats.ARC else formats.WARC
        if damaged := _past_damage(raw, codec, head, likely):
            return damaged
    if damage and len(head) < TOO_SHORT_TO_TELL:
        raise damage
    return Identified(found, head, codec, sample)


def promises_archive(url: str) -> bool:
    """Return whether a URL is named as a file of many records, by the end of its path or of a value in its query."""
    parts = split_url(url)
    path = parts.place.partition("/")[2].partition(";")[0]
    for name in (path, *parts.query):
        if promised := _BY_SUFFIX.get(_suffix_of(name)):
            return not promised.one_page
    return path.lower().endswith((".gz", ".zst", ".zstd"))


def _suffix_of(name: str) -> str:
    found = _SUFFIX.search(name.partition("?")[0][-40:])
    return found[1].lower() if found else ""


def _past_damage(raw: Source, codec: Codec | None, head: bytes, format: Format) -> Identified | None:
    """Recognise a web archive whose first record is damaged, by the records after it."""
    from pagebeam.archives import zstandard

    near, dialect = Slice(raw, 0, MAX_BYTES), format.dialect
    assert dialect
    if dialect.next.search(head) and (codec or not sniff.is_binary(head[:4])):
        return Identified(format, head, codec)
    for likely in [codec] if codec else [compression.GZIP, zstandard.codec()]:
        if compression.find_member(near, likely, 1, dialect.starts)[1]:
            return Identified(format, head, likely)
    return Identified(format, head) if not codec and near.search(dialect.next, 0)[1] else None


def describe_unknown(found: Identified) -> str:
    """Return the message for a file of no known format, with what it seems to be."""
    if found.sample and (table := _describe_table(found.sample)):
        return table
    hint = next((f"; it is {hint}" for magic, hint in _HINTS if found.head.startswith(magic)), "")
    names = ", ".join(format.name for format in FORMATS if format.name)
    return f"this is not a {' or '.join(names.rsplit(', ', 1))} file{hint}"


def _describe_table(sample: Sample) -> str | None:
    """Return the message for a table that lacks the HTML column, or None if the file is no table."""
    from pagebeam.archives.tables import columns, json_lines, parquet

    if sample.head.startswith(formats.PARQUET_MAGIC):
        names = parquet.column_names(sample.source)
    elif formats.could_be_json_lines(sample) and not sample.source.earliest:
        names = json_lines.first_keys(sample.source, sample.options)
        if not names and sample.head.lstrip().startswith(b"{"):
            return "no line of this file is a whole JSON object: write each row on one line, as JSON Lines"
    else:
        return None
    if not names:
        return None
    return (
        f"this table has {columns.describe_missing(sample.options.html_column, names)}: choose one with --html-column"
    )
