"""The regions of a message's body: what the page parser calls for mail."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from pagebeam import html
from pagebeam.html import plain_text
from pagebeam.page.mail import quotes
from pagebeam.page.mail.history import Purpose, purpose_of
from pagebeam.page.mail.lines import CONTENT, FOOTER, QUOTE, SIGNATURE, has_words, judge_lines, split_lines
from pagebeam.page.mail.phrases import NOTICES, UNSUBSCRIBE, VIEW_ONLINE, has_any

_HEADER, _NAV = "header", "nav"

# Gmail's outer `div.gmail_quote` and Thunderbird's `moz-cite-prefix` are left out: senders type answers in them.
_MARKED_BY_CLIENTS = {
    QUOTE: """blockquote[type=cite i], blockquote.gmail_quote, blockquote.protonmail_quote, .yahoo_quoted,
        .zmail_extra blockquote, blockquote#isReplyContent,
        blockquote#replyBlockquote, blockquote.front-blockquote, div[name=quote],
        #MAC_OUTLOOK_ATTRIBUTION_BLOCKQUOTE""",
    SIGNATURE: """.gmail_signature, [data-smartmail=gmail_signature], .moz-signature, div#Signature,
        #ms-outlook-mobile-signature, .protonmail_signature_block, #composer_signature, .front-signature""",
    _HEADER: "#divRplyFwdMsg, div[style*='border-top:solid'][style*='padding:3.0pt']",
}
# A message without any of these bytes cannot match the selectors, which are far slower to try.
_HINTS = {SIGNATURE: (b"ignature",), _HEADER: (b"RplyFwdMsg", b"padding:3.0pt"), QUOTE: (b"uote", b"UOTE")}

# Lengths in characters.
_LONGEST_SIGNATURE = 700  # some senders write the whole message into their signature's element
_LONGEST_SIGNATURE_LINE = 160
_LONGEST_MENU_ITEM = 28
_LONGEST_SMALL_PRINT = 250
_LONGEST_UNSUBSCRIBE_NOTE = 450

_LEAST_MENU_ITEMS = 3
_EDGE_BLOCKS = 8  # how far from the top a menu or a link to the online version stands


class MailBlock(NamedTuple):
    """A block of an HTML message.

    `text` has a line end for each `<br>`, and `linked` counts the bytes of its link text. `region` is what
    `mark_tree` and the rules for web pages made of it.
    """

    text: str
    kind: str
    quote_depth: int
    linked: int
    region: str


def plain_markup(text: str, subject: str | None = None, is_reply: bool = False) -> bytes:
    """Return a plain-text message as markup, with `pbregion` on its chrome.

    `is_reply` says that its header names an earlier message.

    >>> plain_markup("> Is it far?\\nNo.")
    b'<body><div pbregion="quote"><blockquote>Is it far?</blockquote></div><div>No.</div></body>'
    """
    lines = split_lines(plain_text.with_newlines(text))
    parts, start = ["<body>"], 0
    for region, run in groupby(judge_lines(lines, purpose_of(subject, is_reply))):
        end = start + len(list(run))
        if region == QUOTE:
            parts += ('<div pbregion="quote">', plain_text.with_quotes(lines[start:end]), "</div>")
        elif markup := plain_text.as_typed(lines[start:end]):
            parts += ("<div>" if region == CONTENT else f'<div pbregion="{region}">', markup, "</div>")
        start = end
    return "".join([*parts, "</body>"]).encode()


def mark_tree(tree: LexborHTMLParser) -> None:
    """Set `pbregion` on what mail clients mark as a quotation, a signature or an earlier message's header."""
    source = tree.raw_html
    for region, hints in _HINTS.items():
        for node in tree.css(_MARKED_BY_CLIENTS[region]) if any(map(source.__contains__, hints)) else ():
            node.attrs["pbregion"] = region


def judge_blocks(blocks: Sequence[MailBlock], subject: str | None = None, is_reply: bool = False) -> list[str]:
    """Return the region of each block of an HTML message. The blocks are written as plain text, and judged as that."""
    purpose = purpose_of(subject, is_reply)
    lines, places = _as_lines(blocks)
    judged = judge_lines(lines, purpose, is_plain=False)
    regions = []
    for place in places:
        worded = [judged[at] for at in place if has_words(lines[at])] or [judged[place.start]]
        regions.append(CONTENT if CONTENT in worded else worded[0])

    trimmed = list(regions)
    signatures = [at for at, block in enumerate(blocks) if block.region == SIGNATURE and regions[at] != QUOTE]
    signature_lines = [len(line) for at in signatures for line in blocks[at].text.split("\n")]
    if sum(signature_lines) <= _LONGEST_SIGNATURE and max(signature_lines, default=0) <= _LONGEST_SIGNATURE_LINE:
        for at in signatures:
            trimmed[at] = SIGNATURE
    if purpose is not Purpose.REPLY:
        _mark_newsletter_chrome(blocks, trimmed)
    keeps_words = any(region == CONTENT and has_words(b.text) for b, region in zip(blocks, trimmed, strict=True))
    return trimmed if keeps_words else regions


def _as_lines(blocks: Sequence[MailBlock]) -> tuple[list[str], list[range]]:
    """Return the blocks as the lines of a plain message, and the lines of each block.

    A `blockquote` that no client marked may be the sender's indent, and is quoted only in a reply that attributes one.
    What a client marked inside a quotation, such as the quoted message's signature, is quoted too.
    """
    lines: list[str] = []
    places = []
    is_attributed = was_quoted = False
    for at, block in enumerate(blocks):
        if at and block.quote_depth > blocks[at - 1].quote_depth and not is_attributed:
            is_attributed = quotes.is_attribution(blocks[at - 1].text.rpartition("\n")[2])
        is_inside = block.region != CONTENT and was_quoted and block.quote_depth > 0
        was_quoted = block.region == QUOTE or is_inside or (is_attributed and block.quote_depth > 0)
        own = split_lines(block.text)
        if was_quoted:
            own = [f"> {line}" for line in own]
        elif block.region == _HEADER and ":" in own[0] and (not at or blocks[at - 1].region != _HEADER):
            lines.append("____")  # the rule that Outlook draws
        places.append(range(len(lines), len(lines) + len(own)))
        lines += (*own, "")
    return lines, places


def _mark_newsletter_chrome(blocks: Sequence[MailBlock], regions: list[str]) -> None:
    """Mark menus and small print, wherever they stand. Headlines are links too, but longer than a menu's items."""
    is_menu_item = [_is_all_links(block) and len(block.text) <= _LONGEST_MENU_ITEM for block in blocks]
    in_menu: list[bool] = []
    for is_item, run in groupby(is_menu_item):
        size = len(list(run))
        end = len(in_menu) + size
        at_an_edge = len(in_menu) < _EDGE_BLOCKS or CONTENT not in regions[end : end + _EDGE_BLOCKS]
        in_menu += [is_item and size >= _LEAST_MENU_ITEMS and at_an_edge] * size
    texts = {
        at: block.text.lower()
        for at, block in enumerate(blocks)
        if block.linked and regions[at] == CONTENT and len(block.text) <= _LONGEST_UNSUBSCRIBE_NOTE
    }
    notices = list(filter("\n".join(texts.values()).__contains__, NOTICES))  # few, so each block is quick to test
    for at, text in texts.items():
        block = blocks[at]
        if len(text) > _LONGEST_SMALL_PRINT and not has_any(text, UNSUBSCRIBE):
            continue
        if at < _EDGE_BLOCKS and has_any(text, VIEW_ONLINE):
            regions[at] = _HEADER
        elif block.kind != "heading" and has_any(text, notices) and " i " not in f" {text}":
            regions[at] = FOOTER
        elif in_menu[at] or _is_menu_line(block):
            regions[at] = _NAV
        elif block.region in (_NAV, FOOTER) and block.kind != "heading" and len(text) <= _LONGEST_MENU_ITEM:
            regions[at] = block.region


def _is_all_links(block: MailBlock) -> bool:
    return block.kind != "heading" and "://" not in block.text and 3 * block.linked >= 2 * len(block.text.encode())


def _is_menu_line(block: MailBlock) -> bool:
    items = block.text.replace(" · ", "|").replace(" • ", "|").split("|")
    return (
        len(items) >= _LEAST_MENU_ITEMS and len(block.text) <= _LONGEST_MENU_ITEM * len(items) and _is_all_links(block)
    )


def forwarded_texts(forwarded: Iterable[tuple[str, str]]) -> list[str]:
    """Return the text of each (media type, body) of the attached messages."""
    return [body.strip() if media_type == "text/plain" else html.text(body) for media_type, body in forwarded]
