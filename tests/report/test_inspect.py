"""`pagebeam inspect`: which page it shows, with which settings, and what it says when it cannot."""

import gzip
import json
import shutil
import tarfile
from pathlib import Path

import boto3
import duckdb
import pytest
from moto.server import ThreadedMotoServer

from pagebeam import html
from pagebeam.cli import main
from pagebeam.page.chrome.verdicts import REASONS

FERRY = "https://www.example.com/news/ferry"
DIFFERS = "not the content that the output holds"


@pytest.fixture
def inspect(tmp_path, capsys):
    """Gives the report's text, or the message when the exit status is to be another than 0."""

    def run(*arguments, status=0):
        report = tmp_path / "report.html"
        assert main(["inspect", "-o", str(report), *map(str, arguments)]) == status
        return capsys.readouterr().err if status else " ".join(html.text(report.read_bytes()).split())

    return run


def tables_of(source, *flags):
    out = Path(source).parent / "out"
    assert main(["run", str(source), "-o", str(out), *flags]) == 0
    return out


def test_a_page_is_read_with_the_settings_of_its_run_unless_told_otherwise(inspect, made, tmp_path):
    report = inspect(made / "out", "--url", FERRY)
    assert "launched. drop selector" in report and DIFFERS not in report
    report = inspect(made / "out", "--url", FERRY, "--keep", "footer")
    assert "launched. drop selector" in report and "reserved. keep selector" in report and DIFFERS in report
    (config := tmp_path / "other.toml").write_text('chrome = "none"')
    assert "100% of the text" in inspect(made / "out", "--url", FERRY, "-c", config)


def test_a_url_is_found_as_an_address_bar_gives_it(inspect, made):
    assert "Island ferry returns" in inspect(made / "out", "--url", "HTTPS://www.Example.com/news/ferry#repairs")


def test_an_archive_needs_no_run(inspect, made):
    assert "Les crêpes" in inspect(made / "sample" / "crawl.warc.gz", "--url", "https://blog.example.net/2024/crepes")


def test_a_page_without_text(inspect, tmp_path):
    (file := tmp_path / "empty.html").write_text("<!DOCTYPE html><html><body></body></html>")
    assert "This page has no text." in inspect(file)


def test_an_output_without_pages(inspect, made, tmp_path):
    out = tables_of(shutil.copy(made / "sample" / "crawl.warc.gz", tmp_path / "crawl"), "--hosts", "other.example")
    assert "0 web, 0 mail" in inspect(out)


def test_a_large_output_gives_the_same_sample_however_it_is_split(inspect, tmp_path):
    samples = []
    message = "From a@example.org Mon Mar  4 10:02:00 2024\nFrom: a@example.org\nSubject: Note {0}\n\nText {0}\n\n"
    (box := tmp_path / "box").write_text("".join(map(message.format, range(200))))
    for size in ("64", "0.005"):
        report = inspect(tables_of(box, "--unit-mb", size, "--overwrite"))
        samples.append(report[report.index("24 at random") :])
    assert samples[0] == samples[1] and samples[0].count("--id") == 24


def test_messages_without_ids_are_told_apart_in_a_compressed_archive(inspect, tmp_path):
    message = "From a@example.org Mon Mar  4 10:02:00 2024\nFrom: a@example.org\nSubject: Note\n\n{}\n\n"
    (box := tmp_path / "box").write_text(message.format("Alpha") + message.format("Beta"))
    with tarfile.open(packed := tmp_path / "mail!.tar.gz", "w:gz") as archive:
        archive.add(box, "box.mbox")
    out = tables_of(packed)
    rows = duckdb.sql(f"SELECT page_id, content FROM '{out}/pages/*.parquet' WHERE \"offset\" IS NULL").fetchall()
    assert len(rows) == 2
    for page_id, content in rows:
        assert content in inspect(out, "--id", page_id)
    packed.unlink()
    assert "gone or has changed" in inspect(out, "--id", page_id, status=1)


def test_the_last_fetch_is_shown_until_its_source_changes_or_goes(inspect, tmp_path):
    def fetch(year):
        head = f"WARC/1.1\r\nWARC-Type: resource\r\nWARC-Target-URI: {FERRY}\r\nWARC-Date: {year}-01-01T00:00:00Z\r\n"
        return gzip.compress(
            f"{head}Content-Type: text/html\r\nContent-Length: 10\r\n\r\n<p>In {year}\r\n\r\n".encode()
        )

    (crawl := tmp_path / "crawl.warc.gz").write_bytes(fetch(2021) + fetch(2023) + fetch(2022))
    out = tables_of(crawl)
    assert "In 2023" in inspect(out, "--url", FERRY)
    crawl.write_bytes(fetch(2021) + fetch(2024))
    assert "gone or has changed" in inspect(out, "--url", FERRY, status=1)
    crawl.unlink()
    message = inspect(out, "--url", FERRY, status=1)
    assert "gone or has changed" in message and str(crawl) in message
    assert "In 2023" in inspect(out)


def test_code_that_a_summary_names_runs_only_when_the_user_names_it(inspect, made, tmp_path):
    out = shutil.copytree(made / "out", tmp_path / "out")
    summary = json.loads((out / "summary.json").read_text())
    summary["settings"].update(parser="pagebeam:PlainTextParser", drop=[])
    (out / "summary.json").write_text(json.dumps(summary))
    assert "add --parser pagebeam:PlainTextParser" in inspect(out, "--url", FERRY, status=2)
    assert "<!DOCTYPE html>" in inspect(out, "--url", FERRY, "--parser", "pagebeam:PlainTextParser")


def test_an_output_in_a_bucket(inspect, made, tmp_path, request):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    request.addfinalizer(server.stop)
    endpoint = "http://{}:{}".format(*server.get_host_and_port())
    client = boto3.client("s3", endpoint_url=endpoint)
    client.create_bucket(Bucket="reports")
    for path in made.rglob("*.*"):
        client.upload_file(str(path), "reports", str(path.relative_to(made)))
    (config := tmp_path / "s3.toml").write_text(f'beam = ["--s3_endpoint_url={endpoint}"]')
    remote = inspect("s3://reports/out", "-c", config)
    assert remote.replace(f"s3://reports/out -c {config}", "s3://reports/out").replace(
        "s3://reports", str(made)
    ) == inspect(made / "out")
    assert "drop selector" in inspect("s3://reports/out", "-c", config, "--url", FERRY)
    for target in ("out", "sample/crawl.warc.gz"):
        assert "Island ferry returns" in inspect(f"s3://reports/{target}", "-c", config, "--url", FERRY)
    assert "no such file or folder" in inspect("s3://reports/missing", "-c", config, status=2)

    # A job from the bucket into the bucket, and its report beside it.
    crawl = "s3://reports/sample/crawl.warc.gz"
    assert main(["run", crawl, "-o", "s3://reports/job", "-c", str(config)]) == 0
    call = ["inspect", "s3://reports/job", "-c", str(config), "-o"]
    assert [main([*call, path]) for path in ("s3://reports/a.html", "s3://reports/a.html", crawl)] == [0, 0, 2]
    assert client.get_object(Bucket="reports", Key="a.html")["Body"].read().count(b"blocks kept") >= 3
    assert main(["run", crawl, "-o", str(tmp_path / "local"), "-c", str(config)]) == 0
    report = inspect(tmp_path / "local", "-c", config)
    assert "its source is remote" in report and "blocks kept" not in report


@pytest.mark.parametrize("arguments", ["out --id {id}", "out", "other.html"])
@pytest.mark.parametrize("victim", ["in/page.html", "link.html", "site.toml", "out/summary.json"])
def test_a_report_replaces_no_other_file(inspect, lone_page, monkeypatch, arguments, victim):
    monkeypatch.chdir(lone_page)
    [(page_id,)] = duckdb.sql("SELECT page_id FROM 'out/pages/*.parquet'").fetchall()
    before = Path(victim).read_bytes()
    assert "would replace" in inspect(*arguments.format(id=page_id).split(), "-o", victim, status=2)
    assert Path(victim).read_bytes() == before


@pytest.fixture(scope="module")
def lone_page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lone")
    (folder / "in").mkdir()
    for name in ("in/page.html", "other.html"):
        (folder / name).write_text("<!DOCTYPE html><title>Tides</title><p>High water is at noon.")
    (folder / "link.html").symlink_to("in/page.html")
    (folder / "site.toml").write_text("threshold = 0.6")
    tables_of(folder / "in")
    return folder


def test_a_report_replaces_an_empty_file_and_an_older_report(inspect, lone_page, tmp_path):
    (tmp_path / "report.html").touch()
    assert "1 web" in inspect(lone_page / "out")
    assert "1 of 1 blocks kept" in inspect(lone_page / "other.html")


def test_a_url_that_gave_no_page_is_explained(inspect, tmp_path):
    def response(path, head, body):
        block = f"HTTP/1.1 {head}\r\nContent-Type: text/html\r\n\r\n{body}"
        warc = f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: https://example.org/{path}\r\n"
        return f"{warc}Content-Length: {len(block)}\r\n\r\n{block}\r\n\r\n"

    crawl = tmp_path / "crawl.warc"
    records = [("a", "200 OK", "<p>Noon"), ("deep", "200 OK", "<div>" * 3000), ("old", "301 Moved\r\nLocation: /a", "")]
    crawl.write_text("".join(response(*record) for record in records), newline="")
    out = tables_of(crawl)
    assert "in the errors table (limit): " in inspect(out, "--url", "https://example.org/deep#top", status=1)
    for target in (out, crawl):
        message = inspect(target, "--url", "https://example.org/old", status=1)
        assert "skipped" in message and "status 301" in message and "redirects to https://example.org/a" in message


def test_an_unfinished_run_is_named(inspect, made, tmp_path):
    (shutil.copytree(made / "out", tmp_path / "out") / "summary.json").unlink()
    assert "still going, or was stopped" in inspect(tmp_path / "out", status=2)


def test_a_message_is_picked_without_a_job(inspect, made):
    box = made / "sample" / "inbox.mbox"
    report = inspect(box, "--number", 2)
    assert "Gus Reed <gus@example.com>" in report
    assert report == inspect(box, "--id", "<outing.2@example.com>") == inspect(box, "--id", "outing.2@example.com")
    assert "Gus Reed <gus@example.com>" in inspect(made / "out", "--id", "outing.2@example.com")


def test_a_selector_that_matches_nothing_is_reported(inspect, made, tmp_path, capsys):
    config = tmp_path / "sites.toml"
    config.write_text(
        'drop = ["blockquote"]\n[sites."example.com"]\nkeep = [".typo"]\n[sites."other.example"]\nkeep = [".far"]'
    )
    report = inspect(made / "out", "--url", FERRY, "-c", config)
    warning = "keep selector .typo of example.com matches nothing on this page"
    assert warning in report and warning in capsys.readouterr().err
    assert "Drop blockquote 1 match" in report and ".far" not in report and report.count("matches nothing") == 1
    report = inspect(tables_of(shutil.copy(made / "sample" / "crawl.warc.gz", tmp_path / "crawl"), "-c", str(config)))
    assert ".typo of example.com matches nothing on the 5 sampled pages" in report
    assert report.count("matches nothing") == 1 and "other.example keep .far" in report


def test_a_model_of_ones_own_is_asked_for(inspect, made, tmp_path):
    out = shutil.copytree(made / "out", tmp_path / "out")
    summary = json.loads((out / "summary.json").read_text())
    summary["settings"].update(weights="sha256:00")
    (out / "summary.json").write_text(json.dumps(summary))
    assert "add --weights FILE" in inspect(out, "--url", FERRY, status=2)
    assert "--weights FILE --id" in inspect(out)


def test_an_output_of_schema_version_1(inspect):
    out = Path(__file__).parents[1] / "job" / "version_1"
    report = inspect(out)
    assert "Shortest pages" in report and "Least confident" not in report
    [(page_id,)] = duckdb.sql(
        f"SELECT page_id FROM '{out}/pages/*.parquet' WHERE kind = 'web' ORDER BY length(content), page_id LIMIT 1"
    ).fetchall()
    assert page_id in report[report.index("Shortest pages") : report.index("Top hosts")]


def test_a_damaged_part_is_named(inspect, made, tmp_path):
    part = next((shutil.copytree(made / "out", tmp_path / "out") / "pages").iterdir())
    part.write_bytes(part.read_bytes()[:100])
    assert f"{part} is damaged" in inspect(tmp_path / "out", status=1)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("missing", 2, "no such file or folder"),
        ("sample", 2, "has no summary.json"),
        ("sample/crawl.warc.gz", 2, "several pages"),
        ("missing --id 00", 2, "no such file or folder: 'missing'"),
        ("missing/ --url https://www.example.com/", 2, "no such file or folder: 'missing/'"),
        ("sample/inbox.mbox", 2, "several messages: pick one with --id MESSAGE-ID or --number N"),
        ("sample/inbox.mbox --id 00", 1, "no message has the id 00"),
        ("sample/inbox.mbox --number 0", 1, "no message has the number 0; it holds 4"),
        ("sample/hostile.warc.gz --url https://other.example/", 1, "no page has the URL https://other.example/"),
        ("out --number 1", 2, "--number picks a page of one file"),
        ("sample/article.html -o sample/../sample/article.html", 2, "would replace"),
        ("sample/article.html --drop p[", 2, "p["),
        ("sample/article.html -o sample", 1, "cannot write sample"),
        ("out --drop p", 2, "--url or --id"),
        ("out --url https://other.example/", 1, "no page with the URL https://other.example/"),
        ("out --id \udcff", 1, "no page with the id \\udcff"),
        ("out --id 00", 1, "no page with the id 00"),
    ],
)
def test_a_wrong_call_is_named(inspect, made, monkeypatch, arguments, status, message):
    monkeypatch.chdir(made)
    assert message in inspect(*arguments.split(), status=status)


def test_the_manual_explains_each_reason():
    manual = (Path(__file__).parents[2] / "docs" / "inspect.md").read_text(encoding="utf-8")
    assert [reason for reason in REASONS if f"`{reason}`" not in manual] == []
