"""The regions of a message's body: what the page parser calls for mail."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from pagebeam import html
from pagebeam.html.plain_text import to_markup


class MailBlock(NamedTuple):
    """A block of an HTML message. `linked` counts the bytes of its link text."""

    text: str
    kind: str
    quote_depth: int
    linked: int
    region: str


def plain_markup(text: str, subject: str | None = None, is_reply: bool = False) -> bytes:
    """Return a plain-text message as markup."""
    return to_markup(text)


def mark_tree(tree: LexborHTMLParser) -> None:
    """Set `pbregion` on the elements that mail clients mark as a quotation."""
    for node in tree.css("blockquote[type=cite i], blockquote.gmail_quote"):
        node.attrs["pbregion"] = "quote"


def judge_blocks(blocks: Sequence[MailBlock], subject: str | None = None, is_reply: bool = False) -> Sequence[str]:
    """Return the region of each block of an HTML message."""
    return [block.region for block in blocks]


def forwarded_texts(forwarded: Iterable[tuple[str, str]]) -> list[str]:
    """Return the text of each (media type, body) of the attached messages."""
    return [body.strip() if media_type == "text/plain" else html.text(body) for media_type, body in forwarded]
