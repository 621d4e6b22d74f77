"""What a reader yields: each record of a file is exactly one `Record`, `Skip` or `Failure`."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple

from pagebeam.archives.headers import NO_HEADERS, Headers
from pagebeam.archives.mail.values import Message

__all__ = ["Failure", "Fetch", "Item", "Message", "Record", "Skip", "without_place"]


class Fetch(NamedTuple):
    """What a crawler noted of one response, revisit or resource record, whether or not it holds a page.

    `content_type` is the declared media type, in lower case and without parameters. `location` is the absolute URL
    that the Location header names. `payload_digest` is the record's WARC-Payload-Digest, as it is written.
    `robots_headers` has the values of the X-Robots-Tag headers.
    """

    url: str | None
    fetched_at: datetime | None
    record_type: str
    status: int | None
    content_type: str | None
    location: str | None
    payload_digest: str | None
    source: str
    offset: int | None
    length: int | None
    robots_headers: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Record:
    """The body of one page, with what its archive says about it.

    `charset` is the HTTP or MIME label of a `bytes` body. A reader that had to decode the body (mail, whose parts can
    each have their own charset) gives a `str`, with the charset that it found and `charset_source`.
    `content_type` is a lower-case media type without parameters; a `text/plain` or `text/markdown` body is no HTML.
    `index` counts the records before this one in a stream where `offset` alone does not tell them apart.
    `rendered_text` is the text that the crawler's browser showed, where a WACZ holds it.
    `data` is the user's own: pagebeam carries it along and never looks at it.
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
    headers: Headers = NO_HEADERS
    rendered_text: str | None = None
    data: Any = field(default=None, hash=False)
    fetch: Fetch | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Skip:
    """A record that is no page. The `reason` is `record_type`, `status`, `media_type`, `empty` or `filter`."""

    reason: str
    fetch: Fetch | None = field(default=None, compare=False, repr=False)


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
    fetch: Fetch | None = field(default=None, compare=False, repr=False)


Item = Record | Skip | Failure


def without_place(item: Item, index: int) -> Item:
    """Return the item with no offset and length, for when those would not find it again. `index` tells it apart."""
    fetch = item.fetch and item.fetch._replace(offset=None, length=None)
    if isinstance(item, Record):
        return replace(item, offset=None, length=None, index=index, fetch=fetch)
    if isinstance(item, Failure):
        return replace(item, offset=None, length=None, fetch=fetch)
    return Skip(item.reason, fetch) if fetch else item
