"""Every table and column. The Arrow and BigQuery schemas and the manual are made from these declarations."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

from pagebeam.page.values import Block, Heading, Image, Link
from pagebeam.schemas import rows

SCHEMA_VERSION = "2"


@dataclass(frozen=True)
class Column:
    """A column. `type` is a key of the type tables in `arrow.py` and `bigquery.py`.

    `repeats` marks a column with few distinct values, which Parquet stores as a dictionary. `value` gives the
    column's value from what the table's builder makes a row of; the default is the attribute of that name.
    """

    name: str
    type: str
    about: str
    repeats: bool = False
    on_request: bool = False
    value: Callable[[Any], Any] | None = None


@dataclass(frozen=True)
class Table:
    """A table, with the function that builds its rows.

    One that is not `on_request` is written unless it is `optional` and named in `without`.
    """

    name: str
    about: str
    build: rows.RowBuilder
    columns: tuple[Column, ...]
    on_request: bool = False
    optional: bool = False


def _of_record(column: Column) -> Column:
    """Return the column as one that is filled from the page's record."""
    return replace(column, value=attrgetter(f"record.{column.name}"))


_ID = attrgetter("page_id")
_PAGE_ID = Column("page_id", "string", "The row of `pages` that this row belongs to.", repeats=True, value=_ID)
_POSITION = Column("position", "int32", "The place among the page's rows, in document order, from 0.")
_IN_CONTENT = Column("in_content", "bool", "True in the page's content, false in its chrome.")
_REGION = Column(
    "region",
    "string",
    "`content`, `nav`, `header`, `footer`, `aside`, `form` or `other`; in mail also `quote` and `signature`.",
    repeats=True,
)
_RECORD_ID = Column("record_id", "string", "The WARC-Record-ID or Message-ID, without `<>`.")
_URL = Column("url", "string", "Where the page was fetched from. Null for mail and loose files.")
_PLACE = (
    Column("source", "string", "The input's absolute path or URL; `path!member` in a WACZ, zip or tar.", repeats=True),
    Column(
        "offset",
        "int64",
        "Where the record starts in `source`: a byte, or a Parquet row. Null where that would not find it.",
    ),
    Column("length", "int64", "The record's size in `source`, in bytes or rows. Null where `offset` is."),
)

PAGES = Table(
    "pages",
    "One row for each web page or mail message.",
    rows.page_rows,
    (
        Column(
            "page_id",
            "string",
            "32 hex digits, unique in an output, the same on every split and runner, and fixed at the first reading.",
            value=_ID,
        ),
        Column(
            "kind",
            "string",
            "`web` or `mail`.",
            repeats=True,
            value=lambda row: "mail" if row.record.message else "web",
        ),
        _of_record(_RECORD_ID),
        _URL,
        Column("host", "string", "The host of `url`.", repeats=True),
        Column(
            "canonical_url",
            "string",
            "`rel=canonical` in the page or a `Link` header, else `og:url`, else `url`. Always absolute.",
        ),
        _of_record(Column("fetched_at", "timestamp", "When the crawler fetched the page.")),
        _of_record(Column("status", "int32", "The HTTP status.", repeats=True)),
        _of_record(
            Column("content_type", "string", "The media type, in lower case, without parameters.", repeats=True)
        ),
        Column("charset", "string", "The encoding that the body was read in, by its WHATWG name.", repeats=True),
        Column(
            "charset_source",
            "string",
            "What told the charset: `bom`, `utf-8`, `transport`, `meta`, `detected` or `default`.",
            repeats=True,
        ),
        _of_record(Column("truncated", "bool", "True when the body was cut short.")),
        Column("title", "string", "The page's own name, without the site's. For mail, the subject."),
        Column("description", "string", "The summary that the page states."),
        Column("authors", "strings", "The authors' names. For mail, the sender's name, or else address."),
        Column("published", "date", "The day of publication or sending, in the page's own time zone."),
        Column("published_at", "timestamp", "The moment of publication or sending, where one is stated."),
        Column("modified", "date", "The day of the last change, where one is stated."),
        Column("og_type", "string", "The Open Graph type, such as `article`.", repeats=True),
        Column("site_name", "string", "The name of the site.", repeats=True),
        Column("language", "string", "The ISO 639 code of the content's language.", repeats=True),
        Column("language_score", "float", "The probability of `language`, 0 to 1. Null where it is only declared."),
        Column(
            "robots",
            "strings",
            "The directives of the robots `<meta>` and `X-Robots-Tag`, such as `noindex`.",
            repeats=True,
        ),
        Column("content", "string", "The main text: blocks apart by a blank line, with `#` heading lines."),
        Column("words", "int32", "The number of words in `content`. Each ideograph or kana counts as one."),
        Column("confidence", "float", "How likely it is that `content` is right, 0 to 1. Null where no model judged."),
        Column(
            "content_hash",
            "string",
            "32 hex digits, equal for equal `content`.",
            value=lambda row: row.page.content and rows.digest(row.page.content),
        ),
        *map(_of_record, _PLACE),
        Column(
            "fields",
            "fields",
            "The matches of each `select` selector, by its name. `select` and `parser` ask for it.",
            on_request=True,
            value=lambda row: dict(row.page.fields),
        ),
        Column("text", "string", "All the text, chrome included. Always filled for mail; for web pages, on request."),
        Column("markdown", "string", "The content as Markdown, with absolute links.", on_request=True),
        Column("html", "string", "The page's markup, decoded.", on_request=True),
        Column("json_ld", "strings", "The page's JSON-LD values, each as valid JSON text.", on_request=True),
        Column(
            "headers",
            "headers",
            "The `name` and `value` of each HTTP or mail header field, in order. No cookies or credentials.",
            on_request=True,
            value=lambda row: list(row.record.headers),
        ),
    ),
)

HEADINGS = Table(
    "headings",
    "One row for each heading, chrome or not.",
    rows.numbered_rows(Heading, "headings"),
    (
        _PAGE_ID,
        _POSITION,
        Column("level", "int32", "1 for `<h1>` to 6 for `<h6>`.", repeats=True),
        Column("text", "string", "The heading's text."),
        Column("anchor", "string", "The URL fragment that leads to the heading, without `#`."),
        _IN_CONTENT,
        Column("content_offset", "int32", "Where its line starts in `pages.content`, in code points. Null for chrome."),
    ),
    optional=True,
)

LINKS = Table(
    "links",
    "One row for each link, chrome or not. The target of a meta refresh comes last, with the `rel` `refresh`.",
    rows.numbered_rows(Link, "links"),
    (
        _PAGE_ID,
        _POSITION,
        Column("href", "string", "The target as written."),
        Column("url", "string", "The target as a browser resolves it. Null when that fails."),
        Column("host", "string", "The host of `url`.", repeats=True),
        Column("text", "string", "The link's text, or else the `alt` of its image."),
        Column("rel", "strings", "The words of the `rel` attribute, such as `nofollow`.", repeats=True),
        _IN_CONTENT,
        _REGION,
    ),
    optional=True,
)

MESSAGES = Table(
    "messages",
    "One row for each mail message, beside its row in `pages`.",
    rows.message_rows,
    (
        _PAGE_ID,
        Column("message_id", "string", "The Message-ID, without `<>`."),
        Column("in_reply_to", "string", "The id of the message that this one answers."),
        Column("references", "strings", "The ids of the earlier messages of the thread, oldest first."),
        Column("thread_id", "string", "Equal for a whole conversation: Gmail's thread id, else the root's Message-ID."),
        Column("from_name", "string", "The sender's name.", repeats=True),
        Column("from_address", "string", "The sender's address.", repeats=True),
        Column("to", "strings", "The addresses in To.", repeats=True),
        Column("cc", "strings", "The addresses in Cc.", repeats=True),
        Column("bcc", "strings", "The addresses in Bcc.", repeats=True),
        Column("reply_to", "strings", "The addresses in Reply-To.", repeats=True),
        Column("list_id", "string", "The id of the mailing list.", repeats=True),
        Column("sent_at", "timestamp", "The Date header."),
        Column("labels", "strings", "Gmail's labels, or the Maildir folder.", repeats=True),
        Column(
            "attachments",
            "attachments",
            "The `name`, `media_type` and `size` in bytes of each attached file.",
            value=lambda row: [(file.name, file.media_type, file.size) for file in row.record.message.attachments],
        ),
    ),
    optional=True,
)

ERRORS = Table(
    "errors",
    "One row for each record, or damaged stretch of a file, that gave no page.",
    rows.error_rows,
    (
        *_PLACE,
        _RECORD_ID,
        _URL,
        Column("stage", "string", "The step that failed, such as `read` or `parse`.", repeats=True),
        Column("reason", "string", "A word to count by, such as `limit`, `deadline` or `crash`.", repeats=True),
        Column("message", "string", "What went wrong, in a sentence."),
    ),
)

FETCHES = Table(
    "fetches",
    "One row for each response, revisit or resource record of a web archive, page or not.",
    rows.fetch_rows,
    (
        Column("url", "string", "What was fetched."),
        Column("host", "string", "The host of `url`.", repeats=True, value=attrgetter("host")),
        Column("fetched_at", "timestamp", "When the crawler fetched it."),
        Column("record_type", "string", "`response`, `revisit` or `resource`.", repeats=True),
        Column("status", "int32", "The HTTP status.", repeats=True),
        Column("content_type", "string", "The declared media type, in lower case, without parameters.", repeats=True),
        Column("location", "string", "Where a redirect leads. Always absolute."),
        Column("payload_digest", "string", "The WARC-Payload-Digest, by which a revisit names what it repeats."),
        Column(
            "robots",
            "strings",
            "The directives of its `X-Robots-Tag`, which for a revisit may differ from those of the page.",
            repeats=True,
            value=attrgetter("robots"),
        ),
        Column("page_id", "string", "The row of `pages` that it gave. Null if it gave none.", value=_ID),
        *_PLACE,
    ),
    optional=True,
)

BLOCKS = Table(
    "blocks",
    "One row for each run of text that a browser sets apart, chrome or not.",
    rows.numbered_rows(Block, "blocks"),
    (
        _PAGE_ID,
        _POSITION,
        Column("kind", "string", "`paragraph`, `heading`, `item`, `quote`, `code` or `cell`.", repeats=True),
        Column("text", "string", "The block's text."),
        _IN_CONTENT,
        _REGION,
        Column("score", "float", "The model's probability that the block is content. Null where it was not asked."),
    ),
    on_request=True,
)

CHUNKS = Table(
    "chunks",
    "One row for each passage of a page's content, for search and embeddings.",
    rows.chunk_rows,
    (
        _PAGE_ID,
        _POSITION,
        Column(
            "url", "string", "The page's URL, with the nearest `#anchor`: of a term, part or section.", repeats=True
        ),
        Column("title", "string", "The page's title.", repeats=True),
        Column("heading_path", "strings", "The headings above the passage, from the top.", repeats=True),
        Column("text", "string", "The passage: a slice of `pages.content`, of at most `chunk_size` code points."),
        Column("content_offset", "int32", "Where it starts in `pages.content`, in code points."),
        Column("starts_in", "string", "`code` or `table`, if it starts in the middle of one.", repeats=True),
        Column("table_header", "string", "The header row of the table that it starts in, if any.", repeats=True),
    ),
    on_request=True,
)

IMAGES = Table(
    "images",
    "One row for each `<img>`, chrome or not.",
    rows.numbered_rows(Image, "images"),
    (
        _PAGE_ID,
        _POSITION,
        Column("url", "string", "The absolute URL; of a lazy image, the real one. Null if it has none, or `data:`."),
        Column("alt", "string", "The text that stands for the image."),
        Column("caption", "string", "The caption of its figure, or the text beside it whose class says `caption`."),
        _IN_CONTENT,
    ),
    on_request=True,
)

TABLES = (PAGES, HEADINGS, LINKS, MESSAGES, ERRORS, FETCHES, BLOCKS, CHUNKS, IMAGES)

ON_REQUEST = ("text", *(c.name for c in PAGES.columns if c.on_request), *(t.name for t in TABLES if t.on_request))
OPTIONAL = tuple(table.name for table in TABLES if table.optional)


def chosen_tables(extras: Collection[str] = (), without: Collection[str] = ()) -> tuple[Table, ...]:
    """Return the tables of a job, each with the columns that it has there."""
    return tuple(
        replace(table, columns=tuple(c for c in table.columns if not c.on_request or c.name in extras))
        for table in TABLES
        if table.name not in without and (not table.on_request or table.name in extras)
    )
