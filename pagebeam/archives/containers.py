"""The members of zip and tar files, read in place and in order: so also from a stream, or from a file that is cut."""

import re
import struct
import tarfile
import zipfile
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from isal import isal_zlib

from pagebeam.archives.compression import DEFLATE, Members
from pagebeam.storage.byte_sources import CHUNK, Slice, Source, SourceFile, Stream
from pagebeam.storage.errors import DamageError

_ZIP_ENTRY = re.compile(rb"PK\x03\x04[\x0a-\x3f][\0-\x14]..[\0-\x63]\0", re.DOTALL)
_ZIP_HEADER = struct.Struct("<6xHH4xIIIHH")
_ZIP_DESCRIPTOR = re.compile(rb"PK\x07\x08")
_ZIP_NEXT = re.compile(rb"(.{0,24}?)PK(?:\x03\x04|\x01\x02|\x05\x06|\x06\x06)", re.DOTALL)
_ZIP_CUT = DamageError("the zip file ends before its list of members", "cut_short")
_ZIP_DAMAGE = DamageError("a member's header in the zip file is damaged")
_BLOCK = tarfile.BLOCKSIZE
_TAR_MAGIC = re.compile(rb"ustar(?:\x0000|  \0)")
_PAX_FIELD = re.compile(rb"(?:^|\n)\d++ (path|size)=([^\n]*+)")


class Member(NamedTuple):
    """A file in a zip or tar file. `content` is None for a link, and damage between members has no `name`."""

    name: str | None
    content: Source | DamageError | None


def zip_members(archive: Source) -> Iterator[Member]:
    """Yield the members of a zip file, by their local headers. Read each before asking for the next."""
    listed, at = cache(partial(_listed_sizes, archive)), 0
    while True:
        archive.release(at)
        header = archive.read(at, _ZIP_HEADER.size)
        if header.startswith((b"PK\x01\x02", b"PK\x05\x06", b"PK\x06\x06")):
            return
        if len(header) < _ZIP_HEADER.size:
            yield Member(None, _ZIP_CUT)
            return
        if not _ZIP_ENTRY.match(header):
            yield Member(None, _ZIP_DAMAGE)
            at, found = archive.search(_ZIP_ENTRY, at + 1)
            if not found:
                return
            continue
        flags, method, crc, stored, _, name_size, extra_size = _ZIP_HEADER.unpack(header)
        text = archive.read(at + _ZIP_HEADER.size, name_size + extra_size)
        name, start = _zip_name(text[:name_size]), at + _ZIP_HEADER.size + len(text)
        size: int | None = _zip64_size(text[name_size:]) if stored == 0xFFFFFFFF else stored
        if flags & 8:  # the size and checksum come after the bytes; the list at the end has them too, if it is sound
            size, crc = listed().get(at, (0, None))
            if crc is None or crc.to_bytes(4, "little") not in archive.read(start + size, 8):
                size = crc = None
        inflated = None
        content: Source | DamageError
        if method == zipfile.ZIP_DEFLATED and not flags & 1:
            inflated = Members(Slice(archive, start, 1 << 62 if size is None else size), DEFLATE)
            content = Stream(_checked(inflated, crc) if size != 0 else iter(()))
        else:
            size = _size_by_descriptor(archive, start) if size is None else size
            content = Slice(archive, start, size)
            if flags & 1 or method != zipfile.ZIP_STORED:
                how = "encrypted" if flags & 1 else f"compressed by method {method}, which is not deflate"
                content = DamageError(f"this zip member is {how}: unpack the file first", "unsupported")
        if not name.endswith("/"):
            yield Member(name, content)
        if size is None and inflated and isinstance(content, Stream):
            for _ in content.chunks(content.reached):
                pass
            size = inflated.end
        end = max(start + (size or 0), archive.earliest)
        following = _ZIP_NEXT.match(archive.read(end, 28 if flags & 8 else 4))  # past a descriptor of any form
        broken = isinstance(content, Source) and content.damage
        if following and not broken:
            at = end + following.end(1)
            continue
        # A size is wrong, or bytes are missing: the next member may start before this one's stated end.
        cut = len(archive.read(end, 28)) < 28
        if not broken:
            yield Member(None, _ZIP_CUT if cut else _ZIP_DAMAGE)
        if cut and not listed():  # the file does end here, and a search would only find the members of a zip inside
            return
        at, found = archive.search(_ZIP_ENTRY, at + 1)
        if not found:
            return


def _checked(member: Members, expected: int | None) -> Iterator[bytes]:
    chunk, crc = member.chunk(one=True), 0
    while chunk:
        crc = isal_zlib.crc32(chunk, crc)
        yield chunk
        chunk = member.chunk(within=True)
    if expected not in (None, crc):
        raise DamageError("this zip member's checksum is wrong")


def _listed_sizes(archive: Source) -> dict[int, tuple[int, int]]:
    """Return each member's size and checksum by its offset, if the central directory can be reached and read."""
    if archive.size is None:
        return {}
    try:
        with zipfile.ZipFile(SourceFile(archive)) as listing:
            return {entry.header_offset: (entry.compress_size, entry.CRC) for entry in listing.infolist()}
    except (zipfile.BadZipFile, NotImplementedError, ValueError, struct.error):
        return {}


def _size_by_descriptor(archive: Source, start: int) -> int:
    at, found = archive.search(_ZIP_DESCRIPTOR, start)
    while found and int.from_bytes(archive.read(at + 8, 4), "little") != (at - start) & 0xFFFFFFFF:
        at, found = archive.search(_ZIP_DESCRIPTOR, at + 4)
    return at - start + (not found)  # with no descriptor the member is cut short


def _zip64_size(extra: bytes) -> int:
    while extra and not extra.startswith(b"\x01\0"):
        extra = extra[4 + int.from_bytes(extra[2:4], "little") :]
    return int.from_bytes(extra[12:20], "little")


def _zip_name(raw: bytes) -> str:
    try:
        return raw.decode().replace("\\", "/")  # many writers use UTF-8 without saying so
    except UnicodeError:
        return raw.decode("cp437").replace("\\", "/")


def is_tar(head: bytes) -> bool:
    """Return whether a file starts with a tar header."""
    return _TAR_MAGIC.match(head, 257) is not None or _tar_header(head[:_BLOCK]) is not None


def tar_members(archive: Source) -> Iterator[Member]:
    """Yield the members of a tar file. Read each before asking for the next."""
    at, ended, lost = 0, False, False
    extended: dict[bytes, bytes] = {}
    while len(block := archive.read(at, _BLOCK)) == _BLOCK:
        archive.release(at - _BLOCK)
        at += _BLOCK
        if not block.strip(b"\0"):  # the end, unless another tar file was appended
            ended = True
        elif header := _tar_header(block):
            ended = lost = False
            size = header.size if header.isreg() or header.type not in tarfile.SUPPORTED_TYPES else 0
            if header.type == tarfile.GNUTYPE_LONGNAME:
                size, extended[b"path"] = header.size, archive.read(at, min(header.size, 4096)).rstrip(b"\0")
            elif header.type in (tarfile.XHDTYPE, tarfile.SOLARIS_XHDTYPE):
                extended.update(_PAX_FIELD.findall(archive.read(at, min(size, CHUNK))))
            elif header.type in (tarfile.XGLTYPE, tarfile.GNUTYPE_LONGLINK):
                size = header.size
            else:
                name = extended[b"path"].decode("utf-8", "backslashreplace") if b"path" in extended else header.name
                size = int(extended[b"size"][:18]) if extended.get(b"size", b"").isdigit() else size
                extended = {}
                if not header.isdir():
                    readable = header.isreg() and not header.issparse()
                    yield Member(name.removeprefix("./"), Slice(archive, at, size) if readable else None)
            at += -(-size // _BLOCK) * _BLOCK
        else:
            if not lost:
                yield Member(None, DamageError("a member's header in the tar file is damaged"))
            # Missing bytes bring the next header forward, so the search starts a block early, once.
            magic, found = archive.search(_TAR_MAGIC, max(0, at - (1 if lost else 2) * _BLOCK) + 258)
            if not found:
                return
            at, lost, extended = max(magic - 257, archive.earliest), True, {}
    if not ended:
        yield Member(None, DamageError("the tar file ends before its end mark", "cut_short"))


def _tar_header(block: bytes) -> tarfile.TarInfo | None:
    try:
        header = tarfile.TarInfo.frombuf(block, "utf-8", "backslashreplace")
    except tarfile.HeaderError:
        return None
    return header if header.size >= 0 else None
