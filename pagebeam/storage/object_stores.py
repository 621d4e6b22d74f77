"""Object stores, through Beam's file systems. No other module of this package imports Beam."""

import errno
import io
import shutil
from collections.abc import Iterator
from copy import copy
from functools import cached_property, lru_cache
from importlib import import_module
from types import TracebackType
from typing import IO, Any

from apache_beam.io.aws.s3io import S3IO
from apache_beam.io.filesystem import BeamIOError, CompressionTypes, FileMetadata, FileSystem
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions

from pagebeam.storage.byte_sources import Source
from pagebeam.storage.read_ahead import Blocks
from pagebeam.storage.redaction import redact, scrubbed

_CLIENTS = {"apache_beam", "azure", "boto3", "botocore", "google", "hdfs", "requests", "urllib3"}
_EXTRAS = {"s3": "pagebeam[aws]", "gs": "pagebeam[gcp]", "azfs": "apache-beam[azure]", "hdfs": "apache-beam[hadoop]"}


@lru_cache(maxsize=1)
def store(flags: tuple[str, ...]) -> "Store":
    return Store(flags)


class Store:
    """Beam's file systems under some options. Without any, those of the running pipeline apply."""

    def __init__(self, flags: tuple[str, ...]) -> None:
        self._options = PipelineOptions(list(flags)) if flags else None
        self._errors = _AsOSError(flags)

    @cached_property
    def _s3(self) -> "_S3":
        return _S3(self._options or PipelineOptions([]))

    def _system(self, url: str) -> FileSystem:
        scheme = url.partition("://")[0]
        if redact(url) != url:
            raise OSError(
                errno.EINVAL, f"{scheme}:// URLs hold no credentials: give them as the store's client takes them"
            )
        try:
            system = FileSystems.get_filesystem(url)
            if scheme == "s3":
                import_module("boto3")  # Beam knows the scheme even without its client
        except (ValueError, ImportError):
            advice = f"install {_EXTRAS[scheme]}" if scheme in _EXTRAS else "it is no scheme that can be used here"
            raise OSError(errno.EINVAL, f"cannot use {scheme}://: {advice}") from None
        if scheme == "s3" and (self._options or not FileSystems._pipeline_options):
            return self._s3
        if self._options:
            return type(system)(self._options)
        return system if FileSystems._pipeline_options else type(system)(PipelineOptions([]))

    def open_source(self, url: str) -> Source:
        with self._errors:
            file = self._system(url).open(url, compression_type=CompressionTypes.UNCOMPRESSED)
            raw = getattr(file, "raw", file)  # Beam's own buffer would fetch 16 MiB for the smallest read
            size = raw.seek(0, io.SEEK_END)

        def fetch(at: int, count: int) -> bytes:
            with self._errors:
                raw.seek(at)
                data: bytes = raw.read(count)
                return data

        return Blocks(size, b"", fetch, file.close)

    def stat(self, url: str) -> tuple[int, str]:
        with self._errors:
            found = self._system(url).metadata(url)
        return found.size_in_bytes, str(int(found.last_updated_in_seconds))

    def list_prefix(self, prefix: str) -> list[tuple[str, int, str]]:
        with self._errors:
            # `match` would take a "[" in the prefix for a pattern.
            listed = self._system(prefix)._list(prefix)
            return [(found.path, found.size_in_bytes, str(int(found.last_updated_in_seconds))) for found in listed]

    def put(self, file: IO[bytes], url: str) -> None:
        with self._errors, self._system(url).create(url, compression_type=CompressionTypes.UNCOMPRESSED) as upload:
            try:
                shutil.copyfileobj(file, upload)
            except BaseException:
                if hasattr(upload, "raw"):  # closing it the usual way would publish the part that was written
                    io.RawIOBase.close(upload.raw)
                raise

    def delete(self, urls: list[str]) -> None:
        with self._errors:
            self._system(urls[0]).delete(urls)


class _S3:
    """The calls that `Store` makes, on one client. Beam's `S3FileSystem` builds a new one for each, which is slow."""

    def __init__(self, options: Any) -> None:
        self._client = S3IO(options=options).client

    def _io(self) -> S3IO:
        return S3IO(client=copy(self._client))  # a copy shares the connections, but not a download's position

    def open(self, path: str, **_: object) -> Any:
        return self._io().open(path, "rb")

    def create(self, path: str, **_: object) -> Any:
        return self._io().open(path, "wb")

    def _list(self, prefix: str) -> Iterator[FileMetadata]:
        return (FileMetadata(path, *about) for path, about in self._io().list_files(prefix, with_metadata=True))

    def metadata(self, path: str) -> FileMetadata:
        status = self._io()._status(path)
        return FileMetadata(path, status["size"], status["last_updated"])

    def delete(self, paths: list[str]) -> None:
        for error in filter(None, self._io().delete_paths(paths).values()):
            raise error


class _AsOSError:
    """Turns the errors of each store's client into an OSError of one line, without credentials."""

    def __init__(self, flags: tuple[str, ...]) -> None:
        self._flags = flags

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        if isinstance(error, BeamIOError) and error.exception_details:
            error = next(iter(error.exception_details.values()))
        if not isinstance(error, OSError | ValueError | RuntimeError | AttributeError) and (
            type(error).__module__.partition(".")[0] not in _CLIENTS
        ):
            return
        if isinstance(error, FileNotFoundError) or getattr(error, "code", None) == 404:
            raise FileNotFoundError(errno.ENOENT, "no such object or bucket") from None
        text = str(getattr(error, "strerror", None) or getattr(error, "message", None) or error)
        raise OSError(errno.EIO, " ".join(scrubbed(text, self._flags).split())[:500]) from None
