"""lexbor builds the same tree from a page with and without its tidy stretches folded."""

import random

import pytest

from pagebeam import fixtures
from pagebeam.html.lexbor import build_tree
from pagebeam.page.scan.folding import fold, unfold
from pagebeam.page.scan.scan import Scan
from pagebeam.page.scan.trim import trim
from tests.page.soup import make_nest, make_soup


def outline(markup, moved):
    scan = Scan(markup, moved=moved)
    elements = scan.elements.array[["tag", "parent", "name_hash", "text_start", "text_end"]]
    return scan.text, elements.tolist()


def both_outlines(body):
    markup, moved, is_all_read = trim(body.encode(), scripting=True)
    folded = fold(markup if is_all_read else b"")
    written = [build_tree(source).root.html.encode() for source in (folded.original, folded.markup)]
    if b"<body" not in written[0]:
        return None, None
    return outline(written[0], moved), outline(unfold(written[1], folded), moved)


@pytest.mark.parametrize("make", [make_nest, make_soup])
def test_folding_changes_no_tree(make):
    generator = random.Random(0)
    for body in (make(generator) for _ in range(400)):
        plain, folded = both_outlines(body)
        assert plain == folded, body


@pytest.mark.parametrize("mark", ["\x01@@@@", "&#1;@@@@", "&#x01@@@@"])
def test_a_page_cannot_write_a_placeholder(mark):
    plain, folded = both_outlines(f"<div><p>High water is at noon.</p></div><p>{mark}")
    assert plain == folded


def test_most_of_a_tidy_page_is_folded():
    markup = trim(fixtures.article_html().encode(), scripting=True)[0]
    assert 2 * len(fold(markup).markup) < len(markup)
