import json
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagebeam import html


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("a &amp; b &copy; &#65; &bogus;", "a & b © A &bogus;"),
        ("Mac &amp; Cheese &mdash; 12&quot;", 'Mac & Cheese — 12"'),
        ("<b>  \r\n\t&lt;", "<b>  \r\n\t<"),
        ("&amp;lt; &notit; &# &#x; &", "&lt; ¬it; &# &#x; &"),
        ("&#x1F600;&#128;&#129;&#1;&#xFFFF;", "😀€\x81\x01\uffff"),
        (f"&#0;&#xD800;&#x110000;&#{'9' * 5000};&#{'0' * 5000}65", "\ufffd" * 4 + "A"),
    ],
    ids=range(6),
)
def test_references(source, text):
    assert html.decode_entities(source) == text


@given(st.lists(st.sampled_from([*"&#x;019aF ", "&amp", "&not", "in", "&#x9", "&#15", "&NotEqualTilde;"])).map("".join))
def test_references_are_read_as_the_parser_reads_them(source):
    assert html.parse("." + source, fragment=True) == ["." + html.decode_entities(source)]


def test_html5lib_named_entities(shared):
    with tarfile.open(shared / "formats/html5lib/html5lib-tests.tar.gz") as archive:
        member = next(member for member in archive if member.name.endswith("namedEntities.test"))
        cases = json.load(archive.extractfile(member))["tests"]
    assert len(cases) == 4210
    for case in cases:
        assert html.decode_entities(case["input"]) == "".join(text for _, text in case["output"])
