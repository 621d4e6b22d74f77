"""From a parsed message to a record: mail with its headers, or a page that was saved as MHTML."""

import re
from collections.abc import Iterator

from pagebeam.archives.mail.addresses import Mailbox, parse_addresses
from pagebeam.archives.mail.body import attached_parts, read_body, text_parts
from pagebeam.archives.mail.dates import parse_date
from pagebeam.archives.mail.fields import decode_words, first, to_text
from pagebeam.archives.mail.mime import HTML, Part
from pagebeam.archives.record import Attachment, Message, Record

_BRACKETED = re.compile(r"<([^<>]++)>")
_LABEL = re.compile(r'\s*+(?:"((?:[^"\\]|\\.)*+)"|([^,]++))')


def mail_record(root: Part, source: str, offset: int, length: int, folder: str | None = None) -> Record:
    body, fields = read_body(root), root.fields

    def raw(name: bytes) -> str:
        return to_text(first(fields, name), body.label) if name in fields else ""

    def addresses(name: bytes) -> tuple[str, ...]:
        lists = (parse_addresses(to_text(value, body.label)) for value in fields.get(name, ()))
        return tuple(box.address for boxes in lists for box in boxes if box.address)

    sender = next(iter(parse_addresses(raw(b"from") or raw(b"sender"))), Mailbox(None, None))
    message_id = next(iter(_ids(raw(b"message-id"), r"\S+")), None)
    references = _ids(" ".join(to_text(value, body.label) for value in fields.get(b"references", ())))
    # Old programs write "Message from Ida <address> of Monday <id>".
    answered = _ids(reply := raw(b"in-reply-to"))
    labels = tuple(quoted or bare.strip() for quoted, bare in _LABEL.findall(decode_words(raw(b"x-gmail-labels"))))
    attachments = (
        Attachment(_file_name(part, body.label), part.media_type, part.size or 0) for part in attached_parts(root)
    )
    message = Message(
        subject=decode_words(raw(b"subject")) or None,
        message_id=message_id,
        in_reply_to=answered[0 if reply.startswith("<") else -1] if answered else None,
        references=references,
        thread_id=decode_words(raw(b"x-gm-thrid")) or (references[0] if references else message_id),
        from_name=sender.name,
        from_address=sender.address,
        to=addresses(b"to"),
        cc=addresses(b"cc"),
        bcc=addresses(b"bcc"),
        reply_to=addresses(b"reply-to"),
        list_id=next(reversed(_ids(raw(b"list-id"), r".+")), None),
        sent_at=parse_date(raw(b"date")),
        labels=labels or ((folder,) if folder else ()),
        attachments=(*attachments, *body.files),
        forwarded=tuple(_forwarded(root)),
    )
    return Record(
        body.text,
        charset=body.charset,
        charset_source=body.charset_source,
        content_type=body.media_type,
        record_id=message_id,
        source=source,
        offset=offset,
        length=length,
        message=message,
    )


def saved_page(root: Part, source: str, length: int) -> Record | None:
    """The root document of an MHTML file, or None for mail, which can have the same parts but has people too."""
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
    """The ids in angle brackets or, where there are none, what matches `bare`."""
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
            if (body := read_body(inner)).text:
                yield body.media_type, body.text
            yield from _forwarded(inner)
