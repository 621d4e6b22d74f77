"""Gzip members and zstd frames: their bytes, their places in a file, and the way past a damaged one."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from isal import igzip_lib

from pagebeam.storage.byte_sources import CHUNK, Source
from pagebeam.storage.errors import DamageError

GZIP_MAGIC = b"\x1f\x8b\x08"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"

_ZSTD_START = re.compile(re.escape(ZSTD_MAGIC) + rb"|[\x50-\x5f]\x2a\x4d\x18")  # a frame, or a skippable one
_NOT_PADDING = re.compile(rb"[^\0\r\n]")
_FEED = 1 << 16  # most members end within one feed, and what is left over of it is copied
_OVERRUN = 4 * CHUNK  # how far past its end a damaged member may be read before the damage shows


class Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, max_length: int, /) -> bytes: ...


@dataclass(frozen=True, slots=True)
class Codec:
    """A kind of compression. `start` makes the decompressor of one member, which raises `error` on damage.

    `lead` is how many bytes of a member must be fed before any come out.
    """

    name: str
    magic: re.Pattern[bytes]
    start: Callable[[], Decompressor]
    error: type[Exception] = igzip_lib.IsalError  # type: ignore[assignment]
    lead: int = 4096


GZIP = Codec("gzip", re.compile(GZIP_MAGIC), partial(igzip_lib.IgzipDecompressor, igzip_lib.DECOMP_GZIP))
DEFLATE = Codec("deflate", re.compile(b""), partial(igzip_lib.IgzipDecompressor, igzip_lib.DECOMP_DEFLATE))


def codec_of(raw: Source) -> Codec | None:
    """Return the compression that a file starts with, or None."""
    head = raw.read(0, 4)
    if _ZSTD_START.match(head):
        from pagebeam.archives import zstandard

        return zstandard.codec_of(raw)
    return GZIP if head.startswith(GZIP_MAGIC) else None


class Members:
    """Reads a compressed file's members in order, from the one at `at`.

    `start` is the offset of the member that gave the last chunk, and `end` that just past the last whole one.
    """

    def __init__(self, raw: Source, codec: Codec, at: int = 0, *, release: bool = True) -> None:
        self._raw, self._codec, self._release = raw, codec, release
        self._member: Decompressor | None = None
        self._fed = self.start = self.end = at
        self._rest = b""  # what the last member left of its feed

    @property
    def between(self) -> bool:
        """Whether the next chunk will be a member's first."""
        return self._member is None

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.chunk, b"")

    def chunk(self, size: int = CHUNK, *, within: bool = False, one: bool = False) -> bytes:
        """Return the next decompressed bytes. There are none at the end of the file or, with `within`, of the member.

        `one` starts the only member, which has no magic number and no padding before it.
        """
        if one:
            self._member, within = self._codec.start(), True
        while True:
            feed = b""
            if self._member is None:
                if within or not (feed := self._open()):
                    return b""
                self._member = self._codec.start()
            elif self._member.needs_input:
                feed = self._raw.read(self._fed, _FEED)
            self._fed += len(feed)
            starved = not feed and self._member.needs_input
            try:
                data = self._member.decompress(feed, size)
            except self._codec.error as error:
                raise DamageError(f"damaged {self._codec.name} data: {error}") from None
            if self._member.eof:
                self._rest, self._member = self._member.unused_data, None
                self._fed = self.end = self._fed - len(self._rest)
            elif starved and not data:
                raise DamageError(f"the file ends inside its {self._codec.name} data", "cut_short")
            if self._release:
                self._raw.release(self._fed - _OVERRUN)
            if data:
                return data

    def _open(self) -> bytes:
        """Return the first compressed bytes of the next member, past any padding."""
        feed = self._rest if len(self._rest) > _FEED // 4 else self._raw.read(self._fed, _FEED)
        if feed and not _NOT_PADDING.match(feed):
            self._fed, _ = self._raw.search(_NOT_PADDING, self._fed)
            feed = self._raw.read(self._fed, _FEED)
        self.start = self._fed
        return feed

    @property
    def after_damage(self) -> int:
        """Where to look for the next good member."""
        return max(self.start + 1, self._fed - _OVERRUN)


def _head_of(raw: Source, codec: Codec, at: int) -> bytes:
    """Return the first bytes of the member at `at`, or none if it is damaged there."""
    try:
        return codec.start().decompress(raw.read(at, codec.lead), 4096)
    except codec.error:
        return b""


def find_member(raw: Source, codec: Codec, at: int, starts: Callable[[bytes], object]) -> tuple[int, bool]:
    """Return the offset of the next member whose first bytes `starts` accepts, or of the end, and whether one does."""
    while True:
        at, found = raw.search(codec.magic, at)
        if not found or starts(_head_of(raw, codec, at)):
            return at, found
        at += 1
