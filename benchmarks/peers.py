"""The job as a user would write it with another extractor: `python benchmarks/peers.py PEER OUT WARC...`.

Resiliparse and turbohtml write pages, headings and links, without the flags that they lack. trafilatura writes pages
only. The last line printed is the CPU seconds, imports left out.
"""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import can_ada
import pagesift
import pyarrow as pa
import pyarrow.parquet as pq
import pycld2
import trafilatura
import turbohtml
from fastwarc.warc import ArchiveIterator, WarcRecordType
from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.encoding import bytes_to_str, detect_encoding
from resiliparse.parse.html import HTMLTree

HEADINGS = "h1,h2,h3,h4,h5,h6"
COLUMNS = {
    "pages": ["record_id", "url", "language", "content", "title", "description", "published", "author"],
    "headings": ["record_id", "level", "text"],
    "links": ["record_id", "href", "url", "host", "text", "rel"],
}


class Extracted(NamedTuple):
    page: tuple[Any, ...]
    headings: list[tuple[str, str]]
    links: list[tuple[str, str, str]]


def by_resiliparse(html: str) -> Extracted:
    tree = HTMLTree.parse(html)

    def select(css: str) -> Any:  # iterating the live collection is quadratic
        return tree.document.query_selector_all(css).values()

    meta = {node.getattr("name") or node.getattr("property"): node.getattr("content") for node in select("meta")}
    published = meta.get("article:published_time")
    for script in select('script[type="application/ld+json"]'):
        with suppress(ValueError, KeyError, TypeError):
            published = published or str(json.loads(script.text)["datePublished"])
    headings = [(node.tag, node.text) for node in select(HEADINGS)]
    links = [(node.getattr("href"), node.text, node.getattr("rel")) for node in select("a[href]")]
    content = extract_plain_text(tree, main_content=True, alt_texts=False, comments=False)
    return Extracted((content, tree.title, meta.get("description"), published, meta.get("author")), headings, links)


def by_turbohtml(html: str) -> Extracted:
    document = turbohtml.parse(html)
    found = document.article()
    headings = [(node.tag, node.text) for node in document.select(HEADINGS)]
    links = [(a.attrs.get("href"), a.text, " ".join(a.attrs.get("rel") or ())) for a in document.select("a[href]")]
    return Extracted((found.text, found.title, found.description, found.date, found.byline), headings, links)


def by_trafilatura(html: str) -> Extracted:
    found = trafilatura.bare_extraction(html, with_metadata=True, include_comments=False)
    return Extracted(
        (found.text, found.title, found.description, found.date, found.author) if found else (None,) * 5, [], []
    )


def by_pagesift(html: str) -> Extracted:
    return Extracted((pagesift.convert(html, only_main_content=True).markdown, *[None] * 4), [], [])


PEERS = {
    "Resiliparse": by_resiliparse,
    "turbohtml": by_turbohtml,
    "pagesift": by_pagesift,
    "trafilatura": by_trafilatura,
}


def responses(path: str) -> Iterator[tuple[str, str, str]]:
    with open(path, "rb") as stream:
        for record in ArchiveIterator(stream, record_types=WarcRecordType.response):
            body = record.reader.read()
            html = bytes_to_str(body, record.http_charset or detect_encoding(body))
            yield record.record_id.strip("<>"), record.headers["WARC-Target-URI"], html


def language(text: str | None) -> str | None:
    try:
        return pycld2.detect((text or "")[:1000], isPlainText=True)[2][0][1]
    except pycld2.error:
        return None


def convert(peer: str, path: str, out: Path, part: int) -> None:
    rows: dict[str, list[tuple[Any, ...]]] = {name: [] for name in COLUMNS}
    for key, url, html in responses(path):
        page, headings, links = PEERS[peer](html)
        rows["pages"].append((key, url, language(page[0]), *page))
        rows["headings"] += [(key, tag[1], " ".join(text.split())) for tag, text in headings]
        base = can_ada.parse(url if can_ada.can_parse(url) else "http://unknown.example/")
        for href, text, rel in links:
            try:
                target = base + (href or "")
                absolute, host = target.href, target.hostname
            except ValueError:
                absolute = host = None
            rows["links"].append((key, href, absolute, host, " ".join(text.split()), rel))
    for name, table in rows.items():
        if table:
            (out / name).mkdir(parents=True, exist_ok=True)
            columns = [pa.array(column, pa.string()) for column in zip(*table, strict=True)]
            pq.write_table(pa.table(columns, COLUMNS[name]), out / name / f"part-{part}.parquet", compression="zstd")


if __name__ == "__main__":
    name, folder, *paths = sys.argv[1:]
    pa.array([""])  # loads pandas, where that is installed
    start = time.process_time()
    for number, warc in enumerate(paths):
        convert(name, warc, Path(folder), number)
    print(time.process_time() - start)
