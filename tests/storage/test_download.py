"""Input by http and https."""

import random
import zipfile
from dataclasses import replace

import pytest

import pagebeam
from pagebeam.archives.reading import Reading
from pagebeam.storage import download
from pagebeam.storage.listing import InputError, InputFile, list_inputs
from tests.archives.samples import gz, outcomes, read, response, zipped

CHANCE = random.Random(1)
WARC = b"".join(gz(response(b"<p>" + CHANCE.randbytes(50_000)), 1) for _ in range(60))


@pytest.fixture(autouse=True)
def pauses(server, monkeypatch):
    server.files["/a.warc.gz"] = WARC
    monkeypatch.setattr(download, "sleep", (pauses := []).append)
    return pauses


@pytest.mark.parametrize(
    ("faults", "longest_range"),
    [
        ([], 1 << 30),
        ([429, 503, None, "drop", "cut", None, 500, "cut"], 1 << 30),
        ([], 100_000),
        ([], 0),
        (["cut", 503], 0),
    ],
    ids=["healthy", "failing", "short ranges", "no ranges", "no ranges and failing"],
)
def test_gives_the_records_of_the_local_file(server, tmp_path, faults, longest_range):
    server.faults, server.longest_range, url = list(faults), longest_range, server.url + "/a.warc.gz"
    assert list(Reading(InputFile(url))) == [replace(record, source=url) for record in read(tmp_path / "a", WARC)]
    assert not server.faults


def test_reading_through_takes_few_requests(server):
    assert len(list(Reading(InputFile(server.url + "/a.warc.gz")))) == 60
    assert len(server.requests) < 8


@pytest.mark.parametrize("name", ["a.warc.gz", "a.wacz"])
def test_one_record_is_found_again_without_fetching_the_file(server, name):
    server.files["/a.wacz"] = zipped({"archive/a.warc.gz": WARC}, zipfile.ZIP_STORED)
    record = list(Reading(InputFile(f"{server.url}/{name}")))[40]
    server.requests.clear()
    assert pagebeam.read_record(record.source, record.offset, record.length) == record
    ranges = [request.headers["Range"].removeprefix("bytes=").split("-") for request in server.requests]
    assert sum(int(last) - int(first) for first, last in ranges) < len(WARC) / 3


def test_pauses_grow_until_it_gives_up(server, pauses):
    server.faults = [503] * 99
    [failure] = reading = Reading(InputFile(server.url + "/a.warc.gz"))
    assert reading.failed
    assert "status 503 (9 tries)" in failure.message
    assert pauses[0] < pauses[2] < pauses[4] < pauses[6]


def test_a_file_that_changes_is_a_failed_input(server):
    items = iter(reading := Reading(InputFile(server.url + "/a.warc.gz")))
    next(items)
    server.files["/a.warc.gz"] = WARC[::-1]
    assert "changed while it was read" in list(items)[-1].message
    assert reading.failed


def test_an_empty_file_is_skipped(server):
    server.files["/empty"] = b""
    assert outcomes(Reading(InputFile(server.url + "/empty"))) == ["empty"]


@pytest.mark.parametrize("faults", [[], [403], [404], ["drop"] * 9, [None, *["cut"] * 9]])
def test_credentials_reach_the_server_and_nothing_else(server, faults):
    server.faults = list(faults)
    url = server.url.replace("//", "//ida:SECRET@") + "/a.warc.gz?X-Amz-Signature=SECRET&token=SECRET"
    [file] = list_inputs([url])
    items = list(Reading(file))
    assert outcomes(items)[-1] == ("!unreadable" if faults else "page")
    assert "SECRET" not in repr([file, items])
    assert "Authorization" in server.requests[0].headers
    assert server.requests[0].path.endswith("token=SECRET")


def test_a_remote_list_needs_and_takes_a_base_url(server):
    server.files["/crawl/warc.paths.gz"] = gz(b"a.warc.gz\n")
    paths = f"@{server.url}/crawl/warc.paths.gz?token=SECRET"
    [file] = list_inputs([paths], base_url=server.url)
    assert outcomes(Reading(file)) == ["page"] * 60
    with pytest.raises(InputError, match="base URL") as refusal:
        list_inputs([paths])
    assert "SECRET" not in str(refusal.value)
