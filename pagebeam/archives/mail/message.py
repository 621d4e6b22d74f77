"""From a parsed message to a record: mail with its headers, or a page that was saved as MHTML."""

import re
from collections.abc import Iterator
from datetime import datetime

from pagebeam.archives.headers import Headers
from pagebeam.archives.mail.addresses import Mailbox, parse_addresses
from pagebeam.archives.mail.body import attached_parts, read_body, text_parts
from pagebeam.archives.mail.dates import parse_date
from pagebeam.archives.mail.fields import FieldDecoder, Fields, decode_words, first, to_text
from pagebeam.archives.mail.mime import HTML, Part
from pagebeam.archives.mail.values import Attachment, Message
from pagebeam.archives.record import Record

_BRACKETED = re.compile(r"<([^<>]++)>")
_MESSAGE_FROM = re.compile(r"(?i)^(?:your )?message from .{1,200}? of ")
_LABEL = re.compile(r'\s*+(?:"((?:[^"\\]|\\.)*+)"|([^,]++))')


def mail_record(root: Part, source: str, offset: int, length: int, folder: str | None = None) -> Record:
    """Return the record of a parsed message. `folder` is its label if it has none of Gmail's."""
    body = read_body(root)
    headers = Headers(root.header, FieldDecoder(body.label))
    files = [Attachment(_file_name(part, body.label), part.media_type, part.size or 0) for part in attached_parts(root)]
    forwarded = tuple(_forwarded(root)) if files else ()
    message = read_fields(root.fields, headers, body.label, folder, (*files, *body.files), forwarded)
    return Record(
        body.text,
        charset=body.charset,
        charset_source=body.charset_source,
        content_type=body.media_type,
        record_id=message.message_id,
        source=source,
        offset=offset,
        length=length,
        message=message,
        headers=headers,
    )


def read_fields(
    fields: Fields,
    headers: Headers,
    label: str | None,
    folder: str | None = None,
    attachments: tuple[Attachment, ...] = (),
    forwarded: tuple[tuple[str, str], ...] = (),
) -> Message:
    """Return what a message's header says. `label` is the best guess at the charset of its raw bytes."""

    def raw(name: bytes) -> str:
        return to_text(first(fields, name), label) if name in fields else ""

    def addresses(name: bytes) -> tuple[str, ...]:
        if name not in fields:
            return ()
        lists = (parse_addresses(to_text(value, label)) for value in fields[name])
        return tuple(box.address for boxes in lists for box in boxes if box.address)

    sender = _sender(fields, label)
    message_id = next(iter(_ids(raw(b"message-id"), r"\S+")), None)
    references = _ids(" ".join(to_text(value, label) for value in fields.get(b"references", ())))
    parent = _parent(raw(b"in-reply-to"))
    labels = tuple(quoted or bare.strip() for quoted, bare in _LABEL.findall(decode_words(raw(b"x-gmail-labels"))))
    return Message(
        subject=decode_words(raw(b"subject")) or None,
        message_id=message_id,
        in_reply_to=parent,
        references=references,
        thread_id=decode_words(raw(b"x-gm-thrid")) or (references[0] if references else parent or message_id),
        from_name=sender.name,
        from_address=sender.address,
        to=addresses(b"to"),
        cc=addresses(b"cc"),
        bcc=addresses(b"bcc"),
        reply_to=addresses(b"reply-to"),
        list_id=next(reversed(_ids(raw(b"list-id"), r".+")), None),
        sent_at=parse_date(raw(b"date")) or _received_at(headers),
        labels=labels or ((folder,) if folder else ()),
        attachments=attachments,
        forwarded=forwarded,
    )


def heading(message: Message) -> tuple[str, str]:
    """Return the From, Date and Subject lines that stand above an attached message's text, with their media type."""
    sender = " ".join(filter(None, (message.from_name, message.from_address and f"<{message.from_address}>")))
    lines = {"From": sender, "Date": message.sent_at and message.sent_at.isoformat(" "), "Subject": message.subject}
    return "text/plain", "\n".join(f"{label}: {value}" for label, value in lines.items() if value)


def _sender(fields: Fields, label: str | None) -> Mailbox:
    written = to_text(first(fields, b"from") or first(fields, b"sender"), label)
    return next(iter(parse_addresses(written)), Mailbox(None, None))


def _parent(in_reply_to: str) -> str | None:
    """Return the id in In-Reply-To. Old programs write "Message from Ida <address> of Monday <id>", or omit the id."""
    if in_reply_to.startswith("<"):
        return next(iter(_ids(in_reply_to)), None)
    return next(reversed(_ids(_MESSAGE_FROM.sub("", in_reply_to))), None)


def _received_at(headers: Headers) -> datetime | None:
    """Return the time of the first Received field that has one."""
    stamps = (parse_date(field.rpartition(";")[2]) for field in headers.get_all("received") if ";" in field)
    return next(filter(None, stamps), None)


def saved_page(root: Part, source: str, length: int) -> Record | None:
    """Return the root document of an MHTML file, or None for mail, which can have the same parts but names people."""
    fields, page = root.fields, next(iter(text_parts(root)), None)
    if page is None or page.media_type not in HTML or fields.keys() & {b"to", b"cc", b"bcc"}:
        return None
    places = (page.fields, b"content-location"), (fields, b"snapshot-content-location"), (fields, b"content-location")
    location = next(filter(None, (first(*place) for place in places)), b"")
    if b"@" in first(fields, b"from"):
        if not location or not (b"snapshot-content-location" in fields or source.lower().endswith((".mht", ".mhtml"))):
            return None
    elif not location and (root.media_type != "multipart/related" or b"message-id" in fields):
        return None
    url = decode_words(to_text(location, page.label))
    return Record(
        page.data or b"",
        (url.replace(" ", "") if url.startswith("http") else url) or None,  # a long URL is folded
        page.label,
        content_type=page.media_type,
        fetched_at=parse_date(first(fields, b"date").decode("latin-1")),
        source=source,
        offset=0,
        length=length,
    )


def _ids(text: str, bare: str = r"(?<![^\s,])[^\s,@]++@[^\s,]++") -> tuple[str, ...]:
    """Return the ids in angle brackets or, where there are none, what matches `bare`."""
    if not text:
        return ()
    text = decode_words(text)
    ids = ["".join(found.split()) for found in _BRACKETED.findall(text)]
    return tuple(filter(None, ids or (found.strip("<> ") for found in re.findall(bare, text))))


def _file_name(part: Part, label: str | None) -> str | None:
    return part.disposition.text(b"filename", label) or part.parameters.text(b"name", label) or None


def _forwarded(message: Part) -> Iterator[tuple[str, str]]:
    for part in attached_parts(message):
        for inner in part.children:
            body = read_body(inner)
            yield heading(read_fields(inner.fields, Headers(inner.header), body.label))
            if body.text:
                yield body.media_type, body.text
            yield from _forwarded(inner)
