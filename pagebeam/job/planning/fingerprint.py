"""Knowing a file again by its bytes, without parsing it."""

from hashlib import sha256
from typing import NamedTuple

from isal.isal_zlib import crc32

from pagebeam.storage.files import is_url
from pagebeam.storage.listing import InputFile
from pagebeam.storage.redaction import is_http

_HEAD = 512
_SAMPLE = 128 * 1024
_BLOCK = 1024 * 1024
WHOLE = 2 * _SAMPLE


class Fingerprint(NamedTuple):
    """`head` is of the first few bytes. `digest` is of both ends, and so of all of a file of up to `WHOLE` bytes.

    Of a larger file on a web server it is of the start alone, since a jump costs more requests.
    """

    head: str | None = None
    digest: str | None = None


def fingerprint(file: InputFile, size: int | None) -> Fingerprint:
    """Return the fingerprint of a file's first `size` bytes. It is empty when they cannot be read."""
    if size is None:
        return Fingerprint()
    try:
        with file.open() as raw:
            if size <= WHOLE or is_http(file.path):
                sample = raw.read(0, min(size, WHOLE))
            else:
                sample = raw.read(0, _SAMPLE) + raw.read(size - _SAMPLE, _SAMPLE)
    except OSError:
        return Fingerprint()
    return Fingerprint(sha256(sample[:_HEAD]).hexdigest()[:12], sha256(sample).hexdigest()[:32])


def checksum(file: InputFile, start: int, end: int) -> int | None:
    """Return the CRC-32 of a stretch of a local file. A remote file would have to be fetched again, and has none."""
    if is_url(file.path):
        return None
    value = 0
    if end <= _SAMPLE:  # every fingerprint of the file covers these bytes
        return value
    try:
        with file.open() as raw:
            for at in range(start, end, _BLOCK):
                value = crc32(raw.read(at, min(_BLOCK, end - at)), value)
    except OSError:
        return None
    return value
