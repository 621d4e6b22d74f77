"""Each Beam step, and a pipeline of one's own, against the command: `python benchmarks/steps.py [CORPORA]`.

Each figure is the CPU of all processes of a run, less that of the same run on one small page.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from timing import print_table, run_python

PIPELINE = """
import sys
import apache_beam as beam
from pagebeam.transforms import *
out, *inputs = sys.argv[1:]
with beam.Pipeline("FnApiRunner", argv=[]) as pipeline:
    pipeline | {}
"""
STEPS = (
    "ExtractArchives(inputs, out, workers=1)",
    "ReadRecords(inputs) | ExtractPages() | WriteTables(out)",
    "ReadRecords(inputs) | ExtractPages() | beam.Filter(bool) | WriteTables(out)",
    "ReadRecords(inputs)",
    "ReadRecords(inputs) | beam.ParDo(ParseHtml())",
    "ReadRecords(inputs) | beam.ParDo(ExtractText())",
    "ReadRecords(inputs) | beam.ParDo(Select('h1, h2'))",
    "ReadRecords(inputs) | beam.ParDo(ExtractMetadata())",
)
COMMAND = "pagebeam run"


def cpu_of(name: str, inputs: list[Path], out: str) -> float:
    """The CPU seconds of one run."""
    start = ["-m", "pagebeam", "run", "--workers=1", "-o"] if name == COMMAND else ["-c", PIPELINE.format(name)]
    return run_python(*start, out, *inputs).cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", nargs="?", type=Path, default=Path(__file__).parents[2] / "shared/corpora")
    parser.add_argument("--rounds", type=int, default=1, help="the best of this many counts")
    parser.add_argument("--only", default="", help="beside the command, only the pipelines that hold this text")
    arguments = parser.parse_args()
    inputs = sorted(arguments.corpora.glob("*/*.warc.gz")) or sys.exit(f"no WARC files in {arguments.corpora}")
    times = {name: ([], []) for name in (COMMAND, *(step for step in STEPS if arguments.only in step))}
    with tempfile.TemporaryDirectory() as scratch:
        (page := Path(scratch, "page.html")).write_text("<!doctype html><title>One</title><p>One small page.")
        for turn in range(arguments.rounds):
            for number, (name, (small, whole)) in enumerate(times.items()):
                small.append(cpu_of(name, [page], f"{scratch}/small-{turn}-{number}"))
                whole.append(cpu_of(name, inputs, f"{scratch}/whole-{turn}-{number}"))
        pages = json.loads(Path(scratch, "whole-0-0/summary.json").read_text())["pages"]
    ms = {name: (min(whole) - min(small)) / pages * 1000 for name, (small, whole) in times.items()}
    rows = [(name.replace("|", "\\|"), cost, cost / ms[COMMAND]) for name, cost in ms.items()]
    print_table(("pipeline", "CPU ms a page", "of the command"), rows)


if __name__ == "__main__":
    main()
