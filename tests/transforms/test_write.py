"""`ReadRecords | ExtractPages | WriteTables`."""

import subprocess
import sys

import apache_beam as beam
import pytest
from apache_beam.testing.test_stream import TestStream as Stream
from apache_beam.testing.util import assert_that, equal_to

from pagebeam import Failure, Record
from pagebeam.job.faults import SettingError
from pagebeam.transforms import ExtractPages, Parsed, ReadAllRecords, ReadRecords, WriteTables, stage
from tests.job.in_process import run
from tests.job.jobs import ROOT, counts, mail, mixed_inputs, page, pagebeam, rows, summary, tables, titles, write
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
    monkeypatch.setattr(stage, "_PAGES_IN_PART", 14)
    with batch("--direct_num_workers=2") as pipeline:
        _ = (
            pipeline
            | ReadRecords(command[0])
            | ExtractPages(extras="markdown")
            | WriteTables(tmp_path, extras="chunks")
        )
    assert tables(tmp_path) == tables(command[1])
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
    assert tables(tmp_path) == tables(wanted)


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


def three_steps(inputs, out, *own_steps, **settings):
    with batch() as pipeline:
        results = pipeline | ReadRecords(inputs) | ExtractPages(**settings)
        for step in own_steps:
            results |= step
        _ = results | WriteTables(out)


@pytest.mark.parametrize("settings", [{}, {"skip_urls": "a1|lost|deep"}, {"languages": "de"}], ids=str)
def test_the_steps_give_the_summary_fetches_and_threads_of_the_command(tmp_path, settings):
    inputs = mixed_inputs(tmp_path / "in")
    for name, parent in (("r1", "m0"), ("r2", "r1")):
        write(inputs / f"{name}.eml", b"In-Reply-To: <%s@example.org>\n" % parent.encode() + mail(name))
    wanted = run(inputs, tmp_path / "wanted", **settings)
    three_steps(inputs, tmp_path / "out", **settings)
    assert tables(tmp_path / "out") == tables(tmp_path / "wanted")
    assert summary(tmp_path / "out") == {**wanted, "settings": {**wanted["settings"], "out": str(tmp_path / "out")}}


def test_a_record_that_the_user_drops_counts_as_filtered_and_keeps_its_fetch(command, tmp_path):
    def is_wanted(result):
        assert isinstance(result, Parsed | Failure)
        return isinstance(result, Parsed) and result.page.title == "Tide a3"

    three_steps(command[0], tmp_path, beam.Filter(is_wanted), beam.Reshuffle())
    assert counts(tmp_path) == {"records": 46, "pages": 1, "skipped": {"filter": 44, "status": 1}, "errors": {}}
    fetches = rows(tmp_path, "fetches")
    assert sorted(row["url"] for row in fetches) == sorted(row["url"] for row in rows(command[1], "fetches"))
    assert [row["url"] for row in fetches if row["page_id"]] == ["https://example.org/a3"]


def test_a_file_that_fails_leaves_the_summary_unfinished(tmp_path):
    three_steps(ROOT / "LICENSE", tmp_path)
    assert (summary(tmp_path)["finished"], summary(tmp_path)["failed_files"]["count"]) == (False, 1)


def test_the_user_s_data_goes_through_and_the_user_s_records_are_counted(tmp_path):
    records = [Record(page(name), f"https://{name}.org/", data={"row": name}) for name in ("one", "two")]
    with batch() as pipeline:
        pages = pipeline | beam.Create(records) | ExtractPages(hosts="one.org") | beam.Reshuffle()
        assert_that(pages | beam.Map(lambda parsed: parsed.record.data), equal_to([{"row": "one"}]))
        _ = pages | WriteTables(tmp_path)
    assert counts(tmp_path) == {"records": 2, "pages": 1, "skipped": {"filter": 1}, "errors": {}}


def test_a_stream_cannot_overwrite(command):
    with pytest.raises(SettingError, match="never complete"):
        _ = stream() | Stream().add_elements(["a"]) | ReadAllRecords() | WriteTables(command[1], overwrite=True)
    assert len(rows(command[1])) == 44
