"""Plain text as markup, so that it is read like any page: paragraphs, quotes and links."""

import re
from collections.abc import Sequence
from itertools import groupby

_DEEPEST_QUOTE = 32
_QUOTE_MARKS = re.compile(r"(?:>(?:[ \t]*+>)*+ ?)?")
_BLANK_LINES = re.compile(r"\n\n\n+")
_URL = re.compile(r"(?:(?i:https?|ftp)://|(?<![\w./@-])www\.)(?:[^\s\"&`\u3000-\u303f\uff00-\uffef]|&amp;)+")
_CLOSERS = {")": "(", "]": "[", "}": "{"}
# In this order, they turn every tab, indent and run of spaces into references, which never collapse.
_SPACING = (("\t", "&#09;"), ("  ", "&#32;&#32;"), ("&#32; ", "&#32;&#32;"), ("\n ", "\n&#32;"))
_SPACING_AT_TABS = ((" &#09;", "&#32;&#09;"), ("&#09; ", "&#09;&#32;"))


def to_markup(text: str) -> bytes:
    """Return a text as a well-nested `<body>`, in which `>` starts a quotation.

    >>> to_markup("Yes.\\n> Is 1 < 2?")
    b'<body><div>Yes.</div><blockquote>Is 1 &lt; 2?</blockquote></body>'
    """
    lines = [line.rstrip() for line in with_newlines(text).split("\n")]
    return f"<body>{with_quotes(lines)}</body>".encode()


def with_newlines(text: str) -> str:
    """Return the text with LF for every line end, and for every NUL."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\n")


def with_quotes(lines: Sequence[str]) -> str:
    """Return the markup of some lines, with a `blockquote` for each level of quote marks and a `div` for no marks."""
    marks = [_QUOTE_MARKS.match(line)[0] for line in lines]  # type: ignore[index]
    parts: list[str] = []
    depth = start = 0
    for level, run in groupby([mark.count(">") for mark in marks]):
        end = start + len(list(run))
        if markup := as_typed([lines[at][len(marks[at]) :] for at in range(start, end)]):
            level = min(level, _DEEPEST_QUOTE)
            gap = "</blockquote>" * (depth - level) + "<blockquote>" * (level - depth) or "<br><br>" * bool(level)
            parts += (gap, markup if level else f"<div>{markup}</div>")
            depth = level
        start = end
    return "".join(parts) + "</blockquote>" * depth


def as_typed(lines: Sequence[str]) -> str:
    """Return the inline markup of some lines that end in no space. Indents and columns stay, and URLs are links.

    >>> as_typed(["> f(x)", "", "", " 1  2"])
    '&gt; f(x)<br><br>&#32;1&#32;&#32;2'
    """
    text = "\n".join(lines).strip("\n").replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    if "://" in text or "www." in text:
        text = "\n".join(
            [_URL.sub(_link, line) if "://" in line or "www." in line else line for line in text.split("\n")]
        )
    text = "\n" + text
    for spaces, references in _SPACING + _SPACING_AT_TABS if "\t" in text else _SPACING:
        text = text.replace(spaces, references)
    return _BLANK_LINES.sub("\n\n", text[1:]).replace("\n", "<br>")


def _link(match: re.Match[str]) -> str:
    """Return a URL as a link, without the punctuation after it or a closing bracket that it did not open."""
    url = match[0].rstrip(".,:;!?'*")
    for _ in range(3):
        if url[-1] in _CLOSERS and url.count(url[-1]) > url.count(_CLOSERS[url[-1]]):
            url = url[:-1].rstrip(".,:;!?'*")
    url = url.removesuffix("&amp")
    if (not url.rpartition("/")[2] and url.count("/") == 2) or url == "www":
        return match[0]
    href = f"http://{url}" if url.startswith("www.") else url
    return f'<a href="{href}">{url}</a>{match[0][len(url) :]}'
