"""Reading gzip WARC, against FastWARC and warcio: `python benchmarks/reading.py [WARC...]`.

Each reader takes the URL and the HTTP body of every response. The pages of the given files, by default the corpora
beside the checkout, are read as responses alone and as a crawler writes them, between request and metadata records.
"""

import gzip
import logging
import sys
import tempfile
from functools import partial
from itertools import islice
from pathlib import Path

import fastwarc
import warcio
from timing import cpu_seconds, print_table

from pagebeam import Record
from pagebeam.archives.reading import Reading
from pagebeam.storage.listing import InputFile, list_inputs

PAGES = 2400
HEADERS = "".join(f"X-Header-{number}: a value of about the usual length\r\n" for number in range(16))


def member(kind: str, url: str | None, block: bytes) -> bytes:
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Date: 2024-03-18T06:00:00Z\r\nWARC-Target-URI: {url}\r\n"
        f"WARC-Record-ID: <urn:uuid:{'0' * 36}>\r\nWARC-Warcinfo-ID: <urn:uuid:{'1' * 36}>\r\n"
        f"WARC-IP-Address: 192.0.2.1\r\nWARC-Block-Digest: sha1:{'A' * 32}\r\n"
        f"Content-Type: application/http; msgtype={kind}\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return gzip.compress(head.encode() + block + b"\r\n\r\n", 6)


def by_pagebeam(path: Path) -> int:
    return sum(bool(item.url and item.body) for item in Reading(InputFile(str(path))) if isinstance(item, Record))


def by_fastwarc(path: Path) -> int:
    with path.open("rb") as file:
        records = fastwarc.ArchiveIterator(file, record_types=fastwarc.WarcRecordType.response)
        return sum(bool(record.headers["WARC-Target-URI"] and record.reader.read()) for record in records)


def by_warcio(path: Path) -> int:
    with path.open("rb") as file:
        records = (record for record in warcio.ArchiveIterator(file) if record.rec_type == "response")
        return sum(bool(record.rec_headers["WARC-Target-URI"] and record.content_stream().read()) for record in records)


def main(inputs: list[str]) -> None:
    logging.disable()  # warcio warns of each URL with a space
    items = (item for file in list_inputs(inputs) for item in Reading(file))
    pages = (item for item in items if isinstance(item, Record) and isinstance(item.body, bytes))
    readers, rows = {"pagebeam": by_pagebeam, "FastWARC": by_fastwarc, "warcio": by_warcio}, []
    with tempfile.TemporaryDirectory() as scratch:
        alone, crawl = Path(scratch, "responses alone"), Path(scratch, "with requests and metadata")
        with alone.open("wb") as first, crawl.open("wb") as second:
            for page in islice(pages, PAGES):
                head = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n{HEADERS}\r\n".encode()
                first.write(response := member("response", page.url, head + page.body))
                request = member("request", page.url, f"GET / HTTP/1.1\r\n{HEADERS[:300]}\r\n\r\n".encode())
                second.write(request + response + member("metadata", page.url, HEADERS[:200].encode()))
        for path in (alone, crawl):
            [count] = {read(path) for read in readers.values()}
            seconds = cpu_seconds({name: partial(read, path) for name, read in readers.items()})
            speed = seconds["FastWARC"] / seconds["pagebeam"]
            rows.append([path.name, count, *(round(1e6 * each / count) for each in seconds.values()), speed])
    print_table(["file", "pages", *(f"{name}, µs a page" for name in readers), "speed against FastWARC"], rows)


if __name__ == "__main__":
    main(sys.argv[1:] or [str(Path(__file__).resolve().parents[2] / "shared/corpora")])
