"""Pages whose text is in what they hold for readers without frames or without scripts."""

import re

from selectolax.lexbor import LexborNode

from pagebeam.html.document import Document
from pagebeam.page.layout.blocks import LEAST_MAIN_TEXT

_LONGEST_NOTICE = 1000  # characters of a request to turn scripts on
_CHROME = "nav, header, footer, aside"
_NOT_TEXT = re.compile(r"<(?:style|script).*?(?:</s\w+>|\Z)|<[^>]*>?|\s+", re.S | re.I)


def without_frames(frameset: Document) -> Document:
    """The page for readers without frames, where a frameset holds one that is more than a notice."""
    source = "".join(node.text() for node in frameset.css("noframes"))
    if len(_NOT_TEXT.sub("", source)) < LEAST_MAIN_TEXT:
        return frameset
    for node in frameset.css("frameset, noframes"):
        node.decompose(False)
    return Document(f"{frameset.tree.html}<body>{source}")


def text_is_in_noscript(document: Document, fallbacks: list[LexborNode], size: int) -> bool:
    """Whether the page keeps its main text for readers without scripts, as some forums do."""
    sources = [source for node in fallbacks if "</" in (source := node.text())]
    sources = [source for source in sources if len(source) > LEAST_MAIN_TEXT or "<h1" in source]
    if 100 * sum(map(len, sources)) < size:  # no more than the usual notices and counters
        return False
    texts = [_NOT_TEXT.sub("", source) for source in sources]
    kept = sum(len(text) for text in texts if len(text) > _LONGEST_NOTICE or "javascript" not in text.lower())
    has_headline = kept and any("<h1" in source for source in sources)
    if not (kept >= LEAST_MAIN_TEXT or has_headline) or (body := document.tree.body) is None:
        return False
    shown = len(body.text(strip=True)) - sum(len(node.text(strip=True)) for node in document.roots(_CHROME))
    return kept > 2 * shown if kept >= LEAST_MAIN_TEXT else shown <= 0
