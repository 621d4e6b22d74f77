"""Joining the threads of many messages: `python benchmarks/threads.py [MESSAGES]`, by default a million.

The messages are invented. Most are replies, half of those with References, and they lie in random order in Parquet
parts. The time and the memory are those of a whole process that reads the parts and computes their new `thread_id`.
"""

import argparse
import random
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from timing import print_table, run_python

from pagebeam.job.output.threads import COLUMNS, thread_changes

PARTS = 50
MOST_REFERENCES = 20


def write_parts(folder: Path, messages: int) -> None:
    chance, recent = random.Random(0), [[]]
    parts: list[list[list[str]]] = [[] for _ in range(PARTS)]
    for number in range(messages):
        ancestors = chance.choice(recent) if chance.random() < 0.8 else []
        chain = [*ancestors[-MOST_REFERENCES:], f"{chance.getrandbits(128):032x}.{number}@mail.example.org"]
        recent = [*recent[-9:], chain]
        chance.choice(parts).append(chain)
    for number, chains in enumerate(parts):
        references = [chain[:-1] if row % 2 else [] for row, chain in enumerate(chains)]
        columns = {
            "message_id": [chain[-1] for chain in chains],
            "in_reply_to": pa.array([chain[-2] if len(chain) > 1 else None for chain in chains], pa.string()),
            "references": pa.array(references, pa.list_(pa.string())),
            "thread_id": [(named or chain[-2:])[0] for named, chain in zip(references, chains, strict=True)],
            "sent_at": pa.array(range(len(chains)), pa.timestamp("us", "UTC")),
        }
        pq.write_table(pa.table(columns), folder / f"{number}.parquet", compression="zstd")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", nargs="?", type=int, default=1_000_000)
    parser.add_argument("--write", type=Path, metavar="FOLDER", help="only write the parts")
    parser.add_argument("--join", type=Path, metavar="FOLDER", help="only join the threads of written parts")
    given = parser.parse_args()
    if given.write:
        write_parts(given.write, given.messages)
    elif given.join:
        thread_changes((part.name, pq.read_table(part, columns=COLUMNS)) for part in given.join.iterdir())
    else:
        with tempfile.TemporaryDirectory() as folder:
            run_python(__file__, given.messages, "--write", folder)  # a child's peak memory starts at its parent's
            used = run_python(__file__, "--join", folder)
        print_table(["messages", "seconds", "CPU seconds", "memory, MB"], [[given.messages, *used]])


if __name__ == "__main__":
    main()
