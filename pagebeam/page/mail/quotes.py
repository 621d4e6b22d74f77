"""Lines that start with quote marks, the attribution above them, and the prompts that only look like them."""

import re
from collections.abc import Sequence
from itertools import groupby

from pagebeam.page.mail.phrases import WROTE, has_any

DATE_OR_TIME = re.compile(
    r"\d(?:\d?[:h]\d\d|\d{0,3}[-/.年년] ?\d\d?[-/.月월] ?\d|\d?[.,]? (?:\w{2,10}\.?,? ){0,3}(?:19|20)\d\d\b)"
)
ADDRESS = re.compile(r"[\w.]@\w|<\S+ at \S+>")

_LONGEST_ATTRIBUTION = 300  # characters
_LONGEST_COMMAND = 300
_MOST_ATTRIBUTION_LINES = 3
_MOST_UNDATED_WORDS = 7
_LEAST_PROSE_WORDS = 6
_NAMED_MARK = re.compile(r"[ \t]{0,8}[A-Z][A-Za-z]{0,11}>+(?: |$)")
_OWN_MARK = re.compile(r"[ \t]{0,8}(?:[|:#%}»]|[^\w\s>]{1,3}[\]>])")
_SHELLS = ("SQL>", "R>", "PS>", "GAP>", "MariaDB>", "Prelude>")
_CALL_OR_ASSIGNMENT = re.compile(r"> ?(?:[\w.$:]++\(.*[),]|[\w.$\[\]]++ ?(?:<-|=) ?.*[^;])(?: *#.*)?$")
_COMMAND = re.compile(r"> ?[\w.$/\\-]++(?: ++[-/]\S.*)?$")
_R_OUTPUT = re.compile(r" *\[\[?\d*,?\d*\]|Error\b|Warning\b")
_FORM_FIELD = re.compile(r">(?!From|To|Cc|Date:|Sent|Subject)[A-Z][\w-]++:(?: {3}|\t|$)")  # as in a bug report
_DIFF_COMMAND = re.compile(r"\d+(?:,\d+)?[ac]\d+(?:,\d+)?$")
_OPEN_TAG = re.compile(r"""<\w++ [^<>]*=["'][^<>]*$""")
_SENTENCE_END = (".", "?", "!", ":", "。", ")")
_FIRST_PERSON = re.compile(r"\b(?:I|[Ww]e|[Mm]y)\b(?![./])")


def quoted_lines(lines: Sequence[str]) -> list[bool]:
    """Return for each line whether it starts with a quote mark: `>`, perhaps indented or after the writer's name."""
    quoted = [line[:1] == ">" for line in lines]
    others = [at for at, line in enumerate(lines) if ">" in line and not quoted[at] and ">" in line[:20]]
    if not others or any(line.startswith("@@ ") for line in lines):  # a patch indents its context
        return quoted
    named: dict[str, list[int]] = {}
    for at in others:
        if lines[at].lstrip().startswith(">"):
            quoted[at] = True
        elif mark := _NAMED_MARK.match(lines[at]):
            named.setdefault(mark[0].strip(), []).append(at)
    for name, places in named.items():
        if name not in _SHELLS and 2 * sum(_is_prose(lines[at]) for at in places) >= max(len(places), 3):
            for at in places:
                quoted[at] = True
    return quoted


def lines_with_own_mark(lines: Sequence[str], attribution: int) -> list[int]:
    """Return the lines that are quoted with a mark such as `|`, which only its place below an attribution gives away.

    Further down, such a mark can also start a comment or a table's row, so a run of them must hold a sentence.
    """
    first = next((at for at in range(attribution + 1, len(lines)) if lines[at]), None)
    if first is None or not (found := _OWN_MARK.match(lines[first])):
        return []
    marked: list[int] = []
    for has_mark, places in groupby(range(first, len(lines)), lambda at: lines[at].startswith(found[0])):
        run = list(places)
        if has_mark and (not marked or any(_is_prose(lines[at]) for at in run)):
            marked += run
    return marked


def _is_prose(line: str) -> bool:
    return sum(word.isalpha() and word.islower() for word in line.split()) >= _LEAST_PROSE_WORDS


def is_typed_input(lines: Sequence[str], start: int, end: int, in_reply: bool) -> bool:
    """Return whether these `>` lines are a console's prompts, a diff's new lines, a form's fields or a tag's end.

    A reply can quote code too, so `in_reply` asks for the console's output right below.
    """
    above, below = lines[start - 1] if start else "", lines[end] if end < len(lines) else ""
    if _DIFF_COMMAND.match(above) or (above == "---" and start > 1 and lines[start - 2].startswith("<")):
        return True
    if end - start == 1 and lines[start].startswith(">From "):  # an mbox's escape that nobody undid
        return True
    if end - start == 1 and _OPEN_TAG.search(above[-_LONGEST_COMMAND:]):  # pasted markup, wrapped before a tag's end
        return True
    if not in_reply and sum(bool(_FORM_FIELD.match(line)) for line in lines[start:end]) >= max(1, (end - start) // 2):
        return True
    run = [line[:_LONGEST_COMMAND] for line in map(str.strip, lines[start:end]) if line.strip(">")]
    if all(line.startswith(">>> ") for line in run):
        return bool(run) and not any(map(_is_prose, run)) and (bool(below) or not in_reply)
    if _R_OUTPUT.match(below) and not _is_prose(run[-1]):
        return True
    calls = sum(bool(_CALL_OR_ASSIGNMENT.match(line)) for line in run)
    commands = sum(bool(_COMMAND.match(line)) and not line.endswith(".") for line in run)
    if in_reply:
        return calls == len(run) and bool(below) and not _is_prose(below) and not below.endswith(_SENTENCE_END)
    return calls + commands >= len(run) and (calls > 0 or bool(below) or above.endswith(":"))


def is_wrapped_end(above: str, line: str) -> bool:
    """Return whether a line between two quoted lines is the end of the upper one, which a mail program has wrapped."""
    words = line.split()
    too_long_for_one_line = len(above) + len(words[0]) >= 70 and len(above) >= 55
    return too_long_for_one_line and len(words) <= 3 and not above.endswith(_SENTENCE_END) and not line[0].isupper()


def is_attribution(text: str) -> bool:
    """Return whether a text, which stands above a quotation, says whose it is.

    >>> is_attribution("Pada 4 Mar 2024 10:15, Otto:"), is_attribution("At 10:15 I got this error:")
    (True, False)
    """
    text = text.strip()
    if len(text) > _LONGEST_ATTRIBUTION or text.endswith(("?", "!")):
        return False
    has_colon, has_verb = text.endswith((":", "：")), has_any(text.lower(), WROTE)
    has_date, has_address = bool(DATE_OR_TIME.search(text)), bool(ADDRESS.search(text))
    if has_date and has_address:
        return has_colon or has_verb or not _is_prose(text)
    if has_date or has_address:
        return (has_colon and has_verb) or ((has_colon or has_verb) and not _is_remark(text))
    is_short = len(text.split()) <= _MOST_UNDATED_WORDS
    return has_verb and is_short and (has_colon or text.endswith(("wrote", "...", "writes"))) and not _is_remark(text)


def _is_remark(text: str) -> bool:
    return bool(_FIRST_PERSON.search(text)) or _is_prose(text) or text.startswith(("The ", "It ", "This ", "As "))


def attribution_start(lines: Sequence[str], first: int, quote: int) -> int:
    """Return where the attribution of the quotation at `quote` starts, or `quote` if there is none from `first` on."""
    end = quote
    while end > first and not lines[end - 1]:
        end -= 1
    found, text = quote, ""
    for start in range(end - 1, max(first, end - _MOST_ATTRIBUTION_LINES) - 1, -1):
        line = lines[start]
        if not line or (text and line.endswith((".", "?", "!")) and not line.lower().endswith(".m.")):
            break
        was_whole = found < quote and bool(DATE_OR_TIME.search(text))
        adds_facts = not text or bool(DATE_OR_TIME.search(line)) or line.endswith(("<", ">", '"'))
        text = f"{line} {text}"
        if adds_facts and not was_whole and is_attribution(text):
            found = start
    return found
