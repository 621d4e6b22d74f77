from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pagebeam
from pagebeam import Failure, Message, Record
from pagebeam.archives.headers import Headers
from pagebeam.archives.record import Skip
from pagebeam.job.extractor import Extractor
from pagebeam.job.faults import SettingError
from pagebeam.job.settings.definitions import Settings
from tests.archives.samples import mime, multipart, read, text
from tests.job.jobs import page
from tests.job.traps import Shouting


def extract(record, **settings):
    return Extractor(Settings.of(settings)).extract(record)


@pytest.mark.parametrize(
    ("settings", "url", "wanted"),
    [
        ({"hosts": "Example.org"}, "https://www.EXAMPLE.org./a", True),
        ({"hosts": "example.org"}, "https://notexample.org/", False),
        ({"hosts": "example.org"}, "https://example.org@example.net/", False),
        ({"hosts": "example.org"}, None, False),
        ({"hosts": "bücher.example"}, "https://xn--bcher-kva.example/", True),
        ({"hosts": "example.org", "skip_hosts": "ads.example.org"}, "https://x.ads.example.org/", False),
        ({"skip_hosts": "example.org"}, None, True),
        ({"urls": ["/news/", "/blog/"]}, "https://example.org/blog/1", True),
        ({"urls": "/news/", "skip_urls": r"\?page="}, "https://example.org/news/?page=2", False),
        ({"languages": "DE, en"}, None, True),
        ({"languages": "de"}, None, False),
    ],
)
def test_filters(settings, url, wanted):
    assert (extract(Record(page("one"), url), **settings) != Skip("filter")) == wanted


def test_a_message_s_headers_overrule_its_body():
    sent = datetime.fromisoformat("2024-03-04T23:30:00-05:00")
    message = Message(subject="Hello", from_address="ida@example.org", sent_at=sent)
    result = extract(Record(page("one"), message=message)).page
    assert (result.title, result.authors, result.published) == ("Hello", ["ida@example.org"], date(2024, 3, 4))
    assert result.published_at == datetime(2024, 3, 5, 4, 30, tzinfo=UTC)


@pytest.mark.parametrize("parser", ["tests.job.traps:Shouting", "tests.job.traps.Shouting", Shouting, Shouting()])
def test_an_own_parser_gets_decoded_text(parser):
    result = extract(Record(b"caf\xe9", "https://example.org/", "latin1"), parser=parser, extras="html").page
    assert (result.content, result.html, result.host, result.charset) == ("CAFÉ", "café", "example.org", "windows-1252")


def test_an_own_parser_loses_nothing_of_plain_mail():
    class Mine:
        def parse(self, body, url=None):
            return pagebeam.parse_page(body, url, chrome="none")

    record = Record("Ask <ida@example.org> if 1 &lt; 2", content_type="text/plain", message=Message())
    assert record.body in extract(record, parser=Mine).page.content


def test_markdown_is_not_read_as_html():
    record = Record(b"Ask <ida@example.org> now.", content_type="text/markdown")
    assert extract(record).page.content == "Ask <ida@example.org> now."


def test_the_plain_text_parser_fills_what_is_asked_for():
    result = extract(Record("<b>one\n\ntwo"), parser="pagebeam:PlainTextParser", extras="blocks").page
    assert [block.text for block in result.blocks] == ["<b>one", "two"]


def test_a_parser_that_gives_no_page_fails_its_record():
    class Careless:
        def parse(self, body, url=None):
            return body

    result = extract(Record("text", source="file", offset=7), parser=Careless)
    assert isinstance(result, Failure)
    assert (result.source, result.offset, "not a pagebeam.Page" in result.message) == ("file", 7, True)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"parser": "no_such_module:Parser"}, "No module named"),
        ({"parser": "tests.job.traps:Traps"}, "no `parse` method"),
        ({"drop": "p["}, "selector"),
    ],
)
def test_what_cannot_work_is_refused_at_once(settings, words):
    with pytest.raises(SettingError, match=words):
        Extractor(Settings.of(settings))


@pytest.mark.parametrize("second", [text(b"Two"), text(b"Two", b"html")], ids=["plain", "html"])
@pytest.mark.parametrize(
    "left_open", [b"", b"<!--[if mso]>", b"<div hidden><table><td>", b"<footer>", b"<style>p{}", b'<a href="x', b"<h1>"]
)
def test_what_one_part_of_a_message_leaves_open_takes_nothing_from_the_next(tmp_path, left_open, second):
    parts = multipart(b"mixed", text(b"One" + left_open, b"html"), second)
    [record] = read(tmp_path / "a", mime(parts))
    assert extract(record).page.content == "One\n\nTwo"
    [record] = read(
        tmp_path / "b", mime(multipart(b"mixed", b"Content-Type: message/rfc822\n\n" + mime(parts), boundary=b"c"))
    )
    assert extract(record).page.text.endswith("\n\nOne\n\nTwo")


@pytest.mark.parametrize(("least", "wanted"), [(0, True), (3, True), (4, False)])
@pytest.mark.parametrize("parser", [None, Shouting])
def test_min_words(least, wanted, parser):
    assert (extract(Record("High water 潮"), min_words=least, parser=parser) != Skip("filter")) == wanted


@pytest.mark.parametrize(("code", "tag"), [("nb", "nb-NO"), ("no", "nb"), ("fil", "tl"), ("he", "iw")])
def test_a_language_is_wanted_by_any_of_its_codes(code, tag):
    assert extract(Record(f"<html lang={tag}>12:30"), languages=code) != Skip("filter")


@pytest.mark.parametrize("parser", [None, Shouting])
@pytest.mark.parametrize(
    ("block", "robots", "canonical"),
    [
        (b"x-robots-tag: NoIndex\r\nX-Robots-Tag: otherbot: nofollow, none\r\n", ["noindex"], None),
        (
            b"X-Robots-Tag: otherbot: noindex\r\nX-Robots-Tag: max-snippet: 20, none\r\n",
            ["max-snippet:20", "none"],
            None,
        ),
        (
            b"X-Robots-Tag: unavailable_after: Fri, 25 Jun 2030, none\r\n",
            ["unavailable_after:fri, 25 jun 2030", "none"],
            None,
        ),
        (b'Link: </a,b>; rel=preload; title="canonical", </c>; REL="Canonical"\r\n', [], "https://example.org/c"),
    ],
)
def test_headers_count(block, robots, canonical, parser):
    url = "https://example.org/a"
    result = extract(Record("<p>Noon", url, headers=Headers(block)), parser=parser).page
    assert (result.robots, result.canonical_url or url) == (robots, canonical or url)


def test_the_page_s_own_canonical_link_beats_the_header():
    record = Record(
        "<link rel=canonical href=/b>", "https://example.org/", headers=Headers(b"Link: </c>; rel=canonical")
    )
    assert extract(record).page.canonical_url == "https://example.org/b"


def test_rendered_text_fills_an_empty_page_without_its_menu():
    seen = "Home\nSport\nTides\nHigh water is at noon, if 1 <b> 2 holds for the estuary."
    body = "<title>Tides</title><nav><a href=/>Home</a> <a href=/s>Sport</a></nav><div id=app></div>"
    result = extract(Record(body, rendered_text=seen)).page
    assert result.content == "# Tides\n\nHigh water is at noon, if 1 <b> 2 holds for the estuary."


def test_the_analysis_is_handed_over():
    found = []
    Extractor(Settings(), found.append).extract(Record("<p>One<p>Two"))
    assert [analysis.scan.texts() for analysis in found] == [["One", "Two"]]


@given(st.lists(st.sampled_from(["a", "\n", "> ", " ", "\xa0", "\u200b", "\xad", "\0", "-- \n", "<pre>", "<br>"])))
def test_each_block_of_a_message_has_text(pieces):
    for kind in ("text/plain", "text/html"):
        result = extract(Record("".join(pieces), content_type=kind, message=Message()), extras="blocks").page
        assert all(block.text for block in result.blocks)
