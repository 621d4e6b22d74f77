"""The one way to storage: local paths, http(s) URLs (read only) and the URLs of object stores.

Every failure is an OSError whose text holds no credential; a missing file is a FileNotFoundError.
"""

import contextlib
import errno
import io
import os
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from stat import S_ISDIR, S_ISREG
from typing import NamedTuple

from pagebeam.storage.byte_sources import Seekable, Source
from pagebeam.storage.object_stores.store import Store, store_for
from pagebeam.storage.redaction import is_http, is_url, redact

__all__ = ["DEFAULT_STORAGE", "Entry", "NotAFileError", "Storage", "is_url", "join", "redact"]


class Entry(NamedTuple):
    """A file. `version` changes when its bytes do: a time of change, an ETag or a generation."""

    path: str
    size: int | None
    version: str | None


class NotAFileError(OSError):
    """The path is a pipe, a socket or a device."""


@dataclass(frozen=True, slots=True)
class Storage:
    """Reads and writes files wherever they are. It is small, and can be pickled.

    `flags` are Beam's options for the endpoints and credentials of object stores, such as `--s3_endpoint_url=...`.
    Without them each store's client looks in the environment.
    """

    flags: tuple[str, ...] = field(default=(), repr=False)

    def open_source(self, path: str) -> Source:
        """Open a file to read by position: `with storage.open_source(path) as file: file.read(at, count)`."""
        if is_http(path):
            from pagebeam.storage import download

            return download.open_source(path)
        if is_url(path):
            with self._store(path) as store:
                return store.open_source(path)
        mode = os.stat(path).st_mode
        if S_ISDIR(mode):
            os.scandir(path).close()  # a folder is an input only when it could not be listed: say why
        elif not S_ISREG(mode):  # opening a pipe would wait for ever
            raise NotAFileError(errno.EINVAL, "not a regular file", path)
        return Seekable(open(path, "rb"))

    def read_bytes(self, path: str) -> bytes:
        """Return all the bytes of a file."""
        with self.open_source(path) as source:
            return b"".join(source.chunks())

    def stat(self, path: str) -> Entry:
        """Return the size and version of a file."""
        if is_http(path):
            from pagebeam.storage import download

            return Entry(path, *download.stat(path))
        if is_url(path):
            with self._store(path) as store:
                return Entry(*store.stat(path))
        status = os.stat(path)
        return Entry(path, status.st_size, str(status.st_mtime_ns))

    def list_files(self, folder: str) -> list[Entry]:
        """Return every file under a folder, at any depth, sorted. A folder that does not exist has none."""
        if is_url(folder):
            return self.list_prefix(folder.rstrip("/") + "/")
        entries = []
        for parent, _, names in os.walk(folder):
            for name in names:
                with contextlib.suppress(FileNotFoundError):  # renamed by another worker since it was listed
                    entries.append(self.stat(os.path.join(parent, name)))
        return sorted(entries)

    def list_prefix(self, prefix: str) -> list[Entry]:
        """Return every object whose URL starts with the prefix, sorted."""
        with self._store(prefix) as store:
            return sorted(Entry(*found) for found in store.list_prefix(prefix))

    def put_file(self, local: str, path: str) -> None:
        """Move a finished local file to `path`, where it appears whole or not at all. Folders are made as needed."""
        if is_url(path):
            with open(local, "rb") as file, self._store(path) as store:
                store.put(file, path)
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

    def put_bytes(self, data: bytes, path: str, *, scratch: str | None = None) -> None:
        """Write a file that appears whole or not at all. A local one is drafted in `scratch`, or else beside it."""
        if is_url(path):
            with self._store(path) as store:
                store.put(io.BytesIO(data), path)
        else:
            with _replacing(path, scratch) as draft, open(draft, "wb") as file:
                file.write(data)

    def delete(self, paths: str | Iterable[str]) -> None:
        """Remove files. One that is not there is no error."""
        remote = []
        for path in [paths] if isinstance(paths, str) else paths:
            if is_url(path):
                remote.append(path)
            else:
                with contextlib.suppress(FileNotFoundError):
                    os.remove(path)
        if remote:
            with self._store(remote[0]) as store:
                store.delete(remote)

    def _store(self, url: str) -> contextlib.AbstractContextManager[Store]:
        return store_for(url, self.flags)


DEFAULT_STORAGE = Storage()


def join(folder: str, *names: str) -> str:
    """Return the path or URL of a file under a folder."""
    return "/".join((folder.rstrip("/"), *names)) if is_url(folder) else os.path.join(folder, *names)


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
        with contextlib.suppress(FileNotFoundError):
            os.remove(draft)
