"""Zip, WACZ and tar files, read in place."""

import tarfile
import zipfile

import pytest

from pagebeam.archives.reading import Reading
from pagebeam.storage.listing import InputFile
from tests.archives.samples import PAGE, framed, gz, message, outcomes, pages, read, response, tarred, zipped, zst

LONG_NAME = "Takeout/" + "Réunion " * 20 + "/a.eml"
MEMBERS = {
    "Mail/All mail.mbox": b"".join(framed(2)["a.mbox"]),
    "photo.jpg": b"\xff\xd8\xff\xe0",
    LONG_NAME: message(),
    "box/.Sent/cur/1614676502.M1.host:2,S": message(),
    "box/tmp/1614676502.M2.host": message(),
    "crawl.warc.gz": gz(response()),
    "inner.zip": zipped({"a.html": PAGE}, piped=True),
}
PACKINGS = {
    "zip": zipped(MEMBERS),
    "zip64": zipped(MEMBERS, zip64=True),
    "stored zip": zipped(MEMBERS, zipfile.ZIP_STORED),
    "piped zip": zipped(MEMBERS, piped=True, zip64=True),
    "piped and stored zip in gzip": gz(zipped(MEMBERS, zipfile.ZIP_STORED, piped=True)),
    "pax tar": tarred(MEMBERS),
    "gnu tar in gzip": gz(tarred(MEMBERS, tarfile.GNU_FORMAT)),
    "tar in zstd": zst(tarred(MEMBERS)),
}


@pytest.mark.parametrize("data", PACKINGS.values(), ids=PACKINGS)
def test_members_are_read_as_files_are(tmp_path, data):
    (path := tmp_path / "a").write_bytes(data)
    items = list(reading := Reading(InputFile(str(path))))
    assert outcomes(items) == ["page"] * 6
    assert [item.source.removeprefix(f"{path}!") for item in items] == [
        *["Mail/All mail.mbox"] * 2,
        LONG_NAME,
        "box/.Sent/cur/1614676502.M1.host:2,S",
        "crawl.warc.gz",
        "inner.zip!a.html",
    ]
    assert items[3].message.labels == ("Sent",)
    assert reading.unknown == [f"{path}!photo.jpg"]


def test_a_wacz_index_is_neither_a_record_nor_an_unknown_file(tmp_path):
    members = {"archive/a.warc": response(), "datapackage.json": b"{}", "pages/extra.jsonl": b"", "indexes/a.cdx": b"x"}
    (path := tmp_path / "a.wacz").write_bytes(zipped(members))
    reading = Reading(InputFile(str(path)))
    assert (outcomes(reading), reading.unknown) == (["page"], [])


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_cut_archive_gives_its_whole_members_and_one_error(tmp_path, pack):
    data = pack({"a.html": PAGE, "b.html": b"<p>" + bytes(range(256)) * 9})
    assert outcomes(read(tmp_path / "a", data[: data.index(b"b.html") + (60 if pack is zipped else 600)])) == [
        "page",
        "!cut_short",
    ]


def test_a_cut_zip_does_not_read_an_inner_one_twice(tmp_path):
    data = zipped({"in.zip": zipped({"a.html": PAGE, "b.html": PAGE})}, zipfile.ZIP_STORED)
    assert outcomes(read(tmp_path / "a", data[: data.index(b"b.html") + 20])) == ["page", "!cut_short"]


def test_other_compression_is_refused_by_name(tmp_path):
    [failure] = read(tmp_path / "a", zipped({"a.html": PAGE}, zipfile.ZIP_BZIP2))
    assert (failure.reason, failure.source) == ("unsupported", f"{tmp_path}/a!a.html")


def test_names_that_stand_twice_give_pages_with_places_of_their_own(tmp_path):
    twice = tarred({"in.tar": tarred({"a.html": PAGE}) * 2, "in.tar!a.html": PAGE}) * 2
    records = pages(read(tmp_path / "a", twice))
    assert len({(record.source, record.offset, record.index) for record in records}) == len(records) == 6


def test_archives_nested_past_the_limit_are_one_error(tmp_path):
    data = PAGE
    for _ in range(9):
        data = zipped({"a": data})
    assert outcomes(read(tmp_path / "a", data)) == ["!limit"]
