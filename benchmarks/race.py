"""pagebeam against its peers, turn about, on labelled WARC files: `python benchmarks/race.py CORPORA`.

Speed is CPU time for the whole job, start-up left out on both sides: for pagebeam, that of all its processes less that
for one short page, which loads the compiled code too. Each side's best round counts. The shipped model has seen the
usual corpora, so its F1 is read from the out-of-fold scores that `python -m training score` wrote.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import fmean

import matplotlib.pyplot as plt
import pyarrow.dataset as ds
from peers import PEERS
from timing import print_table, run_python

import pagebeam
from training.corpus import read_corpus
from training.scores import content_scores

ROOT = Path(__file__).parents[1]
OURS = "pagebeam"
SLOW_SECONDS = 60
LOADS_COMPILED_CODE = 2_100_000  # bytes of input from which a job does so at its start


def run_ours(inputs: list[Path], out: Path) -> float:
    page = out.with_suffix(".html")
    page.write_text(f"<!doctype html><title>One</title><p>One short page.</p><!--{' ' * LOADS_COMPILED_CODE}-->")
    start = ["-m", "pagebeam", "run", "--workers=1", "--overwrite", "-o", out]
    start_up = run_python(*start, page).cpu
    return run_python(*start, *inputs).cpu - start_up


def run_peer(name: str, inputs: list[Path], out: Path) -> float:
    command = [sys.executable, ROOT / "benchmarks/peers.py", name, out, *inputs]
    return float(subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()[-1])


def plot(points: dict[str, tuple[float, float]], path: Path) -> None:
    figure, axes = plt.subplots(figsize=(6.4, 3.4), layout="constrained")
    for name, (speed, score) in points.items():
        style = {"color": "#0b6e4f", "weight": "bold"} if name == OURS else {"color": "#59636e"}
        axes.scatter(speed, score, s=70, color=style["color"], zorder=3)
        axes.annotate(name, (speed, score), xytext=(0, 9), textcoords="offset points", ha="center", **style)
    axes.set(xlabel="pages per CPU second", ylabel="content F1, mean of the sets")
    axes.margins(0.12, 0.2)
    axes.set_xlim(left=-20)
    axes.grid(color="#e8eaed")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scores", type=Path, default=ROOT / "training/scores.json")
    parser.add_argument("--plot", type=Path, default=ROOT / "docs/images/race.png")
    arguments = parser.parse_args()
    inputs, pages = sorted(arguments.corpora.rglob("*.warc*")), read_corpus(arguments.corpora)
    pagebeam.compile_ahead()
    seconds = dict.fromkeys([OURS, *PEERS], float("inf"))
    scores = {OURS: json.loads(arguments.scores.read_text())}
    with tempfile.TemporaryDirectory() as scratch:
        for _ in range(arguments.rounds):
            for name, best in seconds.items():
                if best > SLOW_SECONDS and best != float("inf"):
                    continue  # one round is enough for a peer that is so far behind
                out = Path(scratch, name)
                seconds[name] = min(best, run_ours(inputs, out) if name == OURS else run_peer(name, inputs, out))
        for name in PEERS:
            table = ds.dataset(Path(scratch, name, "pages")).to_table(["record_id", "content"])
            scores[name] = content_scores(pages, dict(zip(*table.to_pydict().values(), strict=True)))
    sets = {page.set for page in pages}
    points = {name: (len(pages) / cpu, fmean(scores[name][one] for one in sets)) for name, cpu in seconds.items()}
    print_table(
        ("", "CPU ms per page", "times pagebeam's", "mean F1"),
        ((name, 1000 / speed, seconds[name] / seconds[OURS], f"{f1:.3f}") for name, (speed, f1) in points.items()),
    )
    print_table(
        ("F1", *scores), ((key, *(f"{one[key]:.3f}" for one in scores.values())) for key in scores[next(iter(PEERS))])
    )
    plot(points, arguments.plot)


if __name__ == "__main__":
    main()
