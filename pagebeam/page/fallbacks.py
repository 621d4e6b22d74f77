"""Pages whose text is in what they hold for readers without frames or without scripts."""

import re

from pagebeam.html.document import Document
from pagebeam.page.scan.attributes import ASIDE, CERTAIN, FOOTER, HEADER, NAV
from pagebeam.page.scan.display import LEAST_MAIN_TEXT
from pagebeam.page.scan.scan import Scan

_LONGEST_NOTICE = 1000  # characters of a request to turn scripts on
_NOT_TEXT = re.compile(r"<(?:style|script).*?(?:</s\w+>|\Z)|<[^>]*>?|\s+", re.S | re.I)


def without_frames(frameset: Document) -> Document:
    """Return the page for readers without frames, where a frameset holds one that is more than a notice."""
    source = "".join(node.text() for node in frameset.css("noframes"))
    if len(_NOT_TEXT.sub("", source)) < LEAST_MAIN_TEXT:
        source = ""
    for node in frameset.css("frameset, noframes"):
        node.decompose(False)
    return Document(f"{frameset.tree.html}<body>{source}")


def text_is_in_noscript(scan: Scan, fallbacks: list[bytes]) -> bool:
    """Return whether the page keeps its main text for readers without scripts, as some forums do."""
    sources = [
        source for source in fallbacks if (len(source) > LEAST_MAIN_TEXT or b"<h1" in source) and b"</" in source
    ]
    if not sources:
        return False
    shown = _text_outside_chrome(scan)
    if sum(map(len, sources)) < 2 * shown:  # no more than the usual notices and counters
        return False
    texts = [_NOT_TEXT.sub("", source.decode()) for source in sources]
    kept = sum(len(text.encode()) for text in texts if len(text) > _LONGEST_NOTICE or "javascript" not in text.lower())
    if kept >= LEAST_MAIN_TEXT:
        return kept > 2 * shown
    return kept > 0 and shown == 0 and any(b"<h1" in source for source in sources)


def _text_outside_chrome(scan: Scan) -> int:
    """Return the bytes of the blocks that no menu, header, footer or sidebar holds by its tag or role."""
    elements, sizes = scan.elements.array, scan.blocks.array["size"].copy()
    flags = elements["tag_flags"]
    is_chrome = (flags & CERTAIN != 0) & (flags & (NAV | HEADER | FOOTER | ASIDE) != 0)
    for first, end in zip(
        elements["first_block"][is_chrome].tolist(), elements["end_block"][is_chrome].tolist(), strict=True
    ):
        sizes[first:end] = 0
    return int(sizes.sum())
