"""A selector that the report shows, given to `keep` or `drop`, turns the verdict on its block."""

import html
import random
import re
import shlex
import tomllib

import pytest

from pagebeam import fixtures, parse_page
from pagebeam.archives.record import Record
from pagebeam.job.settings.definitions import Settings
from pagebeam.report.page_view import view_of

PROSE = "The boat cannot cross the bar at low water, so check the tide table before you travel to the island. " * 3
ARTICLE = f"<h1>Tides</h1><p>One. {PROSE}<p>Two. {PROSE}<p>Three. {PROSE}"
ODD_NAMES = [
    *("md:w-1/2", "2col", "-3d", "-", "--x", "it's", 'a"b', "a\\b", "$x`y`!", "[&>p]:m-1", "a,b", "a.b", "#a", "@sm"),
    *("menü", "µª", "侧栏", "€×", "🙂", "a\xa0b", "a\u202eb", "a\x7f", "UPPER", "a&amp;b", "</style>", "*", "a|b"),
]


def shown_blocks(markup, **settings):
    view = view_of([Record(markup)], Settings.of(settings))
    return [shown for run in view.runs for row in run.rows for shown in row]


def selector_of(markup, text, **settings):
    [found] = [shown.selector for shown in shown_blocks(markup, **settings) if shown.block.text.startswith(text)]
    return found


def check_flips(markup, only=None):
    """The texts of the page's blocks must differ."""
    for shown in shown_blocks(markup):
        for css in filter(None, (shown.selector.css, shown.narrower)) if only in (None, shown.block.text) else ():
            setting = "drop" if shown.block.in_content else "keep"
            blocks = parse_page(markup, extras=["blocks"], **{setting: css}).blocks
            kept = [block.text for block in blocks if block.in_content]
            assert (shown.block.text in kept) != shown.block.in_content, (shown, markup)


def test_each_block_of_an_article_flips():
    check_flips(fixtures.article_html())


@pytest.mark.parametrize("name", ODD_NAMES)
@pytest.mark.parametrize("attribute", ["class", "id"])
def test_an_odd_name_flips_its_block_also_from_a_shell_or_a_config(attribute, name):
    markup = f'<!DOCTYPE html><article>{ARTICLE}<div {attribute}="{html.escape(name)}">Odd one</div></article>'
    css = selector_of(markup, "Odd one").css
    assert re.match(r"div[.#]", css) and css.isprintable()
    assert shlex.split(f"'{css}'") == [css] == tomllib.loads(f"drop = ['{css}']")["drop"]
    check_flips(markup, "Odd one")


@pytest.mark.parametrize(
    "rest",
    [
        "<o:p><p>Word</p><p>Office</p></o:p>",
        "<x-card><template shadowrootmode=open><p class=inner>In the shadow</p></template></x-card>",
        "Bare text<div>Between</div><b>Bold alone</b><hr><a class=ref href=/a>Link alone</a>",
        "<div>" * 30 + "<p>Deep<p>Deeper",
        "<p hidden>Unseen</p><script>1</script><p>Seen<p>Also seen",
        "<table><tr><th>Day<th>Time<tr><td>Monday<td>Noon</table><ul><li>Up<ul><li>Down</ul></ul>",
    ],
)
def test_odd_shapes_flip(rest):
    check_flips(f"<nav><a href=/>Home</a></nav>{ARTICLE}{rest}")


@pytest.mark.parametrize("seed", range(12))
def test_each_block_of_a_random_page_flips(seed):
    chance, numbers = random.Random(seed), iter(range(1000))

    def element(depth):
        if not depth or chance.random() < 0.25:
            return f"<p>Text {next(numbers)}. {PROSE * chance.randrange(2)}</p>"
        tag = chance.choice(["div", "div", "section", "aside", "nav", "blockquote", "span", "article"])
        name = chance.choice(["", "", " class=sidebar", " class='box wide'", " id=part", " class=box"])
        return f"<{tag}{name}>{''.join(element(depth - 1) for _ in range(2))}</{tag}>"

    check_flips("".join(element(3) for _ in range(2)))


def test_a_name_is_preferred_and_a_path_spares_the_rest():
    markup = f"""<nav><p class=note>Menu</nav><div class=text>{ARTICLE}<div class="post-1234 rate"><p>Rate<p>Us</div>
    <p class=note>Noted<p>Last words</div>"""
    assert selector_of(markup, "Rate") == ("div.rate", 2)
    assert selector_of(markup, "Last words") == ("div.text > p:last-of-type", 1)
    assert selector_of(markup, "Two.") == ("div.text > p:nth-of-type(2)", 1)
    assert selector_of(markup, "Noted") == ("div.text > p.note", 1)


def test_one_block_of_a_named_group_has_a_selector_too():
    markup = f"{ARTICLE}<div class=example><pre>tide()</pre><a class=run href=/>Run</a></div><div class=rate><p>A<p>B"
    assert selector_of(markup, "Run") == ("a.run", 1)
    assert [one.narrower for one in shown_blocks(markup)[-3:]] == [
        None,
        "div.rate > p:first-of-type",
        "div.rate > p:last-of-type",
    ]


def test_a_selector_lies_inside_the_one_that_it_is_to_overrule():
    markup = f"{ARTICLE}<aside><p>Outer<p>Inner</aside>"
    css = selector_of(markup, "Inner", keep="aside p").css
    assert "Inner" not in parse_page(markup, keep="aside p", drop=css).content


@pytest.mark.parametrize(
    ("opening", "matched"),
    [
        ("nav class=sidebar", "<nav>"),
        ("div class=wide role=navigation", 'role="navigation"'),
        ("div class='wide has-menu leftSidebar'", 'class="leftSidebar"'),
        ("div class=wide id=cookie-bar", 'id="cookie-bar"'),
        ("site-footer class=wide", "<site-footer>"),
    ],
)
def test_the_name_that_a_rule_matched(opening, matched):
    blocks = shown_blocks(f"<main>{ARTICLE}</main><{opening}><div class=inner><p>Chrome", chrome="rules")
    assert [shown.matched for shown in blocks] == [None] * 4 + [matched]


@pytest.mark.parametrize("threshold", [0.1, 0.5, 0.9])
def test_the_bar_is_the_one_that_applied(threshold):
    judged = [one for one in shown_blocks(fixtures.article_html(), threshold=threshold) if one.block.reason == "model"]
    assert judged and all(one.block.in_content == (one.block.score > one.bar) for one in judged)
    assert not any(one.bar for one in shown_blocks(fixtures.article_html(), keep="body"))
