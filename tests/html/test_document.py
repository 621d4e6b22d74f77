import subprocess
import sys

import pytest

from pagebeam import PagebeamError, html

FUNCTIONS = [html.parse, html.text, html.serialize, html.to_markdown, lambda src: html.select(src, "p")]
PAGE = "<article><h2>One</h2><p>café</p><h2>Two</h2></article>"


def test_an_open_document_answers_many_queries():
    document = html.open(PAGE)
    assert [heading["children"][0] for heading in html.select(document, "h2")] == ["One", "Two"]
    assert html.text(document, selector="p") == "café"
    html.close(document)


@pytest.mark.parametrize("function", FUNCTIONS)
def test_every_kind_of_source_gives_the_same(function):
    sources = [PAGE.encode(), bytearray(PAGE.encode()), "\ufeff" + PAGE, PAGE.encode("utf-16"), html.open(PAGE)]
    assert [function(source) for source in sources] == [function(PAGE)] * len(sources)


def test_no_query_changes_the_document():
    document = html.open("<pre>\n\na</pre><script>b</script><p hidden>c<template>d</template>")
    first = [function(document) for function in FUNCTIONS]
    assert [function(document) for function in FUNCTIONS] == first


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_closed_document_says_so(function):
    with html.open(PAGE) as document:
        pass
    html.close(document)
    with pytest.raises(PagebeamError, match="closed"):
        function(document)


def test_another_kind_of_source_is_named(tmp_path):
    with pytest.raises(TypeError, match=r"str or bytes, not \w*Path"):
        html.text(tmp_path)


def test_half_a_surrogate_pair_is_replaced():
    assert html.text("a\ud800b") == "a\ufffdb"


def test_a_tag_closes_itself_only_in_xhtml():
    markup = '<script src="a/b"/><p>a<br/>b</p>'
    assert (html.text(html.Document(markup, xhtml=True)), html.text(markup)) == ("a\nb", "")


def test_a_small_page_loads_no_heavy_library():
    script = "import sys, pagebeam; pagebeam.html.to_markdown(b'<p>a'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "selectolax" in loaded
    assert not {"numpy", "markdown_it", "charset_normalizer", "pyarrow", "apache_beam"}.intersection(loaded)
