"""The HTML body of a message that came in several parts."""

from typing import TypeVar

from pagebeam.archives.record import SEAM
from pagebeam.html.tree import serialize

Body = TypeVar("Body", bound=bytes | str)

_MOST_SEAMS = 10_000  # a sender can write them too, and each costs a parse


def closed_at_seams(body: Body, media_type: str | None) -> Body | str:
    """The body with each part ended as its parser ends it, so that a tag or a comment left open hides no later part."""
    if not isinstance(body, str) or media_type != "text/html" or SEAM not in body:
        return body
    return "<p></p>".join(map(serialize, body.split(SEAM, _MOST_SEAMS)))
