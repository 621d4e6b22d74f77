"""Object stores through Beam: S3 on a local moto server, and Cloud Storage on a local stand-in for its JSON API."""

import json
import random
from dataclasses import replace

import boto3
import pytest
from moto.server import ThreadedMotoServer

import pagebeam
from pagebeam.archives.reading import Reading
from pagebeam.storage import files
from pagebeam.storage.listing import InputError, InputFile, list_inputs
from tests.archives.samples import gz, outcomes, read, response

CHANCE = random.Random(1)
WARC = b"".join(gz(response(b"<p>" + CHANCE.randbytes(50_000)), 1) for _ in range(20))
KEYS = ["crawl/a.warc.gz", "crawl/v1.0/b [1].warc.gz", "crawl/v1.0/empty", "crawl2/c.warc.gz"]


@pytest.fixture(scope="module")
def endpoint():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    url = "http://{}:{}".format(*server.get_host_and_port())
    client = boto3.client("s3", endpoint_url=url)
    client.create_bucket(Bucket="archives")
    for key in KEYS:
        client.put_object(Bucket="archives", Key=key, Body=b"" if "empty" in key else WARC)
    yield url
    server.stop()


@pytest.fixture(autouse=True)
def flags(endpoint):
    files.configure([f"--s3_endpoint_url={endpoint}", "--s3_access_key_id=a", "--s3_secret_access_key=b"])
    yield
    files.configure([])


@pytest.mark.parametrize(
    ("given", "keys"),
    [
        ("", KEYS),
        ("/crawl", KEYS[:3]),
        ("/crawl/", KEYS[:3]),
        ("/crawl/v1.0", KEYS[1:3]),
        ("/crawl/a.warc.gz", KEYS[:1]),
        ("/crawl/v1.0/b [1].warc.gz", KEYS[1:2]),
        ("/crawl*/*.gz", [KEYS[0], KEYS[3]]),
        ("/**/b*", KEYS[1:2]),
    ],
)
def test_files_folders_and_globs(given, keys):
    assert [file.path for file in list_inputs([f"s3://archives{given}"])] == [f"s3://archives/{key}" for key in keys]


@pytest.mark.parametrize("url", ["s3://archives/gone.gz", "s3://archives/gone/", "s3://gone/*", "ftp://127.0.0.1/a"])
def test_a_missing_input_is_found_before_any_work(url):
    with pytest.raises(InputError, match=r"gone|ftp"):
        list_inputs([url])


def test_s3_gives_the_records_of_the_local_file(tmp_path):
    url = f"s3://archives/{KEYS[1]}"
    records = list(Reading(InputFile(url)))
    assert records == [replace(record, source=url) for record in read(tmp_path / "a", WARC)]
    assert list(Reading(InputFile(url), records[9].offset - 5)) == records[9:]
    assert pagebeam.read_record(url, records[9].offset, records[9].length) == records[9]
    assert outcomes(Reading(InputFile(f"s3://archives/{KEYS[2]}"))) == ["empty"]
    assert outcomes(Reading(InputFile("s3://archives/gone"))) == ["!unreadable"]


def test_credentials_in_a_url_are_refused_and_not_shown():
    url = "s3://AKIA:SEC/RET@archives/crawl/a.warc.gz"
    with pytest.raises(InputError) as refusal:
        list_inputs([url])
    shown = repr([refusal.value, *Reading(InputFile(url))])
    assert "SEC" not in shown
    assert "RET" not in shown


def test_files_are_put_and_deleted(tmp_path):
    (tmp_path / "part").write_bytes(WARC)
    files.put_file(str(tmp_path / "part"), "s3://archives/out/part.gz")
    files.put_bytes(b"{}", "s3://archives/out/marker")
    assert files.read_bytes("s3://archives/out/part.gz") == WARC
    assert [entry.size for entry in files.list_files("s3://archives/out")] == [2, len(WARC)]
    files.delete([f"s3://archives/out/{name}" for name in ("part.gz", "marker", "gone")])
    assert files.list_files("s3://archives/out") == []


def test_cloud_storage_gives_the_records_of_the_local_file(server, tmp_path, monkeypatch):
    monkeypatch.setenv("STORAGE_EMULATOR_HOST", server.url)
    # Beam looks for credentials even with --no_auth, and that search ends at a metadata server.
    monkeypatch.setattr("apache_beam.internal.gcp.auth.get_service_credentials", lambda _: None)
    about = {"name": "crawl/a.warc.gz", "size": str(len(WARC)), "generation": "1", "updated": "2024-03-18T06:00:00.0Z"}
    server.files = {
        "/storage/v1/b/archives": json.dumps({"name": "archives"}).encode(),
        "/storage/v1/b/archives/o": json.dumps({"items": [about]}).encode(),
        "/storage/v1/b/archives/o/crawl/a.warc.gz": json.dumps(about).encode(),
        "/download/storage/v1/b/archives/o/crawl/a.warc.gz": WARC,
    }
    [file] = list_inputs(["gs://archives/crawl"])
    assert list_inputs([file.path]) == [replace(file, named=True)]
    assert list(Reading(file)) == [replace(record, source=file.path) for record in read(tmp_path / "a", WARC)]
    assert outcomes(Reading(InputFile("gs://archives/gone"))) == ["!unreadable"]
