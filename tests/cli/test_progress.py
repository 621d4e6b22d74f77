"""Progress follows the bytes read, inside a unit too, and never goes back."""

import random
import re
import sys

from pagebeam.cli.progress import ProgressView
from pagebeam.job.settings.definitions import Settings
from pagebeam.pipelines.batch import Progress, run_job
from tests.job.jobs import TRAPS, page, record, write


def test_a_unit_that_is_half_read_counts_half(tmp_path):
    chance, gate = random.Random(1), tmp_path / "gate"
    for file in range(2):
        bodies = [chance.randbytes(50_000).hex() + f" WAIT {gate} " * ((file, n) == (1, 25)) for n in range(50)]
        records = (record(f"{file}-{n}", page(n, f"<!-- {body} -->")) for n, body in enumerate(bodies))
        write(tmp_path / "in" / f"{file}.warc", b"".join(records))
    reports, at_the_gate = [], []

    def report(progress):
        if not gate.exists() and any(tmp_path.glob("gate.*")):
            at_the_gate.append(progress)
            if len(at_the_gate) == 2:  # the first was taken before the gate was looked at
                gate.touch()
        reports.append(progress)

    values = {"metadata_parser": TRAPS.partition("=")[2], "workers": 1, "deadline": 60}
    run_job(Settings.of({"inputs": [str(tmp_path / "in")], "out": str(tmp_path / "out"), **values}), report)
    assert at_the_gate[1].pages == 75 and 0.65 < at_the_gate[1].share < 0.85
    assert max(reports) == reports[-1] == Progress(1.0, 100)


def test_the_bar_only_grows_until_it_is_closed(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    view = ProgressView()
    for share in (0.5, 0.25, 0.999):
        view(Progress(share, 1))
    view.close()
    view(Progress(0.25, 1))
    assert re.findall(r"(\d+)%", capsys.readouterr().err) == ["50", "50", "99", "25"]
