"""Pages whose text is only in their JSON."""

import json

import pytest

from pagebeam import parse_page

URL = "https://example.org/news/ferry"
ONE, TWO = "The ferry is back & running. " * 5 + "All is well.", "The yard made the parts. " * 5 + "It took a winter."
OTHER = "We use cookies to make this site work for you. " * 9
HTML = f"<p>{ONE}</p><p>{TWO}</p>"


def page(script, body="<div id=app></div>"):
    source = f"<title>Ferry returns</title><nav><a href=/>Home</a></nav>{body}<footer>Imprint</footer>{script}"
    return parse_page(source, URL, extras=["text", "markdown", "blocks"])


def linked(value):
    return f"<script type=application/ld+json>{json.dumps(value)}</script>"


def state(value):
    return f"<script id=__NEXT_DATA__ type=application/json>{json.dumps(value)}</script>"


def rich(text):
    return {"nodeType": "paragraph", "content": [{"value": text[:6]}, {"nodeType": "link", "content": [text[6:]]}]}


@pytest.mark.parametrize(
    "script",
    [
        linked({"@graph": [{"articleBody": f"{ONE}\n{TWO}"}]}),
        linked({"articleBody": HTML.replace("<", "&lt;")}),
        state({"consent": {"text": OTHER}, "post": {"html": HTML}}),
        state(
            [{"title": "Other", "body": OTHER}, {"title": {"rendered": "Ferry returns"}, "content": {"rendered": HTML}}]
        ),
        state({"slug": "ferry", "body": {"nodeType": "document", "content": [rich(ONE), rich(TWO)]}}),
        f'<script>go(); window.__STATE__ = {{"user":undefined,"story": {json.dumps({"text": HTML})}}}; go()</script>',
        f"<script>window['s'] = JSON.parse({json.dumps(json.dumps({'article': {'body': HTML}}))})</script>",
    ],
)
def test_the_text_is_in_every_view(script):
    found = page(script)
    assert found.content == f"{ONE}\n\n{TWO}"
    assert found.text == f"Home\n\nImprint\n\n{found.content}" and TWO in found.markdown
    assert [block.text for block in found.blocks if block.in_content] == [ONE, TWO]
    assert (found.title, found.language, [link.text for link in found.links]) == ("Ferry returns", "en", ["Home"])


@pytest.mark.parametrize(
    "script",
    [
        state({"consent": {"title": "Cookies", "text": OTHER}}),
        linked([{"headline": "A", "articleBody": OTHER}, {"headline": "B", "articleBody": HTML}]),
        state({"post": {"content": "QUJD" * 200}}),
        state({"post": {"content": "a { color: red } " * 40}}),
        f"<script>window.s = {'[' * 50_000}</script>",
        f"<script type=application/json>{'9' * 5000}</script>",
    ],
    ids=range(6),
)
def test_other_values_are_not_taken(script):
    assert page(script).text == "Home\n\nImprint"


def test_a_page_with_text_of_its_own_is_left_alone():
    assert "cookies" not in page(linked({"articleBody": OTHER}), f"<article>{HTML}</article>").text


def test_text_that_the_page_shows_is_not_doubled():
    assert page(linked({"articleBody": HTML}), f"<nav>{HTML}</nav>").text.count(TWO) == 1
