import re
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagebeam import html


@pytest.mark.parametrize("dialect", ["gfm", "viewer"])
@pytest.mark.parametrize(
    ("markup", "markdown"),
    [
        ("<h2>T</h2><p>a <b>b</b></p><ul><li>one</ul>", "## T\n\na **b**\n\n- one"),
        ("", ""),
        ("<ol start=9><li>a<li>b</ol>", "9. a\n10. b"),
        ("<a href=/x>a <code>b</code></a> <img src=i.png alt=I>", "[a `b`](/x) ![I](i.png)"),
        ("<a href='/a (b)'>a</a> <a href='javascript:go()'>b</a> <a href=/x></a>", r"[a](/a%20\(b\)) b"),
        ("<a href=/x><h2>a</h2>b</a>", "## [a](/x)\n\n[b](/x)"),
        ("<img src='data:image/gif,x' data-src=i.png><img src='data:,' alt=A>", "![](i.png)A"),
        ("<pre><code class='x language-py'>a\n\n  ```\n</code></pre>", "````py\na\n\n  ```\n````"),
        ("<code>a`b</code>", "`` a`b ``"),
        ("<blockquote><p>a<blockquote>b</blockquote></blockquote>", "> a\n>\n> > b"),
        ("a<br>b<br><br>c<hr>d", "a  \nb\n\nc\n\n---\n\nd"),
        ("a<b> b </b>c<b></b> <b>d.</b>e", "a **b** c **d**.e"),
        (
            "<table><tr><th>a<th align=right>b<tr><td>1|<td><p>2<p>3</table>",
            "| a | b |\n| --- | ---: |\n| 1\\| | 2 3 |",
        ),
        ("<table><tr><th colspan=2>a<tr><td rowspan=2>b<td>c<tr><td>d", "| a |  |\n| --- | --- |\n| b | c |\n|  | d |"),
        ("<table><tr><td><h1>a</h1><td><ul><li>b</ul></table>", "# a\n\n- b"),
        ("<title>t</title>a<script>s</script><p hidden>h", "a"),
        ("<p>1. *a* [b](c) &lt;i> &amp;lt;<p># d<p>- e", "1\\. \\*a\\* \\[b\\](c) \\<i> \\&lt;\n\n\\# d\n\n\\- e"),
        ("<p>\ufeff# a", "\\# a"),
        ("<ol><li>a<blockquote><ol><li>b</ol></blockquote>c<li>d</ol>", "1. a\n\n   > 1. b\n\n   c\n2. d"),
        ("<math><mi>x</mi><annotation>tex</annotation></math>", "x"),
        ("<a href='/?a&b&amp;lt;'>a</a>", "[a](/?a&b\\&lt;)"),
        ("snake_case, a < b & c! -1", "snake_case, a < b & c! -1"),
    ],
)
def test_both_dialects(markup, markdown, dialect):
    assert html.to_markdown(markup, dialect=dialect) == markdown


@pytest.mark.parametrize(
    ("markup", "gfm", "viewer"),
    [
        ("<ol><li>a<table><td><li>b</table><li>c</ol>", "1. a\n\n   2. b\n3. c", "1. a\n2. b\n3. c"),
        ("<h5>a</h5>", "##### a", "### a"),
        ("<i>a</i> <b>b <em>c</em></b>", "*a* **b *c***", "**a** **b c**"),
        ("<ol><li>a<ul><li>b</ul><li>c</ol>", "1. a\n   - b\n2. c", "1. a\n- b\n2. c"),
        ("<ul><li>a</li><ul><li>b</ul></ul>", "- a\n  - b", "- a\n- b"),
    ],
)
def test_where_the_dialects_differ(markup, gfm, viewer):
    assert (html.to_markdown(markup), html.to_markdown(markup, dialect="viewer")) == (gfm, viewer)


def test_options():
    markup = b"<h1>caf\xe9</h1><p>a<p><b>b</b>"
    assert html.to_markdown(markup, selector="h1, b", encoding="latin1", fragment=True) == "# café\n\n**b**"
    with pytest.raises(ValueError, match="'gfm' or 'viewer'"):
        html.to_markdown("", dialect="other")


WORDS = st.lists(st.sampled_from(["a", "bc", "é", "漢"]), min_size=1, max_size=3).map(" ".join)
SPANS = st.builds(str.format, st.sampled_from(["{}", "**{}**", "*{}*", "`{}`", "[{}](/u)", "![{}](i.png)"]), WORDS)
LINES = st.lists(SPANS, min_size=1, max_size=3).map(" ".join)
BLOCKS = st.builds(
    str.format,
    st.sampled_from(
        [
            *["{}", "# {}", "###### {}", "> {}\n>\n> {}", "{}  \n{}", "{}\n\n---", "```py\n{}\n\n  {}\n```"],
            *["a\n\n- {}\n- {}", "a\n\n1. {}\n   - {}", "| {} | b |\n| --- | :---: |\n| {} | d |"],
        ]
    ),
    LINES,
    LINES,
)


@given(st.lists(BLOCKS, max_size=4).map("\n\n".join))
def test_markdown_survives_a_round_trip(markdown):
    assert html.to_markdown(html.from_markdown(markdown)) == markdown


LOOKALIKES = [
    *"\\`*_[]()<>!#-+=|~&:. \n\xa0a1é",
    "```",
    "---",
    "1. ",
    "&amp;",
    "<b>",
    "](u)",
    "http://h",
    "    ",
    "[a]: u",
]
TEXT = st.lists(st.sampled_from(LOOKALIKES), max_size=5).map("".join)
WRAPPERS = [
    *[f"<{tag}>{{}}</{tag}>" for tag in ["p", "b", "i", "code", "span", "h2", "blockquote", "pre", "div"]],
    *["<a href=/u>{}</a>", "<ul><li>{}</ul>", "<ol><li>{}</ol>", "{}<br>", "<table><tr><th>{}<th>b</table>"],
]
MARKUP = st.recursive(
    TEXT.map(escape),
    lambda inner: st.builds(str.format, st.sampled_from(WRAPPERS), st.lists(inner, max_size=3).map("".join)),
    max_leaves=10,
)


def characters(markup):
    return re.sub(r"\s", "", html.open(markup).tree.text())


@given(st.lists(MARKUP, max_size=3).map("".join), st.sampled_from(["gfm", "viewer"]))
def test_no_text_becomes_markup_and_no_markup_text(markup, dialect):
    assert characters(html.from_markdown(html.to_markdown(markup, dialect=dialect))) == characters(markup)


@given(TEXT, TEXT)
def test_an_attribute_stays_in_its_place(alt, path):
    markup = html.from_markdown(html.to_markdown(f'<img alt="{escape(alt)}" src="/{escape(path)}">'))
    assert [node["tag"] for node in html.select(markup, "body *")] == ["p", "img"]
    assert characters(markup) == ""
