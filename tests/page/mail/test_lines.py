"""The region of each line of a plain message. The cases are in messages.txt."""

import random
from pathlib import Path

import pytest

from pagebeam.page.mail.history import Purpose, purpose_of
from pagebeam.page.mail.lines import has_words, judge_lines, split_lines

TEXT = (Path(__file__).parent / "messages.txt").read_text(encoding="utf-8").replace("␣", " ")
CASES = {title: lines for title, *lines in map(str.splitlines, TEXT.split("\n=== ")[1:])}
REGIONS = {".": "content", "q": "quote", "s": "signature", "f": "footer", "o": "other"}


@pytest.mark.parametrize("title", CASES)
def test_regions(title):
    lines = [line[2:] for line in CASES[title]]
    regions = judge_lines(lines, purpose_of(title.partition("|")[2].strip(), False))
    assert [(region, line) for region, line in zip(regions, lines, strict=True) if line] == [
        (REGIONS[line[0]], line[2:]) for line in CASES[title] if line[2:]
    ]


def test_any_mix_of_lines_is_judged_and_keeps_some_words():
    chance = random.Random(0)
    pool = [line[2:] for lines in CASES.values() for line in lines] + ["", ">", "> >", "--", "To:", "\xa0", ":"] * 8
    for _ in range(3000):
        lines = split_lines("\n".join(chance.choices(pool, k=chance.randrange(12))))
        regions = judge_lines(lines, chance.choice(list(Purpose)))
        content = [line for line, region in zip(lines, regions, strict=True) if region == "content"]
        assert content == lines or has_words("\n".join(content))


def test_long_small_print_without_a_rule_stays_but_for_the_way_to_leave():
    article = ["The island ferry carried its first passengers of the season on a calm grey morning."] * 20
    small_print = ["You are receiving this because you once bought a ticket at the quay."] * 6
    lines = ["To unsubscribe, visit", "", "https://a.org/u", "", *article, "", *small_print]
    assert judge_lines(lines, Purpose.FIRST) == ["footer"] * 3 + ["content"] * 28
    assert judge_lines([*article, "-----", *small_print], Purpose.FIRST) == ["content"] * 20 + ["footer"] * 7
