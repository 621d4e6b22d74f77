"""Finding where a record truly starts, for readers that cannot take back what they have emitted.

A search from an arbitrary byte can be misled by an archive inside a payload, so its result is not trusted alone.
"""

import errno
import sys

from pagebeam.archives import formats
from pagebeam.archives.identify import identify
from pagebeam.archives.options import ReadOptions
from pagebeam.archives.reading import Reading
from pagebeam.archives.record import Failure
from pagebeam.storage.listing import InputFile

NO_RECORD = sys.maxsize

# Gzip and Zstandard store at most this many bytes unchanged before a block header interrupts them. So a longer
# stretch of undamaged members does not lie inside another member.
_LONGEST_STORED_BLOCK = 128 * 1024
_LEAD_IN_GROWTH = 4


def next_record(file: InputFile, at: int, known: int, options: ReadOptions) -> int:
    """Return where a reading of the whole file meets its first record from byte `at` on, or `NO_RECORD`.

    The file must be splittable, and a record must start at `known`. Uncompressed WARC, ARC and mbox files are read
    from there; of any other, little is read. A file that cannot be read raises an OSError.
    """
    if at <= known:
        return known
    with file.open() as raw:
        found = identify(raw, file.source, options)
    if found.format in (formats.PARQUET, formats.JSON_LINES):  # a row holds no other rows
        reading = Reading(file, at, at, options=options)
        return NO_RECORD if _meets_damage(reading) else reading.stopped
    lead_in = _LEAD_IN_GROWTH * _LONGEST_STORED_BLOCK
    while found.codec and at - lead_in > known:
        reading = Reading(file, at - lead_in, at, options=options)
        if not _meets_damage(reading) and reading.stopped - reading.started > _LONGEST_STORED_BLOCK:
            return reading.stopped
        lead_in *= _LEAD_IN_GROWTH
    _meets_damage(reading := Reading(file, known, at, exact=True, options=options))
    return reading.stopped if reading.stopped >= at else NO_RECORD


def _meets_damage(reading: Reading) -> bool:
    """Read to the end, and return whether any item was a failure."""
    last = None
    for item in reading:
        if isinstance(item, Failure):
            last = item
    if last and reading.failed:
        raise OSError(errno.EIO, last.message)
    return last is not None
