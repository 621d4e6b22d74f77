"""A page and its parts, as plain frozen values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import NamedTuple


class Heading(NamedTuple):
    """A heading. `content_offset` is where its line starts in `Page.content`, in code points."""

    level: int
    text: str
    in_content: bool = True
    anchor: str | None = None
    content_offset: int | None = None


class Link(NamedTuple):
    """A link. `href` is as written; `url` and `host` are as a browser resolves them."""

    href: str
    url: str | None = None
    host: str | None = None
    text: str | None = None
    rel: Sequence[str] = ()
    in_content: bool = True
    region: str = "content"


class Image(NamedTuple):
    """An image. `url` is absolute, and is the real one of an image that a script loads."""

    url: str | None
    alt: str | None = None
    caption: str | None = None
    in_content: bool = True


class Block(NamedTuple):
    """A run of text that a browser would set apart from its neighbours.

    `kind` is `paragraph`, `heading`, `item`, `quote`, `code` or `cell`. `score` is the model's probability that the
    block is content, where the model saw it. `reason` names the selector, rule or model step that decided.
    """

    kind: str
    text: str
    in_content: bool = True
    region: str = "content"
    score: float | None = None
    reason: str | None = None


class Span(NamedTuple):
    """A stretch of `Page.content` that chunks go by, in code points.

    A `term` runs to `body`, where its description starts, and `end` is that of its list. The header of a `table` runs
    to `body`. A `part` is any other element that has an anchor.
    """

    kind: str
    start: int
    body: int
    end: int
    anchor: str | None = None


@dataclass(frozen=True, kw_only=True)
class Metadata:
    """What a page states about itself. `published_at` is in UTC; `published` is the day in the page's own zone."""

    canonical_url: str | None = None
    title: str | None = None
    description: str | None = None
    authors: list[str] = field(default_factory=list)
    published: date | None = None
    published_at: datetime | None = None
    modified: date | None = None
    og_type: str | None = None
    site_name: str | None = None
    language: str | None = None
    robots: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Page(Metadata):
    """What a page said. `text`, `markdown`, `html`, `json_ld`, `blocks` and `images` are filled on request."""

    url: str | None = None
    host: str | None = None
    charset: str | None = None
    charset_source: str | None = None
    content: str | None = None
    words: int | None = None
    confidence: float | None = None
    language_score: float | None = None
    headings: Sequence[Heading] = ()
    links: Sequence[Link] = ()
    fields: Mapping[str, list[str]] = field(default_factory=dict)
    text: str | None = None
    markdown: str | None = None
    html: str | None = None
    json_ld: Sequence[str] = ()
    blocks: Sequence[Block] = ()
    images: Sequence[Image] = ()
    spans: Sequence[Span] = field(default=(), repr=False)
