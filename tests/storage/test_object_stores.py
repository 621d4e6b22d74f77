"""Object stores: S3 on a local moto server, and Cloud Storage on a local emulator."""

import io
import pickle
import random
from dataclasses import replace

import pytest

import pagebeam
from pagebeam.archives.reading import Reading
from pagebeam.storage import globs
from pagebeam.storage.listing import InputError, InputFile, list_inputs
from pagebeam.storage.object_stores.beam import BeamStore
from tests.archives.samples import gz, outcomes, read, response
from tests.storage.stores import gcs_bucket, s3_bucket

CHANCE = random.Random(1)
WARC = b"".join(gz(response(b"<p>" + CHANCE.randbytes(50_000)), 1) for _ in range(20))
KEYS = ["crawl/a.warc.gz", "crawl/v1.0/b [1].warc.gz", "crawl/v1.0/empty", "crawl2/c.warc.gz"]


@pytest.fixture(scope="module", params=[s3_bucket, gcs_bucket])
def bucket(request):
    with request.param() as bucket:
        for key in KEYS:
            bucket.storage.put_bytes(b"" if "empty" in key else WARC, f"{bucket.url}/{key}")
        yield bucket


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
        ("/crawl/**/*.warc.gz", KEYS[:2]),
        ("/crawl[0-9]", KEYS[3:]),
        ("/**/b*", KEYS[1:2]),
    ],
)
def test_listings_and_streams_agree_on_files_folders_and_globs(bucket, given, keys):
    listed = list_inputs([bucket.url + given], storage=bucket.storage)
    assert [file.path for file in listed] == [f"{bucket.url}/{key}" for key in keys]
    assert [key for key in KEYS if globs.matches(bucket.url + given, f"{bucket.url}/{key}")] == keys


@pytest.mark.parametrize("url", ["{}/gone.gz", "{}/gone/", "{}-gone/*", "ftp://127.0.0.1/a"])
def test_a_missing_input_is_found_before_any_work(bucket, url):
    with pytest.raises(InputError, match=r"gone|ftp"):
        list_inputs([url.format(bucket.url)], storage=bucket.storage)


def test_gives_the_records_of_the_local_file(bucket, tmp_path):
    _, file, empty = pickle.loads(pickle.dumps(list_inputs([f"{bucket.url}/crawl"], storage=bucket.storage)))
    records = list(Reading(file))
    assert records == [replace(record, source=file.path) for record in read(tmp_path / "a", WARC)]
    assert list(Reading(file, records[9].offset - 5)) == records[9:]
    assert pagebeam.read_record(file.path, records[9].offset, records[9].length, storage=bucket.storage) == records[9]
    assert outcomes(Reading(empty)) == ["empty"]
    assert outcomes(Reading(replace(file, path=f"{bucket.url}/gone"))) == ["!unreadable"]


def test_credentials_in_a_url_are_refused_and_not_shown():
    url = "s3://AKIA:SEC/RET@archives/crawl/a.warc.gz"
    with pytest.raises(InputError) as refusal:
        list_inputs([url])
    shown = repr([refusal.value, *Reading(InputFile(url))])
    assert "SEC" not in shown
    assert "RET" not in shown


def test_each_operation_is_one_request_and_takes_names_as_they_are(bucket, tmp_path):
    storage, out = bucket.storage, f"{bucket.url}/out[1]"
    paths = [f"{out}/{number}*" for number in range(12)]
    bucket.requests.clear()
    for path in paths:
        (tmp_path / "part").write_bytes(b"rows")
        storage.put_file(str(tmp_path / "part"), path)
    assert storage.read_bytes(paths[0]) == b"rows"
    assert storage.list_files(out)[0] == storage.stat(paths[0])
    storage.delete([*paths[1:], f"{out}/gone"])
    assert [entry.path for entry in storage.list_files(out)] == paths[:1]
    assert len(bucket.requests) == len(paths) + 5
    storage.delete(paths[0])


def test_the_version_follows_the_bytes(bucket):
    storage, path = bucket.storage, f"{bucket.url}/changing"
    storage.put_bytes(WARC, path)
    before = storage.stat(path)
    with storage.open_source(path) as source:
        storage.put_bytes(WARC[::-1], path)
        assert storage.stat(path).version != before.version
        if path.startswith("s3:"):  # the Cloud Storage emulator serves the newest generation, whichever is asked for
            with pytest.raises(OSError, match="changed while it was read"):
                source.read(len(WARC) - 1, 1)
    storage.delete(path)


def test_other_schemes_go_through_beam():
    with s3_bucket() as bucket:
        store, url = BeamStore("s3", bucket.storage.flags), f"{bucket.url}/a [1]/b"
        store.put(io.BytesIO(WARC), url)
        assert store.list_prefix(f"{bucket.url}/a [1]/") == [store.stat(url)]
        with store.open_source(url) as source:
            assert b"".join(source.chunks()) == WARC
        store.delete([url, f"{bucket.url}/gone"])
        assert store.list_prefix(f"{bucket.url}/a") == []
