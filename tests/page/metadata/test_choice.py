"""Whole pages in, metadata out."""

import json
from dataclasses import fields
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagebeam import Metadata, parse_page, parse_pages

URL = "https://www.estuarypost.example/news/ferry"
TITLE = "Island ferry returns after a winter of repairs"
H1 = f"<h1>{TITLE}</h1>"
TEXT = f"<p>{'The ferry carried its first passengers of the season on a calm grey morning. ' * 3}</p>" * 3
NORA, DAY = ["Nora Quill"], date(2021, 3, 14)
COMMENT = '<div itemscope itemtype="https://schema.org/Comment">{} Good news.</div>'.format


def meta(name, value, attribute="name"):
    return f'<meta {attribute}="{name}" content="{value}">'


def script(data):
    return f'<script type="application/ld+json">{data if isinstance(data, str) else json.dumps(data)}</script>'


def article(**properties):
    return {"@type": "NewsArticle", **properties}


def source(head="", top=H1, end="", before=""):
    return f'<html lang="en-GB"><head>{head}</head><body>{before}<article>{top}{TEXT}</article>{end}'


POSTER = '<div><div>{}</div><div><a href="/users/1/x">{}</a></div></div>'.format
CASES = {
    "who edited a question is not who asked it": (
        source(top=H1 + POSTER("edited Jul 5, 2020", "Toby Ashby") + POSTER("asked Feb 4, 2014", "Nora Quill")),
        {"authors": NORA},
    ),
    "a first name that is a German label": (
        source(top=f"{H1}<p class=author>Von Miller</p>"),
        {"authors": ["Von Miller"]},
    ),
    "the site's name above the headline": (
        source(
            "<title>mod_pump - Pump Server Version 2</title>", "<p>Pump Server Version 2<h1>The Module mod_pump</h1>"
        ),
        {"title": "The Module mod_pump"},
    ),
    "robots rules parted by spaces": (
        source(meta("robots", "max-snippet: -1 max-image-preview: large")),
        {"robots": ["max-snippet:-1", "max-image-preview:large"]},
    ),
    "a description cut before its end tag": (source(meta("description", "<p>Some text")), {"description": "Some text"}),
    "a description cut inside a tag": (
        source(meta("description", "<p>Some <a href='/te")),
        {"description": "Some"},
    ),
    "a description about a tag": (source(meta("description", "<p> starts text")), {"description": "<p> starts text"}),
    "the host names the site": (source(f"<title>{TITLE} - Estuary Post</title>", ""), {"title": TITLE}),
    "the host spells the site without its accents": (
        source("<title>Tides « Éstuary Pöst</title>", ""),
        {"title": "Tides"},
    ),
    "the site comes first": (source(f"<title>Estuary Post » {TITLE}</title>", ""), {"title": TITLE}),
    "a dash of the title's own": (
        source("<title>Ferry is back - and it is on time</title>", ""),
        {"title": "Ferry is back - and it is on time"},
    ),
    "the only h1 is the site's": (
        source(
            f"<title>Slack Water » {TITLE}</title>", f"<h2>{TITLE}</h2>", before="<h1><a href=/>Slack Water</a></h1>"
        ),
        {"title": TITLE},
    ),
    "an editor's title": (source("<title>Untitled Document</title>"), {"title": TITLE}),
    "a title about a tag": (source("<title>The &lt;p> element</title>", ""), {"title": "The <p> element"}),
    "a score": (source("<title>Harbour Rovers 2 - 1 Town</title>", ""), {"title": "Harbour Rovers 2 - 1 Town"}),
    "an account after a verb": (source(top=f"{H1}<p>Submitted by nquill on Sunday"), {"authors": ["nquill"]}),
    "a section before the author": (source(top=f"{H1}<p>Posted in News by Nora Quill"), {"authors": NORA}),
    "a source before the author": (source(top=f"{H1}<p>来源：港口日报 作者：王小明"), {"authors": ["王小明"]}),
    "an author who is the publisher": (
        source(script(article(author={"@id": "#nora"}, publisher={"@id": "#nora", "name": "Nora Quill"}))),
        {"authors": NORA},
    ),
    "a cited author": (source(meta("citation_author", "Ruiz Soler, Ana Luz")), {"authors": ["Ana Luz Ruiz Soler"]}),
    "a name that holds 'born'": (source(top=f"{H1}<p>By Ann Osborne, 14 March 2021"), {"published": DAY}),
    "a closing date": (source(top=f"{H1}<p>Closing date: 14 March 2021"), {"published": None}),
    "a month in Turkish capitals": (source(top=f"{H1}<p>4 ARALIK 2021"), {"published": date(2021, 12, 4)}),
    "robots apart by spaces": (
        source(meta("robots", "noindex max-snippet:-1, unavailable_after: 4 Jun 2030")),
        {"robots": ["noindex", "max-snippet:-1", "unavailable_after:4 jun 2030"]},
    ),
    "a slogan is no title": (source(f"<title>{TITLE}</title>", "<h1>Sail with us</h1>"), {"title": TITLE}),
    "a kicker": (source(meta("og:title", TITLE), f"<h1><b>Transport</b> {TITLE}</h1>"), {"title": TITLE}),
    "two kickers": (source(meta("og:title", f"Boats: {TITLE}"), f"<h1>Transport - {TITLE}</h1>"), {"title": TITLE}),
    "a word of a short title": (source("<title>Tide Tables</title>", "<h1>Tables</h1>"), {"title": "Tide Tables"}),
    "a short title's first part": (source("<title>Tides - Almanac</title>", "<h1>Tides</h1>"), {"title": "Tides"}),
    "a trail from the site to the page": (
        source(f"<title>Notes from the Slack Water » Archive » {TITLE}</title>", ""),
        {"title": TITLE},
    ),
    "a title cut short": (source(meta("og:title", "Island ferry returns after a...")), {"title": TITLE}),
    "the whole title as the site's name": (
        source(meta("og:title", TITLE) + meta("og:site_name", f"{TITLE} | Post") + f"<title>{TITLE} | Post</title>"),
        {"title": TITLE, "site_name": "Post"},
    ),
    "nothing": ("<p>Hello", {"title": None, "authors": [], "published": None, "canonical_url": URL, "robots": []}),
    "letter case": (source('<META NAME="Description" CONTENT=" A &amp;amp; B ">'), {"description": "A & B"}),
    "robots": (
        source(meta("robots", "NOINDEX nofollow") + meta("robots", "noindex, max-snippet: 20")),
        {"robots": ["noindex", "nofollow", "max-snippet:20"]},
    ),
    "a canonical link that is no address": (
        source('<link rel="canonical" href="javascript:void(0)">' + meta("og:url", "/a", "property")),
        {"canonical_url": "https://www.estuarypost.example/a"},
    ),
    "a lone surrogate": (source(script(article(description="Boats \ud83d"))), {"description": "Boats \ufffd"}),
    "an author by reference": (
        source(script({"@graph": [article(author={"@id": "#n"}), {"@id": "#n", "name": "Nora Quill"}]})),
        {"authors": NORA},
    ),
    "a teaser's JSON-LD": (
        source(
            f"<title>{TITLE}</title>"
            + script([article(headline="Tides", author="Gus Pelham"), article(headline=TITLE, author="Nora Quill")])
        ),
        {"authors": NORA, "title": TITLE},
    ),
    "a product's reviews": (
        source(script({"@type": "Product", "review": {"author": "Gus Pelham", "datePublished": "2021-03-14"}})),
        {"authors": [], "published": None},
    ),
    "a byline beats the site": (
        source(meta("author", "Estuary Post"), f"{H1}<p>By Nora Quill</p>"),
        {"authors": NORA},
    ),
    "a byline beats an account": (source(meta("author", "nq7"), f"{H1}<p>von Nora Quill</p>"), {"authors": NORA}),
    "links to profiles": (
        source(top=f'{H1}<p><a href="/author/n">Nora Quill</a> and <a href="/author/t">Toby Ashby</a></p>'),
        {"authors": [*NORA, "Toby Ashby"]},
    ),
    "other credits": (source(top=f"{H1}<p>Photo by Gus Pelham</p><p>Reviewed by Ida Marsh</p>"), {"authors": []}),
    "a byline in Russian": (
        source(top=f"{H1}<p>Автор: Нора Квилл</p><p>14 марта 2021</p>"),
        {"authors": ["Нора Квилл"], "published": DAY},
    ),
    "comments": (
        source(end='<div class="comments"><b class="author">Gus Pelham</b> <time>14 March 2021</time> Good.</div>'),
        {"authors": [], "published": None},
    ),
    "a comment's meta elements": (
        source(end=COMMENT(meta("author", "Gus Pelham", "itemprop") + meta("datePublished", DAY, "itemprop"))),
        {"authors": [], "published": None},
    ),
    "the page's meta element beside a comment": (
        source(
            top=H1 + meta("datePublished", DAY, "itemprop"),
            end=COMMENT('<time itemprop="datePublished" datetime="2021-04-01">April</time>'),
        ),
        {"published": DAY},
    ),
    "today's date in the masthead": (
        source(before='<header><span class="date">14 March 2021</span></header>'),
        {"published": None},
    ),
    "updated, then published": (
        source(top=f"{H1}<p>Updated 2 May 2021 | Published 14 March 2021</p>"),
        {"published": DAY, "modified": date(2021, 5, 2)},
    ),
    "a dateline with only an update": (
        source(top=f"{H1}<p>Last updated: 14 March 2021</p>"),
        {"published": DAY, "modified": DAY},
    ),
    "only a stated update": (source(meta("article:modified_time", DAY)), {"published": None, "modified": DAY}),
    "a dateline opens the text": (source(top=f"{H1}<p>Oslo, 14 March 2021 – {TEXT[3:]}"), {"published": DAY}),
    "a date in a sentence": (source(top=f"{H1}<p>On 14 March 2021 {TEXT[3:]}"), {"published": None}),
    "the language orders day and month": (source(top=f"{H1}<p>04/03/2021</p>"), {"published": date(2021, 3, 4)}),
    "an empty date field": (
        source(script(article(datePublished="0001-01-01T00:00:00Z")) + meta("pubdate", DAY)),
        {"published": DAY},
    ),
}
BROKEN_JSON = [
    '{"@type": "Article", "description": "two\nlines", "author": "Nora Quill"};',
    '//<![CDATA[\n{"@type": "Article", "author": "Nora Quill"}\n//]]>',
    '<!-- {"@type": "Article", /* who */ "author": ["Nora Quill",], "url": "https://a.example/",} -->',
    "{&quot;@type&quot;: &quot;Article&quot;, &quot;author&quot;: &quot;Nora Quill&quot;}",
    '{"@type": "Article", "description": "a "fine" boat", "author": {"@type": "Person", "name": "Nora Quill"}}',
]


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    body, expected = CASES[name]
    page = parse_page(body, URL)
    assert {field: getattr(page, field) for field in expected} == expected


@pytest.mark.parametrize("text", BROKEN_JSON)
def test_broken_json_is_still_read(text):
    assert parse_page(source(script(text))).authors == NORA


@pytest.mark.parametrize(("stated", "day"), [("2021-03-15T02:00:00Z", 14), ("2021-03-15T02:00:00+01:00", 15), ("", 14)])
def test_the_url_has_the_day_of_the_sites_zone(stated, day):
    page = parse_page(source(meta("article:published_time", stated)), "https://example.org/2021/03/14/ferry")
    assert page.published == date(2021, 3, day)


def metadata(page):
    return [getattr(page, field.name) for field in fields(Metadata)]


@settings(max_examples=8)
@given(st.permutations([body for body, _ in CASES.values()] + ["", "<time datetime=2021-03-14></time>", "<p>By"]))
def test_no_page_depends_on_its_batch(bodies):
    together = parse_pages((body, URL) for body in bodies)
    assert list(map(metadata, together)) == [metadata(parse_page(body, URL)) for body in bodies]


KEYS = st.sampled_from(["@type", "@id", "@graph", "author", "name", "headline", "datePublished", "publisher"])
LEAVES = st.sampled_from(["Article", "WebSite", "", " | ", "\ud800", "By", ",", None, 7]) | st.text(max_size=8)
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=12)


@given(st.dictionaries(KEYS, VALUES))
def test_any_json_gives_clean_text_or_none(properties):
    page = parse_page(source(script(article(**properties)), ""))
    for text in (page.title, page.site_name, *page.authors):
        assert text is None or (text and text == text.encode().decode().strip())
