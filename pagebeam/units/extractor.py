"""Records to pages: filters, the parser, and what the archive knows laid over the result."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC
from typing import Any, NamedTuple

from pagebeam.archives.record import Failure, Record, Skip
from pagebeam.html.charsets import decode
from pagebeam.page.parser import BATCH_BYTES, DefaultPageParser
from pagebeam.page.ports import MetadataParser, PageParser, StructureParser, TextExtractor
from pagebeam.page.values import Page
from pagebeam.schemas.parsed import Parsed
from pagebeam.units.boundary import attempt, failure_from
from pagebeam.units.faults import SettingError
from pagebeam.units.filters import Filters, host_of
from pagebeam.units.plugins import load_plugin, plugin_name
from pagebeam.units.settings import Settings

_FILTERED = Skip("filter")
_BATCH_PAGES = 128


class Drafted(NamedTuple):
    """A record that is parsed, and waits for the rest of its batch."""

    record: Record
    draft: Any


def is_full(pages: int, size: int) -> bool:
    """Whether a batch of this many pages and bytes is due: the model and Arrow are cheaper for many pages at once."""
    return pages >= _BATCH_PAGES or size >= BATCH_BYTES


class Extractor:
    """`prepare` each record, then `finish` a batch. Neither raises. A wrong setting is a `SettingError` at once."""

    def __init__(self, settings: Settings) -> None:
        self._filters = Filters(settings)
        self._own_parser: PageParser | None = _port(settings.parser, PageParser)
        ports = {
            "structure": _port(settings.structure_parser, StructureParser),
            "text": _port(settings.text_extractor, TextExtractor),
            "metadata": _port(settings.metadata_parser, MetadataParser),
        }
        parser = attempt("", None, lambda: DefaultPageParser(settings.options, **{k: v for k, v in ports.items() if v}))
        if isinstance(parser, Failure):
            raise SettingError(parser.message)
        self._parser = parser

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
        message = record.message
        if self._own_parser is None:
            draft = self._parser.prepare(
                record.body,
                record.url,
                label=record.charset,
                media_type=record.content_type,
                mail=message is not None,
                forwarded=message.forwarded if message else (),
            )
            return Drafted(record, draft)
        decoded = decode(record.body, label=record.charset, url=record.url, markup=record.content_type != "text/plain")
        page = self._own_parser.parse(decoded.text, record.url)
        if not isinstance(page, Page):
            raise TypeError(f"the parser gave {type(page).__name__}, not a pagebeam.Page")
        url = page.url or record.url
        host = page.host or (host_of(url) if url else None)
        return Drafted(
            record, replace(page, url=url, host=host, charset=decoded.charset, charset_source=decoded.source)
        )

    def _pages(self, batch: Sequence[Drafted]) -> list[Parsed | Skip | Failure]:
        drafts = [drafted.draft for drafted in batch]
        pages = drafts if self._own_parser else self._parser.finish(drafts)
        return [self._result(record, page) for (record, _), page in zip(batch, pages, strict=True)]

    def _result(self, record: Record, page: Page | Exception) -> Parsed | Skip | Failure:
        if isinstance(page, Exception):
            return failure_from(record, "parse", page)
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


def _port(plugin: object, port: type) -> Any:
    if plugin is None:
        return None
    loaded = attempt("", None, load_plugin, plugin, port)
    if isinstance(loaded, Failure):
        raise SettingError(f"cannot use {plugin_name(plugin)}: {loaded.message}")
    return loaded
