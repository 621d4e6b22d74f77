"""Parquet and JSON Lines as inputs."""

import io
import json
import random
import zipfile
from itertools import pairwise

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagebeam import read_record
from pagebeam.archives.options import ReadOptions
from pagebeam.archives.reading import Reading, splittable
from pagebeam.storage.errors import InputError
from pagebeam.storage.listing import InputFile
from tests.archives.samples import assert_storable, gz, outcomes, page, pages, read, tarred, zipped, zst

ROWS = [{"id": n, "url": f"https://example.org/{n}", "html": page(n).decode() + "é\u2028"} for n in range(40)]


def jsonl(rows=ROWS):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def parquet(rows=ROWS, **options):
    table = rows if isinstance(rows, pa.Table) else pa.Table.from_pylist(rows)
    pq.write_table(table, file := io.BytesIO(), **{"row_group_size": 7, **options})
    return file.getvalue()


def reading(tmp_path, data, name="a", named=True, **options):
    (tmp_path / name).write_bytes(data)
    return Reading(InputFile(str(tmp_path / name), named=named), options=ReadOptions(**options))


def values(items):
    return [(item.url, item.body) for item in items]


EXPECTED = [(row["url"], row["html"]) for row in ROWS]
PACKINGS = {
    "plain": bytes,
    "gzip": gz,
    "zstd": zst,
    "zip": lambda data: zipped({"t": data}),
    "stored zip": lambda data: zipped({"t": data}, zipfile.ZIP_STORED),
    "tar.gz": lambda data: gz(tarred({"t": data})),
}


@pytest.mark.parametrize("write", [jsonl, parquet])
@pytest.mark.parametrize("packing", PACKINGS)
def test_each_row_is_a_record_that_is_found_again(tmp_path, write, packing):
    items = read(tmp_path / "a", data := PACKINGS[packing](write()))
    assert values(items) == EXPECTED
    assert_storable(items, len(data))
    if packing in ("plain", "zip", "stored zip"):
        assert [read_record(item.source, item.offset, item.length) for item in items] == items


@pytest.mark.parametrize("write", [jsonl, parquet])
def test_columns_can_be_named(tmp_path, write):
    data = write([{"Body": "<p>Tides", "link": "https://example.org/", "n": 7}])
    options = {"html_column": "body", "url_column": "link", "id_column": "n"}
    [record] = reading(tmp_path, data, **options)
    assert (record.body, record.url, record.record_id) == ("<p>Tides", "https://example.org/", "7")
    assert read_record(record.source, record.offset, record.length, options=ReadOptions(**options)) == record
    with pytest.raises(InputError, match="no column 'html'"):
        read_record(record.source, record.offset, record.length)
    assert values(reading(tmp_path, data, html_column="Body")) == [(None, "<p>Tides")]


@pytest.mark.parametrize("write", [jsonl, parquet])
def test_a_missing_column_is_named(tmp_path, write):
    [failure] = named = reading(tmp_path, write(), html_column="body")
    assert (failure.reason, named.failed) == ("unknown_format", True)
    assert "no column 'body', only 'id', 'url', 'html'" in failure.message
    found = reading(tmp_path, write(), named=False, html_column="body")
    assert (list(found), found.unknown, found.failed) == ([], [found.file.source], False)
    [failure] = mistyped = reading(tmp_path, write(), url_column="ulr")
    assert "no column 'ulr'" in failure.message and mistyped.failed


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: b"\n \n" + data.replace(b"\n", b"\n\r\n"),
        lambda data: data.replace(b"\n", b"\n\xef\xbb\xbf"),
        lambda data: data.rstrip(),
        lambda data: data.replace(b'"html":', b'"HTML" :').replace(b'"url"', b'"URL"'),
        lambda data: data.replace(b'{"id"', b'{"score": NaN, "id"'),
        lambda data: data.replace(b'{"id": 0', b'{"text": "%s", "id": 0' % (b"x" * 3_000_000)),
    ],
)
def test_json_lines_as_people_save_them(tmp_path, saved):
    assert values(read(tmp_path / "a.txt", saved(jsonl()))) == EXPECTED


def test_no_broken_line_ends_the_file(tmp_path):
    lines = {
        b"not JSON": "!damaged",
        b'{"url": "https://example.org/"}': "empty",
        b'{"html": null}': "empty",
        b'{"html": NaN}': "empty",
        b'{"html": ""}': "empty",
        b'{"html": ["<p>"]}': "!damaged",
        b'{"html": "caf\xe9"}': "!damaged",
        b"[1]": "!damaged",
        b"[" * 100_000: "!damaged",
        b'{"html": "half \\ud83d a pair", "url": "\\udc00"}': "page",
        b'{"html": "<p>cut': "!cut_short",
    }
    items = read(tmp_path / "a.jsonl", data := b"\n".join(lines))
    assert outcomes(items) == list(lines.values())
    assert "not valid UTF-8" in items[6].message
    assert read_record(items[0].source, items[0].offset, items[0].length).body == b"not JSON\n"
    assert_storable(items, len(data))


def test_a_line_past_the_limit_is_one_error(tmp_path, monkeypatch):
    monkeypatch.setattr("pagebeam.archives.tables.json_lines.MAX_BYTES", 1000)
    rows = [{"html": "x" * 600_000}, ROWS[0], {"html": "x" * 2000}, ROWS[1]]
    assert outcomes(read(tmp_path / "a", gz(jsonl(rows)))) == ["!limit", "page"] * 2


@pytest.mark.parametrize(
    ("data", "cause"),
    [(json.dumps(ROWS), "JSON array"), (json.dumps(ROWS[0], indent=2), "each row on one line")],
)
def test_other_json_is_refused_with_advice(tmp_path, data, cause):
    [failure] = read(tmp_path / "a.json", data.encode())
    assert cause in failure.message


@pytest.mark.parametrize("kind", [pa.binary(), pa.large_string(), pa.dictionary(pa.int32(), pa.string())])
def test_parquet_columns_of_any_text_or_bytes_type(tmp_path, kind):
    items = read(tmp_path / "a", parquet(pa.table({"html": pa.array(["<p>a", None, ""]).cast(kind)})))
    assert outcomes(items) == ["page", "empty", "empty"]
    assert items[0].body in ("<p>a", b"<p>a")


def test_damage_in_parquet_costs_only_its_row_or_row_group(tmp_path):
    not_text = pa.array([b"\xff", b"<p>a"]).view(pa.string())
    assert outcomes(read(tmp_path / "a", parquet(pa.table({"html": not_text})))) == ["!damaged", "page"]
    data = bytearray(parquet())
    at = pq.read_metadata(io.BytesIO(data)).row_group(1).column(2).dictionary_page_offset
    data[at : at + 40] = b"\xff" * 40
    items = read(tmp_path / "a", data)
    assert values(pages(items)) == EXPECTED[:7] + EXPECTED[14:]
    assert (items[7].reason, items[7].offset, items[7].length) == ("damaged", 7, 7)
    assert outcomes(read(tmp_path / "a", data[:-20])) == ["!damaged"]


@pytest.mark.parametrize("write", [jsonl, parquet])
def test_changed_bytes_raise_nothing(tmp_path, write):
    chance, clean = random.Random(1), write()
    for _ in range(150):
        data = bytearray(clean)
        for _ in range(3):
            data[chance.randrange(len(data))] = chance.randrange(256)
        assert read(tmp_path / "a", data)


@pytest.mark.parametrize("write", [jsonl, parquet])
@settings(max_examples=40)
@given(shares=st.lists(st.floats(0.001, 1), max_size=6))
def test_ranges_give_each_row_once(tmp_path_factory, write, shares):
    whole = read(path := tmp_path_factory.getbasetemp() / write.__name__, data := write())
    cuts = sorted({0, len(data), *(round(share * len(data)) for share in shares)})
    ranges = [Reading(InputFile(str(path)), start, end) for start, end in pairwise(cuts)]
    assert splittable(InputFile(str(path)))
    assert [item for each in ranges for item in each] == whole
    assert [each.started for each in ranges] + [len(data)] == [0] + [each.stopped for each in ranges]


def test_an_unfinished_line_is_left_for_later(tmp_path):
    (path := tmp_path / "a").write_bytes(jsonl()[:-9])
    first = Reading(InputFile(str(path)), growing=True)
    assert values(first) == EXPECTED[:-1]
    path.write_bytes(jsonl())
    assert values(Reading(InputFile(str(path)), first.stopped, exact=True)) == EXPECTED[-1:]


def test_a_large_row_group_is_not_held_whole(tmp_path):
    chance = random.Random(1)
    table = pa.table({"html": [chance.randbytes(20_000) for _ in range(2000)]})
    data = parquet(table, row_group_size=2000, write_batch_size=16, use_dictionary=False)
    before = pa.total_allocated_bytes()
    assert max(pa.total_allocated_bytes() - before for _ in reading(tmp_path, data)) < len(data) / 5
