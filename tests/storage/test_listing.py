"""From what the user named to files."""

import os
from pathlib import Path

import pytest

from pagebeam.storage.listing import InputError, list_inputs
from tests.archives.samples import gz

FILES = ["a [1].warc", "box/cur/1", "box/new/2", "box/tmp/3", "site/tmp/b.html", "site/é.html"]


@pytest.fixture(autouse=True)
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in FILES:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("x")
    Path("site/loop").symlink_to(tmp_path / "site")


def listed(*inputs, **options):
    return [os.path.relpath(file.path) for file in list_inputs(inputs, **options)]


@pytest.mark.parametrize(
    ("inputs", "names"),
    [
        (["."], [name for name in FILES if name != "box/tmp/3"]),
        (["a [1].warc"], ["a [1].warc"]),
        (["**/*.html"], ["site/tmp/b.html", "site/é.html"]),
        (["box/*/*"], ["box/cur/1", "box/new/2"]),
        (["site/é.html", "site/../site/é.html", "site/loop/é.html", "site/*.html"], ["site/é.html"]),
    ],
)
def test_each_file_is_listed_once(inputs, names):
    assert listed(*inputs) == names


LIST = "site/é.html\nbox/cur\n"
SAVED_LISTS = {
    "plain": LIST.encode(),
    "gzip": gz(LIST.encode()),
    "windows": '\ufeff"site/é.html"\r\n"box/cur"'.encode(),
    "typed": "# to read\n\n  site/é.html \t\n\nbox/c*\nsite/é.html\n".encode(),
}


@pytest.mark.parametrize("data", SAVED_LISTS.values(), ids=SAVED_LISTS)
def test_a_list_as_people_save_it(data):
    Path("list").write_bytes(data)
    assert listed("@list") == ["site/é.html", "box/cur/1"]


def test_a_lists_paths_may_be_beside_it():
    Path("site/list").write_text("tmp/b.html")
    assert listed("@site/list") == ["site/tmp/b.html"]


@pytest.mark.parametrize("base", ["https://data.example.org", "s3://crawl"])
def test_a_list_of_remote_paths_asks_no_question(base):
    Path("warc.paths.gz").write_bytes(gz(b"".join(b"crawl-data/%d.warc.gz\n" % n for n in range(1000))))
    found = list_inputs(["@warc.paths.gz"], base_url=base + "/")
    assert [file.path for file in found] == [f"{base}/crawl-data/{n}.warc.gz" for n in range(1000)]


@pytest.mark.parametrize(
    ("given", "data", "cause"),
    [
        ("gone", b"", "no such file or folder: 'gone'"),
        ("*.mbox", b"", "no file matches"),
        ("", b"", "empty string"),
        ("@gone", b"", "cannot read 'gone'"),
        ("@list", b"\n", "names no input"),
        ("@list", b"gone\n", "listed in 'list'"),
        ("@list", LIST.encode("utf-16"), "not UTF-8"),
        ("@list", gz(LIST.encode())[:-9], "not UTF-8 text, plain or gzip"),
    ],
)
def test_a_wrong_input_is_refused_with_its_cause(given, data, cause):
    Path("list").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        list_inputs([given])


def test_a_pipe_is_refused_and_not_waited_for():
    os.mkfifo("pipe")
    with pytest.raises(InputError, match="pipe or a device"):
        list_inputs(["pipe"])


def test_inputs_may_be_yet_to_come():
    assert listed("gone", "*.mbox", "box/cur", missing_ok=True) == ["box/cur/1"]
    with open("coming.txt", "w") as lines:
        lines.write("gone\nbox/cur\n")
    assert listed("@coming.txt", missing_ok=True) == ["box/cur/1"]
