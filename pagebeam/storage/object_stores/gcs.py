"""Google Cloud Storage."""

import argparse
import io
import os
from contextlib import suppress
from http import HTTPStatus
from typing import IO, Any

import google.auth
from google.api_core.exceptions import NotFound, RequestRangeNotSatisfiable
from google.auth import impersonated_credentials
from google.auth.credentials import AnonymousCredentials
from google.auth.exceptions import DefaultCredentialsError
from google.cloud.storage import Batch, Blob, Client

from pagebeam.storage.byte_sources import Source
from pagebeam.storage.object_stores.store import Found, as_os_errors, bucket_and_key
from pagebeam.storage.read_ahead import FIRST_BLOCK, Blocks, changed_error

_SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]
_CALLS_PER_BATCH = 100


class CloudStorage:
    """A `Store` for gs:// URLs. An object's version is its generation, which no change of its metadata moves."""

    def __init__(self, flags: tuple[str, ...]) -> None:
        # Otherwise the client asks about the bucket in the background, only to label its traces.
        os.environ.setdefault("DISABLE_GCS_PYTHON_CLIENT_OTEL_BUCKET_METADATA", "true")
        credentials = _credentials(flags)
        universe = os.environ.get("GOOGLE_CLOUD_UNIVERSE_DOMAIN") or credentials.universe_domain
        self._client = Client(project=None, credentials=credentials, client_options={"universe_domain": universe})
        self._flags = flags

    def open_source(self, url: str) -> Source:
        blob = self._blob(url)  # it learns its generation from the first answer, and then asks for that one
        first = _download(blob, 0, FIRST_BLOCK)
        if len(first) == FIRST_BLOCK:
            blob.reload()

        def fetch(at: int, count: int) -> bytes:
            try:
                with as_os_errors(self._flags):
                    return _download(blob, at, count)
            except FileNotFoundError:
                raise changed_error() from None

        return Blocks(blob.size or len(first), first, fetch)

    def stat(self, url: str) -> Found:
        blob = self._blob(url)
        blob.reload()
        return url, blob.size, str(blob.generation)

    def list_prefix(self, prefix: str) -> list[Found]:
        bucket, key = bucket_and_key(prefix)
        blobs = self._client.list_blobs(bucket, prefix=key, fields="items(name,size,generation),nextPageToken")
        return [(f"gs://{bucket}/{blob.name}", blob.size, str(blob.generation)) for blob in blobs]

    def put(self, file: IO[bytes], url: str) -> None:
        self._blob(url).upload_from_file(file, size=file.seek(0, io.SEEK_END), rewind=True)

    def delete(self, urls: list[str]) -> None:
        for start in range(0, len(urls), _CALLS_PER_BATCH):
            blobs = [self._blob(url) for url in urls[start : start + _CALLS_PER_BATCH]]
            with _AnsweredBatch(self._client) as batch:
                for blob in blobs:
                    blob.delete()
            for blob, answer in zip(blobs, batch.answers, strict=True):
                if not answer.ok and answer.status_code != HTTPStatus.NOT_FOUND:
                    with suppress(NotFound):  # a call on its own is tried again, and says why it fails
                        blob.delete()

    def _blob(self, url: str) -> Blob:
        bucket, key = bucket_and_key(url)
        return self._client.bucket(bucket).blob(key)


class _AnsweredBatch(Batch):  # type: ignore[misc]
    """A batch that keeps the answer to each call. The usual one raises a single error, which can hide the others."""

    def finish(self, raise_exception: bool = True) -> None:
        self.answers = super().finish(raise_exception=False)


def _download(blob: Blob, at: int, count: int) -> bytes:
    try:
        data: bytes = blob.download_as_bytes(start=at, end=at + count - 1, raw_download=True, checksum=None)
    except RequestRangeNotSatisfiable:  # the object is empty
        return b""
    return data


def _credentials(flags: tuple[str, ...]) -> Any:
    """Return the credentials that Beam would use. Without any, public buckets can still be read."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--no_auth", nargs="?", const=True)
    parser.add_argument("--impersonate_service_account")
    options, _ = parser.parse_known_args(flags)
    if options.no_auth or os.environ.get("STORAGE_EMULATOR_HOST"):
        return AnonymousCredentials()
    try:
        credentials, _ = google.auth.default(scopes=_SCOPES)
    except DefaultCredentialsError:
        return AnonymousCredentials()
    if not options.impersonate_service_account:
        return credentials
    *delegates, account = options.impersonate_service_account.split(",")
    return impersonated_credentials.Credentials(credentials, account, _SCOPES, delegates)
