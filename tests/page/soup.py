"""Seeded tag soup, the promises that hold for any page, and a way to run the kernels uncompiled."""

import re
from contextlib import contextmanager
from unittest import mock

from pagebeam.page import compiler
from pagebeam.page.kernels.registry import COMPILED

SHOWN = """p div span b a h1 h2 h3 ul ol li dl dt dd table tr td th caption blockquote pre code br hr img nav header
    footer aside form main article section figure x-menu font em del button summary"""
UNSEEN = """script style template noscript svg math mi title select option textarea ruby rt xmp body frameset sup sub
    plaintext input meta link foreignObject"""
NAMES = ("", "", "", " class=menu", " id=share", " role=main", " href=x", " href=#", " alt=alt", " start=3", ' a=">="')
HIDING = (
    *(" hidden", ' style="display:none"', " class=keep", " class=drop", " \"='\"'", " <", "/", " pb-at=0", " pb-at=1"),
    *(" class=sr-only", " class=lineno", " class=line", " class=comment", " class='latex' alt=x^2", " rowspan=3"),
    *(" href='a&amp;b'", " href='&copy'", " style=white-space:pre", " type=math/tex", " aria-label=Yes", " reversed"),
)
ODD = (
    *(" ", " ", "\n", "&nbsp;", "&amp;", "&lt;", "&am", "é", "🌊", "\u200b", "\u3000", "\xad", "¶", "```", '"', "$5"),
    *("\\(", "*", "](", "\0", "\x01", "<!--", "-->"),
)


def make_soup(random, tags=f"{SHOWN} {UNSEEN}", names=NAMES + HIDING, odd=ODD, most=40):
    """Return markup whose words are `w0.`, `w1.` and so on."""
    parts, tags = [], tags.split()
    for count in range(random.randrange(most)):
        tag = random.choice(tags)
        start = f"<{tag}{' href=y' * (tag == 'a')}{random.choice(names)}>"
        word, prose = f"w{count}.", "Tides rise and fall. " * 12
        parts += random.choices((start, f"</{tag}>", word, random.choice(odd), prose), (8, 4, 7, 4, 1))
    return "".join(parts)


def make_nest(random, depth=5):
    """Return markup that mostly nests properly, also where HTML forbids it."""
    parts = []
    for _ in range(random.randrange(4)):
        tag = random.choice((SHOWN if random.random() < 0.9 else UNSEEN).split())
        inner = make_nest(random, depth - 1) if depth else ""
        end = f"</{tag}>" if random.random() < 0.95 else ""
        element = f"<{tag}{' href=y' * (tag == 'a')}{random.choice(NAMES + HIDING[:4])}>{inner}{end}"
        parts += random.choices((element, f"w{random.randrange(1000)}. tide ", random.choice(ODD[:-2])), (6, 3, 1))
    return "".join(parts)


IMAGE_OR_TARGET = re.compile(r"(?:!\[(?:\\.|[^\\\]])*)?\]\([a-z]+:(?:\\.|[^\\)\s])*\)")


def words(text):
    return re.findall(r"w\d+\.", text or "")


def assert_views_agree(page):
    """Check a page that was read with its text, Markdown and blocks."""
    content = page.content or ""
    assert words(content) == words(" ".join(block.text for block in page.blocks if block.in_content))
    assert words(page.text) == words(" ".join(block.text for block in page.blocks))
    without_targets = IMAGE_OR_TARGET.sub("", page.markdown or "")
    assert words(content) == words(re.sub(r"[\\*~]", "", without_targets))
    assert all(block.text.strip() and block.in_content == (block.region == "content") for block in page.blocks)
    assert all(link.in_content == (link.region == "content") for link in page.links)
    for heading in page.headings:
        assert heading.in_content == (heading.content_offset is not None)


@contextmanager
def uncompiled():
    """Run the kernels in the interpreter, whatever this process has compiled."""
    with mock.patch.dict(COMPILED, clear=True), mock.patch.object(compiler, "expect"):
        yield
