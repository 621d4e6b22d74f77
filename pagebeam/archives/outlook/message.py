"""From an Outlook item to the record that the same message would give as MIME."""

import mimetypes
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from pagebeam.archives.headers import Headers
from pagebeam.archives.mail.body import Body
from pagebeam.archives.mail.fields import FieldDecoder, decode_words, split_header
from pagebeam.archives.mail.message import heading, read_fields
from pagebeam.archives.mail.values import Attachment, Message
from pagebeam.archives.outlook import rtf
from pagebeam.archives.outlook.properties import (
    STRING8,
    UNICODE,
    Id,
    Properties,
    StoredFile,
    StoredMessage,
    charset_label,
)
from pagebeam.archives.record import Record, Skip
from pagebeam.charsets import decoding as charsets

_MAIL_CLASSES = ("ipm.note", "ipm.post", "ipm.schedule.meeting", "ipm.taskrequest", "ipm.outlook.recall", "report.")
_ID_FIELDS = {b"message-id": Id.MESSAGE_ID, b"in-reply-to": Id.IN_REPLY_TO, b"references": Id.REFERENCES}
_TO, _CC, _BCC = 1, 2, 3
_EMBEDDED_MESSAGE = 5  # a way of attaching
_CHARSET_SAMPLE = 1 << 16


def is_mail(properties: Properties) -> bool:
    """Return whether an item is a message, and not a contact, task, appointment, note or setting."""
    message_class = properties.text(Id.MESSAGE_CLASS).lower()
    return message_class in ("", "ipm") or message_class.startswith(_MAIL_CLASSES)


def outlook_record(
    item: StoredMessage, source: str, *, folder: str | None = None, index: int = 0, length: int | None = None
) -> Record | Skip:
    """Return an item's record. A `.msg` file has a `length`; an item of a store has a `folder` and an `index`."""
    if not is_mail(item.properties):
        return Skip("record_type")
    body = _body(item)
    message, headers = _message(item, body.label)
    attachments = tuple(_attachment(file, body.label) for file in item.files)
    labels = (folder,) if folder else ()
    return Record(
        body.text,
        charset=body.charset,
        charset_source=body.charset_source,
        content_type=body.media_type,
        record_id=message.message_id,
        source=source,
        offset=None if length is None else 0,
        length=length,
        index=index,
        message=replace(message, labels=labels, attachments=attachments, forwarded=tuple(_forwarded(item))),
        headers=headers,
    )


def _body(item: StoredMessage) -> Body:
    """Return the HTML body if there is one, else the plain one, else the text of the RTF one."""
    properties = item.properties
    internet_label = charset_label(properties.number(Id.INTERNET_CODE_PAGE))
    label = charset_label(properties.number(Id.CODE_PAGE)) or internet_label
    charset, source = "utf-16le", "transport"
    # All eight-bit strings have one charset, and a name alone is too short to tell it by.
    if strings := b" ".join(
        data.rstrip(b"\0")[:_CHARSET_SAMPLE] for kind, data in properties.values() if kind == STRING8
    ):
        decoded = charsets.decode(strings, label=label, mail=True, markup=False)
        label = charset = decoded.charset or charset
        source = decoded.source or source

    if properties.data(Id.HTML).strip(b"\0 \r\n"):
        if properties[Id.HTML][0] in (UNICODE, STRING8):
            return Body(properties.text(Id.HTML, label), "text/html", charset, source, label, [])
        decoded = charsets.decode(properties.data(Id.HTML).rstrip(b"\0"), label=internet_label, mail=True)
        return Body(decoded.text, "text/html", decoded.charset, decoded.source, label, [])
    if rtf.wraps_html(item.rtf):
        return Body(rtf.unwrap(item.rtf), "text/html", charset, source, label, [])
    text = properties.text(Id.BODY, label)
    return Body(
        (text if text.strip() else rtf.unwrap(item.rtf)).replace("\r\n", "\n"), "text/plain", charset, source, label, []
    )


def _message(item: StoredMessage, label: str | None) -> tuple[Message, Headers]:
    """Return what the Internet header says, where the message has one, and Outlook's own properties for the rest."""
    properties = item.properties

    def text(*keys: Id) -> str | None:
        return _first_text(properties, label, *keys)

    def recipients(kind: int) -> tuple[str, ...]:
        wanted = (one for one in item.recipients if one.number(Id.RECIPIENT_TYPE) & 0xF == kind)
        return tuple(filter(None, (_address(one, label, Id.SMTP_ADDRESS, Id.ADDRESS) for one in wanted)))

    fields, block, _ = split_header(b"\n" + properties.text(Id.TRANSPORT_HEADERS, label).lstrip().encode(), 1)
    for name, key in _ID_FIELDS.items():
        if value := text(key):
            fields.setdefault(name, [value.encode()])
    headers = Headers(block, FieldDecoder(None))
    stated = read_fields(fields, headers, None)

    subject = properties.text(Id.SUBJECT, label)
    subject = subject[2:] if subject.startswith("\x01") else subject  # a store notes the length of "Re: " there
    author_address = _address(properties, label, Id.AUTHOR_SMTP_ADDRESS, Id.AUTHOR_ADDRESS)
    sender_address = _address(properties, label, Id.SENDER_SMTP_ADDRESS, Id.SENDER_ADDRESS)
    if "@" not in (author_address or "") and text(Id.AUTHOR_NAME) in (None, text(Id.SENDER_NAME)):
        author_address = sender_address or author_address
    stated_at = stated.sent_at if b"date" in fields else None
    stored_at = properties.time(Id.SUBMIT_TIME) or properties.time(Id.DELIVERY_TIME)
    message = replace(
        stated,
        subject=decode_words(subject) or stated.subject,
        from_name=stated.from_name or text(Id.AUTHOR_NAME, Id.SENDER_NAME),
        from_address=stated.from_address or author_address,
        to=stated.to or recipients(_TO),
        cc=stated.cc or recipients(_CC),
        bcc=stated.bcc or recipients(_BCC),
        sent_at=stated_at or stored_at or stated.sent_at or properties.time(Id.CREATION_TIME),
    )
    return message, headers


def _first_text(properties: Properties, label: str | None, *keys: Id) -> str | None:
    return next(filter(None, (decode_words(properties.text(key, label)) for key in keys)), None)


def _address(properties: Properties, label: str | None, smtp: Id, native: Id) -> str | None:
    """Return the Internet address, or else the one that Exchange uses within an organisation."""
    address = (_first_text(properties, label, smtp, native) or "").strip("<>'")
    return address if "@" in address or address.startswith("/") else None


def _attachment(file: StoredFile, label: str | None) -> Attachment:
    name = _first_text(file.properties, label, Id.FILE_NAME, Id.SHORT_FILE_NAME, Id.DISPLAY_NAME)
    if file.properties.number(Id.ATTACH_METHOD) == _EMBEDDED_MESSAGE:
        return Attachment(name, "message/rfc822", file.size)
    stated = file.properties.text(Id.MEDIA_TYPE).partition(";")[0].strip().lower()
    by_name = _media_types().get("." + (name or "").rpartition(".")[2].lower())
    return Attachment(name, stated or by_name or "application/octet-stream", file.size)


@cache
def _media_types() -> dict[str, str]:
    """Return Python's own table of extensions, which unlike the system's is the same on every worker."""
    return mimetypes.MimeTypes().types_map[True]


def _forwarded(item: StoredMessage) -> Iterator[tuple[str, str]]:
    for file in item.files:
        if file.message:
            body = _body(file.message)
            yield heading(_message(file.message, body.label)[0])
            if body.text:
                yield body.media_type, body.text
            yield from _forwarded(file.message)
