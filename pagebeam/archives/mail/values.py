"""What a mail message holds besides its body."""

from dataclasses import dataclass
from datetime import datetime

PART_SEPARATOR = "\n<!--next part-->\n"  # stands between the inline parts of a message's HTML body


@dataclass(frozen=True, slots=True)
class Attachment:
    """A file attached to a message. `size` is in bytes, once its transfer encoding is undone, if it is known."""

    name: str | None
    media_type: str
    size: int | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    """The headers of a mail message. `sent_at` is aware, in the Date header's own zone.

    `forwarded` has two texts for each attached message, each as (media type, text): its From, Date and Subject lines,
    and its body.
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
