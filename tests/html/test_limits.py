import gzip

import pytest
from warcio.archiveiterator import ArchiveIterator

from pagebeam import LimitError, html, parse_page
from pagebeam.limits import MAX_BYTES, MAX_DEPTH

FUNCTIONS = [html.parse, html.text, html.serialize, html.to_markdown, lambda src: html.select(src, "body *")]


def numbered(pattern, count):
    return "".join(pattern.format(number) for number in range(count))


STALLING = {
    "nested blocks": ("<div>" * 100_000, "nested"),
    "nested and closed": ("<div>" * 100_000 + "</div>" * 100_000, "nested"),
    "nested past stray end tags": ("<div></span>" * 100_000, "nested"),
    "nested with text": ("<div>Some words that stand between one tag and the next." * 30_000, "nested"),
    "nested in capitals": ("<DIV class=a><p>x</p>" * 50_000, "nested"),
    "nested lists": ("<ul><li>" * 50_000, "nested"),
    "nested tables": ("<table><tr><td>" * 30_000, "nested"),
    "nested templates": ("<template>" * 100_000, "nested"),
    "nested in svg": ("<svg>" + "<g>" * 100_000, "nested"),
    "nested readings": ("<ruby><rt>" * 30_000, "nested"),
    "unclosed fonts": (numbered("<font size={}>x", 30_000), "nested"),
    "attributes": ("<p" + numbered(" a{}=1", 50_000) + ">", "attributes"),
    "attributes that hold >": ("<p" + numbered(' a{}=">"', 50_000) + ">", "attributes"),
    "attributes of many bodies": (numbered("<body a{}>", 50_000), "attributes"),
    "reopened": ("<p>" + numbered("<b id={}>", 1000) + "<p>x" * 4500, "left open"),
    "reopened in prose": (f"<p>{numbered('<b id={}>', 900)}</p>" + f"<p>{'word ' * 20}</p>" * 1500, "left open"),
    "a long link reopened": (f"<p><a href={'x' * 100_000}>" + "<p>x</p>" * 5000, "left open"),
    "stray text in a table": ("<table>" + "some words<tr>" * 50_000, "outside its cells"),
}
UNTIDY = {
    "selected options": "<select>" + "<option selected>x" * 30_000 + "</select>",
    "unclosed paragraphs": "<p>x" * 25_000,
    "unclosed items": "<ul>" + "<li><a href=/>x" * 5000,
    "unclosed cells": "<table>" + "<tr><td><font size=1>x<td><b>y" * 5000 + "</table>",
    "one font never closed": "<font size=2>" + "<p>x" * 10_000,
    "self-closed svg": "<svg>" + "<path d='M0 0'/>" * 10_000 + "</svg>",
    "tags in a script": "<script>" + "'<div>'," * 30_000 + "</script>",
    "tags in a comment": "<!--" + "<div>" * 30_000 + "-->",
    "code that looks like a tag": "<script>for(;i<n" + numbered(" && a{}", 30_000) + ";);</script>",
    "many documents in one": "<html lang=en><body class=a>x" * 3000,
    "a long attribute": f"<img src='data:{'A ' * 200_000}'>",
}


@pytest.mark.parametrize("name", STALLING)
def test_markup_that_would_stall_the_parser_is_refused_before_the_parse(name):
    markup, reason = STALLING[name]
    with pytest.raises(LimitError, match=reason):
        html.Document(markup)
    with pytest.raises(LimitError, match=reason):
        parse_page(markup, keep="main")
    if name in ("attributes", "attributes that hold >"):  # with no selector to read them, they are cut before the parse
        assert parse_page(markup + "<p>end").content.endswith("end")
    else:
        with pytest.raises(LimitError, match=reason):
            parse_page(markup)


def test_a_page_of_too_many_elements_is_refused():
    with pytest.raises(LimitError, match="1,000,000 elements"):
        parse_page("<br>" * 1_000_001)


@pytest.mark.parametrize("name", UNTIDY)
def test_markup_that_only_looks_like_it_is_read(name):
    assert html.text(UNTIDY[name] + "<p>end").endswith("end")


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("tag", ["div", "b", "blockquote", "ul", "pre", "x-y"])
def test_every_function_works_at_a_thousand_levels(function, tag):
    result = function(f"<{tag}>" * 1000 + "deep")
    while not isinstance(result, str):
        result = result[-1] if isinstance(result, list) else result["children"]
    assert "deep" in result


@pytest.mark.parametrize("function", [*FUNCTIONS, parse_page])
@pytest.mark.parametrize(
    ("outer", "levels", "tag"),
    [("", 0, "div"), ("<svg>", 1, "g"), ("<template>", 1, "div"), ("<div>" * 600 + "<template>", 601, "div")],
    ids=["html", "svg", "template", "deep template"],
)
def test_the_limit_on_nesting_is_exact(function, outer, levels, tag):
    def page(depth):
        count = depth - levels - 2
        return "<body>" + outer + f"<{tag}>" * count + "x" + f"</{tag}>" * count

    function(page(MAX_DEPTH))
    with pytest.raises(LimitError, match="1,024 levels"):
        function(page(MAX_DEPTH + 1))


@pytest.mark.parametrize("function", [html.open, html.decode_entities, html.from_markdown])
def test_the_limit_on_size(function):
    with pytest.raises(LimitError, match="64 MiB"):
        function("a" * (MAX_BYTES + 1))


def test_the_size_of_a_string_is_counted_in_bytes():
    with pytest.raises(LimitError, match="64 MiB"):
        html.open("é" * (MAX_BYTES // 2 + 1))


def test_no_real_page_is_refused(shared):
    pages = 0
    for path in shared.glob("corpora/*/*.warc.gz"):
        with gzip.open(path) as stream:
            for record in ArchiveIterator(stream):
                pages += record.rec_type == "response" and html.open(record.content_stream().read()).tree is not None
    assert pages > 2000


@pytest.mark.parametrize(
    "row", ["<li><a href=/x>Link</a></li>", "<p>Some <b>words</b><br></p>", "<div><img src=a><A>x</a></DIV>"]
)
def test_a_large_tidy_page_is_spared_the_rehearsal(row, monkeypatch):
    rehearsed = []
    monkeypatch.setattr("pagebeam.html.limits.prescan.rehearse", lambda markup, _: rehearsed.append(len(markup)))
    html.open(row * 300_000)
    assert rehearsed == []
