"""The job as a process: killed, stopped, and out of disk."""

import random
import resource
import signal
import time

import psutil
import pyarrow.parquet as pq
import pytest

from tests.job.jobs import (
    TRAPS,
    counts,
    markers,
    mixed_inputs,
    page,
    pagebeam,
    record,
    rows,
    start,
    tables,
    until,
    write,
)

SMALL_UNITS = ("--workers=2", "--unit-mb=0.0005")


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    assert pagebeam("run", mixed_inputs(folder / "in"), "-o", folder / "out", *SMALL_UNITS) == 0
    return folder / "in", folder / "out"


def have_ended(processes):
    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(has_ended, processes))


@pytest.mark.parametrize("seed", range(20))
def test_a_job_that_is_killed_resumes_to_the_same_rows(undisturbed, tmp_path, seed):
    (inputs, wanted), out, chance = undisturbed, tmp_path / "out", random.Random(seed)
    done = round(seed / 19 * len(markers(wanted)))  # from before the first unit to after the last
    with start("run", inputs, "-o", out, *SMALL_UNITS) as job:
        until(lambda: out.exists() and len(markers(out)) >= done)
        workers = psutil.Process(job.pid).children()
        time.sleep(chance.uniform(0, 0.01))
        job.kill()
    until(lambda: have_ended(workers))
    kept = {path: path.stat().st_mtime_ns for path in markers(out)}
    for part in out.glob("[a-z]*/*"):
        pq.read_table(part)

    assert pagebeam("run", inputs, "-o", out, f"--workers={chance.choice([1, 2])}") == 0
    assert tables(out) == tables(wanted)
    assert counts(out) == counts(wanted)
    assert kept == {path: path.stat().st_mtime_ns for path in kept}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_job_listens_on_no_port_and_stops_on_a_signal_with_its_workers(tmp_path, stop):
    gate, out = tmp_path / "gate", tmp_path / "out"
    for name in "abcd":
        write(tmp_path / "in" / name, record(name, page(name, f"WAIT {gate} ")))
    command = ("run", tmp_path / "in", "-o", out, TRAPS, "--deadline=600", "--workers=2", "--unit-mb=0.005")
    with start(*command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as job:
        until(lambda: len(list(tmp_path.glob("gate.*"))) == 2)
        workers = psutil.Process(job.pid).children(recursive=True)
        sockets = [process.net_connections() for process in (psutil.Process(job.pid), *workers)]
        job.send_signal(stop)
        assert (
            job.communicate(timeout=60)[1].splitlines()[-1] == "pagebeam: stopped; the same command goes on from here"
        )
    assert (job.returncode, sockets, have_ended(workers)) == (130, [[], [], []], True)
    assert not (out / "summary.json").exists()

    gate.touch()
    assert pagebeam(*command) == 0
    assert len(rows(out)) == 4


def test_a_full_disk_is_one_line_and_leaves_no_half_part(tmp_path):
    noise = f"<p>{random.Random(0).randbytes(200_000).hex(' ', 4)}</p>"
    crawl, out = write(tmp_path / "crawl.warc", record("big", page("big", noise))), tmp_path / "out"
    command = ("run", crawl, "-o", out, "--chrome=none")
    with start(*command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))) as job:
        assert job.stderr.readlines()[-1:] == [f"pagebeam: cannot write to {out}: File too large\n"]
    assert job.returncode == 1
    assert (rows(out), list((out / "_pagebeam" / "tmp").iterdir())) == ([], [])
    assert pagebeam(*command) == 0
    assert len(rows(out)) == 1
