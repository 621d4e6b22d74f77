"""A WACZ's pages get the text that the crawler's browser showed."""

import json

from pagebeam import read_record
from tests.archives.samples import gz, outcomes, pages, read, response, warc_record, zipped


def page_list(*entries):
    return b"\n".join(json.dumps(entry).encode() for entry in entries)


def test_text_comes_from_page_lists_and_text_records(tmp_path):
    text = warc_record(
        b"From a record", b"resource", b"urn:text:https://example.org/b", b"Content-Type: text/plain\r\n"
    )
    members = {
        "archive/rec.warc.gz": b"".join(gz(response(url=b"https://example.org/%c" % name)) for name in b"abcd"),
        "archive/text-1.warc.gz": gz(text),
        "pages/pages.jsonl": page_list(
            {"format": "json-pages-1.0"},
            {"url": "https://example.org/a", "ts": "2024-03-18T06:00:05Z", "text": "At that time"},
            {"url": "https://example.org/a", "ts": "2025-01-01T00:00:00Z", "text": "A year later"},
            {"url": "https://example.org/d", "text": 7},
        ),
        "pages/extraPages.jsonl": b"broken\n" + page_list({"url": "https://example.org/c#top", "text": "Extra"}),
    }
    items = read(tmp_path / "a.wacz", zipped(members))
    assert outcomes(items) == ["page"] * 4 + ["media_type"]
    assert [record.rendered_text for record in pages(items)] == ["At that time", "From a record", "Extra", None]
    assert read_record(items[0].source, items[0].offset, items[0].length) == items[0]
