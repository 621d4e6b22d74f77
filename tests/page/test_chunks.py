"""Chunks: where they are cut, what they are called, and that they lose nothing."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagebeam import Heading, Page, Record, fixtures, parse_page, parse_pages
from pagebeam.archives.reading import Reading
from pagebeam.page.chunks import chunks_of
from pagebeam.storage.listing import list_inputs

URL = "https://example.org/guide"


def chunks(html, size=1000, url=URL):
    return chunks_of(parse_page(html, url, chrome="rules"), size)


def assert_cover(page, size):
    content, end = page.content or "", 0
    for chunk in chunks_of(page, size):
        assert chunk.content_offset >= end and not content[end : chunk.content_offset].strip()
        end = chunk.content_offset + len(chunk.text)
        assert chunk.text == content[chunk.content_offset : end] == chunk.text.strip()
        assert 0 < len(chunk.text) <= size
    assert not content[end:].strip()


def test_each_section_has_its_path_and_the_nearest_anchor():
    found = chunks(
        "<title>Guide</title><p>Intro<h1>Guide</h1><p>a<h2 id=sail>Sail</h2><p>b<h3>Reef</h3><p>c"
        "<aside><h2 id=ad>Buy</h2></aside><p>d<h2>Row</h2><p>e"
    )
    assert [(chunk.url, chunk.heading_path, chunk.text) for chunk in found] == [
        (URL, [], "Intro"),
        (URL, ["Guide"], "# Guide\n\na"),
        (f"{URL}#sail", ["Guide", "Sail"], "## Sail\n\nb"),
        (f"{URL}#sail", ["Guide", "Sail", "Reef"], "### Reef\n\nc\n\nd"),
        (URL, ["Guide", "Row"], "## Row\n\ne"),
    ]
    assert {chunk.title for chunk in found} == {"Guide"}


def test_a_bare_heading_goes_with_a_lower_one_but_not_with_its_equal():
    assert [(chunk.heading_path, chunk.text) for chunk in chunks("<h1>A</h1><h2>B</h2><p>b<h2>C</h2><h2>D</h2>d")] == [
        (["A", "B"], "# A\n\n## B\n\nb"),
        (["A", "C"], "## C"),
        (["A", "D"], "## D\n\nd"),
    ]


@pytest.mark.parametrize(
    ("html", "size", "texts"),
    [
        ("<p>One.<p>Two.<p>Three. Four.", 20, ["One.\n\nTwo.", "Three. Four."]),
        ("<p>Exactly.<p>More", 8, ["Exactly.", "More"]),
        ("<ul><li>a. A<li>b. B<li>c. C</ul>", 18, ["- a. A\n- b. B", "- c. C"]),
        ('<p>He said "Go." She went far away.', 25, ['He said "Go."', "She went far away."]),
        ("<p>Stop. Take e.g. the boat", 22, ["Stop.", "Take e.g. the boat"]),
        ("<h2>Head</h2><p>First one. Second one.", 24, ["## Head\n\nFirst one.", "Second one."]),
        ("<p>one two three four", 9, ["one two", "three", "four"]),
        ("<p>潮が満ちる。「船が出る。」風が吹く。", 14, ["潮が満ちる。「船が出る。」", "風が吹く。"]),
        ("<p>潮が満ちて、船が出る", 8, ["潮が満ちて、", "船が出る"]),
        ("<p>abcdefgh", 3, ["abc", "def", "gh"]),
        ("<p>abe\u0301cd", 3, ["ab", "e\u0301c", "d"]),
        ("<pre># not a heading\nx = 1</pre>", 99, ["```\n# not a heading\nx = 1\n```"]),
        ("<nav>Home</nav>", 99, []),
    ],
)
def test_cuts(html, size, texts):
    assert [chunk.text for chunk in chunks(html, size)] == texts


@pytest.mark.parametrize(
    ("url", "anchor", "wanted"),
    [
        (f"{URL}?a=1#old", "new", f"{URL}?a=1#new"),
        (URL, "é <b>:c", f"{URL}#%C3%A9%20%3Cb%3E:c"),
        (None, "new", None),
    ],
)
def test_the_anchor_is_written_as_a_browser_writes_it(url, anchor, wanted):
    assert chunks(f'<h1 id="{anchor}">A</h1><p>b', url=url)[0].url == wanted


def test_huge_labels_are_not_repeated_whole():
    word = "w" * 10_000
    page = Page(url=URL, title=word, content=f"# {word}", headings=[Heading(1, word, True, word, 0)])
    assert {(chunk.url, len(chunk.title), len(chunk.heading_path[0])) for chunk in chunks_of(page)} == {(URL, 300, 300)}


def test_headings_of_a_users_parser_are_found_in_its_content():
    page = Page(content="Rig\nRope.\nKnots\nBowline.", headings=[Heading(1, "Rig"), Heading(2, "Knots")])
    assert [(chunk.heading_path, chunk.text) for chunk in chunks_of(page)] == [
        (["Rig"], "Rig\nRope."),
        (["Rig", "Knots"], "Knots\nBowline."),
    ]


def test_a_term_stays_with_its_description_and_gives_its_anchor():
    found = chunks(
        "<h1 id=top>Pumps</h1><p>All of the calls.<dl><dt id=start>start()<dt>go()<dd><p>Starts it.<p>Waits for it."
        "<dt><a name=stop></a>stop()<dd>Stops the pump. It takes a while to come to rest.</dl>"
        "<p>That is all there is to it.",
        45,
    )
    assert [(chunk.url.partition("#")[2], chunk.text) for chunk in found] == [
        ("top", "# Pumps\n\nAll of the calls."),
        ("start", "start()\n\ngo()\n\nStarts it.\n\nWaits for it."),
        ("stop", "stop()\n\nStops the pump."),
        ("stop", "It takes a while to come to rest."),
        ("top", "That is all there is to it."),
    ]


def test_a_wrapper_gives_its_anchor_only_to_what_it_holds():
    found = chunks("<div id=s><h2>Rig</h2><p>First part.<div id=note><p>Mind the boom.</div><p>Last part.</div>", 20)
    assert [chunk.url.partition("#")[2] for chunk in found] == ["s", "note", "s"]


@pytest.mark.parametrize(("cell", "header"), [("th", "Day | Tide"), ("td", None)])
def test_a_chunk_in_a_table_has_its_header(cell, header):
    found = chunks(
        f"<table><tr><{cell}>Day<{cell}>Tide<tr><td>Mon<td>noon<tr><td>Tue<td>one</table><p>After all that.", 22
    )
    assert [(chunk.starts_in, chunk.table_header) for chunk in found] == [(None, None), ("table", header), (None, None)]


def test_code_and_tables_are_found_in_a_users_content():
    page = Page(content="```py\nrise = 1\nfall = 2\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\nThat was it.")
    assert [(chunk.starts_in, chunk.table_header) for chunk in chunks_of(page, 20)] == [
        (None, None),
        ("code", None),
        (None, None),
        ("table", "| a | b |\n|---|---|"),
        (None, None),
    ]


def test_a_size_below_one_is_refused():
    with pytest.raises(ValueError, match="size"):
        chunks("<p>a", 0)


@pytest.mark.parametrize("size", [1, 7, 80, 1000])
def test_chunks_cover_a_whole_page(size):
    assert_cover(parse_page(fixtures.article_html(), URL), size)


@given(
    st.text("ab #.\n。、\u0301\u200b\xa0🌊", max_size=60),
    st.lists(st.tuples(st.integers(1, 6), st.text("ab ", max_size=3), st.none() | st.integers(-5, 70)), max_size=5),
    st.integers(1, 20),
)
def test_chunks_cover_any_content_whatever_its_headings_claim(content, headings, size):
    assert_cover(Page(content=content, headings=[Heading(n, text, True, None, at) for n, text, at in headings]), size)


def test_chunks_cover_real_pages(shared):
    file = list_inputs([str(shared / "corpora" / "readability" / "*.warc.gz")])[0]
    records = [item for item in Reading(file) if isinstance(item, Record)]
    assert records
    for page in parse_pages((record.body, record.url) for record in records):
        assert_cover(page, 300)
