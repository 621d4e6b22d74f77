"""`version_1/` is what pagebeam 0.1.0 made of `mixed_inputs`, which have gone from their path since."""

import gzip
import json
import os
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from pagebeam.job.settings.definitions import Settings
from pagebeam.job.start import opened
from tests.job.in_process import killed_after, parsed_records, run
from tests.job.jobs import counts, markers, mixed_inputs, pagebeam, rows, summary, tables, write
from tests.storage.web_server import web_server

RELEASED = Path(__file__).with_name("version_1")


@pytest.fixture
def out(tmp_path):
    (tmp_path / "in").mkdir()
    return shutil.copytree(RELEASED, tmp_path / "out")


def test_an_output_whose_inputs_are_gone_keeps_every_row_and_gets_one_schema(out, tmp_path, capsys):
    write(tmp_path / "in" / "new.html", b"<title>New</title><p>Text.")
    assert pagebeam("run", tmp_path / "in", "-o", out) == 0
    assert "44 pages of schema version 1" in capsys.readouterr().err
    for table, old in tables(RELEASED).items():
        kept = [{name: row[name] for name in old[0] if name != "fields"} for row in rows(out, table)]
        assert all({name: value for name, value in row.items() if name != "fields"} in kept for row in old)
    for table in tables(out):
        [schema] = {pq.read_schema(part).to_string() for part in (out / table).iterdir()}
        assert "schema_version: '2'" in schema and "fields" not in schema
    fetched = {(row["page_id"], row["url"], row["offset"]) for row in rows(out) if row["url"]}
    assert {(row["page_id"], row["url"], row["offset"]) for row in rows(out, "fetches")} == fetched
    assert (summary(out)["migrated_pages"], summary(out)["pages"], summary(out)["finished"]) == (44, 45, True)


def test_its_inputs_are_known_again_moved_or_compressed(out, tmp_path):
    inputs = mixed_inputs(tmp_path / "in")
    write(inputs / "inbox.mbox", gzip.compress((inputs / "inbox.mbox").read_bytes()))
    with parsed_records() as parsed:
        assert run(inputs, out)["gone_files"]["count"] == 0
    assert {record.source for record in parsed} <= {str(inputs / name) for name in ("inbox.mbox", "a.warc.gz")}
    assert counts(out) == counts(RELEASED)
    assert {(row["title"], row["page_id"]) for row in rows(out)} == {(r["title"], r["page_id"]) for r in rows(RELEASED)}


def test_a_migration_that_is_cut_short_is_completed(out, tmp_path):
    run(tmp_path / "in", out)
    wanted, writes, done = tables(out), 0, None
    while not done:
        shutil.rmtree(out)
        shutil.copytree(RELEASED, out)
        with killed_after(writes := writes + 2):
            done = run(tmp_path / "in", out)
        assert run(tmp_path / "in", out)["finished"]
        assert tables(out) == wanted


def test_the_migrating_run_may_leave_out_fetches_but_change_no_old_setting(out, tmp_path):
    assert pagebeam("run", tmp_path / "in", "-o", out, "--chrome=none") == 2
    assert tables(out) == tables(RELEASED)
    assert pagebeam("run", tmp_path / "in", "-o", out, "--without=fetches") == 0
    assert not (out / "fetches").exists()


def test_an_amendment_that_version_1_left_unfinished_is_completed(out, tmp_path):
    [marker] = [path for path in markers(out) if "inbox.mbox" in path.read_text()]
    crawl, inbox, loose = receipts = json.loads(marker.read_text())
    inbox.update(was=inbox["source"], source="/moved.mbox")
    loose["stale"] = True
    write(out / "_pagebeam" / "journal.json", json.dumps({marker.stem: receipts}).encode())
    assert run(tmp_path / "in", out)["pages"] == len(rows(out)) == 43
    assert {row["source"] for row in rows(out) if row["kind"] == "mail"} == {"/moved.mbox"}
    assert len(rows(out, "headings")) == len(rows(out, "fetches")) == crawl["pages"] + 3


def test_a_unit_that_version_1_ran_twice_keeps_its_rows(out, tmp_path):
    [marker] = [path for path in markers(out) if "b.warc" in path.read_text()]
    [receipt] = json.loads(marker.read_text())
    write(marker.with_suffix(".open.json"), json.dumps([{**receipt, "failure": "it broke off"}]).encode())
    assert run(tmp_path / "in", out)["finished"] and counts(out) == counts(RELEASED)


def test_the_tables_of_a_stream_s_steps_are_migrated_too(out):
    shutil.rmtree(out / "_pagebeam" / "done")
    stated = out / "_pagebeam" / "settings.json"
    stated.write_text(stated.read_text().replace("a job", "WriteTables"))
    with opened(Settings.of({"out": out}), "WriteTables"):
        assert (len(rows(out)), len(rows(out, "fetches")), "fields" in rows(out)[0]) == (44, 33, False)


def test_inspect_reads_it_unchanged(out, tmp_path):
    assert pagebeam("inspect", out, "-o", tmp_path / "report.html") == 0
    assert "Tide a1" in (tmp_path / "report.html").read_text() and tables(out) == tables(RELEASED)


@pytest.mark.parametrize("is_listed", [False, True], ids=["typed", "listed"])
@pytest.mark.parametrize(("user", "query"), [("ida:hunter2@", ""), ("", "?t=hunter2")], ids=["password", "token"])
def test_a_url_that_version_1_named_otherwise_takes_over_its_rows(out, tmp_path, is_listed, user, query):
    """Version 1 dropped a user's name from a `source`, and left a token of an unknown name in it."""
    with web_server() as server:
        server.files = {f"/{path.name}": path.read_bytes() for path in mixed_inputs(tmp_path / "in").iterdir()}
        del server.files["/notes.bin"]

        def as_url(source):
            return f"{server.url}/{Path(source).name}{query}"

        for marker in markers(out):
            receipts = [{**old, "source": as_url(old["source"])} for old in json.loads(marker.read_text())]
            unasked = ("size", "version", "head", "digest") * is_listed
            marker.write_text(json.dumps([{k: v for k, v in old.items() if k not in unasked} for old in receipts]))
        for part in (*out.glob("pages/*"), *out.glob("errors/*")):
            table = pq.read_table(part)
            at, sources = table.schema.get_field_index("source"), [*map(as_url, table["source"].to_pylist())]
            pq.write_table(table.set_column(at, table.field(at), [sources]), part)
        urls = [as_url(name).replace("//", f"//{user}") for name in server.files]
        run(f"@{write(tmp_path / 'list', os.linesep.join(urls).encode())}" if is_listed else urls, out)
    assert counts(out) == counts(RELEASED)
    assert {row["page_id"] for row in rows(out)} == {row["page_id"] for row in rows(RELEASED)}
    assert "hunter2" not in repr(tables(out))
