"""Which lines of a message are earlier messages: quoted, below a block of headers, or forwarded."""

import re
from collections.abc import Mapping, Sequence
from enum import Enum, auto

from pagebeam.page.mail import quotes
from pagebeam.page.mail.phrases import FORWARDED, ORIGINAL_MESSAGE, SENDER_LABELS, SUBJECT_LABELS, WROTE, has_any
from pagebeam.page.mail.quotes import ADDRESS, DATE_OR_TIME

_FORWARD_PREFIX = re.compile(
    r"(?i)(?:\[[^]]*\]\s*)*\[?(?:fwd?|wg|tr|rv|enc|i|doorst|vb|vl|pd|ilt|пересл|转发|轉寄|転送|전달) ?[:：]"
)
_REPLY_PREFIX = re.compile(
    r"(?i)(?:^|[\s\]])(?:re|aw|sv|vs|antw|odp|res?|r|rif|réf\.?|ynt|vá|απ|ответ|на|回复|回覆|答复|返信|답장|회신)"
    r" ?(?:[\[(^]\d+[])]?)?[:：]|\(was\b"
)
_LABEL = re.compile(r"[ \t*\xa0]*+([^\W\d_][^:：\d<>/]{0,19}?)[ *\xa0]*+[:：](?!//)")
_TRANSPORT_LABELS = {"received", "return-path", "delivered-to", "content-type", "mime-version", "message", "commit"}
_BANNER = re.compile(r"\s*+(?:[-_=*—]{2,}+\s*+(\S.{3,150}?)\s*[-_=*—]*|(.{4,60})[:：])$")
_GROUPWISE = re.compile(r"\s*>>> \S.*\d[:.]\d\d.{0,12} >>>$")
_RAW_TIME = re.compile(r":\d\d:\d\d [-+]\d{4}")  # as in a real header; most programs write the time for people
_BANNER_MARKS = tuple("-_=*—")
_MOST_HEADER_LINES = 60  # a list of recipients can be long
_MOST_SENDER_LINES = 4


class Purpose(Enum):
    """What a message's header says that it is."""

    UNKNOWN = auto()
    FIRST = auto()
    REPLY = auto()
    FORWARD = auto()


def purpose_of(subject: str | None, is_reply: bool) -> Purpose:
    """Return a message's purpose. `is_reply` says that it names an earlier message, as some forwards do too.

    >>> purpose_of("[crew] WG: Kiln", True).name, purpose_of("Re: Fwd: Kiln", False).name
    ('FORWARD', 'REPLY')
    """
    subject = (subject or "")[:200]
    if _FORWARD_PREFIX.match(subject):
        return Purpose.FORWARD
    if _REPLY_PREFIX.search(subject):
        return Purpose.REPLY
    if subject.endswith("(fwd)"):
        return Purpose.FORWARD
    is_reply = is_reply and "Digest" not in subject  # some lists give it the references of a message inside
    return Purpose.REPLY if is_reply else Purpose.FIRST if subject else Purpose.UNKNOWN


def find_history(lines: Sequence[str], purpose: Purpose) -> tuple[list[range], int]:
    """Return the ranges of lines that are quoted history, and where a forwarded message starts, or else the end."""
    quoted, size = quotes.quoted_lines(lines), len(lines)
    history: list[range] = []
    at = own_start = 0
    has_attribution = has_own_mark = False
    while at < size:
        line = lines[at]
        if quoted[at] and not _GROUPWISE.match(line):
            end = _quote_end(lines, quoted, at)
            start = quotes.attribution_start(lines, own_start, at)
            opening = next(filter(None, (lines[inner].lstrip("> \t") for inner in range(at, end))), "")
            if purpose is Purpose.FORWARD or (start == at and _is_banner(opening, FORWARDED)):
                return history, start
            follows_header = bool(history) and not any(lines[own_start:at])
            is_attributed = start < at or follows_header or _opens_history(opening)
            has_attribution |= is_attributed
            may_quote = has_attribution or purpose is not Purpose.FIRST
            if is_attributed or (may_quote and not quotes.is_typed_input(lines, at, end, has_attribution)):
                history.append(range(start, end))
            at = own_start = end
        elif ":" not in line and "：" not in line and not line.lstrip().startswith(_BANNER_MARKS):
            at += 1
        elif _is_banner(line, FORWARDED):
            return history, at
        elif not has_own_mark and _says_wrote(line) and (marked := quotes.lines_with_own_mark(lines, at)):
            has_own_mark = True
            for inner in marked if quotes.attribution_start(lines, own_start, at + 1) <= at else ():
                quoted[inner] = True
        elif header := _header(lines, quoted, own_start, at, purpose):
            if purpose is Purpose.FORWARD:
                return history, header.start
            below = next((inner for inner in range(header.stop, size) if lines[inner]), size)
            if below == size or not quoted[below] or _GROUPWISE.match(lines[below]):
                return [*history, range(header.start, size)], size
            history.append(header)
            at = own_start = header.stop
        else:
            at += 1
    return history, size


def _quote_end(lines: Sequence[str], quoted: Sequence[bool], start: int) -> int:
    """Return the end of a run of quoted lines, which goes on over blank lines and the ends of wrapped ones."""
    end = start + 1
    for at in range(end, len(lines)):
        if quoted[at]:
            end = at + 1
        elif line := lines[at]:
            is_between = at == end and at + 1 < len(lines) and quoted[at + 1]
            if not (is_between and quotes.is_wrapped_end(lines[at - 1], line)):
                break
    return end


def _is_banner(line: str, phrases: Sequence[str]) -> bool:
    """Return whether a line is like `--- Forwarded message ---` or `Begin forwarded message:`."""
    if not line.endswith((":", "：")) and not line.lstrip().startswith(_BANNER_MARKS):
        return False
    banner = _BANNER.match(line[:200])
    return bool(banner and (banner[1] or len(line.split()) <= 5) and has_any(line.lower(), phrases))


def _says_wrote(line: str) -> bool:
    return line.endswith((":", "：")) and has_any(line.lower(), WROTE)


def _opens_history(line: str) -> bool:
    """Return whether the first line inside a quotation says whose it is."""
    return _is_banner(line, ORIGINAL_MESSAGE) or _label(line) in SENDER_LABELS or quotes.is_attribution(line)


def _label(line: str) -> str | None:
    return label[1].lower() if (label := _LABEL.match(line)) else None


def _header(lines: Sequence[str], quoted: Sequence[bool], first: int, at: int, purpose: Purpose) -> range | None:
    """Return the lines that introduce an earlier message, if the line `at` is one. They start at `first` or later."""
    if purpose is Purpose.FIRST:  # it passes the other message on, or is a digest of many
        return None
    line = lines[at]
    if _GROUPWISE.match(line):
        return range(at, at + 1)
    if line.lstrip().startswith(_BANNER_MARKS) and _is_banner(line, ORIGINAL_MESSAGE):
        return range(at, _fields(lines, quoted, at + 1)[1])
    if _says_wrote(line):
        return _unmarked_attribution(lines, quoted, first, at, purpose)
    label = _label(line)
    if label is None or (at > first and label not in SENDER_LABELS and label != "to" and _label(lines[at - 1])):
        return None
    fields, end = _fields(lines, quoted, at)
    if len(fields) < 2 or fields.keys() & _TRANSPORT_LABELS or "[PATCH" in fields.get("subject", "")[:7]:
        return None
    if _is_own_remark(label, fields):
        return None
    above = next((inner for inner in range(at - 1, first - 1, -1) if lines[inner]), None)
    line_above = "" if above is None else lines[above].strip()
    is_ruled = line_above.startswith(("---", "___")) and line_above.endswith(("---", "___"))
    has_subject = not SUBJECT_LABELS.isdisjoint(fields)
    if label == "to" and has_subject and SENDER_LABELS.isdisjoint(fields):
        start = _sender_lines_start(lines, first, at)
        return None if start is None else range(start, end)
    values = list(fields.values())
    has_date = any(map(DATE_OR_TIME.search, values))
    if label in SENDER_LABELS or not SENDER_LABELS.isdisjoint(fields):
        is_header = has_subject and (has_date or is_ruled) and (len(fields) > 2 or purpose is Purpose.REPLY)
        is_header |= label in SENDER_LABELS and has_date and len(fields) > 2 and purpose is Purpose.REPLY
    else:  # in a language that has no labels here
        names_sender = bool(ADDRESS.search(values[0])) or (is_ruled and purpose is Purpose.REPLY)
        is_header = 4 <= len(fields) <= 6 and names_sender and any(map(DATE_OR_TIME.search, values[1:4]))
    is_pasted = (line_above.endswith(":") and not quotes.is_attribution(line_above)) or _label(line_above) == "message"
    is_pasted |= purpose is not Purpose.REPLY and not is_ruled and any(map(_RAW_TIME.search, values))
    if not is_header or is_pasted or (purpose is Purpose.UNKNOWN and above is None):
        return None
    return range(above if is_ruled and above is not None else quotes.attribution_start(lines, first, at), end)


def _is_own_remark(label: str, fields: Mapping[str, str]) -> bool:
    """Return whether a line such as `Note: call first` only stands above a header, and is none of its fields."""
    if label in SENDER_LABELS or label in SUBJECT_LABELS or label == "to" or SENDER_LABELS.isdisjoint(fields):
        return False
    value = fields[label]
    return not (ADDRESS.search(value) or DATE_OR_TIME.search(value))


def _fields(lines: Sequence[str], quoted: Sequence[bool], start: int) -> tuple[dict[str, str], int]:
    """Return the run of `Label: value` lines from `start` on, and its end. Values may wrap, and lines be spaced out."""
    fields: dict[str, str] = {}
    end, label = start, None
    for at in range(start, min(start + _MOST_HEADER_LINES, len(lines))):
        line = lines[at]
        if not line:
            if not SUBJECT_LABELS.isdisjoint(fields):
                break
        elif quoted[at]:
            break
        elif (found := _LABEL.match(line)) and found[1].lower() not in fields:
            label, end = found[1].lower(), at + 1
            fields[label] = line[found.end() :].strip()
        elif label is None or found or not (lines[at - 1] or not fields[label]):
            break
        elif not fields[label] or "@" in line or ";" in line or "," in line or at == end:
            fields[label] += line
        elif "@" not in lines[at - 1] and ";" not in lines[at - 1]:
            break
    return fields, end


def _sender_lines_start(lines: Sequence[str], first: int, to_line: int) -> int | None:
    """Return where Lotus Notes names the sender and the time above `To:`, or None if no time stands there."""
    above = [at for at in range(to_line - 1, max(first, to_line - 12) - 1, -1) if lines[at]][:_MOST_SENDER_LINES]
    start = next((at for at in above if DATE_OR_TIME.search(lines[at])), None)
    if start is None:
        return None
    starts_with_time = lines[start].lstrip()[0].isdigit()
    if starts_with_time and start > first and lines[start - 1]:
        start -= 1
        if start > first and (_label(lines[start]) == "sent by" or lines[start].lstrip()[0].isdigit()):
            start -= 1
    return start


def _unmarked_attribution(
    lines: Sequence[str], quoted: Sequence[bool], first: int, at: int, purpose: Purpose
) -> range | None:
    """Return a whole attribution, with date and address, if the message that it introduces has no quote marks."""
    start = quotes.attribution_start(lines, first, at + 1)
    text = " ".join(lines[start : at + 1])
    is_whole = DATE_OR_TIME.search(text) and (ADDRESS.search(text) or purpose is Purpose.REPLY)
    if not is_whole:
        return None
    if True in quoted[at + 1 : at + _MOST_HEADER_LINES]:  # a greeting or a first answer can stand between them
        return None
    below = list(filter(None, lines[at + 1 : at + _MOST_HEADER_LINES]))
    is_indented = bool(below) and below[0][0].isspace() and not all(line[0].isspace() for line in below)
    return None if is_indented else range(start, at + 1)  # what is not indented then answers what is
