"""Each rule that turns scores into verdicts, on pages whose scores are given: a block's text starts with its score."""

from unittest import mock

import pytest

from pagebeam.page.chrome import decision
from pagebeam.page.chrome.judgement import Judgement
from pagebeam.page.chrome.verdicts import REASONS
from pagebeam.page.model.description import describe
from pagebeam.page.model.network import KINDS
from pagebeam.page.scan.scan import Scan
from tests.page.soup import uncompiled

LONG = "The ferry carried its first passengers of the season on Monday, five months after it went to the dry dock. " * 8
TEXT = f"<p>0.99 {LONG}</p>"
TOP = f"<h1>0.99 Ferry</h1>{TEXT}{TEXT}"


def post(score, text=LONG):
    return f'<div class="post"><div class="by">0 Ida</div><div class="body">{score} {text}</div></div>'


# The rule, the kind of page, its markup, and the verdict on the block that says HERE.
CASES = [
    ("set_bars", "article", f"{TOP}<p>0.1 HERE</p>", (False, "model")),
    ("set_bars", "article", f"<div>{TOP}<p>0.45 HERE</p></div>", (True, "model")),
    ("set_bars", "article", f"<div>{TOP}</div><div>0.6 HERE</div>", (False, "model")),
    ("set_bars", "article", f'<div>{TOP}</div><div><a href="x">0.9 HERE</a></div>', (False, "model")),
    ("set_bars", "article", f'{TOP}<div class="share">0.95 HERE</div>', (False, "rule: class or id")),
    ("set_bars", "article", f'{TOP}<div class="share">0.9 HERE {LONG}</div>', (True, "model overrules a class or id")),
    ("set_bars", "article", f"{TOP}<aside>0.9 HERE</aside>{TEXT}", (True, "model overrules a class or id")),
    ("set_bars", "article", f"{TOP}<form>0.7 HERE</form>", (False, "rule: tag or role")),
    ("_is_short_page", "article", "<p>0 HERE</p><p>0.9 Closed today.</p>", (True, "short page")),
    ("settle_wholes", "article", f"{TOP}<ul><li>0.9 {LONG}</li><li>0 HERE</li></ul>", (True, "with its list or table")),
    (
        "settle_wholes",
        "article",
        f'{TOP}<ul class="a"><li>0 {LONG}</li><li>0.9 HERE</li></ul>',
        (False, "with its list or table"),
    ),
    (
        "keep_sequels",
        "article",
        f"{TOP}<div>0 Advert</div><div>0.31 HERE {LONG[:150]}</div>",
        (True, "part of the main text"),
    ),
    (
        "keep_sequels",
        "article",
        f'<div class="text">{TOP}</div><section class="text"><p>0.1 HERE {LONG}</p></section>',
        (True, "part of the main text"),
    ),
    ("keep_parts", "article", f"<div>{TOP}<pre>0 HERE</pre></div>", (True, "part of the main text")),
    ("keep_parts", "article", f"<div>{TOP}<ul><li>0 HERE</li></ul></div>", (True, "part of the main text")),
    (
        "keep_enclosed",
        "article",
        f"{TOP}<div><blockquote>0 HERE</blockquote></div>{TEXT}",
        (True, "between kept blocks"),
    ),
    (
        "keep_notes",
        "article",
        f'<main>{TOP}<aside class="footnote">0 HERE is a note on the text.</aside></main>',
        (True, "part of the main text"),
    ),
    ("keep_best_text", "article", f"<p>0.01 HERE {LONG}</p><p>0 {LONG}</p>", (True, "best text on the page")),
    ("keep_headings", "article", f"{TOP}<h2>0 HERE</h2><h3>0 Cost</h3>{TEXT}", (True, "heading of a kept section")),
    (
        "keep_headings",
        "article",
        f'{TOP}<button aria-expanded="false">0 HERE, may I sail?</button>{TEXT}',
        (True, "heading of a kept section"),
    ),
    ("keep_headline", "article", f"<h1>0 HERE</h1><div>0 Share</div>{TEXT}{TEXT}", (True, "headline")),
    (
        "drop_read_more",
        "article",
        f'{TOP}<p>0.9 Read more: <a href="x">HERE</a></p>{TEXT}',
        (False, "a link to read more"),
    ),
    (
        "set_comments_aside",
        "article",
        f'<h1>0.9 Ferry</h1><p>0.4 {LONG[:130]}</p><div id="comments">'
        f'<div class="comment">{TEXT}<p>0.9 HERE</p></div></div>',
        (False, "comment under an article"),
    ),
    ("keep_middles", "article", f"{TOP}<div>0.16 HERE {LONG[:70]}</div>{TEXT}", (True, "between kept blocks")),
    ("keep_manual", "manual", f"{TOP}<div>0 HERE</div>{TEXT}", (True, "part of the main text")),
    ("keep_siblings", "thread", f"{post(0.9)}{post(0.9)}{post(0.05, 'HERE')}", (True, "like its kept siblings")),
    ("keep_price", "product", f"<h1>0.9 Rope</h1><div>0.01 HERE €5</div>{TEXT}{TEXT}", (True, "the product's price")),
]


def verdict(kind, markup):
    scan = Scan(f"<body>{markup}</body>".encode())
    judgement = Judgement(scan, [])
    describe(scan, judgement.headline, None, [], "")
    for block in scan.blocks:
        block.score = float(scan.text_of(block).split()[0]) * block.is_scored
    judgement.follow_model([float(kind == name) for name in KINDS], 0.5)
    block = next(block for block in scan.blocks if "HERE" in scan.text_of(block))
    return block.in_content, REASONS[block.reason]


@pytest.mark.parametrize(("rule", "kind", "markup", "wanted"), CASES, ids=[case[0] for case in CASES])
def test_a_rule_gives_its_verdict(rule, kind, markup, wanted):
    assert verdict(kind, markup) == wanted


def test_every_rule_has_a_case():
    called = set(decision.follow_model.__wrapped__.__code__.co_names)
    rules = {name for name in called if callable(getattr(decision, name, None))} - {"is_open", "settle"}
    assert rules - {"find_main_element"} == {rule for rule, *_ in CASES}


@pytest.mark.parametrize("rule", [*dict.fromkeys(rule for rule, *_ in CASES), "find_main_element"])
def test_a_case_fails_without_the_rule(rule):
    with uncompiled(), mock.patch.object(decision, rule, return_value=0):
        assert any(verdict(kind, markup) != wanted for _, kind, markup, wanted in CASES)


def test_comments_under_no_more_than_a_line_are_the_content():
    comments = f'<div id="comments"><div class="comment">{TEXT}<p>0.9 HERE</p></div></div>'
    in_content, _ = verdict("article", f"<h1>0.9 Ferry</h1><p>0.4 {LONG[:60]}</p>{comments}")
    assert in_content
