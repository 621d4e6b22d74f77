from hypothesis import given
from hypothesis import strategies as st

from pagebeam import Heading, Image, Link, Page, Record
from pagebeam.archives.headers import Headers
from pagebeam.schemas.arrow import record_batches
from pagebeam.schemas.rows import Batch, PageRow, page_id
from pagebeam.schemas.tables import chosen_tables


def rows_of(*pages):
    batch = Batch(12, [PageRow(str(i), Record(b""), page) for i, page in enumerate(pages)])
    batches = record_batches(chosen_tables(["chunks", "fields"]), batch)
    return {table.name: batch.to_pylist() for table, batch in batches.items()}


def test_absent_values_are_null_and_absent_lists_are_empty():
    rows = rows_of(Page(title="", content=""))
    assert list(rows) == ["pages"]
    [row] = rows["pages"]
    assert [row[name] for name in ("title", "content", "content_hash", "authors", "fields")] == [None] * 3 + [[]] * 2


def test_equal_content_has_an_equal_hash():
    one, same, other = (row["content_hash"] for row in rows_of(*(Page(content=text) for text in "aab"))["pages"])
    assert one == same != other


def test_a_lone_surrogate_sinks_no_row():
    rows = rows_of(Page(title="a\ud800", authors=["\udc00"], links=[Link("\ud800")], fields={"f": ["\ud800"]}))
    assert (rows["pages"][0]["title"], rows["links"][0]["href"]) == ("a\\ud800", "\\ud800")


@given(st.lists(st.integers(0, 4), min_size=1, max_size=6))
def test_rows_are_numbered_within_their_page(sizes):
    pages = [Page(links=[Link(f"{i} {n}") for n in range(size)]) for i, size in enumerate(sizes)]
    links = rows_of(*pages).get("links", [])
    assert [f"{row['page_id']} {row['position']}" for row in links] == [link.href for p in pages for link in p.links]


def test_chunks_are_cut_to_the_size():
    page = Page(
        url="https://example.org/", content="# Tides\n\nThey rise.", headings=[Heading(1, "Tides", True, "t", 0)]
    )
    chunks = rows_of(page)["chunks"]
    assert all(len(row["text"]) <= 12 and page.content.startswith(row["text"], row["content_offset"]) for row in chunks)
    assert (chunks[-1]["url"], chunks[-1]["heading_path"]) == ("https://example.org/#t", ["Tides"])


def test_records_differ_in_id_by_their_place_or_else_their_body():
    records = [
        Record(b"a"),
        Record(b"b"),
        Record(b"a", "https://example.org/"),
        Record(b"a", source="db"),
        Record(b"b", source="db"),
        Record(b"a", source="db", index=1),
        Record(b"a", source="db", offset=0),
        Record(b"a", source="db", offset=1),
    ]
    assert len({page_id(record, record.source) for record in records}) == len(records)


def test_headers_json_ld_and_images_become_rows():
    page = Page(json_ld=["{}"], images=[Image("https://example.org/a.png", in_content=False)])
    batch = Batch(pages=[PageRow("1", Record(b"", headers=Headers(b"Server: tide\r\nSet-Cookie: a=1\r\n")), page)])
    batches = record_batches(chosen_tables(["headers", "json_ld", "images"]), batch)
    [row], [image] = (batch.to_pylist() for batch in batches.values())
    assert (row["headers"], row["json_ld"]) == ([{"name": "Server", "value": "tide"}], ["{}"])
    assert list(image.values()) == ["1", 0, "https://example.org/a.png", None, None, False]
