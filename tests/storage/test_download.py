"""Input by http and https."""

import random
import zipfile
from dataclasses import replace

import pytest

import pagebeam
from pagebeam.archives.reading import Reading
from pagebeam.storage import http_requests
from pagebeam.storage.listing import InputError, InputFile, list_inputs
from tests.archives.samples import gz, outcomes, read, response, zipped
from tests.archives.tables.test_tables import parquet

CHANCE = random.Random(1)
WARC = b"".join(gz(response(b"<p>" + CHANCE.randbytes(50_000)), 1) for _ in range(60))


@pytest.fixture(autouse=True)
def pauses(server, monkeypatch):
    server.files["/a.warc.gz"] = WARC
    monkeypatch.setattr(http_requests, "sleep", (pauses := []).append)
    monkeypatch.setattr(http_requests, "_known_hosts", set())
    return pauses


@pytest.mark.parametrize(
    ("faults", "longest_range"),
    [
        ([], 1 << 30),
        ([429, 503, "cut", "drop", "cut", 403, 500, "cut"], 1 << 30),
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


def test_reading_through_takes_one_request(server):
    assert len(list(Reading(InputFile(server.url + "/a.warc.gz")))) == 60
    assert [request.headers["Range"] for request in server.requests] == ["bytes=0-"]


@pytest.mark.parametrize("name", ["a.warc.gz", "a.wacz"])
def test_one_record_is_found_again_without_fetching_the_file(server, name):
    server.files["/a.wacz"] = zipped({"archive/a.warc.gz": WARC}, zipfile.ZIP_STORED)
    record = list(Reading(InputFile(f"{server.url}/{name}")))[40]
    server.requests.clear()
    assert pagebeam.read_record(record.source, record.offset, record.length) == record
    start, _, last = server.requests[1].headers["Range"].removeprefix("bytes=").partition("-")
    assert int(start) >= record.offset and int(last) - int(start) < len(WARC) / 10


@pytest.mark.parametrize(("status", "share"), [(503, 0.7), (403, 0.02), (403, 0.3)])
def test_ten_of_ten_files_complete_on_a_busy_server(server, status, share):
    chance = random.Random(3)
    server.faults = [status if chance.random() < share else chance.choice(["cut", None]) for _ in range(999)]
    for _ in range(10):
        assert outcomes(Reading(InputFile(server.url + "/a.warc.gz"))) == ["page"] * 60


def test_403_is_final_only_from_a_host_that_has_never_answered(server, pauses):
    file, server.faults = InputFile(server.url + "/a.warc.gz"), [403] * 3
    [failure] = Reading(file)
    assert "status 403" in failure.message and sum(pauses) < 1.5
    server.faults = ["cut", *[403] * 20]
    assert outcomes(Reading(file)) == ["page"] * 60


def test_a_download_that_ends_early_is_told_from_a_file_that_is_cut(server):
    server.files["/cut.warc.gz"] = WARC[:-9]
    reading = Reading(InputFile(server.url + "/cut.warc.gz"))
    assert (outcomes(reading)[-1], reading.failed) == ("!cut_short", False)
    server.states_length, server.longest_range, server.faults = False, 0, ["cut"]
    reading = Reading(InputFile(server.url + "/a.warc.gz"))
    assert (set(outcomes(reading)), reading.failed) == ({"page", "!unreadable"}, True)
    assert outcomes(Reading(reading.file)) == ["page"] * 60


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        ("/a.warc.gz?token=1", "!unreadable"),
        ("/Inbox.MBOX", "!unreadable"),
        ("/part-1.gz", "!unreadable"),
        ("/get?id=1&file=a.wacz", "!unreadable"),
        ("/tides", "page"),
        ("/tides.html?from=a.zip", "page"),
    ],
)
def test_a_web_page_in_place_of_an_archive_is_a_failed_input(server, name, outcome):
    server.files[name.partition("?")[0]] = b"<!DOCTYPE html><title>Sign in</title>"
    reading = Reading(InputFile(server.url + name))
    assert (outcomes(reading), reading.failed) == ([outcome], outcome != "page")


def test_pauses_grow_until_it_gives_up(server, pauses):
    server.faults = [503] * 99
    [failure] = reading = Reading(InputFile(server.url + "/a.warc.gz"))
    assert reading.failed
    assert "status 503 (40 tries)" in failure.message
    assert pauses[0] < pauses[2] and max(pauses) <= 3


def test_a_file_that_changes_is_a_failed_input(server):
    server.faults = ["cut"]
    items = iter(reading := Reading(InputFile(server.url + "/a.warc.gz")))
    next(items)
    server.files["/a.warc.gz"] = WARC[::-1]
    assert "changed while it was read" in list(items)[-1].message
    assert reading.failed


def test_an_empty_file_is_skipped(server):
    server.files["/empty"] = b""
    assert outcomes(Reading(InputFile(server.url + "/empty"))) == ["empty"]


@pytest.mark.parametrize("faults", [[], [403] * 3, [404], ["drop"] * 9, ["cut", *["drop"] * 99]])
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


@pytest.mark.parametrize("longest_range", [1 << 30, 70_000, 0])
def test_any_order_of_reads_gives_the_files_bytes_on_a_flaky_server(server, longest_range):
    chance, server.longest_range = random.Random(5), longest_range
    server.faults = chance.choices([None, "cut", "drop", 503], [6, 2, 1, 1], k=9999)
    for _ in range(4):
        with InputFile(server.url + "/a.warc.gz").open() as source:
            for _ in range(12):
                at, count = chance.randrange(len(WARC) + 9), chance.randrange(600_000)
                assert source.read(at, count) == WARC[at : at + count]


def test_parquet_is_read_in_place(server):
    rows = [{"url": str(number), "html": CHANCE.randbytes(20_000)} for number in range(200)]
    server.files["/a.parquet"] = parquet(rows, row_group_size=50)
    assert [record.body for record in Reading(InputFile(server.url + "/a.parquet"))] == [row["html"] for row in rows]
    server.faults = [None, None, *["drop"] * 99]
    assert outcomes(Reading(InputFile(server.url + "/a.parquet")))[-1] == "!unreadable"
