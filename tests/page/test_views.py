"""Words, images, JSON-LD, plain links, the refresh link and the language."""

import json

import pytest

from pagebeam import Image, parse_page

URL = "https://example.org/"
GERMAN = "Der Zug fährt heute eine Stunde später ab, weil die Brücke gesperrt ist."


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("", 0),
        ("<h1>A b</h1><ul><li>it's — well-known", 4),
        ("10\xa0km", 2),
        ("潮がiPad。", 3),
        ("한국 어 😀", 2),
        ("ภาษาไทย", 2),
    ],
)
def test_words(body, words):
    assert parse_page(body, chrome="rules").words == words


@pytest.mark.parametrize(
    ("body", "image"),
    [
        ('<img src="data:image/gif;base64,R0" alt=" A  boat ">', Image(None, "A boat")),
        ("<img src=blank.gif data-lazy-src=a.jpg>", Image(f"{URL}a.jpg")),
        ("<img src=a.jpg data-lazy=true>", Image(f"{URL}a.jpg")),
        ('<img src="data:," data-srcset="s.jpg 80w, a.jpg 900w">', Image(f"{URL}a.jpg")),
        (
            "<figure><a href=b><img src=a.jpg></a><figcaption>A <b>boat</b></figure>",
            Image(f"{URL}a.jpg", None, "A boat"),
        ),
        (
            "<div class=wp-caption><img src=a.jpg><p class=wp-caption-text>Boat</div>",
            Image(f"{URL}a.jpg", None, "Boat"),
        ),
        ("<img src=a.jpg><figure><figcaption>A table</figure>", Image(f"{URL}a.jpg")),
        ("<nav><img src=a.jpg></nav>", Image(f"{URL}a.jpg", in_content=False)),
    ],
)
def test_images(body, image):
    assert parse_page(f"<p>Before.</p>{body}<p>After.", URL, chrome="rules", extras="images").images == [image]


def test_json_ld_is_valid_whatever_the_page_wrote():
    scripts = ['{"a": "x\ny",}', "[1]", "none", '{"b": NaN}', r'{"c": "\ud800"}']
    page = parse_page(
        "".join(f"<script type=application/ld+json>{text}</script>" for text in scripts), extras="json_ld"
    )
    assert [json.loads(text) for text in page.json_ld][:2] == [{"a": "x\ny"}, [1]]
    assert "NaN" not in "".join(page.json_ld).encode().decode()


def test_markdown_with_plain_links():
    page = parse_page(
        "<p>See <a href=a><b>the</b> [map]</a> <img src=b alt=Boat>", URL, extras="markdown", plain_links=True
    )
    assert page.markdown == r"See **the** \[map\] Boat"


@pytest.mark.parametrize("content", ["0; URL=new", "0;url='new'", "5, new", " 1.5 Url = new"])
def test_a_refresh_is_the_last_link(content):
    links = parse_page(f'<meta http-equiv=Refresh content="{content}"><a href=a>A</a>', URL).links
    assert [(link.url, link.rel) for link in links] == [(f"{URL}a", []), (f"{URL}new", ["refresh"])]


def test_a_reload_is_no_link():
    assert not parse_page("<meta http-equiv=refresh content=300>", URL).links


@pytest.mark.parametrize(
    "body",
    [
        GERMAN.replace(" ", "\xa0"),
        f"<p><code>{'select all the rows from this table where they are new ' * 5}</code> {GERMAN}",
        f"<pre>{'print the first line of the file ' * 20}</pre><p>{GERMAN}",
    ],
)
def test_spaces_and_code_do_not_sway_the_language(body):
    page = parse_page(f"<html lang=en>{body}", chrome="rules")
    assert page.language == "de" and 0.9 < page.language_score <= 1
