"""Whole files, byte ranges, growing files and damaged ones."""

import os
import random
import subprocess
import sys
import zipfile
from itertools import accumulate, pairwise

import pytest

from pagebeam.archives.reading import Reading, splittable
from pagebeam.storage.listing import InputFile
from tests.archives.samples import (
    PAGE,
    RICH_MESSAGE,
    SAVED_PAGE,
    SEPARATOR,
    assert_storable,
    framed,
    gz,
    http,
    message,
    outcomes,
    page,
    pages,
    read,
    response,
    tarred,
    warc_record,
    zipped,
    zst,
)

FRAMED = framed()
WARC, MBOX = b"".join(FRAMED["a.warc"]), b"".join(FRAMED["a.mbox"])
MEMBERS = {f"{number}.html": page(number) for number in range(12)}


def pieces_of(data, mark, before=0):
    starts = [at - before for at in range(len(data)) if data.startswith(mark, at)]
    return [data[start:end] for start, end in pairwise([*starts, len(data)])]


PACKED = {
    "a.zip": pieces_of(zipped(MEMBERS), b"PK\x03\x04"),
    "piped.zip": pieces_of(zipped(MEMBERS, piped=True), b"PK\x03\x04"),
    "stored.zip": pieces_of(zipped(MEMBERS, zipfile.ZIP_STORED), b"PK\x03\x04"),
    "a.tar": pieces_of(tarred(MEMBERS), b"ustar\0", 257),
}
UNFRAMED = {
    "a.warc.gz": gz(WARC),
    "a.warc.zst": zst(WARC),
    "a.mbox.gz": gz(MBOX),
    "a.tar.gz": gz(tarred(MEMBERS)),
    "a.wacz": zipped({"archive/a.warc.gz": b"".join(FRAMED["a.warc.gz"])}, zipfile.ZIP_STORED),
    "a.eml": RICH_MESSAGE,
    "a.mhtml": SAVED_PAGE,
    "a.html": PAGE,
}


def damaged(data, chance):
    """The data with a few bytes cut, flipped or inserted, or its end cut off; and the stretch that this touched."""
    at = chance.randrange(len(data))
    how, size = chance.choice(["cut", "flip", "insert", "end"]), chance.choice([1, 3, 40])
    end = {"insert": at, "end": len(data)}.get(how, at + size)
    new = {"flip": bytes(byte ^ 1 << chance.randrange(8) for byte in data[at:end]), "insert": chance.randbytes(size)}
    return data[:at] + new.get(how, b"") + data[end:], at, end


@pytest.mark.parametrize("name", [*FRAMED, *PACKED])
def test_damage_costs_only_the_records_that_it_touches(tmp_path, name):
    pieces, chance = (FRAMED | PACKED)[name], random.Random(name)
    extents = list(pairwise(accumulate(map(len, pieces), initial=0)))
    for _ in range(int(os.environ.get("ROUNDS", 400))):
        data, start, end = damaged(b"".join(pieces), chance)
        items = read(tmp_path / name, data)
        assert_storable(items, len(data))
        bodies = [r.body.encode() if r.message else r.body for r in pages(items)]
        for number, (first, last) in enumerate(extents):
            if end < first or start > last:
                assert any(page(number) in body for body in bodies), (number, start, end, len(data), outcomes(items))
        if name not in ("a.mbox", *PACKED) and end < extents[-1][1]:
            assert len(items) >= len(pieces) - 1  # two records can fall in one damaged stretch
            assert len(items) >= len(pieces) or any(outcome[0] == "!" for outcome in outcomes(items))


@pytest.mark.parametrize("name", UNFRAMED)
def test_damaged_stream_raises_nothing_and_is_never_silent(tmp_path, name):
    chance, count = random.Random(name), len(read(tmp_path / name, UNFRAMED[name]))
    for _ in range(int(os.environ.get("ROUNDS", 200))):
        data, start, end = damaged(UNFRAMED[name], chance)
        items = read(tmp_path / name, data)
        assert_storable(items, len(data))
        assert len(items) >= count or not data or any(outcome[0] == "!" for outcome in outcomes(items)), (start, end)


def in_ranges(path, cuts):
    """Read as a job does: a range that did not start where the last one stopped is read again from there."""
    file, items, stopped, again = InputFile(str(path)), [], 0, 0
    for start, end in pairwise([0, *cuts, None]):
        found = list(reading := Reading(file, start, end))
        if reading.started != stopped:
            found, again = list(reading := Reading(file, stopped, end, exact=True)), again + 1
        items, stopped = items + found, reading.stopped
    return items, again


@pytest.mark.parametrize("name", FRAMED)
def test_a_cut_at_any_byte_gives_the_records_of_a_whole_reading(tmp_path, name):
    data = b"".join(FRAMED[name][:3])
    whole = read(tmp_path / name, data)
    assert splittable(InputFile(str(tmp_path / name)))
    for cut in range(1, len(data)):
        assert in_ranges(tmp_path / name, [cut]) == (whole, 0), cut


NESTED = {
    "a.warc": response() + warc_record(http(WARC, b"Content-Type: application/warc\r\n")) + WARC,
    "a.warc.gz": gz(response()) + gz(response(b"<p>" + b"".join(FRAMED["a.warc.gz"])), 0) + gz(response()),
    "a.mbox": SEPARATOR + message(MBOX, b"Content-Length: %d\n" % len(MBOX)) + b"\n" + MBOX,
}


@pytest.mark.parametrize("name", NESTED)
def test_an_archive_as_a_payload_misleads_no_split(tmp_path, name):
    whole, chance, repeated = read(tmp_path / name, NESTED[name]), random.Random(name), 0
    assert len(whole) == {"a.warc": 14, "a.warc.gz": 3, "a.mbox": 13}[name]
    for _ in range(40):
        items, again = in_ranges(tmp_path / name, sorted(chance.sample(range(1, len(NESTED[name])), 5)))
        assert items == whole
        repeated += again
    assert repeated


@pytest.mark.parametrize("name", FRAMED)
def test_ranges_of_a_damaged_file_agree_with_a_whole_reading(tmp_path, name):
    chance = random.Random(name)
    for _ in range(int(os.environ.get("ROUNDS", 100))):
        data = damaged(b"".join(FRAMED[name]), chance)[0] + b"\n" * 5
        whole = read(tmp_path / name, data)
        cuts = sorted(chance.sample(range(1, len(data)), 4))
        assert in_ranges(tmp_path / name, cuts)[0] == whole, cuts


@pytest.mark.parametrize("name", UNFRAMED)
def test_a_file_that_cannot_be_split_goes_to_its_first_range(tmp_path, name):
    whole = read(tmp_path / name, UNFRAMED[name])
    assert not splittable(InputFile(str(tmp_path / name)))
    assert in_ranges(tmp_path / name, [20, 50])[0] == whole


def test_one_stream_that_is_still_arriving_cannot_be_split(tmp_path):
    (tmp_path / "a").write_bytes(gz(WARC)[:-60])
    assert not splittable(InputFile(str(tmp_path / "a")))


@pytest.mark.parametrize("name", FRAMED)
def test_a_growing_file_gives_each_record_once(tmp_path, name):
    path, data = tmp_path / name, b"".join(FRAMED[name][:2])
    whole, items, stopped = read(path, data), [], 0
    for size in [*range(len(data)), None]:
        path.write_bytes(data[:size])
        items += (reading := Reading(InputFile(str(path)), stopped, exact=True, growing=size is not None))
        stopped = reading.stopped
    assert items == whole


@pytest.mark.parametrize(
    ("name", "data", "outcome"),
    [
        ("a.warc", message(), "page"),
        ("a.eml", response(), "page"),
        ("index.php", b"\xef\xbb\xbf\n<!-- saved -->" + PAGE, "page"),
        ("A.HTM", b"Warning: no tag comes first. " + PAGE, "page"),
        ("a", PAGE.decode().encode("utf-16"), "page"),
        ("a.html.gz", gz(PAGE), "page"),
        ("a.mbox", b"", "empty"),
        ("a.html", b"\x89PNG\r\n\x1a\n\0", "!unknown_format"),
        ("a.svg", b"<?xml version='1.0'?><svg><title>Logo</title></svg>", "!unknown_format"),
        ("a.yaml", b"date: 2024-01-01\nstatus: draft\n", "!unknown_format"),
        ("a.txt", b"From here to there\nit is far.\n", "!unknown_format"),
        ("a.zip", zipped({"a.png": b"\x89PNG\r\n"}), "!unknown_format"),
    ],
)
def test_the_bytes_tell_the_format(tmp_path, name, data, outcome):
    assert outcomes(read(tmp_path / name, data)) == [outcome]


def test_unknown_file_fails_when_named_and_is_only_noted_when_found(tmp_path):
    (path := tmp_path / "mail.pdf").write_bytes(b"%PDF\0")
    named, found = Reading(InputFile(str(path))), Reading(InputFile(str(path), named=False))
    [failure] = named
    assert "not a WARC" in failure.message
    assert "PDF" in failure.message
    assert (list(found), found.unknown, found.failed, named.failed) == ([], [str(path)], False, True)


def test_missing_file_is_a_failed_input(tmp_path):
    reading = Reading(InputFile(str(tmp_path / "gone")))
    assert (outcomes(reading), reading.failed) == (["!unreadable"], True)


def test_warc_and_html_load_no_other_reader(tmp_path):
    (tmp_path / "a").write_bytes(gz(response()))
    (tmp_path / "b").write_bytes(PAGE)
    script = (
        "import sys; from pagebeam.archives.reading import InputFile, Reading\n"
        "assert all(next(iter(Reading(InputFile(name)))).body for name in 'ab'); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    heavy = {
        "apache_beam",
        "brotli",
        "requests",
        "tarfile",
        "pagebeam.archives.zstandard",
        "pagebeam.archives.mail.mime",
    }
    assert not heavy & set(loaded.stdout.split())


@pytest.mark.parametrize("pack", [bytes, lambda data: zipped({"a.pst": data, "b.html": PAGE})])
def test_a_missing_extra_fails_the_input_even_in_a_folder(tmp_path, monkeypatch, pack):
    monkeypatch.setitem(sys.modules, "pypff", None)
    monkeypatch.delitem(sys.modules, "pagebeam.archives.outlook.pst", raising=False)
    (tmp_path / "a").write_bytes(pack(b"!BDN" + bytes(600)))
    failure, *rest = reading = Reading(InputFile(str(tmp_path / "a"), named=False))
    assert "pagebeam[outlook]" in failure.message
    assert (outcomes(rest), reading.failed) == ([] if pack is bytes else ["page"], True)
