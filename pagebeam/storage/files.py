"""The one seam to storage: local paths, http(s) URLs (read only) and the URLs of Beam's file systems.

Every failure is an OSError whose text holds no credential; a missing file is a FileNotFoundError.
"""

import contextlib
import errno
import io
import os
import shutil
from collections.abc import Iterable, Iterator
from stat import S_ISDIR, S_ISREG
from typing import TYPE_CHECKING, NamedTuple

from pagebeam.storage.byte_sources import Seekable, Source
from pagebeam.storage.redaction import is_http, is_url, redact

if TYPE_CHECKING:
    from pagebeam.storage.object_stores import Store

__all__ = [
    "Entry",
    "NotAFileError",
    "configure",
    "delete",
    "is_url",
    "join",
    "list_files",
    "list_prefix",
    "open_source",
    "put_bytes",
    "put_file",
    "read_bytes",
    "redact",
    "stat",
]

_beam_flags: tuple[str, ...] = ()


class Entry(NamedTuple):
    """A file. `version` changes when its bytes do: a time of change or an ETag."""

    path: str
    size: int | None
    version: str | None


class NotAFileError(OSError):
    """The path is a pipe, a socket or a device."""


def configure(beam_option_flags: Iterable[str]) -> None:
    """Give this process the endpoints and credentials of remote file systems. It does not import Beam."""
    global _beam_flags
    _beam_flags = tuple(beam_option_flags)


def join(folder: str, *names: str) -> str:
    return "/".join((folder.rstrip("/"), *names)) if is_url(folder) else os.path.join(folder, *names)


def open_source(path: str) -> Source:
    """Open a file to read by position: `with open_source(path) as file: file.read(at, count)`."""
    if is_http(path):
        from pagebeam.storage import download

        return download.open_source(path)
    if is_url(path):
        return _store().open_source(path)
    mode = os.stat(path).st_mode
    if S_ISDIR(mode):
        os.scandir(path).close()  # a folder is an input only when it could not be listed: say why
    elif not S_ISREG(mode):  # opening a pipe would wait for ever
        raise NotAFileError(errno.EINVAL, "not a regular file", path)
    return Seekable(open(path, "rb"))


def read_bytes(path: str) -> bytes:
    with open_source(path) as source:
        return b"".join(source.chunks())


def stat(path: str) -> Entry:
    if is_http(path):
        from pagebeam.storage import download

        return Entry(path, *download.stat(path))
    if is_url(path):
        return Entry(path, *_store().stat(path))
    status = os.stat(path)
    return Entry(path, status.st_size, str(status.st_mtime_ns))


def list_files(folder: str) -> list[Entry]:
    """Every file under a folder, at any depth, sorted. A folder that does not exist has none."""
    if is_url(folder):
        return sorted(Entry(*found) for found in _store().list_prefix(folder.rstrip("/") + "/"))
    entries = []
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(FileNotFoundError):  # renamed by another worker since it was listed
                entries.append(stat(os.path.join(parent, name)))
    return sorted(entries)


def list_prefix(prefix: str) -> list[Entry]:
    """Every remote file whose URL starts so, sorted."""
    return sorted(Entry(*found) for found in _store().list_prefix(prefix))


def put_file(local: str, path: str) -> None:
    """Move a finished local file to `path`, where it appears whole or not at all. Folders are made as needed."""
    if is_url(path):
        with open(local, "rb") as file:
            _store().put(file, path)
    else:
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        try:
            os.replace(local, path)
            return
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
        with _replacing(path, None) as draft:
            shutil.copyfile(local, draft)
    os.remove(local)


def put_bytes(data: bytes, path: str, *, scratch: str | None = None) -> None:
    """Write a file that appears whole or not at all. A local one is drafted in `scratch`, or else beside it."""
    if is_url(path):
        _store().put(io.BytesIO(data), path)
    else:
        with _replacing(path, scratch) as draft, open(draft, "wb") as file:
            file.write(data)


def delete(paths: str | Iterable[str]) -> None:
    """Remove files. One that is not there is no error."""
    remote = []
    for path in [paths] if isinstance(paths, str) else paths:
        if is_url(path):
            remote.append(path)
        else:
            with contextlib.suppress(FileNotFoundError):
                os.remove(path)
    if remote:
        _store().delete(remote)


@contextlib.contextmanager
def _replacing(path: str, scratch: str | None) -> Iterator[str]:
    folder = os.path.dirname(path) or "."
    for needed in {folder, scratch or folder}:
        os.makedirs(needed, exist_ok=True)
    draft = os.path.join(scratch or folder, f".{os.urandom(8).hex()}.tmp")
    try:
        yield draft
        os.replace(draft, path)
    finally:
        delete([draft])


def _store() -> "Store":
    from pagebeam.storage.object_stores import store

    return store(_beam_flags)
