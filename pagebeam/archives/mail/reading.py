"""A file of mail: whether it is an mbox or a lone message, and its records."""

import re
from collections.abc import Iterator

from pagebeam.archives.mail import mbox, message, mime
from pagebeam.archives.mail.fields import FIELD, KNOWN_FIELD
from pagebeam.archives.record import Failure, Record
from pagebeam.archives.span import Span
from pagebeam.storage import maildir
from pagebeam.storage.byte_sources import LOOKAHEAD, ReturnsAsNewlines, Slice, Source

_MBOX_SUFFIXES = ("mbox", "mbx")
_FIELD = re.compile(FIELD)
_EMLX = re.compile(rb"(\d{1,10}) *\r?\n")
_TELLING_FIELDS = {b"from", b"to", b"subject", b"received", b"return-path", b"message-id", b"mime-version"}


def is_mbox(head: bytes, name: str, suffix: str) -> bool:
    """Return whether a file is an mbox. One that is named so may have a missing or damaged first separator."""
    text = _with_newlines(head)
    if suffix in _MBOX_SUFFIXES:
        return is_message(head, name, suffix) or any(
            mbox.is_separator(text, line.start()) for line in re.finditer(rb"(?m)^From ", text)
        )
    delivered = maildir.folder_of(name) is not None and maildir.is_delivered(name)
    return not delivered and mbox.is_separator(text, mbox.first_line(text))


def is_message(head: bytes, name: str, suffix: str) -> bool:
    """Return whether a file starts with a mail header. One known field will do if its name or place promises mail."""
    text = _with_newlines(head)
    header = text[_extent(text)[0] :].partition(b"\n\n")[0].partition(b"\n\r\n")[0]
    if suffix in ("eml", "emlx", "mht", "mhtml", *_MBOX_SUFFIXES) or maildir.folder_of(name) is not None:
        return KNOWN_FIELD.search(header) is not None
    names = {field.lower() for field in KNOWN_FIELD.findall(header)} if _FIELD.match(header) else set()
    return len(names) > 1 and bool(names & _TELLING_FIELDS)


def read_mbox(source: Source, head: bytes, name: str, span: Span) -> Iterator[Record | Failure]:
    return mbox.read(ReturnsAsNewlines(source) if _has_bare_returns(head) else source, name, span)


def read_message(source: Source, head: bytes, name: str) -> Record:
    if _has_bare_returns(head):
        source = ReturnsAsNewlines(source)
    start, length = _extent(_with_newlines(head))
    root = mime.parse(source.chunks(start) if length is None else Slice(source, start, length).chunks())
    if source.damage:
        raise source.damage
    size = source.extent
    return message.saved_page(root, name, size) or message.mail_record(root, name, 0, size, maildir.folder_of(name))


def _has_bare_returns(head: bytes) -> bool:
    """Return whether lines end in CR alone, as on the classic Mac OS."""
    lines = head[:LOOKAHEAD].rstrip()
    return b"\r" in lines and b"\n" not in lines


def _with_newlines(head: bytes) -> bytes:
    return head.replace(b"\r", b"\n") if _has_bare_returns(head) else head


def _extent(head: bytes) -> tuple[int, int | None]:
    """Return where a lone message starts, and its length if the first line states it, as in Apple Mail's .emlx."""
    if stated := _EMLX.match(head):
        return stated.end(), int(stated[1])
    start = mbox.first_line(head)
    if head.startswith((b"From ", b">From "), start) and not KNOWN_FIELD.match(head[start : start + 16]):
        start = head.find(b"\n", start) + 1
    return start, None
