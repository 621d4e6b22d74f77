"""What holds for any page, tried on seeded tag soup."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from pagebeam import Page, PagebeamError, PlainTextParser, html, parse_page
from pagebeam.page.urls import Base
from tests.page.soup import NAMES, ODD, SHOWN, assert_views_agree, make_soup, words

URL = "https://example.org/a/"
EXTRAS = ["text", "markdown", "blocks"]


def soup(*arguments):
    return st.randoms(use_true_random=True).map(lambda random: make_soup(random, *arguments))


options = st.fixed_dictionaries(
    {"chrome": st.sampled_from(["model", "rules", "none"]), "extras": st.just(EXTRAS)},
    optional={"keep": st.just(".keep"), "drop": st.just(".drop")},
)


@given(
    st.binary() | st.text(st.characters()), st.none() | st.text(st.characters()), st.sampled_from([None, "text/plain"])
)
def test_any_input_gives_a_page_or_a_named_error(body, url, media_type):
    try:
        assert isinstance(parse_page(body, url, media_type=media_type, extras=EXTRAS), Page)
    except PagebeamError as error:
        assert str(error)


@given(soup(SHOWN, NAMES, ODD[:-2]))
def test_without_chrome_no_word_is_lost_or_moved(body):
    page = parse_page(body, chrome="none", extras=EXTRAS)
    assert words(page.content) == words(html.text(body))
    assert page.text == page.content


@given(st.text(" \t\r\n>w.<&;/:" + "".join(ODD)), st.sampled_from(["", "https://", " www."]))
def test_plain_text_loses_no_sign_but_quote_marks(text, link):
    def signs(text):
        return re.sub(r"[\s>\0\x01\u200b\xad]", "", text or "")

    assert signs(PlainTextParser().parse(text + link + text).content) == signs(text + link + text)


@given(soup(), options)
def test_the_views_of_a_page_agree(body, options):
    page = parse_page(body, URL, **options)
    content = page.content or ""
    assert_views_agree(page)
    for heading in page.headings:
        if heading.in_content:
            assert content[: heading.content_offset][-1:] in ("", "\n")
            rest = content[heading.content_offset :].lstrip("> ")
            if len(re.findall(r"<(?:h\d|pre|xmp)", body)) == 1:
                assert rest.partition("\n")[0] == f"{'#' * heading.level} {heading.text}"
            else:  # the heading may lie inside another, or in code
                assert rest.startswith(("#", "```")) and set(words(heading.text)) <= set(words(rest))
    for link in page.links:
        if link.in_content and link.text != "alt":  # a link around several blocks has the flag of the first
            assert (link.text or "").lstrip("\u200b\u3000\xa0 ").partition(" ")[0] in content


@settings(max_examples=300)
@given(soup())
def test_trimming_changes_no_text(body):
    trimmed, whole = (parse_page(body, URL, chrome="none", select=select) for select in ({}, {"title": "title"}))
    assert (trimmed.content, trimmed.title, trimmed.headings) == (whole.content, whole.title, whole.headings)
    assert [link for link in trimmed.links if link.text] == [link for link in whole.links if link.text]


CELLS = st.sampled_from(
    ["<td>a", "<th>b", "<td>", "<td colspan=2>c", "<td rowspan=2>d", "<td><p>e<p>f", "<td><h2>g</h2>"]
)
TABLES = st.lists(st.lists(CELLS, max_size=4).map("".join), max_size=4).map(
    lambda rows: f"<table><tr>{'<tr>'.join(rows)}</table>"
)
ITEMS = st.lists(st.sampled_from(["<li>h", "<li value=7>i", "<li hidden>x", "<li><button>j</button>"]), max_size=4)
LISTS = st.builds("<ol{}>{}</ol>".format, st.sampled_from(["", " start=3", " reversed"]), ITEMS.map("".join))
FORMULAS = st.sampled_from(
    ["<p><math><mfrac><mn>7</mn><mn>8</mn></mfrac></math>", "<p>2<sup>32</sup>", "<p><img class=tex alt=x>"]
)


@given(TABLES | LISTS | FORMULAS)
def test_the_toolkit_follows_the_same_policy(body):
    page = parse_page(body, chrome="none", extras=["markdown"])
    assert html.text(body).split() == (page.content or "").replace("#", "").split()
    assert html.to_markdown(body) == (page.markdown or "")


URL_PARTS = ["http:", "x:", "file:", "mailto:", "//", "/", "a.b", "é", "[::1]", ":", "81", "@", "?", "#", "\\", "%40"]


@given(st.lists(st.lists(st.sampled_from(URL_PARTS), max_size=7).map("".join), max_size=20))
def test_a_link_has_the_host_of_its_url(hrefs):
    for link in parse_page("".join(f'<a href="{href}">a</a>' for href in hrefs), URL).links:
        assert link.host == Base(link.url).host
