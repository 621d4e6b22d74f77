"""`ReadRecords | ExtractPages | WriteTables`."""

import subprocess
import sys

import apache_beam as beam
import pytest
from apache_beam.testing.test_stream import TestStream as Stream
from apache_beam.testing.util import assert_that, equal_to

from pagebeam import Record
from pagebeam.job.faults import SettingError
from pagebeam.transforms import ExtractPages, ReadAllRecords, ReadRecords, WriteTables, write
from tests.job.jobs import ROOT, mixed_inputs, page, page_tables, pagebeam, rows, titles
from tests.job.traps import Shouting
from tests.transforms.pipelines import batch, counters, stream


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    """Inputs, and the command's output for them."""
    folder = tmp_path_factory.mktemp("command")
    assert pagebeam("run", mixed_inputs(folder / "in"), "-o", folder / "out", "--with=markdown,chunks") == 0
    return folder / "in", folder / "out"


def test_the_steps_give_the_rows_of_the_command(command, tmp_path, monkeypatch):
    monkeypatch.setattr("pagebeam.job.output.parts._RECORDS_IN_BATCH", 7)
    monkeypatch.setattr(write, "_PAGES_IN_PART", 14)
    with batch("--direct_num_workers=2") as pipeline:
        _ = (
            pipeline
            | ReadRecords(command[0])
            | ExtractPages(extras="markdown")
            | WriteTables(tmp_path, extras="chunks")
        )
    assert page_tables(tmp_path) == page_tables(command[1])
    assert len(list((tmp_path / "pages").iterdir())) > 2
    assert list((tmp_path / "_pagebeam" / "tmp").iterdir()) == []
    assert counters(pipeline) == {
        "records": 46,
        "pages": 44,
        "pages_written": 44,
        "unknown_files": 1,
        **dict.fromkeys(("skipped", "skipped_status", "errors", "errors_limit"), 1),
    }


def test_a_stream_of_paths_gives_the_same_rows_and_may_go_on_later(command, tmp_path):
    inputs, wanted = command
    for first, second in (("a.warc.gz", "b.*"), ("inbox.mbox", "loose.html")):
        paths = (
            Stream().add_elements([str(inputs / first)]).advance_watermark_to(60).add_elements([f"{inputs}/{second}"])
        )
        with stream() as pipeline:
            records = pipeline | paths.advance_watermark_to_infinity() | ReadAllRecords()
            pages = records | beam.WindowInto(beam.window.FixedWindows(10)) | ExtractPages(extras="markdown,chunks")
            _ = pages | WriteTables(tmp_path)
    assert page_tables(tmp_path) == page_tables(wanted)


def test_a_missing_path_travels_as_a_failure(tmp_path):
    with batch() as pipeline:
        _ = pipeline | beam.Create(["no-such.warc"]) | ReadAllRecords() | ExtractPages() | WriteTables(tmp_path)
    assert [(row["source"], row["reason"]) for row in rows(tmp_path, "errors")] == [("no-such.warc", "unreadable")]
    assert rows(tmp_path) == []


def test_pages_keep_the_time_of_their_path_in_each_window(command):
    def stamp(parsed, time=beam.DoFn.TimestampParam, window=beam.DoFn.WindowParam):
        return parsed.page.title, int(time), int(window.start)

    with batch() as pipeline:
        pages = (
            pipeline
            | beam.Create([beam.window.TimestampedValue(str(command[0] / "loose.html"), 25)])
            | beam.Map(lambda stamped: stamped)
            | beam.WindowInto(beam.window.SlidingWindows(20, 10))
            | ReadAllRecords()
            | ExtractPages(Shouting())
        )
        assert_that(pages | beam.Map(stamp), equal_to([("loud", 25, 10), ("loud", 25, 20)]))


def test_pages_cross_a_shuffle_and_a_second_run_doubles_no_row(tmp_path):
    def run(name, **settings):
        with batch() as pipeline:
            pages = pipeline | beam.Create([Record(page(name))]) | ExtractPages() | beam.Reshuffle()
            _ = pages | WriteTables(tmp_path, **settings)

    run("one")
    with pytest.raises(SettingError, match="already holds tables"):
        run("two")
    with pytest.raises(Exception, match="takes what ExtractPages emits"), batch() as pipeline:
        _ = pipeline | beam.Create(["no page"]) | WriteTables(tmp_path, overwrite=True)
    assert titles(tmp_path) == ["Tide one"]
    run("three", overwrite=True)
    assert titles(tmp_path) == ["Tide three"]
    assert pagebeam("run", ROOT / "LICENSE", "-o", tmp_path) == 2


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda out: ReadRecords([]), "needs an input"),
        (lambda out: batch() | ReadRecords("no-such.warc"), "no such file"),
        (lambda out: ExtractPages(workers=2), "ExtractPages has no setting 'workers'"),
        (lambda out: ExtractPages(keep="p["), "selector"),
        (lambda out: WriteTables(out, chrome="none"), "WriteTables has no setting 'chrome'"),
        (
            lambda out: batch() | beam.Create([Record(b"")]) | ExtractPages() | WriteTables(out, extras="html"),
            "name it",
        ),
    ],
)
def test_arguments_are_checked_when_the_pipeline_is_built(tmp_path, build, words):
    with pytest.raises(SettingError, match=words):
        build(tmp_path)


def test_the_example_filters_pages_and_keeps_failures(command, tmp_path):
    subprocess.run([sys.executable, ROOT / "examples/own_pipeline.py", command[0], tmp_path], check=True)
    assert titles(tmp_path) == [f"Mail m{i}" for i in range(10)]
    assert (len(rows(tmp_path, "errors")), all(row["markdown"] for row in rows(tmp_path))) == (1, True)
