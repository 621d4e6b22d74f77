"""One HTML document: its charset, tree, text, selectors, markup and Markdown.

Wherever a function takes `src`, that is a `str`, `bytes` or an open `Document`.
"""

from pagebeam.html.document import Document, close, open
from pagebeam.html.entities import decode_entities
from pagebeam.html.markdown.commonmark import from_markdown
from pagebeam.html.markdown.walk import to_markdown
from pagebeam.html.text import text
from pagebeam.html.tree import parse, select, serialize

__all__ = [
    "Document",
    "close",
    "decode_entities",
    "from_markdown",
    "open",
    "parse",
    "select",
    "serialize",
    "text",
    "to_markdown",
]
