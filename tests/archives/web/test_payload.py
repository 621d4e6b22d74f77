"""Which records are pages, and their bodies."""

import tracemalloc
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagebeam.archives.web import codings
from pagebeam.limits import MAX_BYTES
from tests.archives.samples import CODINGS, PAGE, chunked, gz, http, outcomes, read, response, warc_record

HTML = b"Content-Type: text/html\r\n"
CHUNKED = b"Transfer-Encoding: chunked\r\n"
GZIPPED = b"Content-Encoding: gzip\r\n"
LONG = b"<html>" + b"".join(b"<p>%d</p>" % (n**7 % 99991) for n in range(4000)) + b"</html>"


def typed(media_type, body=PAGE):
    return warc_record(http(body, b"Content-Type: %s\r\n" % media_type))


OUTCOMES = {
    "request": (warc_record(b"GET / HTTP/1.1\r\n\r\n", b"request"), "record_type"),
    "revisit": (warc_record(http(b""), b"revisit"), "record_type"),
    "redirect": (warc_record(http(status=b"301 Moved")), "status"),
    "no reason phrase": (warc_record(http(status=b"200")), "page"),
    "no body": (response(b""), "empty"),
    "blank body": (response(b" "), "page"),
    "no content": (warc_record(http(b"", b"", b"204 No Content")), "empty"),
    "xhtml": (typed(b"application/xhtml+xml"), "page"),
    "capitals": (typed(b'"Text/HTML" ; Charset=UTF-8'), "page"),
    "two types": (typed(b"text/plain\r\ncontent-type:text/html"), "page"),
    "plain text": (typed(b"text/plain"), "media_type"),
    "generic page": (typed(b"application/octet-stream"), "page"),
    "any type": (typed(b"*/*"), "page"),
    "generic other": (typed(b"application/octet-stream", b'{"a": "<p>"}'), "media_type"),
    "untyped gzip": (warc_record(http(gz(PAGE), GZIPPED)), "page"),
    "image called html": (response(b"\x89PNG\r\n\x1a\n"), "media_type"),
    "dns": (
        warc_record(b"20240101\nexample.org. 1 IN A 192.0.2.1", fields=b"Content-Type: text/dns\r\n"),
        "media_type",
    ),
    "resource": (warc_record(PAGE, b"resource", fields=HTML), "page"),
    "crawl log": (warc_record(b"log", b"resource", fields=b"Content-Type: text/plain\r\n"), "media_type"),
    "conversion": (warc_record(b"Text", b"conversion", fields=b"Content-Type: text/plain\r\n"), "page"),
    "undecodable": (warc_record(http(b"\0\x01\xff" * 9, HTML + GZIPPED)), "!content_encoding"),
}


@pytest.mark.parametrize(("record", "outcome"), OUTCOMES.values(), ids=OUTCOMES)
def test_what_a_record_counts_as(tmp_path, record, outcome):
    assert outcomes(read(tmp_path / "a", record)) == [outcome]


WHOLE = {
    **{name: http(code(PAGE), HTML + b"Content-Encoding: %s\r\n" % name) for name, code in CODINGS.items()},
    **{name + b" unlabelled": http(code(PAGE)) for name, code in CODINGS.items()},
    **{name + b" only by label": http(PAGE, HTML + b"Content-Encoding: %s\r\n" % name) for name in CODINGS},
    b"raw deflate": http(zlib.compress(PAGE)[2:-4], HTML + b"Content-Encoding: deflate\r\n"),
    b"gzip twice": http(gz(gz(PAGE)), HTML + GZIPPED),
    b"gzip in two members": http(gz(PAGE[:9]) + gz(PAGE[9:]), HTML + GZIPPED),
    b"gzip with no trailer": http(gz(PAGE)[:-8], HTML + GZIPPED),
    b"gzip with stray bytes": http(b"\r\n" + gz(PAGE) + b"<!-- 0.1 s -->", HTML + GZIPPED),
    b"brotli before a line end": http(CODINGS[b"br"](PAGE) + b"\r\n", HTML + b"Content-Encoding: br\r\n"),
    b"chunked gzip": http(chunked(gz(PAGE)), HTML + CHUNKED + GZIPPED),
    b"chunked unlabelled": http(chunked(PAGE)),
    b"chunked only by label": http(PAGE, HTML + CHUNKED),
    b"chunked with trailers": http(chunked(PAGE)[:-2] + b"Expires: 0\r\n\r\n", HTML + CHUNKED),
    b"chunk of a wrong size": http(b"9\r\n%s\r\n0\r\n" % PAGE, HTML + CHUNKED),
    b"length too small": http(PAGE, HTML + b"Content-Length: 5\r\n"),
    b"length too large": http(PAGE, HTML + b"Content-Length: 500\r\n"),
    b"interim answer": b"HTTP/1.1 100 Continue\r\n\r\n" + http(),
    b"proxy's answer": b"HTTP/1.0 200 Connection established\r\n\r\n" + http(),
    b"http 2": b"HTTP/2 200\r\ncontent-type: text/html\r\n\r\n" + PAGE,
    b"http 0.9": PAGE,
    b"line feeds": b"HTTP/1.0 200 OK\nContent-Type:\n text/html\n\n" + PAGE,
    b"no blank line": b"HTTP/1.0 200 OK\r\n" + HTML + PAGE,
    b"long headers": http(PAGE, b"Set-Cookie: %s\r\n" % (b"a" * 70_000) + HTML),
}


@pytest.mark.parametrize("block", WHOLE.values(), ids=[name.decode() for name in WHOLE])
def test_body_is_found_whatever_the_headers_say(tmp_path, block):
    [record] = read(tmp_path / "a", warc_record(block))
    assert (record.body, record.truncated) == (PAGE, False)


CUT = {
    "by the crawler": warc_record(http(LONG[:900]), fields=b"WARC-Truncated: length\r\n"),
    "short of its length": warc_record(http(LONG[:900], HTML + b"Content-Length: 5000\r\n")),
    "in a chunk": warc_record(http(chunked(LONG, 500)[:900], HTML + CHUNKED)),
    "in gzip": warc_record(http(gz(LONG)[:900], HTML + GZIPPED)),
    "in brotli": warc_record(http(CODINGS[b"br"](LONG)[:-900], HTML + b"Content-Encoding: br\r\n")),
    "a range": warc_record(http(LONG[:900], HTML + b"Content-Range: bytes 0-899/5000\r\n", b"206 Partial")),
}


@pytest.mark.parametrize("record", CUT.values(), ids=CUT)
def test_cut_body_is_a_truncated_page(tmp_path, record):
    [record] = read(tmp_path / "a", record)
    assert record.truncated
    assert len(record.body) > 500
    assert LONG.startswith(record.body)


@given(st.binary(max_size=300), st.sampled_from(sorted(CODINGS)), st.integers(1, 40))
def test_codings_are_undone(tail, name, size):
    body = b"<p>" + tail
    assert codings.decode(chunked(CODINGS[name](body), size), name + b"chunked", MAX_BYTES) == (body, True)


@pytest.mark.parametrize("name", CODINGS)
def test_bomb_is_one_error_and_never_held_whole(tmp_path, monkeypatch, name):
    monkeypatch.setattr("pagebeam.archives.web.payload.MAX_BYTES", 1 << 20)
    bomb = CODINGS[name](b"<p>" + bytes(24 << 20), **({"quality": 1} if name == b"br" else {}))
    data = warc_record(http(bomb, HTML + b"Content-Encoding: %s\r\n" % name)) + response()
    tracemalloc.start()
    items = read(tmp_path / "a", data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert outcomes(items) == ["!limit", "page"]
    assert peak < 8 << 20


def test_only_a_page_can_be_past_the_limit(tmp_path):
    with (tmp_path / "a").open("wb") as file:
        for media_type in (b"text/html", b"video/mp4"):
            head = http(b"", b"Content-Type: %s\r\n" % media_type)
            file.write(warc_record(head, length=len(head) + MAX_BYTES + 1)[:-4])
            file.seek(MAX_BYTES + 1, 1)
            file.write(b"\r\n\r\n")
        file.write(response())
    assert outcomes(read(tmp_path / "a")) == ["!limit", "media_type", "page"]


def test_the_last_of_two_charset_headers_counts(tmp_path):
    headers = b"Content-Type: text/html; charset=koi8-r\r\nContent-Type: text/html; charset=cp1251\r\n"
    assert read(tmp_path / "a", warc_record(http(PAGE, headers)))[0].charset == "cp1251"
