"""Parquet and JSON Lines as inputs: `python benchmarks/table_inputs.py [memory | cpu [WARC...]]`.

`memory` reads 100 MB and 1 GB of made-up pages, and gives the reader's peak. `cpu` runs the command on the same pages
as gzip WARC, Parquet and JSON Lines, and counts the pages whose content differs. They are those of the given files,
by default the corpora beside the checkout.
"""

import gzip
import random
import sys
import tempfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import orjson
import pyarrow as pa
import pyarrow.parquet as pq
from timing import print_table, run_python

from pagebeam import Record
from pagebeam.archives.reading import Reading
from pagebeam.charsets.decoding import decode
from pagebeam.storage.listing import list_inputs

PAGES, PAGE_BYTES, ROWS_PER_GROUP = 2000, 50_000, 200
SCHEMA = pa.schema({"url": pa.string(), "html": pa.string()})
READ = "import sys; from pagebeam.archives.reading import *; assert sum(1 for _ in Reading(InputFile(sys.argv[1])))"

Row = dict[str, str | None]


def write_parquet(path: Path, rows: Iterable[Row]) -> None:
    rows = iter(rows)
    with pq.ParquetWriter(path, SCHEMA) as writer:
        while group := list(islice(rows, ROWS_PER_GROUP)):
            writer.write_table(pa.Table.from_pylist(group, SCHEMA))


def write_json_lines(path: Path, rows: Iterable[Row]) -> None:
    with path.open("wb") as file:
        file.writelines(orjson.dumps(row) + b"\n" for row in rows)


def write_warc(path: Path, rows: Iterable[Row]) -> None:
    with path.open("wb") as file:
        for row in rows:
            block = f"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n{row['html']}".encode()
            head = f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {row['url']}\r\nContent-Length: {len(block)}"
            file.write(gzip.compress(head.encode() + b"\r\n\r\n" + block + b"\r\n\r\n", 6))


WRITERS = {"Parquet": write_parquet, "JSON Lines": write_json_lines}


def made_up(megabytes: int) -> Iterator[Row]:
    chance = random.Random(1)
    for number in range(megabytes * 10**6 // PAGE_BYTES):
        yield {"url": f"https://example.org/{number}", "html": "<p>" + chance.randbytes(PAGE_BYTES // 2).hex()}


def memory(scratch: Path) -> None:
    rows = []
    for name in WRITERS:
        peaks = []
        for megabytes in (100, 1000):  # a child writes, because a process inherits its parent's peak
            run_python(__file__, "write", name, megabytes, scratch / "input")
            peaks.append(run_python("-c", READ, scratch / "input").memory)
        rows.append([name, *peaks])
    print_table(["input", "peak MB for 100 MB", "peak MB for 1 GB"], rows)


def cpu(scratch: Path, inputs: list[str]) -> None:
    items = (item for file in list_inputs(inputs) for item in Reading(file))
    records = islice((item for item in items if isinstance(item, Record) and item.url), PAGES)
    pages: list[Row] = [{"url": r.url, "html": decode(r.body, label=r.charset, url=r.url).text} for r in records]
    rows, expected = [], None
    for name, write in {"gzip WARC": write_warc, **WRITERS}.items():
        write(scratch / name, pages)
        command = "-m", "pagebeam", "run", scratch / name, "-o", scratch / "out", "--overwrite"
        seconds = min(run_python(*command).cpu for _ in range(2))
        found = pq.read_table(scratch / "out/pages", columns=["url", "content"]).to_pylist()
        contents = {(row["url"], row["content"]) for row in found}
        expected = expected or contents
        rows.append([name, len(found), len(contents - expected), seconds])
    print_table(["input", "pages", "with other content", "CPU seconds"], rows)


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["write"]:
        WRITERS[arguments[1]](Path(arguments[3]), made_up(int(arguments[2])))
        return
    with tempfile.TemporaryDirectory() as scratch:
        if arguments[:1] != ["cpu"]:
            memory(Path(scratch))
        if arguments[:1] != ["memory"]:
            cpu(Path(scratch), arguments[1:] or [str(Path(__file__).resolve().parents[2] / "shared/corpora")])


if __name__ == "__main__":
    main(sys.argv[1:])
