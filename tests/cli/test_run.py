import gzip
import io
import os
import subprocess
import sys

import pytest

from pagebeam.cli.progress import ProgressView
from pagebeam.pipelines.batch import Progress
from tests.job.jobs import ROOT, counts, mixed_inputs, page, pagebeam, record, rows, summary, titles, write


def test_the_closing_summary_accounts_for_every_record_and_file(tmp_path, capsys):
    inputs, out = mixed_inputs(tmp_path / "in"), tmp_path / "out"
    write(inputs / "odd\x1b[2J", b"\0\1")
    assert pagebeam("run", "-o", out, inputs) == 0
    assert capsys.readouterr().err.splitlines()[-5:] == [
        "46 records in 6 files: 44 pages, 1 skipped (status 1), 1 error (limit 1)",
        "2 files of no known format:",
        f"  {inputs}/notes.bin",
        f"  {inputs}/odd\\x1b[2J",
        f"The tables are in {out}",
    ]
    assert (summary(out)["settings"]["chrome"], summary(out)["versions"]["schema"]) == ("model", "2")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "needs an INPUT"),
        (["no-such.warc"], "no such file or folder: 'no-such.warc'"),
        (["*.warc"], "no file matches"),
        (["one.html", "--wokers=2"], "unknown option --wokers"),
        (["one.html", "--workers=none"], "workers: needs a whole number"),
        (["one.html", "--select=a=p["], "selector"),
        (["one.html", "--parser=no_such:Parser"], "cannot use no_such:Parser"),
        (["one.html", "--weights=one.html"], "one.html"),
        (["one.html", "-c", "no-such.toml"], "cannot read the config"),
        (["one.html", "--s3_secret_access_key=hunter2"], "Beam's options go after `--`"),
        (["one.html", "--", "--s3_secret=hunter2"], "unknown Beam option --s3_secret"),
        (["one.html", "--", "two.html"], "go before `--`"),
        (["one.html", "-c", "https://ida:hunter2@example.org/c.toml"], "cannot read the config"),
        (["one.html", "--", "--runner=NoSuchRunner"], "NoSuchRunner"),
        (["one.html", "--", "--runner=DaskRunner"], "needs --dask_client_address"),
        (["one.html", "--", "--runner=DataflowRunner", "--no_auth"], "use a URL"),
        (["one.html", "--", "--direct_running_mode=multi_processing"], "use --workers"),
        (["one.html", "--", "--dry_run=true"], "DataflowRunner"),
        (["one.html", "--", "--streaming"], "is for `pagebeam watch`"),
    ],
)
def test_a_wrong_call_is_one_line_and_exit_2_before_any_work(tmp_path, monkeypatch, capsys, arguments, words):
    monkeypatch.chdir(write(tmp_path / "one.html", page("one")).parent)
    assert pagebeam("run", "-o", "out", *arguments) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert words in line
    assert "hunter2" not in line
    assert not (tmp_path / "out").exists()


def test_flags_win_over_the_config(tmp_path):
    one, out = write(tmp_path / "one.html", page("one")), tmp_path / "out"
    config = write(tmp_path / "c.toml", f'inputs = ["{one}"]\nchrome = "rules"\nwithout = ["links"]'.encode())
    assert pagebeam("run", "-c", config, "-o", out, "--chrome=none", "--select=to=a@href", "--select", "h = h1") == 0
    [row] = rows(out)
    assert row["content"].startswith("Home")
    assert dict(row["fields"]) == {"to": ["/", "/t/one"], "h": ["Tide one"]}
    assert not (out / "links").exists()


def test_a_parser_in_the_working_folder_is_named_in_the_config(tmp_path):
    write(tmp_path / "mine.py", (ROOT / "tests/job/traps.py").read_bytes())
    write(tmp_path / "c.toml", b'parser = "mine:Shouting"')
    write(tmp_path / "one.html", page("one"))
    subprocess.run(["pagebeam", "run", "one.html", "-o", "out", "-c", "c.toml"], cwd=tmp_path, check=True)
    assert titles(tmp_path / "out") == ["loud"]


def test_no_process_of_a_local_job_loads_pandas_or_a_cloud_client(tmp_path):
    command = ["pagebeam", "run", write(tmp_path / "one.html", page("one")), "-o", tmp_path / "out"]
    done = subprocess.run(command, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}, capture_output=True, check=True)
    loaded = done.stderr.decode().split()
    assert {"apache_beam", "selectolax"} <= set(loaded)
    assert not {"pandas.core", "botocore.client", "google.cloud.storage.blob"} & set(loaded)


def test_the_crawl_config(tmp_path):
    long = page("news", "<p>The boat cannot cross the bar at low water, so it waits at the quay for the flood.</p>" * 3)
    data = record("news", long) + record("login", long) + record("short")
    crawl, out = write(tmp_path / "crawl.warc", data), tmp_path / "out"
    assert pagebeam("run", crawl, "-o", out, "-c", ROOT / "configs/crawl.toml") == 0
    assert counts(out)["skipped"] == {"filter": 2}
    assert "waits for it: table news." in rows(out)[0]["markdown"]


def test_the_scrape_config(tmp_path):
    body = page("docs", "<p class=edit-this-page>Anyone can mend this page, and many have done so before you.</p>")
    data = record("docs", body, host="docs.example.org") + record("far", host="example.net")
    out = tmp_path / "out"
    assert pagebeam("run", write(tmp_path / "crawl.warc", data), "-o", out, "-c", ROOT / "configs/scrape.toml") == 0
    [row] = rows(out)
    assert dict(row["fields"])["headline"] == ["Tide docs"]
    assert "mend" not in row["content"]


def test_a_terminal_gets_a_bar_that_is_wiped(monkeypatch):
    terminal = type("Terminal", (io.StringIO,), {"isatty": lambda _: True})()
    monkeypatch.setattr(sys, "stderr", terminal)
    view = ProgressView()
    view(Progress(0.5, 1200))
    view.close()
    bar, wiped, _ = terminal.getvalue().split("\r")
    assert bar.startswith(f"[{'#' * 12:<24}]  50%  1,200 pages")
    assert wiped == " " * len(bar)


def test_the_corpora(shared, tmp_path):
    assert pagebeam("run", shared / "corpora", "-o", tmp_path) == 0
    labelled = sum(
        gzip.decompress(truth.read_bytes()).count(b"\n") for truth in shared.glob("corpora/*/truth.jsonl.gz")
    )
    assert counts(tmp_path) == {"records": labelled, "pages": labelled, "skipped": {}, "errors": {}}
