"""What every object store does, and the choice of one for a URL."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import IO, Protocol

from pagebeam.storage.byte_sources import Source
from pagebeam.storage.redaction import redact, scrubbed

Found = tuple[str, int, str]  # an object's URL, size and version

_CLIENT_PACKAGES = {"apache_beam", "azure", "boto3", "botocore", "google", "hdfs", "requests", "urllib3"}
_EXTRAS = {"s3": "pagebeam[aws]", "gs": "pagebeam[gcp]", "azfs": "apache-beam[azure]", "hdfs": "apache-beam[hadoop]"}
_ENDPOINT_VARIABLES = ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "STORAGE_EMULATOR_HOST")


class Store(Protocol):
    """The operations on one scheme's URLs. They raise their client's errors: call them inside `as_os_errors`."""

    def open_source(self, url: str) -> Source:
        """Open an object to read by position."""

    def stat(self, url: str) -> Found:
        """Return an object's size, and a version that changes only with its bytes where the store has one."""

    def list_prefix(self, prefix: str) -> list[Found]:
        """Return the objects whose URLs start with the prefix."""

    def put(self, file: IO[bytes], url: str) -> None:
        """Write an object that appears whole or not at all."""

    def delete(self, urls: list[str]) -> None:
        """Remove objects. One that is not there is no error."""


@contextmanager
def store_for(url: str, flags: tuple[str, ...]) -> Iterator[Store]:
    """Give the store of a URL, and turn its errors into OSErrors."""
    scheme = url.partition("://")[0]
    if redact(url) != url:
        raise OSError(errno.EINVAL, f"{scheme}:// URLs hold no credentials: give them as the store's client takes them")
    with as_os_errors(flags):
        yield _connect(scheme, flags, (os.getpid(), *map(os.environ.get, _ENDPOINT_VARIABLES)))


@lru_cache(maxsize=8)
def _connect(scheme: str, flags: tuple[str, ...], _cache_key: object) -> Store:
    """Return a store, which keeps its connections. A forked process, or a new endpoint, gets another."""
    try:
        if scheme == "s3":
            from pagebeam.storage.object_stores.s3 import S3

            return S3(flags)
        if scheme == "gs":
            from pagebeam.storage.object_stores.gcs import CloudStorage

            return CloudStorage(flags)
        from pagebeam.storage.object_stores.beam import BeamStore

        return BeamStore(scheme, flags)
    except ImportError:
        advice = f"install {_EXTRAS[scheme]}" if scheme in _EXTRAS else "it is no scheme that can be used here"
        raise OSError(errno.EINVAL, f"cannot use {scheme}://: {advice}") from None


@contextmanager
def as_os_errors(flags: tuple[str, ...]) -> Iterator[None]:
    """Turn an error of a store's client into an OSError of one line, without credentials."""
    try:
        yield
    except Exception as error:
        from_client = type(error).__module__.partition(".")[0] in _CLIENT_PACKAGES
        if not (from_client or isinstance(error, OSError | ValueError | RuntimeError)):
            raise
        cause = next(iter((getattr(error, "exception_details", None) or {}).values()), error)  # Beam wraps errors
        if isinstance(cause, FileNotFoundError) or status_of(cause) == 404:
            raise FileNotFoundError(errno.ENOENT, "no such object or bucket") from None
        text = str(getattr(cause, "strerror", None) or getattr(cause, "message", None) or cause)
        raise OSError(errno.EIO, " ".join(scrubbed(text, flags).split())[:500]) from None


def status_of(error: Exception) -> object:
    """Return the HTTP status behind a client's error, if there is one."""
    if isinstance(response := getattr(error, "response", None), dict):  # boto3's
        return response.get("ResponseMetadata", {}).get("HTTPStatusCode")
    return getattr(error, "code", None)


def bucket_and_key(url: str) -> tuple[str, str]:
    """Split an object's URL. In a key, "?" and "#" are characters like any other."""
    bucket, _, key = url.partition("://")[2].partition("/")
    return bucket, key
