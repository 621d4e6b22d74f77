"""S3 and Cloud Storage on local servers, which note each request."""

import os
import socket
from contextlib import contextmanager
from typing import NamedTuple
from unittest import mock

import boto3
from gcp_storage_emulator import server as emulator
from moto.moto_server.werkzeug_app import DomainDispatcherApplication
from moto.server import ThreadedMotoServer

from pagebeam.storage.files import Storage


class Bucket(NamedTuple):
    url: str
    storage: Storage
    requests: list


def _noting(requests, method, describe):
    def noted(self, *arguments):
        requests.append(describe(self, *arguments))
        return method(self, *arguments)

    return noted


@contextmanager
def s3_bucket():
    requests, server = [], ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    call = _noting(requests, DomainDispatcherApplication.__call__, lambda _, about, __: about["REQUEST_METHOD"])
    with mock.patch.object(DomainDispatcherApplication, "__call__", call):
        server.start()
        url, name = "http://{}:{}".format(*server.get_host_and_port()), f"archives-{os.urandom(4).hex()}"
        keys = {"aws_access_key_id": "a", "aws_secret_access_key": "b", "region_name": "us-east-1"}
        boto3.client("s3", endpoint_url=url, **keys).create_bucket(Bucket=name)
        flags = (f"--s3_endpoint_url={url}", "--s3_access_key_id=a", "--s3_secret_access_key=b")
        try:
            yield Bucket(f"s3://{name}", Storage(flags), requests)
        finally:
            server.stop()


@contextmanager
def gcs_bucket():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    requests = []
    handle = _noting(requests, emulator.Router.handle, lambda _, method: method)
    with (
        mock.patch.object(emulator.Router, "handle", handle),
        mock.patch.dict(os.environ, STORAGE_EMULATOR_HOST=f"http://127.0.0.1:{port}"),
        emulator.create_server("127.0.0.1", port, in_memory=True, default_bucket="archives"),
    ):
        yield Bucket("gs://archives", Storage(), requests)
