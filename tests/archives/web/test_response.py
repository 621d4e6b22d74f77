"""What a reader tells of each fetch, and the header fields of a page."""

import pickle
from datetime import UTC, datetime

import pytest

from pagebeam.archives.options import ReadOptions
from pagebeam.archives.reading import Reading
from pagebeam.archives.record import Fetch
from pagebeam.storage.listing import InputFile
from tests.archives.samples import PAGE, gz, http, outcomes, read, response, tarred, warc_record

WHEN = datetime(2024, 3, 18, 6, tzinfo=UTC)
DIGEST = b"WARC-Payload-Digest: sha1:ABC\r\n"
CRAWL = [
    warc_record(b"GET / HTTP/1.1\r\n\r\n", b"request"),
    response(fields=DIGEST),
    warc_record(http(b"", b"LOCATION: ../New Page\r\n", b"301 Moved"), url=b"https://example.org/a/b/c"),
    warc_record(http(b"<p>Gone", b"Content-Type: Text/HTML; charset=utf-8\r\n", b"410 Gone")),
    warc_record(http(b""), b"revisit", fields=DIGEST),
    warc_record(b"", b"revisit"),
    warc_record(b"\x89PNG\r\n", b"resource", fields=b"Content-Type: image/png\r\n"),
    warc_record(http(b"\x1f\x8b\x08\0\0\0\0\0\0\0\xff\xff")),
    warc_record(b"Tides", b"conversion", fields=b"Content-Type: text/plain\r\n"),
]


@pytest.mark.parametrize("pack", [bytes, gz])
def test_each_response_revisit_and_resource_has_a_fetch(tmp_path, pack):
    pieces = list(map(pack, CRAWL))
    items = read(path := tmp_path / "a", b"".join(pieces))
    assert outcomes(items)[1:8] == [
        "page", "status", "status", "record_type", "record_type", "media_type", "!content_encoding"
    ]  # fmt: skip
    assert [item.fetch and item.fetch[2:7] for item in items] == [
        None,
        ("response", 200, "text/html", None, "sha1:ABC"),
        ("response", 301, None, "https://example.org/a/New%20Page", None),
        ("response", 410, "text/html", None, None),
        ("revisit", 200, "text/html", None, "sha1:ABC"),
        ("revisit", None, None, None, None),
        ("resource", None, "image/png", None, None),
        ("response", 200, "text/html", None, None),
        None,
    ]
    place = str(path), items[1].offset, items[1].length
    assert items[1].fetch == Fetch("https://example.org/", WHEN, "response", 200, "text/html", None, "sha1:ABC", *place)
    assert items[3].fetch.offset == sum(map(len, pieces[:3]))


def test_a_fetch_in_a_compressed_stream_has_no_place(tmp_path):
    items = read(tmp_path / "a", gz(tarred({"a.warc": b"".join(CRAWL)})))
    assert {(item.fetch.offset, item.fetch.length) for item in items if item.fetch} == {(None, None)}


def test_headers_keep_their_order_and_lose_credentials(tmp_path):
    fields = (
        b"X-Robots-Tag: noindex\r\nSet-Cookie: SECRET\r\nContent-Type: text/html\r\nX-Api-Key: SECRET\r\n"
        b"x-robots-tag: bot:\r\n\tnofollow\r\nAuthorization: SECRET\r\nX-Author: Zo\xe9\r\nX-CSRF-Token: SECRET\r\n"
    )
    [record] = read(tmp_path / "a", warc_record(b"HTTP/1.1 100 Continue\r\n\r\n" + http(PAGE, fields)))
    assert list(record.headers) == [
        ("X-Robots-Tag", "noindex"),
        ("Content-Type", "text/html"),
        ("x-robots-tag", "bot: nofollow"),
        ("X-Author", "Zoé"),
    ]
    assert record.headers.get_all("X-Robots-Tag") == ["noindex", "bot: nofollow"]
    assert record.headers.get_all("Set-Cookie") == record.headers.get_all("Link") == []
    assert "SECRET" not in repr(record)
    assert pickle.loads(pickle.dumps(record)) == record


@pytest.mark.parametrize(("written", "month"), [(b"2016", 1), (b"2016-03", 3)])
def test_a_date_may_be_a_year_or_a_month(tmp_path, written, month):
    [record] = read(tmp_path / "a", response().replace(b"2024-03-18T06:00:00Z", written))
    assert record.fetched_at == datetime(2016, month, 1, tzinfo=UTC)


def test_text_responses_are_pages_only_when_asked_for(tmp_path):
    records = [
        warc_record(http(gz(b"Tides"), b"Content-Type: text/plain; charset=koi8-r\r\nContent-Encoding: gzip\r\n")),
        warc_record(http(b"# Tides", b"Content-Type: text/markdown\r\n")),
        warc_record(b"the crawler's log", b"resource", fields=b"Content-Type: text/plain\r\n"),
    ]
    path = tmp_path / "a"
    assert outcomes(read(path, b"".join(records))) == ["media_type"] * 3
    text, markdown, log = Reading(InputFile(str(path)), options=ReadOptions(plain_text=True))
    assert (text.body, text.content_type, text.charset) == (b"Tides", "text/plain", "koi8-r")
    assert (markdown.body, markdown.content_type, log.reason) == (b"# Tides", "text/markdown", "media_type")
