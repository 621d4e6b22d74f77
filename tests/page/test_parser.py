"""`parse_page` and `parse_pages`, as a user calls them."""

import dataclasses
import itertools
import pickle
from datetime import UTC, date, datetime

import pytest

from pagebeam import CharsetError, LimitError, SelectorError, fixtures, parse_page, parse_pages
from pagebeam.limits import MAX_BYTES

URL = "https://harbour.example/guides/tide-tables?from=feed"


def test_a_small_page_of_documentation():
    page = parse_page(
        '<title>API Guide</title><meta name="description" content="Reference docs">'
        '<nav><a href="/auth">Auth guide</a></nav><main><h1>API</h1><p>Use tokens.</p></main>',
        "https://docs.example.com/api",
    )
    assert page.url == page.canonical_url == "https://docs.example.com/api"
    assert (page.title, page.description, page.content) == ("API Guide", "Reference docs", "# API\n\nUse tokens.")
    assert [(heading.level, heading.text) for heading in page.headings] == [(1, "API")]
    assert [(link.href, link.text, link.in_content) for link in page.links] == [("/auth", "Auth guide", False)]
    assert (page.authors, page.og_type, page.published) == ([], None, None)


@pytest.mark.parametrize("chrome", ["model", "rules"])
def test_the_shipped_article(chrome):
    page = parse_page(fixtures.article_html(), URL, chrome=chrome)
    assert (page.title, page.site_name, page.og_type) == ("How to read a tide table", "Harbour Notes", "article")
    assert (page.canonical_url, page.host) == ("https://harbour.example/guides/tide-tables", "harbour.example")
    assert (page.authors, page.language, page.robots) == (["Ida Marsh", "Zoé Brun"], "en", ["index", "noarchive"])
    assert (page.published, page.modified) == (date(2024, 3, 4), date(2024, 4, 2))
    assert page.published_at == datetime(2024, 3, 5, 4, 30, tzinfo=UTC)
    assert [(heading.level, heading.anchor, heading.in_content) for heading in page.headings] == [
        (1, None, True),
        (2, "columns", True),
        (2, "twelfths", True),
        (3, "code", True),
        (2, "share-your-readings", True),
        (2, None, False),
    ]
    assert {link.region for link in page.links} == {"content", "nav", "header", "footer", "aside", "form", "other"}
    link = next(link for link in page.links if link.host == "gauges.example")
    assert (link.text, link.rel, link.in_content) == ("Send us what you see", ["nofollow", "noopener"], True)
    assert page.content.startswith("# How to read a tide table\n\n")
    for kept in (
        "time & height",
        "\nLow | 00:05 | 0.6 m\n",
        "\n  - The last",
        "\n    twelfths = ",
        "横浜.",
        "\n> The w",
    ):
        assert kept in page.content
    for dropped in ("cookies", "Moorings", "Home", "hidden", "A wave", "¶", "by mail", "template", "©", "JavaScript"):
        assert dropped not in page.content


def test_extras_are_filled_only_on_request():
    body = "<nav>Home</nav><p>Café <b>open</b>"
    page = parse_page(body)
    assert (page.text, page.markdown, page.html, page.blocks) == (None, None, None, ())
    page = parse_page(body.encode(), extras=["text", "markdown", "html", "blocks"])
    assert (page.text, page.markdown, page.html) == ("Home\n\nCafé open", "Café **open**", body)
    assert [(block.text, block.in_content) for block in page.blocks] == [("Home", False), ("Café open", True)]


def test_fields_hold_text_or_attributes_from_anywhere_on_the_page():
    body = (
        '<meta name=sku content=7><nav><a href="a@b">Home</a></nav><p class=price>4 <b>€</b><p class=price>5 €<a>x</a>'
    )
    select = {
        "price": "p:first-of-type",
        "sku": "meta[name=sku]@CONTENT",
        "to": "a@href",
        "by": '[href="a@b"]',
        "no": "q",
    }
    fields = parse_page(body, select=select, drop=".price").fields
    assert fields == {"price": ["4 €"], "sku": ["7"], "to": ["a@b"], "by": ["Home"], "no": []}


def test_a_higher_threshold_keeps_less():
    lenient, strict = (parse_page(fixtures.article_html(), threshold=p).content for p in (0.01, 0.97))
    assert len(strict) < len(lenient)


@pytest.mark.parametrize("body", ["", b"", " \n", "<html></html>", "<!-- a -->"])
def test_an_empty_page_has_nulls(body):
    page = parse_page(body)
    assert (page.content, page.title, page.language, page.canonical_url, page.host) == (None,) * 5
    assert not page.links and not page.headings


def test_a_page_is_frozen_and_travels():
    page = parse_page(fixtures.article_html(), URL, extras=["blocks"])
    assert pickle.loads(pickle.dumps(page)) == page
    assert page.links[-2:] == list(page.links)[-2:]
    with pytest.raises(dataclasses.FrozenInstanceError):
        page.title = "Other"


def test_bytes_are_decoded_by_the_callers_label_or_else_the_pages():
    body = "<meta charset=koi8-r><p>Прилив".encode("koi8-r")
    page = parse_page(body)
    assert (page.content, page.charset, page.charset_source) == ("Прилив", "koi8-r", "meta")
    assert parse_page(body, encoding="latin1").content == "Прилив".encode("koi8-r").decode("cp1252")


@pytest.mark.parametrize(
    ("stated", "text", "language"),
    [
        ("en", "Die Fähre legt heute wegen des Sturms eine Stunde später ab.", "de"),
        ("", "Le bateau partira demain matin avec une heure de retard.", "fr"),
        ("", "明日の朝、連絡船は一時間遅れて出港します。", "ja"),
        ("", "Паром отправится завтра утром на час позже.", "ru"),
        ("pt-BR", "12:30", "pt"),
        ("", "12:30", None),
    ],
)
def test_the_language_is_that_of_the_content(stated, text, language):
    menu = "<nav>Read the latest news and weather from the harbour, or write to the editors of this page.</nav>"
    assert parse_page(f'<html lang="{stated}">{menu}<p>{text}').language == language


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"chrome": "all"}, ValueError),
        ({"threshold": 1}, ValueError),
        ({"extras": ["links"]}, ValueError),
        ({"colour": "red"}, TypeError),
        ({"drop": "p["}, SelectorError),
        ({"select": {"a": "p[@b"}}, SelectorError),
        ({"sites": {"other.example": {"keep": ">"}}}, SelectorError),
        ({"encoding": "klingon"}, CharsetError),
    ],
)
def test_a_wrong_option_is_refused(options, error):
    with pytest.raises(error):
        parse_page(b"<p>a", **options)


@pytest.mark.parametrize(("wrapper", "tag"), [("div", "div"), ("svg", "g"), ("template", "div")])
def test_nesting_has_an_exact_limit(wrapper, tag):
    def nested(levels):  # html and body are the first two
        return f"<p>a</p><{wrapper}>" + f"<{tag}>" * (levels - 3)

    assert parse_page(nested(1024)).content == "a"
    with pytest.raises(LimitError):
        parse_page(nested(1025))


@pytest.mark.parametrize("media_type", [None, "text/plain"])
def test_size_has_a_limit(media_type):
    with pytest.raises(LimitError):
        parse_page(bytes(MAX_BYTES + 1), media_type=media_type)


def test_many_pages_are_read_lazily():
    endless = ((f"<p>Page {number} {'x' * 100_000}", None) for number in itertools.count())
    assert [page.content.split()[1] for page in itertools.islice(parse_pages(endless), 40)] == [*map(str, range(40))]


def test_a_page_that_fails_raises_in_its_turn():
    pages = parse_pages([("<p>a", None), ("<div>" * 2000, None), ("<p>b", None)])
    assert next(pages).content == "a"
    with pytest.raises(LimitError):
        next(pages)


@pytest.mark.parametrize("endless", ["<template><plaintext></plaintext><o", "<script><!--<script>"])
def test_raw_text_in_the_head_that_never_ends_leaves_an_empty_page(endless):
    page = parse_page(f"<title>Tides</title>{endless}")
    assert (page.title, page.content) == ("Tides", None)


def test_plaintext_in_an_unseen_element_stays_unseen():
    assert parse_page("<p>Tides</p><option><plaintext></plaintext></option>&am\u3000").content == "Tides"
