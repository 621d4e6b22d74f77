"""Amazon S3, and stores that speak its protocol."""

import errno
from http import HTTPStatus
from itertools import groupby
from typing import IO, Any

import boto3
from botocore import exceptions
from botocore.config import Config

from pagebeam.storage.byte_sources import Source
from pagebeam.storage.object_stores.store import Found, as_os_errors, bucket_and_key, status_of
from pagebeam.storage.read_ahead import FIRST_BLOCK, Blocks, changed_error

_TRIES = 5
_KEYS_PER_DELETE = 1000
_BROKEN_BODY = (exceptions.IncompleteReadError, exceptions.ReadTimeoutError, exceptions.ResponseStreamingError)


class S3:
    """A `Store` for s3:// URLs. An object's version is its ETag."""

    def __init__(self, flags: tuple[str, ...]) -> None:
        arguments = {}
        if any(flag.startswith(("--s3_", "--aws_")) for flag in flags):  # Beam is slow to import
            from pagebeam.storage.object_stores.beam import boto3_arguments

            arguments = boto3_arguments(flags)
        config = Config(retries={"mode": "standard", "total_max_attempts": _TRIES})
        self._client = boto3.Session().client("s3", config=config, **arguments)
        self._flags = flags

    def open_source(self, url: str) -> Source:
        first, size, version = self._get(url, 0, FIRST_BLOCK)

        def fetch(at: int, count: int) -> bytes:
            with as_os_errors(self._flags):
                data, _, version_now = self._get(url, at, count)
            if version_now != version:
                raise changed_error()
            return data

        return Blocks(size, first, fetch)

    def _get(self, url: str, at: int, count: int, tries: int = _TRIES) -> tuple[bytes, int, str | None]:
        """Return some bytes, with the object's size and version. boto3 does not try a broken body again."""
        try:
            answer = self._client.get_object(**_address(url), Range=f"bytes={at}-{at + count - 1}")
            data = answer["Body"].read()
        except _BROKEN_BODY:
            if tries == 1:
                raise
            return self._get(url, at, count, tries - 1)
        except exceptions.ClientError as error:
            if status_of(error) != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                raise
            return b"", 0, None
        return data, int(answer.get("ContentRange", "").rpartition("/")[2] or len(data)), answer.get("ETag")

    def stat(self, url: str) -> Found:
        answer = self._client.head_object(**_address(url))
        return url, answer["ContentLength"], answer["ETag"].strip('"')

    def list_prefix(self, prefix: str) -> list[Found]:
        bucket, key = bucket_and_key(prefix)
        pages = self._client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=key)
        objects = (found for page in pages for found in page.get("Contents", ()))
        return [(f"s3://{bucket}/{found['Key']}", found["Size"], found["ETag"].strip('"')) for found in objects]

    def put(self, file: IO[bytes], url: str) -> None:
        self._client.put_object(**_address(url), Body=file)

    def delete(self, urls: list[str]) -> None:
        for bucket, addresses in groupby(sorted(map(bucket_and_key, urls)), key=lambda address: address[0]):
            keys = [{"Key": key} for _, key in addresses]
            for start in range(0, len(keys), _KEYS_PER_DELETE):
                batch = {"Objects": keys[start : start + _KEYS_PER_DELETE], "Quiet": True}
                for refusal in self._client.delete_objects(Bucket=bucket, Delete=batch).get("Errors", ()):
                    if refusal["Code"] != "NoSuchKey":
                        raise OSError(errno.EIO, f"cannot delete {refusal['Key']}: {refusal['Code']}")


def _address(url: str) -> dict[str, Any]:
    return dict(zip(("Bucket", "Key"), bucket_and_key(url), strict=True))
