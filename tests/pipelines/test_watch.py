import gzip
import shutil
from contextlib import closing

import pytest

from pagebeam.job.faults import JobError
from pagebeam.job.settings.definitions import Settings
from pagebeam.pipelines.runners import Runner
from pagebeam.pipelines.watch import watch
from tests.job.jobs import counts, mbox, page, pagebeam, start, summary, tables, titles, until, warc, write


def watching(inputs, out):
    """Each `next` is one look that found a change."""
    settings = Settings.of({"inputs": inputs, "out": out, "interval": 0.01, "workers": 1})
    return closing(watch(settings, Runner.of(settings), lambda _: None))


@pytest.mark.parametrize(
    "data",
    [warc(range(9)), warc(range(9), bytes), mbox(range(9)), gzip.compress(warc(range(9), bytes)), page("one")],
    ids=["gzip", "plain", "mbox", "one-stream", "html"],
)
def test_a_file_that_grows_by_any_bytes_gives_each_record_once(tmp_path, data):
    file, out = write(tmp_path / "in" / "file", b""), tmp_path / "out"
    ends = [len(data) * step // 5 for step in range(1, 6)]
    for steps in (ends[:3], ends[3:]):  # with a restart between them
        with watching(file.parent, out) as looks:
            next(looks)
            for end in steps:
                with file.open("ab") as tail:
                    tail.write(data[file.stat().st_size : end])
                next(looks)
                assert len(set(titles(out))) == len(titles(out))
            next(looks)  # it rests
    pagebeam("run", file.parent, "-o", tmp_path / "fresh")
    assert tables(out) == tables(tmp_path / "fresh")
    assert counts(out) == counts(tmp_path / "fresh")


def test_whole_records_are_taken_while_a_crawler_writes_and_not_again_once_it_renames(tmp_path):
    data, out = warc(range(6)), tmp_path / "out"
    (tmp_path / "in").mkdir()
    with watching(tmp_path / "in", out) as looks:
        assert next(looks)["pages"] == 0
        file = write(tmp_path / "in" / "c.warc.gz.open", data[: len(warc(range(3))) + 40])
        assert (next(looks)["pages"], summary(out)["errors"]) == (3, {})
        write(file, data).rename(file.with_suffix(""))
        next(looks)
        next(looks)
    assert titles(out) == [f"Tide {i}" for i in range(6)]
    assert (summary(out)["files"], summary(out)["errors"]) == (1, {})


def test_the_command_refuses_a_missing_folder_but_waits_for_a_pattern_until_stopped(tmp_path):
    out = tmp_path / "out"
    assert pagebeam("watch", tmp_path / "in", "-o", out) == 2
    with start("watch", tmp_path / "in" / "*", "-o", out, "--interval=0.05") as job:
        try:
            until((out / "summary.json").exists)
            write(tmp_path / "in" / "one.html", page("one"))
            assert any("1 page," in line for line in job.stderr)
        finally:
            job.terminate()
            job.communicate(timeout=60)
    assert (job.returncode, titles(out)) == (130, ["Tide one"])


def test_a_job_stops_when_its_output_is_removed(tmp_path):
    one, out = write(tmp_path / "in" / "one.html", page("one")), tmp_path / "out"
    with watching(one.parent, out) as looks:
        next(looks)
        shutil.rmtree(out)
        write(one, page("changed"))
        with pytest.raises(JobError, match="was removed"):
            next(looks)
    assert not out.exists()
