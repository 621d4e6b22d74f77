import random
from datetime import UTC, datetime

import pyarrow as pa
import pytest

from pagebeam.job.output.threads import COLUMNS, thread_changes
from pagebeam.schemas.arrow import arrow_schema
from pagebeam.schemas.tables import MESSAGES


def message(own, parent=None, references=(), gmail=None, day=None):
    return {
        "page_id": "page",
        "message_id": own,
        "in_reply_to": parent,
        "references": list(references),
        "thread_id": gmail or next(iter(references), parent or own),
        "sent_at": day and datetime(2024, 3, day, tzinfo=UTC),
    }


def run(*parts):
    """Change the rows in place, and return the numbers of the parts that changed."""
    tables = (pa.Table.from_pylist(rows, arrow_schema(MESSAGES)).select(COLUMNS) for rows in parts)
    changed = thread_changes(enumerate(tables))
    for number, column in changed.items():
        for row, thread in zip(parts[number], column.to_pylist(), strict=True):
            row["thread_id"] = thread
    return list(changed)


@pytest.mark.parametrize(
    ("rows", "threads"),
    [
        ([message("c", "b"), message("b", "a"), message("a"), message("x")], "aaax"),
        ([message("c", "b", ["b"]), message("d", None, ["z", "b"])], "zz"),
        ([message("a"), message("b", "a", gmail="17"), message("x", gmail="17"), message("y", "x")], ["17"] * 4),
        ([message("a", gmail="9", day=1), message("b", "a", gmail="17", day=2)], "99"),
        ([message("a", "b"), message("b", "a"), message("s", "s")], "aas"),
        ([message(None), message(None, "a"), message(None, gmail="5"), message(None)], [None, "a", "5", None]),
        ([message("7"), message("b", "7"), message("c", "b")], "777"),
    ],
)
def test_thread_is_named_by_gmail_or_its_root(rows, threads):
    run(rows)
    assert [row["thread_id"] for row in rows] == list(threads)
    assert run(rows) == []


def test_later_run_changes_only_the_parts_that_it_joins():
    old, other = [message("c", "b")], [message("x")]
    assert run() == run([]) == run(old, [], other) == []
    assert run(old, other, [message("b", "a")]) == [0]
    assert old[0]["thread_id"] == "a"


@pytest.mark.parametrize("seed", range(5))
def test_random_forest_in_any_order_and_over_several_runs(seed):
    chance, paths, rows = random.Random(seed), [], []
    for number in range(600):
        ancestors = chance.choice(paths[-8:]) if paths and chance.random() < 0.97 else []
        paths.append([*ancestors, f"id{chance.random()}@{number}"])
        references = ancestors[len(ancestors) - min(chance.randrange(3), len(ancestors)) :]
        rows.append(message(paths[-1][-1], ancestors[-1] if ancestors else None, references))
    shuffled = chance.sample(rows, len(rows))
    parts = [shuffled[start::6] for start in range(6)]
    run(*parts[:3])
    run(*parts)
    assert [row["thread_id"] for row in rows] == [path[0] for path in paths]
