"""Plain text as markup, so that it is laid out like any page: paragraphs, quotes and links."""

import re

_DEEPEST_QUOTE = 32
_QUOTE_MARKS = re.compile(r"(?:[ \t]*&gt;)* ?")
_SPACING = re.compile(r"^[ \t]+|[ \t]{2,}|\t")
_AS_REFERENCES = str.maketrans({" ": "&#32;", "\t": "&#09;"})
_URL = re.compile(r"(?:(?i:https?|ftp)://|(?<![\w./@-])www\.)(?:[^\s\"&`\u3000-\u303f\uff00-\uffef]|&amp;)+")
_UNWANTED = re.compile(r"\r\n?|\0")
_CLOSERS = {")": "(", "]": "[", "}": "{"}


def to_markup(text: str) -> bytes:
    """A `<body>` in the shape that `layout.markup` writes. Indents and the gaps between columns become references,
    which the layout does not collapse.

    >>> to_markup("Yes.\\n> Is 1 < 2?")
    b'<body><div>Yes.</div><blockquote>Is 1 &lt; 2?</blockquote></body>'
    """
    text = _UNWANTED.sub("\n", text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    parts, depth, gap = ["<body><div>"], 0, ""
    for line in text.split("\n"):
        marks = _QUOTE_MARKS.match(line)[0] if line.startswith("&gt;") else ""  # type: ignore[index]
        line = line[len(marks) :].rstrip()
        if not line:
            gap = gap and "<br><br>"
            continue
        if "://" in line or "www." in line:
            line = _URL.sub(_link, line)
        if line[0] == " " or "  " in line or "\t" in line:
            line = _SPACING.sub(lambda run: run[0].translate(_AS_REFERENCES), line)
        quotes = min(marks.count(";"), _DEEPEST_QUOTE)
        if quotes != depth:
            leaving = "</blockquote>" * (depth - quotes) if depth else "</div>"
            gap = leaving + ("<blockquote>" * (quotes - depth) if quotes else "<div>")
        parts += (gap, line)
        depth, gap = quotes, "<br>"
    parts.append(("</blockquote>" * depth or "</div>") + "</body>")
    return "".join(parts).encode()


def _link(match: re.Match[str]) -> str:
    """The punctuation after a URL is the sentence's, and so is a bracket that the URL did not open."""
    url = match[0].rstrip(".,:;!?'*")
    for _ in range(3):
        if url[-1] in _CLOSERS and url.count(url[-1]) > url.count(_CLOSERS[url[-1]]):
            url = url[:-1].rstrip(".,:;!?'*")
    url = url.removesuffix("&amp")
    if (not url.rpartition("/")[2] and url.count("/") == 2) or url == "www":
        return match[0]
    href = f"http://{url}" if url.startswith("www.") else url
    return f'<a href="{href}">{url}</a>{match[0][len(url) :]}'
