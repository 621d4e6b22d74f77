"""How the job scales: `python benchmarks/scale.py [--mb 1024 --files 100000 --paths 100000] [CORPORA]`.

One large WARC, made of the corpora's files over and over, on one and two workers; many tiny files; a long list of URLs.
Memory is that of the largest process. Linux only.
"""

import argparse
import json
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import cycle
from pathlib import Path

from timing import print_table, run_python

from pagebeam.job.output.markers import Marker
from pagebeam.job.planning.inputs import find_inputs
from pagebeam.job.planning.plan import plan
from pagebeam.job.results import RangeResult
from pagebeam.job.settings.definitions import MB, Settings
from pagebeam.job.start import opened

HEADER = ("job", "pages", "seconds", "CPU seconds", "peak MB")


def job(name: str, source: object, out: Path, *flags: str) -> tuple[str, int, float, float, int]:
    """Run the command, and give a row of the table."""
    used = run_python("-m", "pagebeam", "run", source, "-o", out, *flags)
    return name, json.loads((out / "summary.json").read_text())["pages"], *used


def large_file(corpora: Path, scratch: Path, mb: int) -> None:
    tenth, whole = scratch / "tenth.warc.gz", scratch / "whole.warc.gz"
    with tenth.open("wb") as file:
        for path in cycle(sorted(corpora.glob("*/*.warc.gz")) or sys.exit(f"no WARC files in {corpora}")):
            file.write(path.read_bytes())
            if file.tell() >= mb * MB / 10:
                break
    with whole.open("wb") as file:
        for _ in range(10):
            file.write(tenth.read_bytes())
    size = whole.stat().st_size / MB
    rows = [
        job(f"{size / 10:.0f} MB, 1 worker", tenth, scratch / "tenth", "--workers=1"),
        job(f"{size:.0f} MB, 1 worker", whole, scratch / "one", "--workers=1"),
        job(f"{size:.0f} MB, 2 workers", whole, scratch / "two", "--workers=2"),
        job("the same, finished", whole, scratch / "two"),
    ]
    print_table(HEADER, rows)
    written = sum(path.stat().st_size for path in scratch.glob("one/*/*.parquet")) / rows[1][1] / 1000
    print(f"Two workers are {rows[1][2] / rows[2][2]:.2f}x one. The tables take {written:.1f} kB a page.\n")


def tiny_files(scratch: Path, count: int) -> None:
    for number in range(count):
        path = scratch / "tiny" / str(number // 1000) / f"{number}.html"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"<!doctype html><title>Page {number}</title><p>One <a href=/{number}>small</a> page.")
    names = (f"{count:,} tiny files", "the same, finished")
    print_table(HEADER, [job(name, scratch / "tiny", scratch / "tiny-out") for name in names])


def listed_paths(scratch: Path, count: int) -> None:
    """No file is fetched: the output is given the markers and empty parts that its units would leave."""
    questions = []

    class Store(BaseHTTPRequestHandler):
        def parse_request(self) -> bool:
            questions.append(self.raw_requestline)
            return False

    store = HTTPServer(("127.0.0.1", 0), Store)
    threading.Thread(target=store.serve_forever, daemon=True).start()
    paths, out, base = scratch / "warc.paths", scratch / "listed", f"http://127.0.0.1:{store.server_port}"
    paths.write_text("".join(f"crawl/segments/{number // 1000}/{number}.warc.gz\n" for number in range(count)))
    settings, rows = Settings.of({"inputs": f"@{paths}", "base_url": base, "out": out}), []
    with opened(settings) as folder:
        folder.keep_readable(settings.tables)
        for name in (f"plan {count:,} URLs", "plan the same, half done"):
            started = time.perf_counter()
            units = plan(settings, find_inputs(settings), 1).units
            rows.append((name, time.perf_counter() - started))
            for unit in units[: (count + 1) // 2]:
                for table in (parts := ["fetches", "headings", "links", "pages"]):
                    Path(folder.part(table, unit.name)).touch()
                sample = [f"{unit.name[:12]}{number:02}" for number in range(16)]
                result = RangeResult(source=unit.ranges[0].key, run=unit.run, pages=1, fetches=1, sample=sample)
                folder.write(folder.marker(unit.name), Marker(unit.name, [result], parts).to_json())
    for name in ("sum up the same, all done", "resume the same, finished"):
        rows.append((name, job(name, f"@{paths}", out, f"--base-url={base}")[2]))
    print_table(("step", "seconds"), rows)
    print(f"The store was asked {len(questions)} questions.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", nargs="?", type=Path, default=Path(__file__).parents[2] / "shared/corpora")
    parser.add_argument("--mb", type=int, default=100, help="the least size of the large WARC; 0 leaves it out")
    parser.add_argument("--files", type=int, default=10_000, help="the number of tiny files; 0 leaves them out")
    parser.add_argument("--paths", type=int, default=10_000, help="the number of listed URLs; 0 leaves them out")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.mb:
            large_file(arguments.corpora, Path(scratch), arguments.mb)
        if arguments.files:
            tiny_files(Path(scratch), arguments.files)
        if arguments.paths:
            listed_paths(Path(scratch), arguments.paths)


if __name__ == "__main__":
    main()
