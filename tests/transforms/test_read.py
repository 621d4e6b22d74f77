"""`ReadRecords` gives the items of an unsplit read, wherever and whenever a runner splits a file."""

import random

import apache_beam as beam
import pytest
from apache_beam.testing.util import assert_that, equal_to

from pagebeam.archives.reading import Reading
from pagebeam.job.results import RangeResult
from pagebeam.job.settings.definitions import Settings
from pagebeam.storage.listing import InputFile
from pagebeam.transforms import ReadRecords
from pagebeam.transforms.read import ReadFile
from tests.archives.samples import framed, gz, http, message, response, warc_record, zipped, zst
from tests.archives.tables.test_tables import jsonl, parquet
from tests.transforms.pipelines import batch, counters, stream

CHANCE = random.Random(1)
FROM = b"From ida@example.org Mon Mar  4 23:30:00 2024\n"


def noisy(count):
    return [response(b"<p>" + CHANCE.randbytes(8000), url=b"https://example.org/%d" % i) for i in range(count)]


def nested(pack, count):
    """An archive with a download of another archive, which its compression stores unchanged."""
    download = warc_record(http(b"".join(map(pack, noisy(count))), b"Content-Type: application/warc\r\n"))
    return b"".join(map(pack, [*noisy(count), download, *noisy(count)]))


def quoting_mbox():
    inner = (FROM + message() + b"\n") * 8
    return b"".join(FROM + message(body, b"Content-Length: %d\n" % len(body)) + b"\n" for body in [b"Hi.\n", inner] * 3)


def damaged(data):
    return data[: len(data) // 3] + b"\xff" * 200 + data[len(data) // 3 + 200 : -30]


WHOLE = {**{name: b"".join(pieces) for name, pieces in framed().items()}, "jsonl": jsonl(), "parquet": parquet()}
FILES = {
    **WHOLE,
    **{f"damaged-{name}": damaged(data) for name, data in WHOLE.items()},
    "nested.warc": nested(bytes, 6),
    "nested.warc.gz": nested(gz, 120),
    "nested.warc.zst": nested(zst, 120),
    "quoting.mbox": quoting_mbox(),
    "one-stream.warc.gz": gz(b"".join(noisy(5))),
    "a.zip": zipped({"a.warc": b"".join(noisy(5))}),
}


def read_in_ranges(file, chance):
    """Read as a runner does that splits at random, before the reading and after any item."""
    reader, items = ReadFile(Settings(), chance.randint(file.size // 6, file.size - 1)), []
    pending = list(reader.split(file, reader.initial_restriction(file)))
    for ranges in range(1, 1000):
        tracker = reader.create_tracker(pending.pop(0))
        reading = reader.process(file, tracker)
        while True:
            if (
                ranges < 12
                and chance.random() < 0.2
                and (halves := tracker.try_split(chance.choice([0, chance.random()])))
            ):
                pending.insert(0, halves[1])
            assert 0 <= tracker.current_progress().fraction_completed <= 1
            if (item := next(reading, None)) is None:
                break
            items.append(item)
        tracker.check_done()
        if not pending:
            break
    return [item for item in items if not isinstance(item, RangeResult)], ranges


@pytest.mark.parametrize("name", FILES)
def test_any_splits_give_the_items_of_an_unsplit_read(tmp_path, name):
    file = InputFile(str(tmp_path / name), (tmp_path / name).write_bytes(FILES[name]))
    wanted, most_ranges = list(Reading(file)), 0
    for seed in range(12):
        items, ranges = read_in_ranges(file, random.Random(seed))
        assert items == wanted, seed
        most_ranges = max(most_ranges, ranges)
    assert (most_ranges == 1) == (name in ("one-stream.warc.gz", "a.zip"))


def test_a_range_whose_file_has_gone_is_a_failure(tmp_path):
    file = InputFile(str(tmp_path / "a"), (tmp_path / "a").write_bytes(FILES["nested.warc"]))
    reader = ReadFile(Settings(), file.size - 1)
    _, rest = reader.create_tracker(reader.initial_restriction(file)).try_split(0.5)
    (tmp_path / "a").unlink()
    failure, result = reader.process(file, reader.create_tracker(rest))
    assert (failure.reason, failure.source, result.failure) == ("unreadable", file.source, failure.message)


@pytest.mark.parametrize("build", [lambda: batch("--direct_num_workers=2"), stream], ids=["FnApi", "BundleBased"])
def test_a_runner_shares_a_file_among_its_workers(tmp_path, build):
    (tmp_path / "a").write_bytes(FILES["nested.warc.gz"])
    offsets = [item.offset for item in Reading(InputFile(str(tmp_path / "a"))) if hasattr(item, "offset")]
    with build() as pipeline:
        records = pipeline | ReadRecords(tmp_path / "a", unit_mb=0.3)
        assert_that(records | beam.Map(lambda record: record.offset), equal_to(offsets))
    assert counters(pipeline)["records"] == 241
