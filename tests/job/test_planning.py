"""Resuming: what a second run does after the inputs or the settings have changed."""

import os
import random
import shutil

import pytest

from pagebeam.job.finish import finish
from pagebeam.job.planning.inputs import find_inputs
from pagebeam.job.planning.plan import plan
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.start import opened
from pagebeam.storage.files import Storage
from tests.job import in_process
from tests.job.jobs import (
    counts,
    mail,
    markers,
    mbox,
    mixed_inputs,
    page,
    pagebeam,
    part_times,
    rows,
    summary,
    tables,
    titles,
    warc,
    write,
)


@pytest.fixture
def job(tmp_path):
    """Inputs, an output that is made from them, and the command that made it."""
    inputs, out = mixed_inputs(tmp_path / "in"), tmp_path / "out"

    def run(*more):
        return pagebeam("run", inputs, "-o", out, "--workers=1", *more)

    assert run() == 0
    return inputs, out, run


def as_if_fresh(inputs, out, **how):
    fresh = out.with_name("fresh")
    assert pagebeam("run", inputs, "-o", fresh, "--workers=1", "--overwrite") == 0
    return tables(out, **how) == tables(fresh, **how) and counts(out) == counts(fresh)


def test_a_finished_job_does_nothing_again_whatever_the_workers_and_units(job):
    _, out, run = job
    before = part_times(out)
    assert run("--workers=3", "--unit-mb=0.001") == 0
    assert part_times(out) == before
    assert counts(out) == {"records": 46, "pages": 44, "skipped": {"status": 1}, "errors": {"limit": 1}}


def test_a_new_file_is_taken_in_and_the_old_parts_stay(job):
    inputs, out, run = job
    before = part_times(out)
    write(inputs / "new.html", page("new"))
    run()
    assert before.items() < part_times(out).items()
    assert titles(out).count("Tide new") == 1


def test_a_new_version_of_a_page_replaces_its_row_in_every_table(job):
    inputs, out, run = job
    write(inputs / "loose.html", page("LOOSE"))  # of the same size
    run()
    assert as_if_fresh(inputs, out)


def test_the_rows_of_a_replaced_archive_stay_without_a_place_until_they_are_pruned(job, capsys):
    inputs, out, run = job
    write(inputs / "b.warc", warc(["c0"], bytes))
    assert run() == 0 and "--prune removes them" in capsys.readouterr().err
    for table in ("pages", "fetches"):
        places = {row["url"][-2:]: row["offset"] for row in rows(out, table) if row["source"].endswith("b.warc")}
        assert {"b0": None, "b1": None, "b2": None, "c0": 0}.items() <= places.items()
    assert (summary(out)["gone_pages"], summary(out)["finished"]) == (3, True)
    run("--prune")
    assert as_if_fresh(inputs, out, placeless=True)


@pytest.mark.parametrize("trouble", ["failed", "matched nothing", "trial"])
def test_nothing_is_pruned_when_the_inputs_may_be_incomplete(job, trouble, capsys):
    inputs, out, run = job
    (inputs / "a.warc.gz").unlink()
    (unmounted := out.with_name("unmounted")).mkdir()
    run("--prune", {"failed": inputs / "notes.bin", "matched nothing": unmounted, "trial": "--limit=1"}[trouble])
    assert len(rows(out)) == 44
    assert trouble in summary(out)["not_pruned"] and "Nothing was pruned" in capsys.readouterr().err


def test_a_small_file_that_is_only_touched_is_not_read_again(job):
    inputs, out, run = job
    before = part_times(out)
    os.utime(inputs / "loose.html", (1, 1))
    run()
    assert part_times(out) == before


def test_the_rows_of_a_file_that_is_gone_stay_and_the_summary_says_so(job, capsys):
    inputs, out, run = job
    before = tables(out)
    (inputs / "a.warc.gz").unlink()
    assert run() == 0
    assert tables(out) == before
    assert summary(out)["gone_files"] == {"count": 1, "names": [str(inputs / "a.warc.gz")]}
    assert "gone from the inputs" in capsys.readouterr().err


def test_a_moved_file_keeps_its_ids_and_gets_its_new_path(job):
    inputs, out, run = job
    ids = {row["page_id"] for row in rows(out)}
    (inputs / "b.warc").rename(inputs / "moved.warc")
    run()
    assert {row["page_id"] for row in rows(out)} == ids
    assert summary(out)["gone_files"]["count"] == 0
    assert as_if_fresh(inputs, out, placeless=True)

    write(inputs / "b.warc", warc(["again"], bytes))  # at the offset of a row that the old file left
    run()
    assert len({row["page_id"] for row in rows(out)}) == len(rows(out)) == 45


def test_a_copy_is_another_file(job):
    inputs, out, run = job
    shutil.copy(inputs / "loose.html", inputs / "copy.html")
    run()
    assert titles(out).count("Tide loose") == 2
    [kept] = [row for row in rows(out) if row["source"].endswith("copy.html")]
    (inputs / "loose.html").unlink()
    run()
    assert [row for row in rows(out) if row["title"] == "Tide loose"] == [kept]


def test_a_message_that_moves_from_new_to_cur_is_not_doubled(tmp_path):
    box, out = tmp_path / "Maildir", tmp_path / "out"
    write(box / "cur" / "1:2,S", mail("one"))
    write(box / "new" / "2", mail("two"))
    pagebeam("run", box, "-o", out)
    (box / "new" / "2").rename(box / "cur" / "2:2,S")
    pagebeam("run", box, "-o", out)
    assert sorted(row["source"] for row in rows(out)) == [str(box / "cur" / name) for name in ("1:2,S", "2:2,S")]
    assert len(rows(out, "messages")) == 2


def test_a_trial_never_counts_as_finished(tmp_path):
    inputs, out = mixed_inputs(tmp_path / "in"), tmp_path / "out"
    for limit in (5, 32):
        assert pagebeam("run", inputs, "-o", out, f"--limit={limit}") == 0
        assert (len(rows(out)), summary(out)["finished"]) == (limit, False)
    pagebeam("run", inputs, "-o", out)
    assert summary(out)["finished"]
    assert as_if_fresh(inputs, out)


def test_a_failed_input_is_tried_again_and_the_others_are_done(job):
    inputs, out, _ = job
    named = write(inputs.parent / "named", bytes(range(256)))
    for _ in range(2):
        assert pagebeam("run", inputs, named, "-o", out) == 1
        assert summary(out)["errors"] == {"limit": 1, "unknown_format": 1}
        assert (len(rows(out)), len(rows(out, "errors"))) == (44, 2)
    write(named, page("mended"))
    assert pagebeam("run", inputs, named, "-o", out) == 0
    assert (len(rows(out)), len(rows(out, "errors"))) == (45, 1)


def test_missing_ranges_are_filled_under_another_unit_size(tmp_path):
    inputs, out = mixed_inputs(tmp_path / "in"), tmp_path / "out"
    pagebeam("run", inputs, "-o", out, "--unit-mb=0.002")
    for marker in random.Random(1).sample(markers(out), len(markers(out)) // 2):
        marker.unlink()
    pagebeam("run", inputs, "-o", out, "--unit-mb=0.0013")
    assert as_if_fresh(inputs, out)


def test_a_run_that_is_cut_short_at_any_write_is_completed(tmp_path):
    inputs, out = tmp_path / "in", tmp_path / "out"
    for name, data in {"a.warc": warc("ab", bytes), "b.mbox": mbox("cd"), "e.html": page("e")}.items():
        write(inputs / name, data)
    in_process.run(inputs, out, chrome="none")
    (inputs / "a.warc").rename(inputs / "moved.warc")
    write(inputs / "b.mbox", mbox("df"))
    write(inputs / "e.html", page("changed"))
    before = shutil.copytree(out, tmp_path / "before")
    in_process.run(inputs, out, chrome="none")
    wanted, writes, summary = tables(out), 0, None
    while not summary:
        shutil.rmtree(out)
        shutil.copytree(before, out)
        with in_process.killed_after(writes := writes + 1):
            summary = in_process.run(inputs, out, chrome="none")
        in_process.run(inputs, out, chrome="none")
        assert tables(out) == wanted
    assert writes > 20


def test_a_long_list_of_urls_is_planned_without_a_question_for_each(tmp_path, monkeypatch):
    paths = write(tmp_path / "paths", "".join(f"crawl/{i}.warc.gz\n" for i in range(3000)).encode())
    settings = Settings.of({"inputs": f"@{paths}", "base_url": "http://127.0.0.1:9", "out": tmp_path / "out"})
    asked, open_source, stat = [], Storage.open_source, Storage.stat
    monkeypatch.setattr(Storage, "open_source", lambda self, path: asked.append(path) or open_source(self, path))
    monkeypatch.setattr(Storage, "stat", lambda self, path: asked.append(path) or stat(self, path))
    with opened(settings) as folder:
        units = plan(settings, find_inputs(settings), 1).units
        assert len(units) == 3000
        for unit in units[:2000]:
            result = {"source": unit.ranges[0].key, "run": 1, "skipped": {"status": 1}}
            folder.write(folder.marker(unit.name), {"parts": [], "results": [result]})
        work = plan(settings, find_inputs(settings), 1)
    assert [unit.ranges for unit in work.units] == [unit.ranges for unit in units[2000:]]
    assert not [path for path in asked if path.startswith("http")]
    assert finish(settings, work, run=None)["records"] == 2000


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_file_that_is_reached_by_a_link_is_not_doubled(job, link):
    inputs, out, run = job
    link(inputs / "b.warc", inputs.parent / "latest.warc")
    assert pagebeam("run", inputs.parent / "latest.warc", "-o", out) == 0
    assert (len(rows(out)), summary(out)["files"]) == (44, 5)

    inputs.with_name("mounted").symlink_to(inputs)
    assert pagebeam("run", inputs.with_name("mounted"), "-o", out) == 0
    assert (len(rows(out)), summary(out)["gone_files"]["count"]) == (44, 0)
    run()
    assert as_if_fresh(inputs, out, placeless=True)


@pytest.mark.parametrize("table", ["pages", "links", "errors"])
def test_parts_that_were_removed_are_made_again(job, table):
    inputs, out, run = job
    write(inputs / "loose.html", page("changed"))
    run()
    shutil.rmtree(out / table)
    run()
    assert as_if_fresh(inputs, out)


def test_a_part_that_a_changed_file_left_empty_is_not_missed(job):
    inputs, out, run = job
    write(inputs / "b.warc", warc(["c0"], bytes))  # it gave the only error
    run("--prune")
    before = part_times(out)
    run()
    assert part_times(out) == before


def test_rows_that_cannot_be_made_again_outlive_a_removed_table_and_an_emptied_folder(job):
    inputs, out, run = job
    shutil.rmtree(out / "links")
    for path in inputs.iterdir():
        path.unlink()
    assert (run("--overwrite"), run()) == (2, 0)
    assert (len(rows(out)), summary(out)["gone_files"]["count"]) == (44, 5)
    assert not summary(out)["finished"] and summary(out)["half_read_files"]["count"]
    assert pagebeam("run", inputs, "-o", out.with_name("new")) == 2


def test_a_file_that_was_passed_over_in_its_folder_fails_once_it_is_named(job):
    inputs, out, run = job
    assert run(inputs / "notes.bin") == 1
    assert counts(out)["errors"] == {"limit": 1, "unknown_format": 1}


def test_the_rows_of_a_link_that_has_come_to_lead_nowhere_stay(job):
    inputs, out, run = job
    (inputs / "linked.html").symlink_to(target := write(out.with_name("disk") / "a.html", page("linked")))
    assert run() == 0
    before = tables(out)
    target.parent.rename(away := out.with_name("away"))
    assert run() == 0
    assert (tables(out), summary(out)["gone_files"]["count"]) == (before, 1)
    away.rename(target.parent)
    assert run() == 0
    assert (tables(out), summary(out)["gone_files"]["count"]) == (before, 0)


def test_a_file_that_moved_and_left_its_name_to_another_is_not_doubled(tmp_path):
    inbox, out = write(tmp_path / "inbox.eml", mail("old")), tmp_path / "out"
    assert pagebeam("run", inbox, "-o", out) == 0
    kept = inbox.rename(tmp_path / "kept.eml")
    write(inbox, mail("new"))
    assert pagebeam("run", kept, "-o", out) == 0
    assert titles(out) == ["Mail old"]


def test_a_file_of_no_known_format_is_looked_at_again_under_a_new_name(job):
    inputs, out, run = job
    odd = write(inputs / "odd.php", b"Warning: no such key\n" + page("odd"))
    assert run() == 0 and "Tide odd" not in titles(out)
    odd.rename(inputs / "odd.html")
    assert run() == 0 and "Tide odd" in titles(out)
