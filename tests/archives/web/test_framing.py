"""Where WARC and ARC records start and end, and what their headers say."""

from datetime import UTC, datetime
from itertools import accumulate

import fastwarc
import pytest
import warcio

from pagebeam.archives.zstandard import zstd
from tests.archives.samples import (
    ARC_HEADER,
    PAGE,
    arc_record,
    framed,
    gz,
    http,
    outcomes,
    page,
    pages,
    read,
    response,
    warc_record,
    zst,
)

RECORDS = framed()["a.warc"]
WARC = b"".join(RECORDS)
BODIES = [page(number) for number in range(len(RECORDS))]
DICTIONARY = zstd.train_dict(framed(200)["a.warc"], 2048)


def with_dictionary(stored):
    frames = b"".join(zst(record, DICTIONARY) for record in RECORDS)
    return b"\x5d\x2a\x4d\x18" + len(stored).to_bytes(4, "little") + stored + frames


UNTIDY = {
    "version 0.17": WARC.replace(b"WARC/1.1", b"WARC/0.17"),
    "byte order mark": b"\xef\xbb\xbf" + WARC,
    "blank lines": b"\r\n" * 50 + (b"\n" * 99).join(RECORDS),
    "no blank lines": b"".join(record[:-4] for record in RECORDS),
    "line feeds": b"".join(r.replace(b"\r\n", b"\n", 8)[:-4] + b"\n\n" for r in RECORDS),
    "lower case": WARC.replace(b"WARC-Type: response", b"warc-type:Response").replace(b"-Length", b"-length"),
    "lengths a little short": b"".join(response(body, length=len(http(body)) - 2) for body in BODIES),
    "lengths a little long": b"".join(response(body, length=len(http(body)) + 6) for body in BODIES[:-1]) + RECORDS[-1],
    "line break after the URI": WARC.replace(b"\r\nContent-Type: app", b"\n\r\nContent-Type: app"),
    "zeros after the end": WARC + bytes(5000),
    "gzip whole": gz(WARC),
    "gzip twice": gz(b"".join(map(gz, RECORDS))),
    "gzip in blocks": b"".join(gz(WARC[at : at + 100]) for at in range(0, len(WARC), 100)),
    "gzip with empty members and padding": (gz(b"") + bytes(9)).join(map(gz, RECORDS)),
    "gzip members with wrong lengths": b"".join(gz(response(body, length=30)) for body in BODIES),
    "two gzip streams": gz(b"".join(RECORDS[:5])) + gz(b"".join(RECORDS[5:])),
    "zstd whole": zst(WARC),
    "zstd with skippable frames": b"\x50\x2a\x4d\x18\x01\0\0\0x".join(map(zst, RECORDS)),
    "zstd dictionary": with_dictionary(DICTIONARY.dict_content),
    "compressed zstd dictionary": with_dictionary(zst(DICTIONARY.dict_content)),
    "arc": ARC_HEADER + b"".join(framed()["a.arc"]),
    "arc gzip whole": gz(ARC_HEADER + b"".join(framed()["a.arc"])),
    "arc version 2": b"".join(arc_record(http(body), media_type=b"text/html 200 - - 9 a.arc") for body in BODIES),
    "arc with spaces": b"".join(arc_record(http(b), b"http://example.org/a b", b"text/html; x=y") for b in BODIES),
}


@pytest.mark.parametrize("data", UNTIDY.values(), ids=UNTIDY)
def test_untidy_file_gives_every_page_and_no_error(tmp_path, data):
    items = read(tmp_path / "no-suffix", data)
    assert [record.body for record in pages(items)] == BODIES
    assert set(outcomes(items)) <= {"page", "record_type"}


def test_record_has_what_its_header_says(tmp_path):
    block = http(PAGE, b"Content-Type: text/html; charset='KOI8-R'\r\n", b"203 Changed")
    [record] = read(tmp_path / "a", warc_record(block, url=b"<https://example.org/caf\xe9?\xc3\xa9>"))
    assert (record.url, record.record_id) == ("https://example.org/caf%E9?é", "urn:uuid:1")
    assert (record.status, record.content_type, record.charset) == (203, "text/html", "koi8-r")
    assert record.fetched_at == datetime(2024, 3, 18, 6, tzinfo=UTC)


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        (b"2024-03-18T06:00:00.123456789Z", datetime(2024, 3, 18, 6, 0, 0, 123456, UTC)),
        (b"2024-03-18T06:00:00-0700", datetime(2024, 3, 18, 13, tzinfo=UTC)),
        (b"20240318060000", datetime(2024, 3, 18, 6, tzinfo=UTC)),
        (b"2009-03-65T08:43:19-0800", None),
    ],
)
def test_dates(tmp_path, written, moment):
    assert read(tmp_path / "a", response().replace(b"2024-03-18T06:00:00Z", written))[0].fetched_at == moment


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        (b"192.0.2.1 2001031806", datetime(2001, 3, 18, 6, tzinfo=UTC)),
        (b"192.0.2.1 200103180600000000", datetime(2001, 3, 18, 6, tzinfo=UTC)),
        (b"192.0.2.1 20010318060000jpg", datetime(2001, 3, 18, 6, tzinfo=UTC)),
        (b"20010318060000 192.0.2.1", datetime(2001, 3, 18, 6, tzinfo=UTC)),
        (b"unknown 20010318060000", datetime(2001, 3, 18, 6, tzinfo=UTC)),
        (b"192.0.2.1 9fe3c0de", None),
    ],
)
def test_arc_address_and_date(tmp_path, written, moment):
    _, record = read(tmp_path / "a", ARC_HEADER + arc_record(http()).replace(b"192.0.2.1 20010318060000", written))
    assert (record.url, record.fetched_at, record.record_id) == ("http://example.org/", moment, None)


def test_places_are_those_of_a_cdx_index(tmp_path):
    members = list(map(gz, RECORDS))
    places = [(record.offset, record.length) for record in read(tmp_path / "a", b"".join(members))]
    assert places == list(zip(accumulate(map(len, members), initial=0), map(len, members), strict=False))
    assert {(record.offset, record.length) for record in read(tmp_path / "a", gz(WARC))} == {(None, None)}


@pytest.mark.parametrize("name", [name for name in framed() if "arc" in name])
def test_file_cut_anywhere_in_a_record_gives_the_pages_before_it_and_an_error(tmp_path, name):
    first, second = framed(2)[name]
    for cut in range(1, len(second) - 4):
        items = read(tmp_path / name, first + second[:cut])
        assert outcomes(items) in (["page", "!cut_short"], ["page", "!damaged"]), cut
        assert (items[0].body, items[0].offset) == (page(0), 0)
        assert items[1].offset + items[1].length == len(first) + cut


@pytest.mark.parametrize("length", [30, 750, 10**15])
def test_wrong_length_costs_only_its_record(tmp_path, length):
    items = read(tmp_path / "a", response(length=length) + WARC)
    assert outcomes(items) == ["!damaged"] + ["page"] * len(RECORDS)
    assert (items[0].url, items[0].record_id) == ("https://example.org/", "urn:uuid:1")


def test_agrees_with_warcio_and_fastwarc_on_real_pages(shared):
    path = next((shared / "corpora/readability").glob("*.warc.gz"))
    with path.open("rb") as file:
        records = warcio.ArchiveIterator(file)
        by_warcio = [
            (r.content_stream().read(), records.get_record_offset(), records.get_record_length())
            for r in records
            if r.rec_type == "response"
        ]
    with path.open("rb") as file:
        responses = fastwarc.ArchiveIterator(file, record_types=fastwarc.WarcRecordType.response)
        by_fastwarc = [(r.headers["WARC-Target-URI"], r.record_date, r.reader.read()) for r in responses]
    ours = pages(read(path))
    assert ours
    assert [(r.body, r.offset, r.length) for r in ours] == by_warcio
    assert [(r.url, r.fetched_at, r.body) for r in ours] == by_fastwarc
