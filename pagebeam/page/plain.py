"""The page parser for plain text."""

from pagebeam.media_types import PLAIN_TEXT
from pagebeam.page.parser import DefaultPageParser


class PlainTextParser(DefaultPageParser):
    """A `PageParser` that reads no markup: blank lines part paragraphs, `>` starts a quote, and URLs are links.

    >>> PlainTextParser().parse("Use <b> for bold.\\n\\n\\n> Why?").content
    'Use <b> for bold.\\n\\n> Why?'
    """

    media_type = PLAIN_TEXT
