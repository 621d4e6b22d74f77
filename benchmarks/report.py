"""The time and peak memory of `pagebeam inspect` on a large output: `python benchmarks/report.py [PAGES]`."""

import hashlib
import json
import random
import re
import runpy
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from timing import print_table, run_python

pagebeam = partial(run_python, "-m", "pagebeam")
PAGES_IN_PART = 2000
WORDS_IN_PAGE = 1000


def grow(out: Path, pages: int) -> None:
    """Fill an output of the sample up with copies of one row, each with an id, a URL and a text of its own.

    The sample's pages stay the shortest and the least confident, so the report reads them again for their views.
    """
    import pyarrow as pa
    import pyarrow.parquet as pq

    sample, summary = pq.read_table(out / "pages"), json.loads((out / "summary.json").read_text())
    chance = random.Random(0)
    words = re.findall(r"\w+", " ".join(sample["content"].to_pylist()))
    texts = [" ".join(chance.choices(words, k=WORDS_IN_PAGE)) for _ in range(PAGES_IN_PART)]
    name = next((out / "pages").iterdir()).stem
    for start in range(len(sample), pages, PAGES_IN_PART):
        numbers = range(start, min(start + PAGES_IN_PART, pages))
        hosts = [f"site{chance.randrange(1 + number)}.example" for number in numbers]
        columns = {
            "page_id": [hashlib.sha256(b"%d" % number).hexdigest()[:32] for number in numbers],
            "host": hosts,
            "url": [f"https://{host}/{number}" for host, number in zip(hosts, numbers, strict=True)],
            "content": texts[: len(numbers)],
            "words": [WORDS_IN_PAGE] * len(numbers),
            "confidence": [1.0] * len(numbers),
        }
        part = sample.take([0] * len(numbers))
        for column, values in columns.items():
            part = part.set_column(part.column_names.index(column), column, pa.array(values, part[column].type))
        pq.write_table(part, out / "pages" / f"{name[:-8]}{start:08x}.parquet", compression="zstd")
    summary.update(records=summary["records"] + pages - summary["pages"], pages=pages)
    (out / "summary.json").write_text(json.dumps(summary))


def main(pages: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        sample, out, report = (Path(scratch, name) for name in ("sample", "out", "report.html"))
        runpy.run_path(str(Path(__file__).parents[1] / "examples" / "make_sample.py"))["main"](sample)
        pagebeam("run", sample / "crawl.warc.gz", "-o", out)
        with ProcessPoolExecutor(1) as pool:  # this process stays small, as a child's peak starts at its parent's
            pool.submit(grow, out, pages).result()
        rows = [
            ("inspect OUT", *pagebeam("inspect", out, "-o", report)),
            ("inspect OUT --url", *pagebeam("inspect", out, "-o", report, "--url", "https://www.example.com/tides")),
        ]
    print_table((f"{pages:,} pages", "seconds", "CPU seconds", "peak MB"), rows)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
