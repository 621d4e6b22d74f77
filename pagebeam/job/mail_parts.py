"""The HTML body of a message that came in several parts."""

from typing import TypeVar

from pagebeam.archives.mail.values import PART_SEPARATOR
from pagebeam.html.tree import serialize

Body = TypeVar("Body", bound=bytes | str)

_MOST_PARTS = 10_000  # a sender can write separators too, and each part costs a parse


def closed_at_seams(body: Body, media_type: str | None) -> Body | str:
    """Return the body with each HTML part serialised again, so that an unclosed tag cannot swallow the next part."""
    if not isinstance(body, str) or media_type != "text/html" or PART_SEPARATOR not in body:
        return body
    return "<p></p>".join(map(serialize, body.split(PART_SEPARATOR, _MOST_PARTS)))
