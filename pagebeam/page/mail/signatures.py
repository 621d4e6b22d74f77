"""Signatures: below `-- `, in the shape of a business card, or added by a phone."""

import re
from collections.abc import Iterator, Sequence

from pagebeam.page.mail.footers import RULE
from pagebeam.page.mail.phrases import CLOSINGS, DEVICES, SENT_FROM, has_any

_MOST_LINES = 16
_MOST_DELIMITERS = 4
_MOST_CHARACTERS = 1000
_LONGEST_CARD_LINE = 100
_LONGEST_CLOSING = 30
_MOST_DEVICE_WORDS = 12
_LEAST_WORDS_IN_A_FULL_LINE = 10

_POSTSCRIPT = re.compile(r"(?i)\s*(?:p\.? ?p?\.? ?s\b|\[\d+\]:? )")
_PHONE = re.compile(r"(?<![\w/.:-])(?:\+\d{1,3}|\(?\d{2,5}\)?)(?:[ ./()-]{1,3}\d{2,8}){2,5}(?![\d:])|\+\d[\d ()-]{8}")
_DATE = re.compile(r"\b(?:\d\d?[-/.]\d\d?[-/.]\d{4}|\d{4}[-/.]\d\d[-/.]\d\d)\b")
_ONLINE = re.compile(r"\w@\w|://|www\.")
_NAME = re.compile(r"\s*+[-*]*+ ?([^\W\d_][^\W\d]*+[.'-]*+(?: ?[^\W\d]++[.'-]*+){1,4})\*?(?:$|\s*[,|/<(–]|\s\s|\t| - )")
_NOT_IN_A_NAME = re.compile(r"[\d@|/]")
_NAME_PARTICLES = {"de", "van", "von", "der", "den", "da", "di", "del", "la", "le", "bin"}
_CODE = re.compile(r"[{}$]|;$|==|^\s*(?:at |By |\[\d+\]|[-+*•] |\d+[.)] )|^[A-Z][a-z]+(?:-[a-z]+)*-by: ")
_REMARK = re.compile(r"\bI\b|\?$")


def signature_ranges(lines: Sequence[str], start: int, end: int, is_last: bool) -> Iterator[range]:
    """Yield the signatures at the end of `lines[start:end]`. Only the last of the sender's passages can have a card."""
    delimiters = [at for at in range(start, end) if len(lines[at]) <= 3 and lines[at].strip() == "--"]
    has_delimiter = False
    for at in reversed(delimiters[-_MOST_DELIMITERS:]):
        stop = next((below for below in range(at, end) if _POSTSCRIPT.match(lines[below])), end)
        if not _can_be_signature(lines, start, at, stop):
            break
        yield range(at, stop)
        has_delimiter |= any(lines[at + 1 : stop])
        end = at
    for at in [at for at in range(start, end) if lines[at]][:-4:-1]:
        if _names_a_device(lines[at]):
            yield range(at, at + 1)
            end = at if not any(lines[at + 1 : end]) else end
    if is_last and not has_delimiter:
        yield range(min(_card_start(lines, start, end), _ruled_card_start(lines, start, end)), end)


def _ruled_card_start(lines: Sequence[str], first: int, end: int) -> int:
    """Return the rule below which a name and a way of contact stand, or else `end`. A motto may follow them."""
    tail = [at for at in range(first, end) if lines[at]][-_MOST_LINES:]
    for index, at in enumerate(tail[1:-1], 1):
        if (
            RULE.match(lines[at])
            and lines[at + 1]
            and _is_name(lines[at + 1])
            and not lines[tail[index - 1]].endswith(":")
        ):
            below = [lines[inner] for inner in tail[index + 1 :]]
            has_contact = any("@" in line or _has_phone(line) for line in below[:4])
            if has_contact and sum(len(line.strip()) for line in below) <= _MOST_CHARACTERS // 2:
                return at
    return end


def _has_phone(line: str) -> bool:
    return bool(_PHONE.search(_DATE.sub("", line)))


def _can_be_signature(lines: Sequence[str], first: int, delimiter: int, end: int) -> bool:
    """Return whether what follows two dashes is a signature. Without their space, they may just part two passages."""
    below = list(filter(None, lines[delimiter + 1 : end]))
    size = sum(len(line.strip()) for line in below)
    if len(below) > _MOST_LINES or size > _MOST_CHARACTERS or any(line.startswith("@@ ") for line in below):
        return False
    if lines[delimiter] == "-- " or not below:
        return True
    above = next(filter(None, reversed(lines[first:delimiter])), "")
    is_remark = len(below[0].split()) > 5 and bool(_REMARK.search(below[0]))
    is_paragraph = len(below) > 2 and all(map(_is_full_line_of_prose, below[:2]))
    is_short = 2 * size <= _MOST_CHARACTERS or _is_name(below[0])
    return is_short and not is_remark and not is_paragraph and not above.endswith(":")


def _is_full_line_of_prose(line: str) -> bool:
    words = line.split()
    return len(words) >= _LEAST_WORDS_IN_A_FULL_LINE and 3 * sum(map(str.islower, words)) >= len(words)


def _names_a_device(line: str) -> bool:
    line = line.strip(" \t-_*[(").lower()
    if not line.startswith(SENT_FROM) or len(line.split()) > _MOST_DEVICE_WORDS:
        return False
    if line.startswith(("iphone", "ipad")):  # some languages name the device first
        return line.endswith(("から送信", "gönderildi", "küldve", "보냄"))
    return has_any(line, DEVICES) and not line.endswith("?")


def _card_start(lines: Sequence[str], first: int, end: int) -> int:
    """Return where a name starts that only a title, an address and ways of contact follow, or else `end`.

    A name right below "Regards," is the end of the sender's words, and the card starts below it.
    """
    card: list[int] = []
    above = None
    for at in range(end - 1, first - 1, -1):
        line = lines[at]
        if not line or RULE.match(line):
            continue
        if not _fits_a_card(line):
            above = line
            break
        card.insert(0, at)
        if len(card) > _MOST_LINES:
            return end
    if above is None or above.endswith(":"):
        return end
    start = next((index for index, at in enumerate(card) if _is_name(lines[at])), len(card))
    texts = [lines[at] for at in card[start:]]
    has_phone = any(map(_has_phone, texts))
    is_card = (has_phone and len(texts) >= 2) or (len(texts) >= 3 and any(map(_ONLINE.search, texts)))
    is_directory = sum(_is_name(text) and bool(_PHONE.search(text) or "@" in text) for text in texts) > 2
    if not is_card or is_directory:
        return end
    signs_off = start == 0 and above.strip().lower().startswith(CLOSINGS) and not _NOT_IN_A_NAME.search(texts[0])
    return card[start + 1] if signs_off else card[start]


def _fits_a_card(line: str) -> bool:
    text = " ".join(line.split())
    if len(text) > _LONGEST_CARD_LINE or _CODE.search(text) or text.endswith(("?", "!", ":", "。")):
        return False
    if len(text) <= _LONGEST_CLOSING and text.lower().startswith(CLOSINGS):
        return False
    words = text.split()
    lower_case = sum(word.islower() and word.rstrip(".,").isalpha() for word in words)
    if _ONLINE.search(text) or _PHONE.search(text):
        return lower_case <= 3
    return ": " not in text and (2 * lower_case < len(words) or (len(words) <= 3 and not text.endswith(".")))


def _is_name(line: str) -> bool:
    name = _NAME.match(line[:_LONGEST_CARD_LINE])
    words = name[1].split() if name else []
    return len(words) > 1 and all(word[0].isupper() or word in _NAME_PARTICLES for word in words)
