"""The default page parser, and the calls that users make."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

from pagebeam.errors import LimitError
from pagebeam.html.document import decode_source
from pagebeam.html.limits.prescan import check_elements
from pagebeam.html.plain_text import to_markup
from pagebeam.limits import MAX_ELEMENTS
from pagebeam.media_types import PLAIN_TEXT, XHTML
from pagebeam.page import compiler
from pagebeam.page.analysis import Analysis
from pagebeam.page.chrome.mail import judge_mail
from pagebeam.page.mail.regions import forwarded_texts, plain_markup
from pagebeam.page.model.scoring import load_model
from pagebeam.page.options import Options
from pagebeam.page.outline import locate
from pagebeam.page.ports import MetadataParser, PageParser, Structure, StructureParser, TextExtractor
from pagebeam.page.scan.syntax import count_tags
from pagebeam.page.selectors import Selectors
from pagebeam.page.source import Scanned, scan_html, scan_text
from pagebeam.page.stored_text import NEARLY_EMPTY, stored_markup
from pagebeam.page.values import Metadata, Page
from pagebeam.page.views.word_count import count_words


class DefaultPageParser:
    """The default of all four ports. `structure`, `text` and `metadata` each replace one part of its work."""

    media_type: str | None = None

    def __init__(
        self,
        options: Options | None = None,
        *,
        structure: StructureParser | None = None,
        text: TextExtractor | None = None,
        metadata: MetadataParser | None = None,
    ) -> None:
        self.options = options or Options()
        self._selectors = Selectors(self.options)
        self._structure, self._text, self._metadata = structure, text, metadata
        if self.options.weights is not None:
            load_model(self.options.weights)

    def parse(self, body: bytes | str, url: str | None = None) -> Page:
        """Return what one page said."""
        return self.read(body, url)

    def parse_structure(self, body: bytes | str, url: str | None = None) -> Structure:
        """Return a page's headings, links and blocks."""
        page = DefaultPageParser(replace(self.options, extras=("blocks",))).parse(body, url)
        return Structure(page.headings, page.links, page.blocks)

    def extract_text(self, body: bytes | str, url: str | None = None) -> str | None:
        """Return a page's content."""
        return self.parse(body, url).content

    def parse_metadata(self, body: bytes | str, url: str | None = None) -> Metadata:
        """Return a page's metadata."""
        return Metadata(**_metadata_fields(self.parse(body, url)))

    def read(
        self,
        body: bytes | str,
        url: str | None = None,
        *,
        encoding: str | None = None,
        label: str | None = None,
        media_type: str | None = None,
        mail: bool = False,
        subject: str | None = None,
        is_reply: bool = False,
        forwarded: Iterable[tuple[str, str]] = (),
        canonical: str | None = None,
        rendered_text: str | None = None,
        on_analysis: Callable[[Analysis], None] | None = None,
    ) -> Page:
        """Do what `parse` does, with what an archive knows of the body. `label` is the HTTP or MIME charset label.

        `canonical` is the URL that a header gives, and `rendered_text` what a browser showed of the page.
        `on_analysis` is called with the finished analysis, which has the verdict on each element and block.
        """
        media_type, options = self.media_type or media_type, self.options
        is_html = media_type != PLAIN_TEXT
        decoded = decode_source(body, encoding=encoding, label=label, url=url, markup=is_html)
        if is_html and len(body) > MAX_ELEMENTS:
            check_elements(count_tags(decoded.utf8)[0])
        compiler.count_page(len(body))
        if is_html:
            images = "markdown" in options.extras or "images" in options.extras
            scanned = scan_html(decoded, url, self._selectors, xhtml=media_type == XHTML, mail=mail, images=images)
        else:
            markup = plain_markup(decoded.text, subject, is_reply) if mail else to_markup(decoded.text)
            scanned = scan_text(markup, self._selectors)
        if canonical and not scanned.declarations.canonical:
            scanned = scanned._replace(declarations=scanned.declarations._replace(canonical=canonical))

        analysis = Analysis(scanned, url, rules_apply=options.chrome != "none" and (is_html or mail))
        if mail and analysis.rules_apply:
            judge_mail(scanned.scan, is_html, subject, is_reply)
        elif analysis.rules_apply and options.chrome == "model":
            analysis.follow_model(load_model(options.weights), options.threshold)
        found = analysis.views({*options.extras, "text"} if mail else options.extras, options.plain_links)
        if found["words"] < NEARLY_EMPTY and is_html and not mail:
            stored = stored_markup(decoded.text, scanned.declarations.linked_data, rendered_text, analysis.known())
            if stored:
                with suppress(LimitError):  # the page itself is within the limits, and stands as it is
                    analysis = self._with_stored_text(scanned, stored, url)
                    found = analysis.views(options.extras, options.plain_links)
        if on_analysis:
            on_analysis(analysis)
        if forwarded:
            found["text"] = "\n\n".join(filter(None, (found["text"], *forwarded_texts(forwarded)))) or None
        source = decoded.text if is_html and "html" in options.extras else None
        page = Page(url=url, charset=decoded.charset, charset_source=decoded.source, html=source, **found)
        if is_html and (self._structure or self._text or self._metadata):
            return _overridden(page, self._ask_ports(decoded.text, url))
        return page

    def _with_stored_text(self, scanned: Scanned, markup: str, url: str | None) -> Analysis:
        """Return the analysis of a page with this markup at the end of its body, as a part of its content."""
        stored = scan_html(decode_source(markup), url, self._selectors, whole=True).scan
        scan, end = scanned.scan.followed_by(stored)
        analysis = Analysis(scanned._replace(scan=scan), url, rules_apply=self.options.chrome != "none")
        if self.options.chrome == "model":
            analysis.follow_model(load_model(self.options.weights), self.options.threshold)
        analysis.keep_from(end)
        return analysis

    def _ask_ports(self, body: str, url: str | None) -> dict[str, Any]:
        found: dict[str, Any] = {}
        if self._structure:
            structure = self._structure.parse_structure(body, url)
            found.update(headings=structure.headings, links=structure.links, blocks=structure.blocks)
        if self._text:
            content = self._text.extract_text(body, url) or None
            found.update(content=content, words=count_words(content), confidence=None, spans=())
        if self._metadata:
            found.update(_metadata_fields(self._metadata.parse_metadata(body, url)), language_score=None)
        return found


_DEFAULT = DefaultPageParser()


def parse_page(
    body: bytes | str,
    url: str | None = None,
    *,
    encoding: str | None = None,
    media_type: str | None = None,
    parser: PageParser | None = None,
    **options: Any,
) -> Page:
    """Return what a page said. `options` are the fields of `Options`; `parser` replaces the default.

    >>> parse_page("<nav>Home</nav><h1>Tides</h1><p>High water is at noon.").content
    '# Tides\\n\\nHigh water is at noon.'
    """
    return next(parse_pages([(body, url)], encoding=encoding, media_type=media_type, parser=parser, **options))


def parse_pages(
    pages: Iterable[tuple[bytes | str, str | None]],
    *,
    encoding: str | None = None,
    media_type: str | None = None,
    parser: PageParser | None = None,
    **options: Any,
) -> Iterator[Page]:
    """Yield `parse_page` of each `(body, url)`. A page that fails raises in its turn."""
    if parser is not None and options:
        raise TypeError(f"a parser has its own options: {', '.join(options)} cannot be given with it")
    parser = parser or (DefaultPageParser(Options(**options)) if options else _DEFAULT)
    if isinstance(parser, DefaultPageParser) and type(parser).parse is DefaultPageParser.parse:
        return (parser.read(body, url, encoding=encoding, media_type=media_type) for body, url in pages)
    return (parser.parse(decode_source(body, encoding=encoding, url=url).text, url) for body, url in pages)


def _metadata_fields(metadata: Metadata) -> dict[str, Any]:
    return {field.name: getattr(metadata, field.name) for field in fields(Metadata)}


def _overridden(page: Page, overrides: dict[str, Any]) -> Page:
    """Return the page with the parts that the user's ports gave. Headings are looked up again in their content."""
    page = replace(page, **overrides)
    if "content" not in overrides or "headings" in overrides:
        return page
    return replace(page, headings=locate(page.headings, page.content or ""))
