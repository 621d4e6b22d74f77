"""A record that kills, stalls or swamps its worker costs only itself."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from tests.job.jobs import TRAPS, counts, page, pagebeam, record, rows, titles, until, write


def trapped(path, traps, count=12):
    return write(path, b"".join(record(i, page(i, traps.get(i, ""))) for i in range(count)))


def test_each_bad_record_is_one_error_and_the_rest_of_its_unit_is_kept(tmp_path):
    traps = {0: "CRASH", 3: "HANG", 4: "CRASH", 6: "RAISE", 7: "MISFIT", 8: "PRINT", 11: "CRASH"}
    crawl, out = trapped(tmp_path / "crawl.warc", traps), tmp_path / "out"
    assert pagebeam("run", crawl, "-o", out, TRAPS, "--deadline=1") == 0
    assert titles(out) == sorted(f"Tide {i}" for i in (1, 2, 5, 8, 9, 10))
    errors = {int(row["url"].rpartition("/")[2]): row for row in rows(out, "errors")}
    assert {i: (row["stage"], row["reason"]) for i, row in errors.items()} == {
        **dict.fromkeys((0, 4, 11), ("parse", "crash")),
        3: ("parse", "deadline"),
        6: ("parse", "exception"),
        7: ("write", "exception"),
    }
    assert "Segmentation fault" in errors[4]["message"]
    assert b"<urn:test:4>" in crawl.read_bytes()[errors[4]["offset"] :][: errors[4]["length"]]
    assert counts(out)["records"] == 12


def test_a_record_past_the_memory_cap_is_an_error(tmp_path):
    crawl, out = trapped(tmp_path / "crawl.warc", {1: "HOG"}, 3), tmp_path / "out"
    assert pagebeam("run", crawl, "-o", out, TRAPS, "--memory-mb=500", "--deadline=60") == 0
    assert (titles(out), counts(out)["errors"]) == (["Tide 0", "Tide 2"], {"memory": 1})


def test_records_that_pass_the_memory_cap_only_together_are_all_kept(tmp_path):
    swelling = f"<base href=/{'a' * 10_000}/>" + "<a href=b>c</a>" * 300  # 3 MB of URLs
    crawl, out = trapped(tmp_path / "crawl.warc", dict.fromkeys(range(150), swelling), 150), tmp_path / "out"
    assert pagebeam("run", crawl, "-o", out, "--memory-mb=600", "--without=links") == 0
    assert counts(out) == {"records": 150, "pages": 150, "skipped": {}, "errors": {}}


def test_a_worker_that_is_killed_from_outside_costs_no_page(tmp_path):
    gate, out = tmp_path / "gate", tmp_path / "out"
    crawl = trapped(tmp_path / "crawl.warc", {5: f"WAIT {gate} "})

    def kill_the_worker():
        [waiting] = until(lambda: list(tmp_path.glob("gate.*")))
        os.kill(int(waiting.suffix[1:]), signal.SIGKILL)
        gate.touch()

    with ThreadPoolExecutor() as pool:
        killed = pool.submit(kill_the_worker)
        assert pagebeam("run", crawl, "-o", out, TRAPS, "--deadline=60") == 0
        killed.result()
    assert counts(out) == {"records": 12, "pages": 12, "skipped": {}, "errors": {}}
    assert len(rows(out)) == 12


def test_a_suspended_worker_costs_no_page(tmp_path):
    gate, out = tmp_path / "gate", tmp_path / "out"
    crawl = trapped(tmp_path / "crawl.warc", {5: f"WAIT {gate} "})

    def suspend_the_worker():
        [waiting] = until(lambda: list(tmp_path.glob("gate.*")))
        (worker := psutil.Process(int(waiting.suffix[1:]))).suspend()
        time.sleep(2)
        gate.touch()
        worker.resume()

    with ThreadPoolExecutor() as pool:
        suspended = pool.submit(suspend_the_worker)
        assert pagebeam("run", crawl, "-o", out, TRAPS, "--deadline=1") == 0
        suspended.result()
    assert counts(out)["pages"] == 12


def test_a_parser_may_load_on_its_first_page_and_its_children_end_with_it(tmp_path):
    pid, out = tmp_path / "pid", tmp_path / "out"
    crawl = trapped(tmp_path / "crawl.warc", {0: "LOAD", 2: f"SPAWN {pid} "}, 3)
    assert pagebeam("run", crawl, "-o", out, TRAPS, "--deadline=0.5") == 0
    assert (titles(out), counts(out)["errors"]) == (["Tide 0", "Tide 1"], {"deadline": 1})
    helper = int(pid.read_text())
    until(lambda: not psutil.pid_exists(helper) or psutil.Process(helper).status() == psutil.STATUS_ZOMBIE, 10)


def test_a_job_in_which_every_record_failed_exits_1(tmp_path):
    crawl = trapped(tmp_path / "crawl.warc", {0: "RAISE", 1: "RAISE"}, 2)
    assert pagebeam("run", crawl, "-o", tmp_path / "out", TRAPS) == 1
