"""Which output folders a job takes, and what it leaves alone in them."""

import pytest

from pagebeam.job.settings.definitions import Settings
from pagebeam.job.start import opened
from tests.job.jobs import page, pagebeam, part_times, summary, titles, write


@pytest.fixture
def one(tmp_path):
    return write(tmp_path / "in" / "one.html", page("one"))


def test_other_settings_need_overwrite_which_spares_the_users_files(one, tmp_path, capsys):
    out = tmp_path / "out"
    pagebeam("run", one, "-o", out, "--with=blocks")
    own = [write(out / name, b"mine") for name in ("notes.txt", "links/part-mine.parquet", "more/x.parquet")]
    before = part_times(out)
    assert pagebeam("run", one, "-o", out, "--chrome=none") == 2
    assert 'chrome was "model"' in capsys.readouterr().err
    assert part_times(out) == before

    assert pagebeam("run", one, "-o", out, "--chrome=none", "--overwrite") == 0
    assert [path.read_bytes() for path in own] == [b"mine"] * 3
    assert not (out / "blocks").exists()
    assert titles(out) == ["Tide one"]


def test_someone_elses_summary_is_never_replaced(one, tmp_path):
    theirs = write(tmp_path / "out" / "summary.json", b'{"total": 3}')
    assert pagebeam("run", one, "-o", theirs.parent, "--overwrite") == 2
    assert theirs.read_bytes() == b'{"total": 3}'


def test_a_second_job_is_refused(one, tmp_path, capsys):
    with opened(Settings.of({"out": tmp_path / "out"})):
        assert pagebeam("run", one, "-o", tmp_path / "out", "--overwrite") == 2
    assert "another pagebeam job" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["out", "."])
def test_an_output_among_the_inputs_is_no_input(one, name):
    for _ in range(2):
        assert pagebeam("run", one.parent, "-o", one.parent / name) == 0
    assert (summary(one.parent / name)["files"], summary(one.parent / name)["unknown_files"]["count"]) == (1, 0)


def test_an_output_that_is_a_file_is_refused(one, capsys):
    assert pagebeam("run", one, "-o", one) == 2
    assert capsys.readouterr().err.startswith(f"pagebeam: cannot write to {one}")
    assert one.read_bytes() == page("one")


def test_an_output_among_the_inputs_is_known_by_way_of_a_link(one, tmp_path):
    (tmp_path / "link").symlink_to(one.parent)
    write(one.parent / "out2" / "part-empty.parquet", page("two"))
    for _ in range(2):
        assert pagebeam("run", tmp_path / "link", "-o", one.parent / "out") == 0
    assert (titles(one.parent / "out"), summary(one.parent / "out")["files"]) == (["Tide one", "Tide two"], 2)


def test_the_name_of_an_output_may_hold_any_bytes(one, tmp_path):
    out = tmp_path / "caf\udce9 [1]"
    assert pagebeam("run", one, "-o", out) == pagebeam("inspect", out, "-o", tmp_path / "report.html") == 0
    assert titles(out.rename(tmp_path / "out")) == ["Tide one"]


def test_a_report_replaces_no_file_of_its_output(one, tmp_path):
    pagebeam("run", one, "-o", out := tmp_path / "out")
    for path in (out / "summary.json", *part_times(out)):
        assert pagebeam("inspect", out, "-o", path) == 2
    assert pagebeam("inspect", out, "-o", out / "report.html") == 0
