"""A record's body as HTML text, for code that knows no media types: a user's parser, and the toolkit's DoFns."""

from html import escape
from typing import NamedTuple

from pagebeam.archives.record import Record
from pagebeam.charsets.decoding import decode
from pagebeam.html.limits.prescan import check_size
from pagebeam.job.mail_parts import closed_at_seams
from pagebeam.media_types import PLAIN_TEXT


class Markup(NamedTuple):
    """HTML text, the charset that it was read in, and what told that charset."""

    text: str
    charset: str | None
    charset_source: str | None


def media_type_of(record: Record) -> str | None:
    """Return the media type to parse a record as. Markdown is no HTML, and loses nothing as plain text."""
    return PLAIN_TEXT if record.content_type == "text/markdown" else record.content_type


def markup_of(record: Record) -> Markup:
    """Return the decoded body. Plain text is escaped and set in `<pre>`, so that an HTML parser loses none of it.

    >>> markup_of(Record("Ida <ida@example.org>", content_type="text/plain")).text
    '<pre>\\nIda &lt;ida@example.org&gt;</pre>'
    """
    check_size(len(record.body))
    is_plain = media_type_of(record) == PLAIN_TEXT
    body = closed_at_seams(record.body, record.content_type)
    decoded = decode(body, label=record.charset, url=record.url, markup=not is_plain)
    text = f"<pre>\n{escape(decoded.text, quote=False)}</pre>" if is_plain else decoded.text
    return Markup(text, decoded.charset, decoded.source)
