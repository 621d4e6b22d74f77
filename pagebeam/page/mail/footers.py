"""The notices at the end of a message: a list's footer, a disclaimer, an advertisement, a newsletter's small print."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from pagebeam.page.mail.phrases import (
    CLOSINGS,
    LEGAL_TERMS,
    NOTICES,
    THIS_MESSAGE,
    UNSUBSCRIBE,
    WEAK_NOTICES,
    WRONG_RECIPIENT,
    has_any,
)

RULE = re.compile(r"\s*+(?:[-_=*~+#.—─]{2}[-_=*~+#.—─>^ ]*+|-{8,}+ [\w! ]{5,30} -{8}[-~>]*+)$")

_MOST_PARAGRAPHS = 40

# Lengths in characters.
_LONGEST_DISCLAIMER = 2500
_LONGEST_NOTICE = 900
_LONGEST_WEAK_NOTICE = 450
_LONGEST_FILLER = 200  # a paragraph between two notices, such as an address or a row of links
_MOST_FILLER = 400
_LEAST_MESSAGE = 40  # above a notice that no rule sets apart; with less, the notice is what the sender has to say
_WRAPPED_LINE = 50
_LEAST_NEWSLETTER = 1500
_MOST_DOUBTFUL = 300
_LARGEST_DOUBTFUL_SHARE = 0.08

_PERSONAL = re.compile(r"(?:^| )(?:i|i'm|i've|i'd|i'll|ich|je|j'ai) |^p\.? ?s\b")
_PATCH_LINES = ("@@ ", "+++ ", "diff -", "+\t", "-\t")
_LINKS = ("://", "www.", "@")
_CUES = (*NOTICES, *WEAK_NOTICES, *THIS_MESSAGE, *LEGAL_TERMS)


class _Paragraph(NamedTuple):
    start: int
    end: int
    text: str  # in lower case, on one line
    rule: int | None  # the line of the rule above it


def footer_start(lines: Sequence[str], start: int, end: int, shows_rules: bool) -> int:
    """Return the line at which the notices at the end of `lines[start:end]` begin, or `end` if there are none.

    `shows_rules` says that the lines would show a rule if the message had one, as plain text does. Without a rule only
    the wording speaks for a notice, which is too little to take a large share of a message.
    """
    cut, filler, in_footer_section = end, 0, False
    certain_cut = end
    for paragraph in islice(_paragraphs_upwards(lines, start, end), _MOST_PARAGRAPHS):
        text, rule = paragraph.text, paragraph.rule
        if len(text) > _LONGEST_DISCLAIMER or _is_patch(lines, paragraph):
            break
        if not any(lines[: paragraph.start if rule is None else rule]):  # a notice above the message is no footer
            break
        is_personal = bool(_PERSONAL.search(text))
        is_alone = start > 0 and not any(lines[start : paragraph.start])  # all that follows a quotation
        is_disclaimer = _is_disclaimer(text, rule is not None)
        if is_disclaimer or (not is_personal and _is_notice(paragraph, cut < end and not filler, is_alone)):
            if rule is not None:
                cut = rule
            elif is_disclaimer or cut < end or sum(map(len, lines[: paragraph.start])) >= _LEAST_MESSAGE:
                cut = _first_notice_line(lines, paragraph)
            else:
                break
            certain_cut = cut if is_disclaimer or is_alone or rule is not None else certain_cut
            if cut > paragraph.start:
                break
            filler, in_footer_section = 0, rule is None
        elif not filler and _is_link_to_list(lines, paragraph):
            cut = paragraph.start
        elif rule is not None and not filler and not is_personal and _is_advertisement(lines, paragraph, start, cut):
            cut = certain_cut = rule
        else:
            filler += len(text)
            if is_personal or len(text) > _LONGEST_FILLER or filler > _MOST_FILLER or text.startswith(CLOSINGS):
                break
            if rule is not None:
                if in_footer_section and filler <= _LONGEST_FILLER and _is_divider(lines, rule):
                    cut, certain_cut, filler = rule, rule, 0
                in_footer_section = False
    doubtful = sum(map(len, lines[cut:certain_cut]))
    is_large = doubtful > _MOST_DOUBTFUL and doubtful > _LARGEST_DOUBTFUL_SHARE * sum(map(len, lines))
    return certain_cut if shows_rules and is_large else cut


def unsubscribe_notes(lines: Sequence[str]) -> Iterator[range]:
    """Yield the paragraphs that tell how to leave a newsletter, wherever they stand, each with the link below it."""
    if sum(map(len, lines)) < _LEAST_NEWSLETTER or not has_any("\n".join(lines).lower(), UNSUBSCRIBE):
        return
    below = None
    for paragraph in _paragraphs_upwards(lines, 0, len(lines)):
        text = paragraph.text
        link = below if below and " " not in below.text and has_any(below.text, _LINKS) else None
        shows_the_way = link or has_any(text, (*_LINKS, "bottom of this", "end of this"))
        is_note = len(text) <= _LONGEST_WEAK_NOTICE and has_any(text, UNSUBSCRIBE) and not _PERSONAL.search(text)
        if is_note and shows_the_way and not _is_patch(lines, paragraph):
            yield range(paragraph.start, (link or paragraph).end)
        below = paragraph


def _is_patch(lines: Sequence[str], paragraph: _Paragraph) -> bool:
    return any(line.startswith(_PATCH_LINES) for line in lines[paragraph.start : paragraph.end])


def _paragraphs_upwards(lines: Sequence[str], first: int, end: int) -> Iterator[_Paragraph]:
    """Yield the runs of lines between blank lines and rules, the last one first."""
    at = end
    while at > first:
        if not lines[at - 1] or RULE.match(lines[at - 1]):
            at -= 1
            continue
        end = at
        while at > first and lines[at - 1] and not RULE.match(lines[at - 1]):
            at -= 1
        above = at - 1
        while above >= first and not lines[above]:
            above -= 1
        rule = above if above >= first and RULE.match(lines[above]) else None
        title = lines[rule].strip("-~> ") if rule is not None and lines[rule].startswith("--------") else ""
        yield _Paragraph(at, end, " ".join(" ".join([title, *lines[at:end]]).lower().split()), rule)


def _is_disclaimer(text: str, is_ruled: bool) -> bool:
    if len(text) < _LEAST_MESSAGE or not has_any(text, THIS_MESSAGE):
        return False
    needed = 4 if _PERSONAL.search(text) else 2 if is_ruled or has_any(text, WRONG_RECIPIENT) else 3
    return sum(map(text.__contains__, LEGAL_TERMS)) >= needed


def _is_notice(paragraph: _Paragraph, is_above_footer: bool, is_alone: bool) -> bool:
    text = paragraph.text
    if len(text) > _LONGEST_NOTICE:
        return False
    has_link, is_ruled = has_any(text, _LINKS), paragraph.rule is not None
    if has_any(text, NOTICES):
        return has_link or is_ruled or (not is_alone and not text.endswith("?"))
    if len(text) > _LONGEST_WEAK_NOTICE:
        return False
    if (is_ruled and has_link) or text.startswith(("©", "copyright ")):
        return has_any(text, WEAK_NOTICES)
    is_list_name = has_link and ("/listinfo" in text or "mailing list" in text) and ". " not in text
    needed = 2 if is_ruled or is_list_name or (is_above_footer and "|" in text) else 3 if has_link else 0
    return needed > 0 and sum(map(text.__contains__, WEAK_NOTICES)) >= needed


def _is_link_to_list(lines: Sequence[str], paragraph: _Paragraph) -> bool:
    """Return whether a paragraph is only the link to a list's own page, and no sentence leads up to it."""
    if "/listinfo/" not in paragraph.text or " " in paragraph.text:
        return False
    above = next(filter(None, reversed(lines[: paragraph.start])), "")
    return not above.endswith((":", " at", " see", " to", " here"))


def _first_notice_line(lines: Sequence[str], paragraph: _Paragraph) -> int:
    """Return where the notice's first sentence starts: a server may have added it right below the sender's words."""
    own_lines = range(paragraph.start, paragraph.end)
    at = next((at for at in own_lines if has_any(lines[at].lower(), _CUES)), paragraph.start)
    while at > paragraph.start and len(lines[at - 1]) >= _WRAPPED_LINE and not lines[at - 1].endswith((".", "?", "!")):
        at -= 1
    return at


def _is_divider(lines: Sequence[str], rule: int) -> bool:
    """Return whether a rule parts two sections, and neither underlines a heading nor starts a signature."""
    return len(lines[rule]) > 3 and (not rule or abs(len(lines[rule]) - len(lines[rule - 1])) > 3)


def _is_advertisement(lines: Sequence[str], paragraph: _Paragraph, first: int, cut: int) -> bool:
    """Return whether a ruled paragraph is the kind that a free host adds: a few lines that end in a link."""
    rule = lines[paragraph.rule or 0]
    ends_in_link = "://" in lines[paragraph.end - 1] and len(paragraph.text) <= _LONGEST_WEAK_NOTICE + _LONGEST_FILLER
    is_above_list_footer = cut < len(lines) and lines[cut].startswith("____")
    is_below_quotation = first > 0 and not any(lines[first : paragraph.rule])
    is_last = not any(lines[paragraph.end : cut]) and lines[paragraph.start - 1] == rule
    is_placed = is_above_list_footer or is_below_quotation or (is_last and rule.startswith("____"))
    return ends_in_link and is_placed and _is_divider(lines, paragraph.rule or 0)
