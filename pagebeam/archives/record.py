"""What a reader yields: each record of a file is exactly one `Record`, `Skip` or `Failure`."""

from dataclasses import dataclass
from datetime import datetime

SEAM = "\n<!--next part-->\n"  # between the inline parts of a message's HTML body


@dataclass(frozen=True, slots=True)
class Attachment:
    """A file attached to a message. `size` is in bytes, once its transfer encoding is undone."""

    name: str | None
    media_type: str
    size: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    """The headers of a mail message. `sent_at` is aware, in the Date header's own zone.

    `forwarded` is the bodies of the messages that it carries, each as (media type, decoded body).
    """

    subject: str | None = None
    message_id: str | None = None
    in_reply_to: str | None = None
    references: tuple[str, ...] = ()
    thread_id: str | None = None
    from_name: str | None = None
    from_address: str | None = None
    to: tuple[str, ...] = ()
    cc: tuple[str, ...] = ()
    bcc: tuple[str, ...] = ()
    reply_to: tuple[str, ...] = ()
    list_id: str | None = None
    sent_at: datetime | None = None
    labels: tuple[str, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    forwarded: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, slots=True)
class Record:
    """The body of one page, with what its archive says of it.

    `charset` is the HTTP or MIME label of a `bytes` body. A reader that had to decode the body (mail, whose parts can
    each have their own charset) gives a `str`, with the charset that it found and `charset_source`.
    `content_type` is a lower-case media type without parameters; `text/plain` bodies are not markup.
    `index` counts the records before this one in a stream where `offset` alone does not tell them apart.
    """

    body: bytes | str
    url: str | None = None
    charset: str | None = None
    charset_source: str | None = None
    content_type: str | None = None
    record_id: str | None = None
    fetched_at: datetime | None = None
    status: int | None = None
    truncated: bool = False
    source: str | None = None
    offset: int | None = None
    length: int | None = None
    index: int = 0
    message: Message | None = None


@dataclass(frozen=True, slots=True)
class Skip:
    """A record that is no page: `record_type`, `status`, `media_type`, `empty` or `filter`."""

    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Failure:
    """A record, or a damaged stretch of a file, that gave no page: one row of the `errors` table."""

    stage: str
    reason: str
    message: str
    source: str | None = None
    offset: int | None = None
    length: int | None = None
    record_id: str | None = None
    url: str | None = None


Item = Record | Skip | Failure
