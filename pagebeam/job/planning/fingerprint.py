"""Knowing a file again by its bytes, without reading all of a large one."""

from hashlib import sha256
from typing import NamedTuple

from pagebeam.storage import files

_HEAD = 64
_SAMPLE = 128 * 1024
WHOLE = 2 * _SAMPLE


class Fingerprint(NamedTuple):
    """`head` is of the first few bytes. `digest` is of both ends, and so of all of a file of up to `WHOLE` bytes."""

    head: str | None = None
    digest: str | None = None


def fingerprint(path: str, size: int | None) -> Fingerprint:
    """The fingerprint of a file's first `size` bytes. It is empty when they cannot be read."""
    if size is None:
        return Fingerprint()
    try:
        with files.open_source(path) as file:
            sample = file.read(0, size) if size <= WHOLE else file.read(0, _SAMPLE) + file.read(size - _SAMPLE, _SAMPLE)
    except OSError:
        return Fingerprint()
    return Fingerprint(sha256(sample[:_HEAD]).hexdigest()[:12], sha256(sample).hexdigest()[:32])
