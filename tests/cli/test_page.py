import json
import subprocess
import sys

import pytest

from tests.job.jobs import mail, page, pagebeam, warc, write

TEXT = "# Tide one\n\nHigh water at the quay is at noon, and the ferry waits for it: "


@pytest.fixture
def one(tmp_path):
    return write(tmp_path / "one.html", page("one"))


def test_json(one, capsys):
    assert pagebeam("page", one, "--url=https://example.org/a", "--with=chunks,blocks", "--select=h=h1") == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["title"], found["fields"], found["blocks"][0]["text"]) == ("Tide one", {"h": ["Tide one"]}, "Home")
    assert [(link["url"], link["in_content"]) for link in found["links"]] == [
        ("https://example.org/", False),
        ("https://example.org/t/one", True),
    ]
    assert found["chunks"][0]["url"] == "https://example.org/a#top"


@pytest.mark.parametrize(
    ("form", "end"), [("text", "table one."), ("markdown", "[table one](https://example.org/t/one).")]
)
def test_text_and_markdown(one, capsys, form, end):
    assert pagebeam("page", one, "--url=https://example.org/", f"--format={form}") == 0
    assert capsys.readouterr().out == f"{TEXT}{end}\n"


def test_a_message(tmp_path, capsys):
    assert pagebeam("page", write(tmp_path / "one.eml", mail("one"))) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["title"], found["published"]) == ("Mail one", "2024-03-04")


def test_a_url_picks_a_page_of_an_archive(tmp_path, capsys):
    crawl = write(tmp_path / "crawl.warc.gz", warc("abc"))
    assert pagebeam("page", crawl, "--url=https://example.org/c") == 0
    assert json.loads(capsys.readouterr().out)["title"] == "Tide c"
    assert (pagebeam("page", crawl), pagebeam("page", crawl, "--url=https://example.org/d")) == (2, 1)


def test_a_page_cannot_steer_the_terminal(tmp_path, capsys):
    pagebeam("page", write(tmp_path / "a.html", "<p>a\x1b[2Jb\x9bc".encode()), "--format=text")
    assert capsys.readouterr().out.strip().isprintable()


def test_a_page_past_a_limit_is_one_line(tmp_path, capsys):
    assert pagebeam("page", write(tmp_path / "a.html", b"<div>" * 3000 + b"x")) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert "a.html" in line


@pytest.mark.parametrize(("arguments", "unloaded"), [(["page", "-"], "apache_beam"), (["--help"], "numpy")])
def test_a_quick_command_loads_nothing_slow(arguments, unloaded):
    command = [sys.executable, "-X", "importtime", "-m", "pagebeam", *arguments]
    done = subprocess.run(command, input=page("one"), capture_output=True, check=True)
    assert done.stdout
    assert not {unloaded, "pandas"} & set(done.stderr.decode().split())


def test_a_number_picks_a_page_and_an_idle_selector_is_named(tmp_path, capsys):
    crawl = write(tmp_path / "crawl.warc.gz", warc("abc"))
    assert pagebeam("page", crawl, "--number=2", "--drop=.typo", "--keep=h1") == 0
    shown = capsys.readouterr()
    assert json.loads(shown.out)["title"] == "Tide b"
    assert shown.err == "pagebeam: the drop selector .typo matches nothing on this page\n"
