import gzip
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagebeam.archives.options import DEFAULT_OPTIONS
from pagebeam.job.planning.plan import CLUSTER_WORKERS, fresh_plan
from pagebeam.job.planning.split import batched, missing, unit_size
from pagebeam.job.results import RangeResult
from pagebeam.job.settings.definitions import MB, Settings
from pagebeam.job.unit import FileRange
from pagebeam.storage.listing import InputFile
from tests.job.jobs import counts, markers, mbox, pagebeam, record, tables, titles, warc, write

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def nested(pack):
    """An archive with another as a payload, stored so that the inner records' starts show in the file."""
    inner = record("inner", warc((f"inner{i}" for i in range(40)), pack), media_type="application/warc")
    stored = gzip.compress(inner, 0) if pack is gzip.compress else pack(inner)
    return warc(["x0", "x1"], pack) + stored + warc(["x2", "x3"], pack)


def test_split_and_unsplit_runs_give_the_same_rows(tmp_path):
    inputs = tmp_path / "in"
    for name, pack in (("plain", bytes), ("gzip", gzip.compress), ("zstd", zstd.compress)):
        write(inputs / name, warc((f"{name}{i}" for i in range(30)), pack))
        write(inputs / f"{name}-nested", nested(pack))
    write(inputs / "mbox", mbox(range(60)))
    write(inputs / "one-stream", gzip.compress(warc(range(30), bytes), 0))
    damaged = bytearray(warc(f"d{i}" for i in range(30)))
    damaged[3000:7000] = bytes(4000)
    write(inputs / "damaged", damaged[:-50])

    whole, split = tmp_path / "whole", tmp_path / "split"
    assert pagebeam("run", inputs, "-o", whole, "--workers=1") == 0
    assert pagebeam("run", inputs, "-o", split, "--workers=2", "--unit-mb=0.003") == 0
    assert (len(markers(whole)), len(markers(split)) > 30) == (1, True)
    assert not any("inner" in title for title in titles(split))
    assert tables(split) == tables(whole)
    assert counts(split) == counts(whole)


@pytest.mark.parametrize("workers", [2, 8])
def test_small_files_make_even_units_several_for_each_worker(workers):
    inputs = [InputFile(f"/in/{i}", 50_000 + i % 7 * 9000) for i in range(5000)]
    units = fresh_plan(Settings(), {file.path: file for file in inputs}, workers).units
    assert sorted(item.key for unit in units for item in unit.ranges) == sorted(file.path for file in inputs)
    assert len(units) >= 3 * workers
    assert units[-2].weight > 0.95 * units[0].weight


def test_a_large_file_gives_each_worker_as_many_ranges(tmp_path):
    file = InputFile(str(write(tmp_path / "crawl", warc("ab"))), 1050 * MB)
    assert len(batched([FileRange(file, "")], unit_size(file.size, 2), DEFAULT_OPTIONS)) == 18


def test_a_remote_file_is_one_unit():
    file = InputFile("s3://bucket/large.warc.gz", 1000 * MB)
    assert batched([FileRange(file, "")], 4 * MB, DEFAULT_OPTIONS) == [[FileRange(file, "")]]


def test_many_small_objects_keep_a_cluster_busy_whatever_the_launcher_has():
    listed = {f"s3://bucket/{i}": InputFile(f"s3://bucket/{i}", 5000) for i in range(100_000)}
    assert len(fresh_plan(Settings(workers=2), listed, CLUSTER_WORKERS).units) >= 1000


@given(st.sets(st.integers(1, 99)), st.randoms())
def test_what_is_missing_and_what_is_done_cover_a_file_once(cuts, random):
    ranges = list(zip([0, *sorted(cuts)], [*sorted(cuts), None], strict=True))
    done = [
        RangeResult(source="f", start=start, end=end, stopped=end) for start, end in ranges if random.random() < 0.5
    ]
    todo = list(missing(FileRange(InputFile("f", 100), "f"), done))
    assert sorted(at for part in (*done, *todo) for at in range(part.start, part.end or 100)) == list(range(100))
