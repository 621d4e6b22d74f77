"""What a reading tells while it runs: how far it has come, and which byte each item belongs to."""

import random
import zipfile

import pytest

from pagebeam.archives.reading import Reading
from pagebeam.storage.listing import InputFile
from tests.archives.samples import framed, gz, response, zipped
from tests.archives.tables.test_tables import jsonl, parquet

CHANCE = random.Random(1)
BODIES = ["<p>" + CHANCE.randbytes(50_000).hex() for _ in range(100)]
WARC = [response(body.encode()) for body in BODIES]
ROWS = [{"html": body} for body in BODIES]
LARGE = {
    "warc": lambda: b"".join(WARC),
    "gzip by record": lambda: b"".join(gz(record, 1) for record in WARC),
    "one gzip stream": lambda: gz(b"".join(WARC), 1),
    "zip": lambda: zipped({"a": b"".join(WARC)}, zipfile.ZIP_STORED),
    "jsonl": lambda: jsonl(ROWS),
    "parquet": lambda: parquet(ROWS),
}
SPLITTABLE = {**{name: b"".join(pieces) for name, pieces in framed().items()}, "jsonl": jsonl(), "parquet": parquet()}


@pytest.mark.parametrize("kind", LARGE)
def test_consumed_bytes_follow_the_records(tmp_path, kind):
    size = (tmp_path / "a").write_bytes(LARGE[kind]())
    reading = Reading(InputFile(str(tmp_path / "a")))
    shares = [reading.consumed / size for _ in reading]
    assert all(abs(share - number / 100) < 0.2 for number, share in enumerate(shares))
    assert reading.consumed == size


@pytest.mark.parametrize("name", SPLITTABLE)
def test_a_range_gives_the_items_whose_position_it_holds(tmp_path, name):
    size = (tmp_path / name).write_bytes(SPLITTABLE[name])
    whole = Reading(file := InputFile(str(tmp_path / name)))
    placed = [(whole.position, item) for item in whole]
    for cut in range(1, size, size // 9):
        assert list(Reading(file, cut)) == [item for position, item in placed if position >= cut]
