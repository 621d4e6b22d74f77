"""Which parts are a message's body, and their text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pagebeam.archives.mail import transfer
from pagebeam.archives.mail.fields import first
from pagebeam.archives.mail.mime import HTML, Part
from pagebeam.archives.mail.stubs import scrubbed_attachments
from pagebeam.archives.mail.values import PART_SEPARATOR, Attachment
from pagebeam.charsets import decoding as charsets
from pagebeam.html.plain_text import to_markup

_ENRICHED_MARKUP = re.compile(r"<(<)|<param>[^<]*+</param>|</?[\w-]{1,60}>", re.IGNORECASE)
_ONLY_MARKUP = re.compile(rb"(?is)(?:\s|&nbsp;|<(?:style|title)\b.*?(?:</(?:style|title)>|\Z)|<[^>]*+>)*+")
_UUENCODED = re.compile(r"^begin [0-7]{3,4} (.{1,255})\n((?:[!-M`][ -`]*+\n| ?\n)++)end$", re.MULTILINE)


class Body(NamedTuple):
    """A message's decoded body.

    `label` is the best guess at the charset of its raw headers. `files` are uuencoded in the text, or have stubs there.
    """

    text: str
    media_type: str
    charset: str | None
    charset_source: str | None
    label: str | None
    files: list[Attachment]


def text_parts(part: Part) -> list[Part]:
    """Return the parts to read, in order.

    Of alternatives it is the longest HTML one with text, or else the first plain one.
    """
    if part.data is not None:
        return [part] if part.data and not part.data.isspace() else []
    if part.size is not None:
        return []
    choices = [texts for child in part.children if (texts := text_parts(child))]
    if part.media_type == "multipart/alternative" and choices:
        rich = [texts for texts in choices if any(map(_is_html_with_text, texts))]
        if rich:
            return max(reversed(rich), key=lambda texts: sum(len(text.data or b"") for text in texts))
        return next((texts for texts in choices if texts[0].media_type == "text/plain"), choices[0])
    if part.media_type == "multipart/related" and (start := part.parameters.raw(b"start").strip(b"<>")):
        choices = [c for c in choices if first(c[0].fields, b"content-id").strip(b"<>") == start] or choices
    return [text for texts in choices for text in texts]


def _is_html_with_text(part: Part) -> bool:
    return part.media_type in HTML and not _ONLY_MARKUP.fullmatch(part.data or b"")


def attached_parts(part: Part) -> Iterator[Part]:
    """Yield the files and messages attached to a message, but not those attached to them."""
    if part.size is not None:
        yield part
        return
    for child in part.children:
        # An AMP or a watch's version of the body is no file of the sender's.
        if not (part.media_type == "multipart/alternative" and child.media_type.endswith("-html")):
            yield from attached_parts(child)


def read_body(message: Part) -> Body:
    """Return the inline texts of a message as one text, which is HTML if any of them is."""
    parts = text_parts(message)
    if not parts:
        return Body("", "text/plain", None, None, message.label, [])
    is_html = any(part.media_type in HTML for part in parts)
    texts, decodings, files = [], [], list[Attachment]()
    for part in parts:
        is_markup = part.media_type in HTML
        data, footer = _split_added_footer(part.data or b"")
        decodings.append(charsets.decode(data, label=part.label, mail=True, markup=is_markup))
        text = decodings[-1].text + (charsets.decode(footer, mail=True, markup=False).text if footer else "")
        if is_markup:
            texts.append(text)
        else:
            text = _plain_text(text, part, files)
            texts.append(to_markup(text).decode() if is_html else text)
    # The part that says most of the charset: an ASCII one would fit any.
    main = next((i for i, decoded in enumerate(decodings) if not decoded.text.isascii()), 0)
    charset, source = decodings[main].charset, decodings[main].source
    label = charset if source in ("meta", "detected") else parts[main].label
    joint, media_type = (PART_SEPARATOR, "text/html") if is_html else ("\n\n", "text/plain")
    return Body(joint.join(texts), media_type, charset, source, label, files)


def _split_added_footer(data: bytes) -> tuple[bytes, bytes]:
    """Return a seven-bit JIS text apart from the eight-bit lines that a server added to it. Other texts stay whole."""
    if b"\x1b" not in data or data.isascii() or not (b"\x1b$B" in data or b"\x1b$@" in data):
        return data, b""
    end = data.rfind(b"\x1b(") + len(b"\x1b(B")  # the last return to ASCII
    return (data[:end], data[end:]) if b"\x1b$" in data[:end] and data[:end].isascii() else (data, b"")


def _plain_text(text: str, part: Part, files: list[Attachment]) -> str:
    def take_file(file: re.Match[str]) -> str:
        files.append(Attachment(file[1], "application/octet-stream", len(transfer.from_uuencode(file[2].encode()))))
        return ""

    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    files += scrubbed_attachments(text)
    if "\nend" in text:
        text = _UUENCODED.sub(take_file, text)
    if part.media_type in ("text/enriched", "text/richtext"):
        return _ENRICHED_MARKUP.sub(r"\1", text)
    if part.parameters.raw(b"format").lower() == b"flowed":
        return unflow(text, part.parameters.raw(b"delsp").lower() == b"yes")
    return text


def unflow(text: str, delete_space: bool) -> str:
    r"""Join the lines of format=flowed text (RFC 3676).

    >>> unflow("> Is it \n> far?\n From here, \nno.\n-- \nIda", False)
    '> Is it far?\nFrom here, no.\n-- \nIda'
    """
    pieces, flowing = [], None  # `flowing` is the quote depth of a paragraph that goes on
    for line in text.split("\n"):
        content = line.lstrip(">")
        depth, content = len(line) - len(content), content.removeprefix(" ")
        if flowing != depth or content in ("-- ", ""):
            pieces.append("\n" + ">" * depth + " " * bool(depth and content))
        flowing = depth if content.endswith(" ") and content != "-- " and content.strip() else None
        pieces.append(content[:-1] if delete_space and flowing is not None else content)
    return "".join(pieces)[1:]
