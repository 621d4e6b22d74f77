"""Seeded histories of files that come, grow, change, move and go, between runs that may be cut short."""

import itertools
import os
import random

import pytest

from pagebeam.job.extractor import Extractor
from pagebeam.job.finish import finish
from pagebeam.job.output.markers import publish
from pagebeam.job.planning.inputs import find_inputs
from pagebeam.job.planning.plan import Look, plan
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.start import opened
from pagebeam.job.workers.extraction import Extraction
from pagebeam.job.workers.heartbeat import SLOT_BYTES, Slot
from pagebeam.job.workers.task import Task
from tests.job.jobs import mbox, rows, summary, warc, write

FORMATS = [(warc, "Tide"), (lambda names: warc(names, bytes), "Tide"), (mbox, "Mail")]


def run(inputs, out, look=None, is_done=lambda: True, **values):
    """The job in this process, without Beam. It ends with no summary if a unit is not done."""
    settings = Settings.of({"inputs": inputs, "out": out, "chrome": "none", "workers": 1, **values})
    slot = Slot(write(out.with_name("slot"), bytes(SLOT_BYTES)))

    def extract(unit):
        with folder.scratch() as scratch:
            outcome = Extraction(Task(unit, scratch, {}), settings, Extractor(settings), slot).run()
            publish(folder, unit, outcome.parts, outcome.receipts)
        return outcome

    with opened(settings) as folder:
        work = plan(settings, find_inputs(settings, missing_ok=True), look)
        if all([is_done() and extract(unit) for unit in work.units]):  # noqa: C419
            finish(settings, work, extract)


@pytest.mark.parametrize("seed", range(12))
def test_each_record_of_the_inputs_ends_in_the_tables_once(tmp_path, seed):
    chance, inputs, out = random.Random(seed), tmp_path / "in", tmp_path / "out"
    numbers, held = itertools.count(), {}
    inputs.mkdir()
    for step in range(1, 14):
        path, other = (inputs / name for name in chance.sample("abcd", 2))
        action = chance.choice(["write", "grow", "grow", "move", "move", "remove", "touch"])
        if path not in held or action == "write":
            held[path] = (*chance.choice(FORMATS), [])
            action = "grow"
        pack, _, names = held[path]
        if action == "grow":
            names += itertools.islice(numbers, chance.randint(1, 4))
            write(path, pack(names))
        if action in ("grow", "touch"):
            os.utime(path, (step, step))
        elif action == "move":
            held[path.replace(other)] = held.pop(path)
        else:
            del held[path]
            path.unlink()
        run(
            inputs,
            out,
            chance.choice([None, Look([str(path) for path in held if chance.random() < 0.5], False)]),
            lambda: chance.random() < 0.9,
            **chance.choice([{}, {}, {"unit_mb": 0.001}, {"unit_mb": 0.0004}, {"limit": 2}]),
        )
    run(inputs, out)
    pages = rows(out)
    wanted = {(str(path), f"{word} {name}") for path, (_, word, names) in held.items() for name in names}
    assert wanted == {(row["source"], row["title"]) for row in pages if os.path.exists(row["source"])}
    assert len({row["title"] for row in pages}) == len({row["page_id"] for row in pages}) == len(pages)
    assert (summary(out)["pages"], rows(out, "errors")) == (len(pages), [])
    others = rows(out, "headings") + rows(out, "messages")
    assert sorted(row["page_id"] for row in others) == sorted(row["page_id"] for row in pages)
