"""The region of each line of a message. Plain text and HTML are judged alike. When in doubt, a line is content."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, groupby

from pagebeam.page.mail.footers import RULE, footer_start, unsubscribe_notes
from pagebeam.page.mail.history import Purpose, find_history
from pagebeam.page.mail.phrases import ANSWERS_BELOW, has_any
from pagebeam.page.mail.signatures import signature_ranges

CONTENT, QUOTE, SIGNATURE, FOOTER, OTHER = "content", "quote", "signature", "footer", "other"

_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_GREETING = re.compile(r"(?i)\s*(?:(?:hi|hello|hey|dear|hallo|bonjour|hola)\b[\w ]{0,30}[,!.]?|[\w ]{1,25},)\s*$")
_STAMP_STARTS = (
    "-----BEGIN PGP SIG",
    "-------------- next part",
    "[[alternative ",
    "[Non-text portions",
    "--- Comment #",
)
_STAMP_HINT = re.compile(r"\s?[-\[]")
_MOST_FOOTER_PASSAGES = 6
_LONGEST_ANNOUNCEMENT = 600  # characters in which a sender says that the answers are below


def split_lines(text: str) -> list[str]:
    """Return the lines without the spaces at their ends, but for the one that makes `-- ` a signature's delimiter."""
    return [line if line == "-- " else line.rstrip() for line in text.split("\n")]


def judge_lines(lines: Sequence[str], purpose: Purpose, is_plain: bool = True) -> list[str]:
    r"""Return the region of each line.

    >>> judge_lines(split_lines("Otto wrote:\n> Is it far?\nNo.\n-- \nIda"), Purpose.REPLY)
    ['quote', 'quote', 'content', 'signature', 'signature']
    """
    history, forward_start = find_history(lines, purpose)
    regions = _judged(lines, history, forward_start, is_plain)
    if history and _history_holds_the_message(lines, regions, history):
        regions = _judged(lines, [], history[0].start, is_plain)
    if is_plain and purpose in (Purpose.FIRST, Purpose.FORWARD):
        for at in chain.from_iterable(unsubscribe_notes(lines)):
            regions[at] = FOOTER if regions[at] == CONTENT else regions[at]
    return regions if has_words(_content(lines, regions)) else [CONTENT] * len(lines)


def has_words(text: str) -> bool:
    """Return whether a text has a letter or a digit, or is at least no mere rule: an answer can be one emoji."""
    return bool(_LETTER_OR_DIGIT.search(text)) or any(not RULE.match(line) for line in text.split())


def _content(lines: Sequence[str], regions: Sequence[str]) -> str:
    return "\n".join([line for line, region in zip(lines, regions, strict=True) if region == CONTENT])


def _judged(lines: Sequence[str], history: Sequence[range], forward_start: int, is_plain: bool) -> list[str]:
    regions = [CONTENT] * len(lines)

    def mark(places: range, region: str) -> None:
        regions[places.start : places.stop] = [region] * len(places)

    for places in history:
        mark(places, QUOTE)
    for places in _stamps(lines):
        if regions[places.start] == CONTENT:
            mark(places, OTHER)

    is_last = True  # until a passage keeps some of the sender's words
    passages = [(start, end) for start, end in _passages(regions, forward_start) if any(lines[start:end])]
    for number, (start, end) in enumerate(reversed(passages)):
        is_last = is_last and number < _MOST_FOOTER_PASSAGES
        if is_last:
            cut = footer_start(lines, start, end, shows_rules=is_plain)
            mark(range(cut, end), FOOTER)
            end = cut
        is_forward = start >= forward_start
        for places in signature_ranges(lines, start, end, is_last and not is_forward):
            mark(places, SIGNATURE)
        is_last = is_last and (is_forward or not has_words(_content(lines[start:end], regions[start:end])))
    return regions


def _passages(regions: Sequence[str], forward_start: int) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each run of content. A forwarded message starts a new one."""
    start = 0
    for region, run in groupby(regions):
        end = start + len(list(run))
        if region == CONTENT:
            yield from ((start, forward_start), (forward_start, end)) if start < forward_start < end else [(start, end)]
        start = end


def _stamps(lines: Sequence[str]) -> Iterator[range]:
    """Yield what software has put among the sender's words: PGP's armour, and stubs for removed parts."""
    end = 0
    for start, line in enumerate(lines):
        if start < end or not _STAMP_HINT.match(line) or not line.lstrip().startswith(_STAMP_STARTS):
            continue
        end = start + 1
        if "PGP SIGNATURE" in line:
            while end < len(lines) and (" " not in lines[end].strip() or ": " in lines[end]):
                end += 1
            if end == len(lines) or "END PGP" not in lines[end]:
                continue
            end += 1
        elif "".join(lines[end : end + 1]).startswith("Hash:"):
            end += 1
        elif "".join(lines[end : end + 1]).endswith(" scrubbed..."):
            while end < len(lines) and lines[end] and not lines[end].startswith("--"):
                end += 1
        yield range(start, end)


def _history_holds_the_message(lines: Sequence[str], regions: Sequence[str], history: Sequence[range]) -> bool:
    """Return whether the sender wrote nothing outside the history, or only that the answers are inside it."""
    start = history[0].start
    if has_words(_content(lines[start:], regions[start:])):
        return False
    above = _content(lines[:start], regions[:start])
    if not has_words(above) or _GREETING.match(above):
        return True
    return has_any(" ".join(above[:_LONGEST_ANNOUNCEMENT].lower().split()), ANSWERS_BELOW)
