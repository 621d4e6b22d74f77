"""Where the messages of an mbox start and end."""

import base64
import tracemalloc

import pytest

from pagebeam.archives.reading import Reading
from pagebeam.storage.byte_sources import LOOKAHEAD
from pagebeam.storage.listing import InputFile
from tests.archives.samples import SEPARATOR, attachment, gz, message, mime, multipart, outcomes, read, text

TWO = (SEPARATOR + message(b"One.\n\n") + SEPARATOR + message(b"Two.\n\n")).replace(b"To:", b"Subject: s\nTo:")
VARIANTS = {
    "crlf": TWO.replace(b"\n", b"\r\n"),
    "cr": TWO.replace(b"\n", b"\r"),
    "byte order mark and blank lines": b"\xef\xbb\xbf\n\n" + TWO,
    "gzip": gz(TWO),
    "no blank line between": TWO.replace(b"One.\n\n", b"One.\n"),
    "no last line end": TWO.rstrip(),
    "thunderbird": TWO.replace(SEPARATOR, b"From - Mon Mar 04 10:02:00 2024\n"),
    "bare": TWO.replace(SEPARATOR, b"From \n"),
    "takeout": TWO.replace(SEPARATOR, b"From 1844347792267117879@xxx Mon Mar 04 10:02:00 +0000 2024\n"),
    "no date": TWO.replace(SEPARATOR, b"From 1844347792267117879@xxx\n"),
    "pipermail": TWO.replace(SEPARATOR, b"From ida at example.org  Mon Mar  4 10:02:00 2024\n"),
    "eudora": TWO.replace(SEPARATOR, b"From ???@??? Mon Mar 04 10:02:00 2024\n"),
    "relayed": TWO.replace(SEPARATOR, SEPARATOR + b">" + SEPARATOR),
    "content-length that lies": TWO.replace(b"To:", b"Content-Length: 31\nTo:"),
}


@pytest.mark.parametrize("data", VARIANTS.values(), ids=VARIANTS)
def test_variants_give_the_same_messages(tmp_path, data):
    records = read(tmp_path / "Inbox", data)
    assert [(r.body.strip(), r.message.from_address) for r in records] == [
        ("One.", "ida@example.org"),
        ("Two.", "ida@example.org"),
    ]


@pytest.mark.parametrize(
    ("written", "body"),
    [
        (b"Hi.\n\nFrom here it is far.\nNote: bring boots.\n", None),
        (b"The line is\n\n" + SEPARATOR + b"\nand it is old.\n", None),
        (b">From here\n>>From there\n> From afar\n", b"From here\n>From there\n> From afar\n"),
    ],
)
def test_body_lines_that_start_with_from(tmp_path, written, body):
    [record] = read(tmp_path / "a", SEPARATOR + message(written))
    assert record.body.encode() == (body or written)


def test_a_separator_is_found_across_reads(tmp_path):
    sizes = range(LOOKAHEAD - 80, LOOKAHEAD - 30)
    records = read(tmp_path / "a", b"".join(SEPARATOR + message(b"x" * size + b"\n\n") for size in sizes))
    assert [len(record.body.strip()) for record in records] == list(sizes)


def test_a_cut_gzip_gives_the_messages_before_the_cut(tmp_path):
    data = gz(TWO + SEPARATOR + message(base64.encodebytes(bytes(range(256)) * 4)))
    assert outcomes(read(tmp_path / "a", data[:-100])) == ["page", "page", "!cut_short"]


def test_attachments_are_never_held_and_do_not_count_toward_the_limit(tmp_path):
    before, after = mime(multipart(b"mixed", text(b"Hi."), attachment(b"") + b"HERE")).split(b"HERE")
    with (tmp_path / "a").open("wb") as file:
        file.writelines([SEPARATOR, before, *[base64.encodebytes(bytes(57_000))] * 1200, after, TWO])
    tracemalloc.start()
    records = list(Reading(InputFile(str(tmp_path / "a"))))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert outcomes(records) == ["page"] * 3
    assert records[0].message.attachments[0].size == 57_000 * 1200
    assert peak < 20 << 20
