import gzip
import json

import pytest
from markdown_it import MarkdownIt

from pagebeam import html


@pytest.mark.parametrize(
    ("markdown", "markup"),
    [
        ("- a **b** [c](https://d)", '<ul>\n<li>a <strong>b</strong> <a href="https://d">c</a></li>\n</ul>\n'),
        ("###### a `<` *i* \\*", "<h6>a <code>&lt;</code> <em>i</em> *</h6>\n"),
        ("```py\na<b\n```", '<pre><code class="language-py">a&lt;b\n</code></pre>\n'),
        ("> ![a](b)\n\n---", '<blockquote>\n<p><img src="b" alt="a" /></p>\n</blockquote>\n<hr />\n'),
        ("2. a", '<ol start="2">\n<li>a</li>\n</ol>\n'),
        ("<script>go()</script>", "<p>&lt;script&gt;go()&lt;/script&gt;</p>\n"),
        ("\ufeff# a\r\nb\r\n", "<h1>a</h1>\n<p>b</p>\n"),
        ("", ""),
    ],
)
def test_rendering(markdown, markup):
    assert html.from_markdown(markdown) == markup


def test_a_table_keeps_its_alignment():
    cells = html.select(html.from_markdown("| a | b |\n| :-: | --: |\n| 1 | 2 |"), "td")
    assert [cell["attrs"]["style"] for cell in cells] == ["text-align:center", "text-align:right"]


@pytest.mark.parametrize("url", ["javascript:go()", "JaVaScRiPt:go()", "&#106;avascript:go()", "data:text/html,x"])
def test_no_link_runs_code(url):
    assert html.select(html.from_markdown(f"[a]({url}) <{url}> ![b]({url})"), "a, img") == []


def test_full_gives_a_whole_page():
    doctype, root = html.parse(html.from_markdown("a", full=True))
    assert (doctype, html.text(html.serialize(html.from_markdown("a", full=True)))) == ({"doctype": "html"}, "a")
    assert [node["tag"] for node in root["children"] if isinstance(node, dict)] == ["head", "body"]


@pytest.mark.parametrize("prefix", ["> ", "- ", "1. ", "[", "*a "])
def test_deep_nesting_loses_no_text(prefix):
    assert "needle" in html.from_markdown(prefix * 1000 + "needle")


def test_commonmark_examples(shared):
    examples = json.loads(gzip.decompress((shared / "formats/commonmark/examples.json.gz").read_bytes()))
    plain = MarkdownIt("commonmark")

    def has_raw_html(markdown):
        tokens = [token for block in plain.parse(markdown) for token in (block, *(block.children or ()))]
        return any(token.type.startswith("html_") for token in tokens)

    different = [example for example in examples if html.from_markdown(example["markdown"]) != example["html"]]
    # Raw HTML is escaped on purpose. In the other three, markdown-it writes no newline in an empty <blockquote>.
    assert [example["example"] for example in different if not has_raw_html(example["markdown"])] == [218, 239, 240]
    assert len(different) == 72 + 3
