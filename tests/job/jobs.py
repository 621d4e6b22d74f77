"""Inputs to run jobs on, and ways to run them and read what they wrote."""

import gzip
import json
import subprocess
import sys
import time
from pathlib import Path

import pyarrow.parquet as pq

from pagebeam.cli import main

ROOT = Path(__file__).resolve().parents[2]
TRAPS = "--metadata-parser=tests.job.traps:Traps"


def page(name, more=""):
    return (
        f"<!doctype html><title>Tide {name}</title><nav><a href='/'>Home</a></nav><article><h1 id=top>Tide {name}</h1>"
        f"<p>High water at the quay is at noon, and the ferry waits for it: <a href='/t/{name}'>table {name}</a>.</p>"
        f"{more}</article>"
    ).encode()


def record(name, body=None, status="200 OK", media_type="text/html", host="example.org"):
    block = f"HTTP/1.1 {status}\r\nContent-Type: {media_type}\r\n\r\n".encode() + (body or page(name))
    head = (
        f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Record-ID: <urn:test:{name}>\r\nWARC-Date: 2024-03-04T05:06:07Z\r\n"
        f"WARC-Target-URI: https://{host}/{name}\r\nContent-Type: application/http; msgtype=response\r\n"
        f"Content-Length: {len(block)}\r\n\r\n"
    )
    return head.encode() + block + b"\r\n\r\n"


def warc(names, pack=lambda data: gzip.compress(data, mtime=0)):
    return b"".join(pack(record(name)) for name in names)


def mail(name):
    return (
        f"Message-ID: <{name}@example.org>\nDate: Mon, 4 Mar 2024 23:30:00 -0500\nFrom: Ida <ida@example.org>\n"
        f"To: ben@example.org\nSubject: Mail {name}\n\nThe ferry sails at noon, says {name}.\n"
    ).encode()


def mbox(names):
    return b"".join(b"From ida@example.org Mon Mar  4 23:30:00 2024\n" + mail(name) + b"\n" for name in names)


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def mixed_inputs(folder):
    """44 pages, one skip, one error and a file of no known format."""
    write(folder / "a.warc.gz", warc(f"a{i}" for i in range(30)))
    deep = record("deep", b"<div>" * 3000 + b"x")
    write(folder / "b.warc", warc(["b0", "b1"], bytes) + record("lost", status="404 Not Found") + deep + record("b2"))
    write(folder / "inbox.mbox", mbox(f"m{i}" for i in range(10)))
    write(folder / "loose.html", page("loose"))
    write(folder / "notes.bin", bytes(range(256)))
    return folder


def pagebeam(*arguments):
    """Run the command in this process, which has Beam loaded already. Gives the exit status."""
    return main([str(argument) for argument in arguments])


def start(*arguments, **more):
    """Start the command in a process of its own."""
    command = [sys.executable, "-m", "pagebeam", *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True, **more)


def until(condition, seconds=120):
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.005)
    return found


def rows(out, table="pages"):
    return [row for part in sorted(Path(out, table).iterdir()) for row in pq.read_table(part).to_pylist()]


def titles(out):
    return sorted(row["title"] for row in rows(out))


def tables(out, placeless=False):
    """All rows of an output, in one order. `placeless` leaves out what follows from the inputs' paths."""
    names = sorted(path.name for path in Path(out).iterdir() if path.is_dir() and path.name != "_pagebeam")
    found = {name: rows(out, name) for name in names}
    if placeless:
        title_of = {row["page_id"]: row["title"] for row in found["pages"]}
        for row in (row for table in found.values() for row in table):
            row.update(page_id=title_of.get(row.get("page_id")), source=Path(row.get("source", "")).name)
    return {name: sorted(table, key=repr) for name, table in found.items()}


def summary(out):
    return json.loads(Path(out, "summary.json").read_text())


def counts(out):
    return {key: summary(out)[key] for key in ("records", "pages", "skipped", "errors")}


def markers(out):
    return sorted(Path(out, "_pagebeam", "done").glob("*.json"))


def part_times(out):
    return {path: path.stat().st_mtime_ns for path in Path(out).glob("*/*.parquet")}
