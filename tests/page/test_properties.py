"""What holds for any page, tried on seeded tag soup."""

import re

from hypothesis import given
from hypothesis import strategies as st

from pagebeam import Page, PagebeamError, PlainTextParser, html, parse_page

URL = "https://example.org/a/"
EXTRAS = ["text", "markdown", "blocks"]
SHOWN = """p div span b a h1 h2 h3 ul ol li dl dd table tr td th caption blockquote pre code br hr img nav header footer
    aside form main article section figure x-menu font"""
UNSEEN = "script style template noscript svg math title select option textarea button ruby rt xmp body frameset"
NAMES = ("", "", "", " class=menu", " id=share", " role=main", " href=x", " href=#", " alt=alt", " start=3", ' a=">="')
HIDING = (" hidden", ' style="display:none"', " class=keep", " class=drop", " \"='\"'", " <")
ODD = (
    " ",
    "\n",
    "&nbsp;",
    "&amp;",
    "&lt;",
    "é",
    "🌊",
    "\u200b",
    "\u3000",
    "¶",
    "```",
    '"',
    "\0",
    "\x01",
    "<!--",
    "-->",
)


@st.composite
def soup(draw, tags=f"{SHOWN} {UNSEEN}", names=NAMES + HIDING, odd=ODD):
    """Markup whose words are w0, w1 and so on."""
    random, parts = draw(st.randoms(use_true_random=True)), []
    for count in range(random.randrange(40)):
        tag = random.choice(tags.split())
        start = f"<{tag}{' href=y' * (tag == 'a')}{random.choice(names)}>"
        word, prose = f"w{count}.", "Tides rise and fall. " * 12
        parts += random.choices((start, f"</{tag}>", word, random.choice(odd), prose), (8, 4, 7, 3, 1))
    return "".join(parts)


options = st.fixed_dictionaries(
    {"chrome": st.sampled_from(["model", "rules", "none"]), "extras": st.just(EXTRAS)},
    optional={"keep": st.just(".keep"), "drop": st.just(".drop")},
)


def words(text):
    return re.findall(r"w\d+\.", text or "")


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
        return re.sub(r"[\s>\0\x01\u200b]", "", text or "")

    assert signs(PlainTextParser().parse(text + link + text).content) == signs(text + link + text)


@given(soup(), options)
def test_the_views_of_a_page_agree(body, options):
    page = parse_page(body, URL, **options)
    content = page.content or ""
    assert words(content) == words(" ".join(block.text for block in page.blocks if block.in_content))
    assert words(page.text) == words(" ".join(block.text for block in page.blocks))
    assert all(block.text.strip() and block.in_content == (block.region == "content") for block in page.blocks)
    for heading in page.headings:
        assert heading.in_content == (heading.content_offset is not None)
        if heading.in_content:
            assert content[: heading.content_offset][-1:] in ("", "\n")
            rest = content[heading.content_offset :].lstrip("> ")
            if len(re.findall(r"<(?:h\d|pre|xmp)", body)) == 1:
                assert rest.partition("\n")[0] == f"{'#' * heading.level} {heading.text}"
            else:  # the heading may lie inside another, or in code
                assert rest.startswith(("#", "```")) and set(words(heading.text)) <= set(words(rest))
    for link in page.links:
        assert link.in_content == (link.region == "content")
        if link.in_content and link.text != "alt":  # a link around several blocks has the flag of the first
            assert (link.text or "").lstrip("\u200b\u3000\xa0 ").partition(" ")[0] in content
