import os
import shutil
import threading
import uuid

import apache_beam as beam
import pytest
from apache_beam.testing.test_stream import TestStream as Stream
from apache_beam.testing.util import assert_that, equal_to

from pagebeam import Page
from pagebeam.job.planning.arrivals import files_of, open_for_arrivals, settle_arrivals, unit_for
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.start import opened
from pagebeam.transforms import ExtractArchives
from pagebeam.transforms.turns import machine_turn
from tests.job.in_process import attempt
from tests.job.jobs import counts, mixed_inputs, page, pagebeam, part_times, rows, tables, titles, warc, write
from tests.storage.web_server import web_server
from tests.transforms.pipelines import batch, counters, stream


def test_it_is_the_command_as_one_step_and_resumes(tmp_path):
    inputs, out = mixed_inputs(tmp_path / "in"), tmp_path / "out"
    pagebeam("run", inputs, "-o", tmp_path / "wanted")
    for pages in (44, None):
        with batch() as pipeline:
            summaries = pipeline | ExtractArchives(inputs, out, unit_mb=0.005)
            assert_that(summaries | beam.Map(lambda summary: summary["pages"]), equal_to([44]))
        assert counters(pipeline).get("pages") == pages
        assert tables(out) == tables(tmp_path / "wanted")


def test_a_parser_that_cannot_be_imported_reaches_the_worker_and_may_crash_it(tmp_path):
    class Local:
        def parse(self, body, url=None):
            return os._exit(3) if "two" in body else Page(title="local")

    paths = [str(write(tmp_path / f"{name}.html", page(name))) for name in ("one", "two")]
    with batch() as pipeline:
        _ = pipeline | beam.Create(paths) | ExtractArchives(out=tmp_path / "out", parser=Local())
    assert (titles(tmp_path / "out"), counts(tmp_path / "out")["errors"]) == (["local"], {"crash": 1})


def test_a_stream_takes_each_file_once_and_a_changed_one_again(tmp_path):
    one, two = (write(tmp_path / f"{name}.html", page(name)) for name in ("one", "two"))

    def run(*arrivals):
        paths = Stream()
        for time, path in enumerate(arrivals):
            paths = paths.advance_watermark_to(time).add_elements([str(path)])
        with stream() as pipeline:
            _ = pipeline | paths.advance_watermark_to_infinity() | ExtractArchives(out=tmp_path / "out")
        return part_times(tmp_path / "out")

    before = run(one, two, one)
    assert titles(tmp_path / "out") == ["Tide one", "Tide two"]
    assert run(two).items() <= before.items()
    run(write(two, page("changed")))
    assert titles(tmp_path / "out") == ["Tide changed", "Tide one"]


def test_a_stream_goes_on_from_a_run_and_neither_loses_nor_doubles_a_row(tmp_path):
    crawl, out = write(tmp_path / "in" / "crawl", warc("ab")), tmp_path / "out"
    pagebeam("run", crawl, "-o", out)
    ids = {row["page_id"] for row in rows(out)}

    def arrives(path):
        with stream() as pipeline:
            paths = Stream().add_elements([str(path)]).advance_watermark_to_infinity()
            _ = pipeline | paths | ExtractArchives(out=out)
        assert ids <= {row["page_id"] for row in rows(out)}
        assert len({row["page_id"] for row in rows(out)}) == len(rows(out))
        return "".join(title[-1] for title in titles(out))

    assert arrives(crawl) == "ab"
    assert arrives(write(crawl, warc("abc"))) == "abc"
    assert arrives(crawl.rename(crawl.with_name("rotated"))) == "abc"
    assert arrives(write(crawl, warc("d"))) == "abcd"
    assert arrives(write(crawl, warc("e"))) == "abcde"
    assert pagebeam("run", crawl.parent, "-o", out) == 0
    assert (len(rows(out)), [row["title"] for row in rows(out) if row["offset"] is None]) == (5, ["Tide d"])


def test_a_file_that_comes_back_to_a_running_stream_beside_its_copy_gets_ids_of_its_own(tmp_path):
    settings = Settings.of({"out": (out := tmp_path / "out")})
    with opened(settings):
        known = open_for_arrivals(settings)

    def arrives(path):
        [file] = files_of(settings, str(path))
        attempt(settings, unit := unit_for(settings, known, file))
        settle_arrivals(settings, [unit.name])
        assert unit_for(settings, known, file) is None
        return len(rows(out)), len({row["page_id"] for row in rows(out)})

    crawl, moved = write(tmp_path / "crawl", warc("ab")), tmp_path / "moved"
    assert arrives(crawl) == arrives(crawl.rename(moved)) == (2, 2)
    assert arrives(shutil.copy2(moved, crawl)) == (4, 4)


def test_a_collection_may_hold_any_kind_of_input(tmp_path):
    inputs, out = mixed_inputs(tmp_path / "in"), tmp_path / "out"
    more = write(tmp_path / "more" / "one.html", page("one")).parent
    (tmp_path / "empty").mkdir()
    given = [more, inputs / "loose.html", f"{inputs}/*.gz", inputs / "notes.bin", tmp_path / "empty", "no-such.warc"]
    with batch() as pipeline:
        _ = pipeline | beam.Create(given) | ExtractArchives(out=out)
    assert (counts(out)["pages"], counts(out)["errors"]) == (32, {"unknown_format": 1, "unreadable": 1})


@pytest.mark.parametrize(("refusals", "pages", "errors"), [(3, 2, 0), (1000, 0, 1)])
def test_a_stream_tries_a_failed_file_again_and_says_so(tmp_path, monkeypatch, caplog, refusals, pages, errors):
    monkeypatch.setattr("pagebeam.transforms.arrivals._MOST_TRIES", 5)
    with web_server() as server:
        server.files["/a.warc.gz"], server.faults = warc("ab"), [401] * refusals
        paths = Stream().add_elements([f"{server.url}/a.warc.gz"])
        for _ in range(6):
            paths = paths.advance_processing_time(10**10)
        with stream() as pipeline:
            _ = pipeline | paths.advance_watermark_to_infinity() | ExtractArchives(out=tmp_path)
    assert (len(rows(tmp_path)), len(rows(tmp_path, "errors"))) == (pages, errors)
    assert "is tried again in 30 seconds" in caplog.text
    assert caplog.text.count("left for the next run") == errors


def test_a_folder_that_a_stream_could_not_list_loses_its_error_once_it_is_read(tmp_path):
    settings, folder = Settings.of({"out": (out := tmp_path / "out")}), tmp_path / "in"
    with opened(settings):
        known = open_for_arrivals(settings)
    for wanted in ((0, 1), (2, 0)):
        [file] = files_of(settings, str(folder))
        attempt(settings, unit := unit_for(settings, known, file))
        settle_arrivals(settings, [unit.name])
        assert (len(rows(out)), len(rows(out, "errors"))) == wanted
        write(folder / "a", warc("ab"))


def test_processes_on_one_machine_take_turns():
    job, entered = uuid.uuid4().hex, threading.Event()

    def third():
        with machine_turn(job, 2):
            entered.set()

    with machine_turn(job, 2):
        with machine_turn(job, 2):
            threading.Thread(target=third).start()
            assert not entered.wait(0.3)
        assert entered.wait(60)
