"""One line of Markdown: page text that stays text, between marks that a parser reads as meant.

A line is first written with lone surrogates for marks. No text holds those, so marks and text cannot be confused while
it is decided which marks can stand and which characters need a backslash.
"""

import re
import unicodedata
from collections.abc import Sequence
from operator import add

BOLD, BOLD_END, ITALIC, ITALIC_END, STRUCK, STRUCK_END, CODE, CODE_END, LINK, LITERAL = map(chr, range(0xD800, 0xD80A))

_ENDS = {BOLD: BOLD_END, ITALIC: ITALIC_END, STRUCK: STRUCK_END}
_WRITTEN = {BOLD: "**", BOLD_END: "**", ITALIC: "*", ITALIC_END: "*", STRUCK: "~~", STRUCK_END: "~~"}
_EMPHASIS = re.compile(f"([{BOLD}-{STRUCK_END}]+)")
_IN_TEX = rf"[^$\n\0{BOLD}-{LITERAL}]"
# TeX between its delimiters. A dollar with a space on its inner side, or a digit after it, is money.
_TEX = (
    rf"(?<=\$)(?:\${_IN_TEX}{{1,2000}}+\$\$|(?!\s){_IN_TEX}{{1,2000}}+(?<![\s\\])\$(?!\d))"
    rf"|(?<=\\)(?:\({_IN_TEX}{{1,2000}}?\\\)|\[{_IN_TEX}{{1,2000}}?\\\]|begin\{{{_IN_TEX}{{1,2000}}\\end\{{[a-z]+\*?\}})"
)
_SPECIAL = re.compile(rf"[\\`*\[\]~<_&!${BOLD}-{CODE}](?:(?<={CODE})[^{CODE_END}]*+{CODE_END}|{_TEX})?")
_MARKUP_IN_TEX = re.compile(r"<(?! )|\](?=\()|!(?=\[)")
_REFERENCE = re.compile(r"&#?\w{1,32};")
_BLOCK_START = re.compile(r"(?:\d{1,9}(?=[.)](?: |$))|(?=#{1,6}(?: |$)|>|[-+](?: |$)|[-=|: ]+$))")
_BACKTICKS = re.compile("`+")
_IN_URL = re.compile(r"[\0- <>`\x7f\\()&](?:(?<!&)|(?=#?\w{1,32};))")  # `&` only where it starts a reference
_UNSAFE_URL = re.compile(r"(?:javascript|vbscript|data|file):", re.I)
_CONTROLS = "".join(map(chr, range(0x21)))


def finish_line(line: str, literals: Sequence[str] = ()) -> str:
    """Write a line's marks and escape its text. Each `LITERAL` takes the next of `literals`, as it is."""
    if BOLD in line or ITALIC in line or STRUCK in line:
        line = _settle_emphasis(line)
    if _SPECIAL.search(line):
        line = _SPECIAL.sub(_written, line.replace(CODE_END + CODE, ""))
    if not literals:
        return line
    pieces = line.replace(LINK, "[").split(LITERAL)
    return "".join(map(add, pieces, literals)) + pieces[-1]


def _written(found: re.Match[str]) -> str:
    char = found[0]
    if char >= BOLD:
        return _WRITTEN.get(char) or _code_span(char[1:-1])
    line, place = found.string, found.start()
    after = line[found.end() : found.end() + 1]
    if len(char) > 1:  # TeX stays as it is. A space, which means nothing there, keeps a tag or a link from forming.
        return _MARKUP_IN_TEX.sub(r"\g<0> ", char).replace("`", "&#96;") + " " * (char[-1] + after == "](")
    if char == "_":
        harmless = place > 0 and line[place - 1].isalnum() and after.isalnum()
    elif char == "&":
        harmless = not _REFERENCE.match(line, place)
    else:
        harmless = char == "$" or (char == "<" and after == " ") or (char == "!" and after != LINK)
    return char if harmless else "\\" + char


def escape_start(line: str) -> str:
    r"""Keep a finished line from being read as the start of a block.

    >>> escape_start("1. no list"), escape_start("# no heading"), escape_start("-5 degrees")
    ('1\\. no list', '\\# no heading', '-5 degrees')
    """
    found = _BLOCK_START.match(line)
    return f"{found[0]}\\{line[found.end() :]}" if found else line


def heading_line(level: int, line: str) -> str:
    """Return a finished line as a heading. A last `#` is escaped where it would be read as a closing mark."""
    is_closed = line.endswith("#") and line.rstrip("#")[-1:].strip() == ""
    return "#" * level + " " + (line[:-1] + "\\#" if is_closed else line)


def image(alt: str, target: str | None) -> str:
    """Return an image as a literal. One with no address that Markdown can have is its `alt`."""
    return f"![{finish_line(alt)}]({target})" if target else finish_line(alt)


def fence_for(code: str, shortest: int) -> str:
    """A run of backticks that is longer than any in the code."""
    return "`" * max(shortest, max(map(len, _BACKTICKS.findall(code)), default=0) + 1)


def clean_url(url: str) -> str:
    """An address without the characters that a browser ignores."""
    return url.strip(_CONTROLS).replace("\n", "").replace("\t", "").replace("\r", "")


def destination(url: str) -> str | None:
    r"""An address as it stands between a link's parentheses, or None if it is empty or could run code.

    >>> destination("/a b(1)"), destination("JavaScript:go()")
    ('/a%20b\\(1\\)', None)
    """
    if not url or (url[0] not in "h/" and _UNSAFE_URL.match(url.lstrip())):
        return None
    return _IN_URL.sub(_escape_in_url, url)


def _escape_in_url(found: re.Match[str]) -> str:
    char = found[0]
    return "\\" + char if char in "\\()&" else f"%{ord(char):02X}"


def _code_span(code: str) -> str:
    if "`" not in code:
        return f"`{code}`"
    fence = fence_for(code, 1)
    return f"{fence} {code} {fence}"


def _settle_emphasis(line: str) -> str:
    """Move or drop the marks of emphasis that CommonMark would leave on the page as asterisks.

    A mark cannot have a space on its inner side, nor punctuation if a letter is on its outer side.
    """
    line = line.replace(ITALIC_END + ITALIC, "").replace(BOLD_END + BOLD, "").replace(ITALIC_END + ITALIC, "")
    line = line.replace(STRUCK_END + STRUCK, "")
    parts = _EMPHASIS.split(line)  # text, marks, text, ..., text
    for index in range(1, len(parts), 2):
        before, marks, after = parts[index - 1 : index + 2]
        opens, closes = marks[-1] in _ENDS, marks[0] not in _ENDS
        if opens and not closes and not _can_open(before[-1:], after[:1]):
            edge = _edge(after)
            parts[index - 1], parts[index + 1] = before + after[:edge], after[edge:]
        elif closes and not opens and not _can_open(after[:1], before[-1:]):
            edge = len(before) - _edge(before[::-1])
            parts[index - 1], parts[index + 1] = before[:edge], before[edge:] + after

    opened: list[tuple[str, int, bool]] = []  # each open mark, its place in `parts`, and whether it can stand
    for index in range(1, len(parts), 2):
        left, marks, right = parts[index - 1][-1:], parts[index], parts[index + 1][:1]
        left_flanking, right_flanking = _can_open(left, right), _can_open(right, left)
        for mark in marks:
            if mark in _ENDS:
                # Asterisks that could also close would pair with an outer run of three, or make a run of four.
                muddled = right_flanking and (
                    len(marks) > 2 or any(i < index and len(parts[i]) > 1 for _, i, _ in opened)
                )
                opened.append((mark, index, left_flanking and not muddled))
                continue
            start, place, stands = opened.pop()
            if not (stands and right_flanking):
                parts[place] = "".join(parts[place].rsplit(start, 1))
                parts[index] = parts[index].replace(mark, "", 1)
    return "".join(parts)


def _edge(text: str) -> int:
    """How many characters of space and punctuation to step over to reach a letter or a mark; 0 if none comes."""
    stops = (
        BOLD <= char <= LITERAL or char in "\n\0" or not (char.isspace() or _is_punctuation(char)) for char in text
    )
    return next((place for place, stop in enumerate(stops) if stop), 0)


def _can_open(outer: str, inner: str) -> bool:
    if not inner or _is_space(inner):
        return False
    return not outer or _is_space(outer) or not _is_punctuation(inner) or _is_punctuation(outer)


def _is_space(char: str) -> bool:
    return char in " \v\n\0" or unicodedata.category(char) == "Zs"


def _is_punctuation(char: str) -> bool:
    category = unicodedata.category(char)
    return category[0] in "PS" or category == "Cs"  # every mark is written as punctuation
