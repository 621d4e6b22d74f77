"""Noting which bytes a range was read from, and making sure that they did not change meanwhile."""

from contextlib import suppress

from pagebeam.job.planning.fingerprint import checksum, fingerprint
from pagebeam.job.planning.tokens import has_token
from pagebeam.job.results import RangeResult
from pagebeam.job.unit import FileRange
from pagebeam.storage.files import Entry, is_url
from pagebeam.storage.listing import InputFile


class FileChangedError(Exception):
    """A file has changed other than by growing, so what was read of it belongs to no one version."""


def note_state_before(result: RangeResult, wanted: FileRange) -> None:
    """Give a result its file's fingerprint. A whole file is taken as it is now, and a part only as it was planned."""
    if wanted.is_whole and result.size is not None and (now := _local_state(wanted.file)):
        result.size, result.version = now.size, now.version
    elif wanted.is_whole and result.size is None and has_token(result.source):  # it may come back under another name
        with suppress(OSError):
            _, result.size, result.version = wanted.file.storage.stat(wanted.file.path)
    result.head, result.digest = fingerprint(wanted.file, result.size)
    if wanted.digest and result.digest and wanted.digest != result.digest:
        raise FileChangedError
    state = result.size, result.version, result.digest
    result.same_as = next((twin.key for twin in wanted.twins if twin[1:] == state), None)


def note_state_after(result: RangeResult, file: InputFile) -> None:
    """Give a result the checksum of its bytes. A file that was renamed meanwhile has been read well, but gets none."""
    value = checksum(file, result.start, result.stopped or 0)
    if not (now := _local_state(file)) or result.size is None:
        return
    if (now.size, now.version) != (result.size, result.version):
        if fingerprint(file, result.size).digest not in (None, result.digest):
            raise FileChangedError
        if now.size == result.size:
            return  # it was touched, or changed in the middle: the next run reads it again
    result.checksum = value


def _local_state(file: InputFile) -> Entry | None:
    try:
        return None if is_url(file.path) else file.storage.stat(file.path)
    except OSError:
        return None
