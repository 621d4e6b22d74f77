"""Records to pages: filters, the parser, and what the archive knows laid over the result."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from datetime import UTC
from typing import Any

from pagebeam.archives.record import Failure, Record, Skip
from pagebeam.job.failures import attempt
from pagebeam.job.faults import SettingError
from pagebeam.job.filters import Filters
from pagebeam.job.mail_parts import closed_at_seams
from pagebeam.job.markup import markup_of, media_type_of
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.settings.plugins import load_plugin, plugin_name
from pagebeam.media_types import PLAIN_TEXT
from pagebeam.page.analysis import Analysis
from pagebeam.page.metadata.directives import canonical_in, robots_rules
from pagebeam.page.parser import DefaultPageParser
from pagebeam.page.ports import MetadataParser, PageParser, StructureParser, TextExtractor
from pagebeam.page.urls import Base
from pagebeam.page.values import Page
from pagebeam.page.views.word_count import count_words
from pagebeam.schemas.parsed import Parsed

_FILTERED = Skip("filter")


class Extractor:
    """Turns one record into one page, skip or failure. A wrong setting is a `SettingError` at once.

    `on_analysis` is called with the finished analysis of each page that the default parser reads.
    """

    def __init__(self, settings: Settings, on_analysis: Callable[[Analysis], None] | None = None) -> None:
        self._on_analysis = on_analysis
        self.filters = Filters(settings)
        self._wants_html = "html" in settings.extras
        parser = attempt("", None, _parser_of, settings)
        if isinstance(parser, Failure):
            raise SettingError(parser.message)
        self._parser = parser
        self._reads_records = getattr(type(parser), "parse", None) is DefaultPageParser.parse

    def extract(self, record: Record) -> Parsed | Skip | Failure:
        """Return the record's page, or why it has none. It never raises, but a hostile page can stall or crash it."""
        if not self.filters.want_url(record.url):
            return _FILTERED
        page = attempt("parse", record, self._parse, record)
        if isinstance(page, Failure):
            return page
        return Parsed(record, page) if self.filters.want_page(page) else _FILTERED

    def _parse(self, record: Record) -> Page:
        page = self._read(record) if self._reads_records else self._ask_own_parser(record)
        for name, value in _known_from(record, page).items():
            object.__setattr__(page, name, value)  # the page is new, and no one else has seen it
        return page

    def _read(self, record: Record) -> Page:
        message = record.message
        page: Page = self._parser.read(
            closed_at_seams(record.body, record.content_type),
            record.url,
            label=record.charset,
            media_type=media_type_of(record),
            mail=message is not None,
            subject=message.subject if message else None,
            is_reply=bool(message and (message.in_reply_to or message.references)),
            forwarded=[(kind, closed_at_seams(text, kind)) for kind, text in message.forwarded] if message else (),
            canonical=_canonical_of(record),
            rendered_text=record.rendered_text,
            on_analysis=self._on_analysis,
        )
        return page

    def _ask_own_parser(self, record: Record) -> Page:
        markup = markup_of(record)
        page = self._parser.parse(markup.text, record.url)
        if not isinstance(page, Page):
            raise TypeError(f"the parser gave {type(page).__name__}, not a pagebeam.Page")
        url = page.url or record.url
        states_canonical = page.canonical_url not in (None, url)
        return replace(
            page,
            url=url,
            host=page.host or Base(url).host,
            canonical_url=page.canonical_url if states_canonical else _canonical_of(record) or page.canonical_url,
            words=count_words(page.content),
            charset=markup.charset,
            charset_source=markup.charset_source,
            html=page.html or (markup.text if self._wants_html and media_type_of(record) != PLAIN_TEXT else None),
            text=page.text or (page.content if record.message else None),
        )


def _canonical_of(record: Record) -> str | None:
    links = () if record.message else record.headers.get_all("link")
    return canonical_in(links, record.url) if links else None


def _known_from(record: Record, page: Page) -> dict[str, Any]:
    """Return the fields that the archive overrules or adds to: by the headers, and by the reader's charset."""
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
    elif values := record.headers.get_all("x-robots-tag"):
        known["robots"] = list(dict.fromkeys([*page.robots, *robots_rules(values)]))
    return known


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
        extras, plain_links = {*parser.options.extras, *settings.options.extras}, parser.options.plain_links
        parser.options = replace(parser.options, extras=extras, plain_links=plain_links or settings.plain_links)
    return parser


def _port(plugin: object, port: type) -> Any:
    if plugin is None:
        return None
    loaded = attempt("", None, load_plugin, plugin, port)
    if isinstance(loaded, Failure):
        raise SettingError(f"cannot use {plugin_name(plugin)}: {loaded.message}")
    return loaded
