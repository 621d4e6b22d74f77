"""Records to pages: filters, the parser, and what the archive knows laid over the result."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from datetime import UTC
from typing import Any, NamedTuple

from pagebeam.archives.record import Failure, Record, Skip
from pagebeam.charsets.decoding import decode
from pagebeam.html.limits.prescan import check_size
from pagebeam.job.failures import attempt
from pagebeam.job.faults import SettingError
from pagebeam.job.filters import Filters
from pagebeam.job.mail_parts import closed_at_seams
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.settings.plugins import load_plugin, plugin_name
from pagebeam.page.parser import DefaultPageParser, is_default_parser
from pagebeam.page.ports import MetadataParser, PageParser, StructureParser, TextExtractor
from pagebeam.page.urls import Base
from pagebeam.page.values import Page
from pagebeam.schemas.parsed import Parsed

_FILTERED = Skip("filter")
_LEAST_SIZE = 4096


class Drafted(NamedTuple):
    """A record that is parsed, and waits for the rest of its batch."""

    record: Record
    draft: Any

    @property
    def size(self) -> int:
        """Its share of a batch's `BATCH_BYTES`. The body is held too, and may be far larger than the draft."""
        body = len(self.record.body)
        return body + _LEAST_SIZE if isinstance(self.draft, Page) else max(self.draft.size, body // 8)


class Extractor:
    """`prepare` each record, then `finish` a batch. Neither raises. A wrong setting is a `SettingError` at once."""

    def __init__(self, settings: Settings) -> None:
        self._filters = Filters(settings)
        self._wants_html = "html" in settings.extras
        parser = attempt("", None, _parser_of, settings)
        if isinstance(parser, Failure):
            raise SettingError(parser.message)
        self._parser = parser
        self._in_batches = is_default_parser(parser)

    def prepare(self, record: Record) -> Drafted | Skip | Failure:
        """Parse one record. This is the step that a hostile page can stall or crash."""
        if not self._filters.want_url(record.url):
            return _FILTERED
        return attempt("parse", record, self._draft, record)

    def finish(self, batch: Sequence[Drafted]) -> list[Parsed | Skip | Failure]:
        """One result for each draft. When the batch fails, each draft is tried alone."""
        if not batch:
            return []
        results = attempt("extract", batch[0].record, self._pages, batch)
        if not isinstance(results, Failure):
            return results
        return [results] if len(batch) == 1 else [self.finish([drafted])[0] for drafted in batch]

    def extract(self, record: Record) -> Parsed | Skip | Failure:
        """Both steps, for one record."""
        drafted = self.prepare(record)
        return self.finish([drafted])[0] if isinstance(drafted, Drafted) else drafted

    def _draft(self, record: Record) -> Drafted:
        message, body = record.message, closed_at_seams(record.body, record.content_type)
        if self._in_batches:
            draft = self._parser.prepare(
                body,
                record.url,
                label=record.charset,
                media_type=record.content_type,
                mail=message is not None,
                forwarded=[(kind, closed_at_seams(text, kind)) for kind, text in message.forwarded] if message else (),
            )
            return Drafted(record, draft)
        check_size(len(body))
        is_markup = record.content_type != "text/plain"
        decoded = decode(body, label=record.charset, url=record.url, markup=is_markup)
        page = self._parser.parse(decoded.text, record.url)
        if not isinstance(page, Page):
            raise TypeError(f"the parser gave {type(page).__name__}, not a pagebeam.Page")
        url = page.url or record.url
        known: dict[str, Any] = {
            "url": url,
            "host": page.host or Base(url).host,
            "charset": decoded.charset,
            "charset_source": decoded.source,
            "html": page.html or (decoded.text if self._wants_html and is_markup else None),
            "text": page.text or (page.content if message else None),
        }
        return Drafted(record, replace(page, **known))

    def _pages(self, batch: Sequence[Drafted]) -> list[Parsed | Skip | Failure]:
        drafts = [drafted.draft for drafted in batch]
        pages = self._parser.finish(drafts) if self._in_batches else drafts
        return [self._result(record, page) for (record, _), page in zip(batch, pages, strict=True)]

    def _result(self, record: Record, page: Page) -> Parsed | Skip:
        return Parsed(record, _with_record(page, record)) if self._filters.want_language(page.language) else _FILTERED


def _with_record(page: Page, record: Record) -> Page:
    """A message's headers, and a charset that the reader decided, overrule what the body says."""
    known: dict[str, Any] = {}
    if record.charset_source:
        known.update(charset=record.charset, charset_source=record.charset_source)
    if message := record.message:
        sender, sent = message.from_name or message.from_address, message.sent_at
        known.update(
            title=message.subject,
            authors=[sender] if sender else [],
            published=sent and sent.date(),
            published_at=sent and sent.astimezone(UTC),
        )
    return replace(page, **known) if known else page


def _parser_of(settings: Settings) -> Any:
    parser = _port(settings.parser, PageParser)
    if parser is None:
        return DefaultPageParser(
            settings.options,
            structure=_port(settings.structure_parser, StructureParser),
            text=_port(settings.text_extractor, TextExtractor),
            metadata=_port(settings.metadata_parser, MetadataParser),
        )
    if isinstance(parser, DefaultPageParser):  # such as `PlainTextParser`, which can fill what `with` asks for
        parser = copy(parser)
        parser.options = replace(parser.options, extras={*parser.options.extras, *settings.options.extras})
    return parser


def _port(plugin: object, port: type) -> Any:
    if plugin is None:
        return None
    loaded = attempt("", None, load_plugin, plugin, port)
    if isinstance(loaded, Failure):
        raise SettingError(f"cannot use {plugin_name(plugin)}: {loaded.message}")
    return loaded
