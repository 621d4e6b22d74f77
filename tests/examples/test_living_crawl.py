"""After each crawl of a site that changes, the index holds what the site says."""

import gzip
import runpy
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import duckdb
import pyarrow as pa
import pytest

from pagebeam.schemas.arrow import arrow_schema
from pagebeam.schemas.tables import FETCHES, PAGES
from tests.job.jobs import ROOT, pagebeam, rows

SEARCH = runpy.run_path(str(ROOT / "examples" / "search.py"))


def says(words, **headers):
    return 200, {name.replace("_", "-"): value for name, value in headers.items()}, f"<!doctype html><p>{words}."


def fails(status):
    return status, {}, "<!doctype html><p>Sorry."


def moved(path):
    return 301, {"Location": path}, ""


FIRST = {
    "/": says('Our pages tell of <a href="/old#top">seaweed</a> and of much else that the tide brings in'),
    "/same": says("Limpets"),
    "/edited": says("Curlews"),
    "/deleted": says("Smugglers"),
    "/withdrawn": says("Wreckers"),
    "/old": says("Kelp"),
    "/flaky": says("Eels"),
    "/private": says("Pirates"),
}
SECOND = FIRST | {
    "/edited": says("Plovers"),
    "/deleted": fails(404),
    "/withdrawn": fails(410),
    "/old": moved("/new"),
    "/new": says("Kelp forests"),
    "/flaky": fails(503),
    "/private": says("Pirates and their names", X_Robots_Tag="noindex"),
}
THIRD = SECOND | {"/edited": FIRST["/edited"], "/deleted": FIRST["/deleted"], "/new": moved("/newest")}
THIRD["/newest"] = SECOND["/new"]
THIRD["/same"] = says("Limpets", X_Robots_Tag="noindex")

WORDS = "limpets curlews plovers smugglers wreckers kelp eels pirates seaweed sorry"
ALWAYS = {"eels": ["/flaky"]}
FOUND = [
    {"curlews": ["/edited"], "smugglers": ["/deleted"], "wreckers": ["/withdrawn"], "pirates": ["/private"]}
    | {"limpets": ["/same"], "kelp": ["/old"], "seaweed": ["/", "/old"]},
    {"limpets": ["/same"], "plovers": ["/edited"], "kelp": ["/new"], "seaweed": ["/", "/new"]},
    {"curlews": ["/edited"], "smugglers": ["/deleted"], "kelp": ["/newest"], "seaweed": ["/", "/newest"]},
]


class Site(BaseHTTPRequestHandler):
    def do_GET(self):
        status, headers, body = self.server.answers[self.path]
        self.send_response(status)
        for name, value in {"Content-Type": "text/html", "Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.skipif(not shutil.which("wget"), reason="needs wget")
def test_three_crawls_by_wget(server, tmp_path):
    origin, out, index = f"http://127.0.0.1:{server.server_port}", tmp_path / "out", tmp_path / "index"
    for number, (server.answers, wanted) in enumerate(zip((FIRST, SECOND, THIRD), FOUND, strict=True)):
        wget = ["wget", "--no-config", "--no-proxy", "-q", "--tries=1", "-O", "body", f"--warc-file={number}"]
        wget += ["--warc-dedup=0.cdx"] if number else ["--warc-cdx"]
        subprocess.run([*wget, *(origin + path for path in FIRST)], cwd=tmp_path, timeout=60)
        assert pagebeam("run", tmp_path / "*.warc.gz", "-o", out, "-c", ROOT / "configs" / "search-index.toml") == 0
        SEARCH["build"](out, index)
        found = {
            word: sorted(place.removeprefix(origin) for _, place, _ in SEARCH["search"](index, word, 9))
            for word in WORDS.split()
        }
        assert {word: places for word, places in found.items() if places} == ALWAYS | wanted
    revisited = {row["url"].removeprefix(origin) for row in rows(out, "fetches") if row["record_type"] == "revisit"}
    assert revisited == {"/", "/same", "/edited", "/deleted"}


def test_a_revisit_of_another_urls_payload_is_found_at_its_own_url(tmp_path):
    def fetch(kind, path, day, block):
        head = (
            f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Target-URI: https://x.example/{path}\r\n"
            f"WARC-Date: 2024-03-0{day}T00:00:00Z\r\nWARC-Payload-Digest: sha1:{'B' if '404' in block else 'A'}\r\n"
            f"Content-Length: {len(block)}\r\n\r\n"
        )
        return gzip.compress(f"{head}{block}\r\n\r\n".encode())

    good = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"
    records = [
        fetch("response", "a", 1, f"{good}<h1 id=top>Kelp</h1><p>Kelp grows fast."),
        fetch("response", "a", 2, "HTTP/1.1 404 Not Found\r\nServer: x\r\n\r\n"),
        *(fetch("revisit", path, 2, good) for path in ("moved", "mirror/moved")),
    ]
    (tmp_path / "a.warc.gz").write_bytes(b"".join(records))
    assert pagebeam("run", tmp_path / "a.warc.gz", "-o", tmp_path / "out", "--with=chunks") == 0
    assert SEARCH["build"](tmp_path / "out", tmp_path / "index") == (1, 1)
    assert [place for _, place, _ in SEARCH["search"](tmp_path / "index", "kelp", 9)] == ["https://x.example/moved#top"]


def views(fetches, pages=()):
    """Return a database with the recipes' views over some fetches, which are in the order of their crawl."""
    database = duckdb.connect()
    placed = [{"url": "u", "record_type": "response", "offset": at, **fetch} for at, fetch in enumerate(fetches)]
    database.register("fetches", pa.Table.from_pylist(placed, arrow_schema(FETCHES)))
    database.register("pages", pa.Table.from_pylist(list(pages), arrow_schema(PAGES)))
    return database.execute(SEARCH["HOLDINGS"] + SEARCH["REDIRECTS"])


A, B = ({"status": 200, "page_id": name, "payload_digest": name} for name in "ab")
REVISIT = {"record_type": "revisit"}


@pytest.mark.parametrize(
    ("fetches", "held"),
    [
        ([A, B], "b"),
        *(([A, {"status": status}], "a") for status in (304, 408, 429, 500, 503)),
        *(([A, {"status": status}], None) for status in (200, 301, 403, 404, 410)),
        ([A, {"status": 404}, {"status": 503}], None),
        ([A, B, REVISIT | {"payload_digest": "a"}], "a"),
        ([A, B, REVISIT], "b"),
        ([A, REVISIT | {"payload_digest": "unknown"}], None),
        ([A, REVISIT | {"payload_digest": "a", "status": 404}], None),
        ([A | {"payload_digest": None}, REVISIT | {"payload_digest": "a"}], "a"),
        ([A, A | {"url": "v", "page_id": "copy"}, REVISIT | {"payload_digest": "a"}], "a"),
        ([A | {"record_type": "resource", "status": None}], "a"),
    ],
)
def test_what_a_url_holds(fetches, held):
    assert views(fetches).execute("SELECT page_id FROM holdings WHERE url = 'u'").fetchall() == [(held,)]


def test_a_page_without_a_fetch_is_held():
    database = views([], [{"page_id": "a", "url": "u"}, {"page_id": "mail"}])
    assert database.execute("SELECT url, page_id FROM holdings").fetchall() == [("u", "a")]


def test_a_loop_of_redirects_ends():
    hops = {"in": "a#top", "a": "b", "b": "a", "self": "self"}
    database = views([{"url": url, "status": 302, "location": location} for url, location in hops.items()])
    chains = dict(database.execute("SELECT url, hops FROM redirects").fetchall())
    assert chains == {"in": ["a", "b", "a"], "a": ["b", "a"], "b": ["a", "b"], "self": ["self"]}
