"""Zstandard, in a module of its own so that it loads only for the few inputs that use it."""

import re
import sys

from pagebeam.archives.compression import ZSTD_MAGIC, Codec
from pagebeam.storage.byte_sources import CHUNK, Source
from pagebeam.storage.errors import DamageError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_DICTIONARY_MAGIC = b"\x5d\x2a\x4d\x18"  # the skippable frame that starts a zstd WARC with a dictionary
_MAX_DICTIONARY = 16 * CHUNK
_BLOCK = 129 << 10  # a frame gives no byte before its first block is whole


def codec(dictionary: zstd.ZstdDict | None = None) -> Codec:
    """Return the zstd codec that uses this dictionary."""
    return Codec(
        "zstd", re.compile(re.escape(ZSTD_MAGIC)), lambda: zstd.ZstdDecompressor(dictionary), zstd.ZstdError, _BLOCK
    )


def codec_of(raw: Source) -> Codec:
    """Return the codec of a zstd file, with the dictionary that the file starts with, if it does."""
    head = raw.read(0, 8)
    if not head.startswith(_DICTIONARY_MAGIC):
        return codec()
    data = raw.read(8, min(int.from_bytes(head[4:], "little"), _MAX_DICTIONARY))
    try:
        if data.startswith(ZSTD_MAGIC):
            data = zstd.ZstdDecompressor().decompress(data, _MAX_DICTIONARY)
        found = codec(zstd.ZstdDict(data))
        found.start()
    except (zstd.ZstdError, ValueError) as error:
        raise DamageError(f"the file's zstd dictionary is damaged: {error}") from None
    return found
