"""Beam's other file systems, such as Azure's and Hadoop's. No other module below the pipeline steps imports Beam."""

import glob
import io
import shutil
from contextlib import suppress
from typing import IO, Any

from apache_beam.io.aws.clients.client_options import get_client_kwargs
from apache_beam.io.filesystem import CompressionTypes, FileMetadata, FileSystem
from apache_beam.options.pipeline_options import PipelineOptions, S3Options

from pagebeam.storage.byte_sources import Source
from pagebeam.storage.object_stores.store import Found, as_os_errors
from pagebeam.storage.read_ahead import Blocks


def boto3_arguments(flags: tuple[str, ...]) -> dict[str, Any]:
    """Return the arguments of an S3 client that Beam's `--s3_` and `--aws_` options stand for."""
    options = PipelineOptions(list(flags))
    return {"api_version": options.view_as(S3Options).s3_api_version, **get_client_kwargs(options, S3Options)}


class BeamStore:
    """A `Store` for any scheme that Beam knows. An object's version is the time of its last change."""

    def __init__(self, scheme: str, flags: tuple[str, ...]) -> None:
        known = {system.scheme(): system for system in FileSystem.get_all_subclasses()}
        if scheme not in known:
            raise ImportError(f"Beam has no file system for {scheme}")
        self._system, self._flags = known[scheme](PipelineOptions(list(flags))), flags

    def open_source(self, url: str) -> Source:
        file = self._system.open(url, compression_type=CompressionTypes.UNCOMPRESSED)
        raw = getattr(file, "raw", file)  # Beam's own buffer would fetch 16 MiB for the smallest read

        def fetch(at: int, count: int) -> bytes:
            with as_os_errors(self._flags):
                raw.seek(at)
                data: bytes = raw.read(count)
                return data

        return Blocks(raw.seek(0, io.SEEK_END), b"", fetch, file.close)

    def stat(self, url: str) -> Found:
        return _found(self._system.metadata(url))

    def list_prefix(self, prefix: str) -> list[Found]:
        [match] = self._system.match([glob.escape(prefix) + "**"])
        return list(map(_found, match.metadata_list))

    def put(self, file: IO[bytes], url: str) -> None:
        with self._system.create(url, compression_type=CompressionTypes.UNCOMPRESSED) as upload:
            try:
                shutil.copyfileobj(file, upload)
            except BaseException:
                if hasattr(upload, "raw"):  # closing it the usual way would publish the part that was written
                    io.RawIOBase.close(upload.raw)
                raise

    def delete(self, urls: list[str]) -> None:
        for url in urls:
            with suppress(FileNotFoundError), as_os_errors(self._flags):
                self._system.delete([url])


def _found(about: FileMetadata) -> Found:
    return about.path, about.size_in_bytes, str(int(about.last_updated_in_seconds))
