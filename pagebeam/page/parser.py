"""The default page parser, and the calls that users make."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, replace
from typing import Any

from pagebeam.charsets.decoding import decode
from pagebeam.errors import PagebeamError
from pagebeam.html.document import Document
from pagebeam.html.limits.prescan import check_size
from pagebeam.page.batch import Batch
from pagebeam.page.draft import PLAIN_TEXT, XHTML, Draft, draft_html, draft_plain, forwarded_texts
from pagebeam.page.model.scoring import load_model
from pagebeam.page.options import Options
from pagebeam.page.outline import locate
from pagebeam.page.ports import MetadataParser, PageParser, Structure, StructureParser, TextExtractor
from pagebeam.page.selectors import Selectors
from pagebeam.page.values import Metadata, Page

BATCH_BYTES = 10 << 20  # enough to spread numpy's cost for each call; more only costs memory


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
        """One page."""
        return self.finish([self.prepare(body, url)])[0]

    def parse_structure(self, body: bytes | str, url: str | None = None) -> Structure:
        """A page's headings, links and blocks."""
        page = DefaultPageParser(replace(self.options, extras=("blocks",))).parse(body, url)
        return Structure(page.headings, page.links, page.blocks)

    def extract_text(self, body: bytes | str, url: str | None = None) -> str | None:
        """A page's content."""
        return self.parse(body, url).content

    def parse_metadata(self, body: bytes | str, url: str | None = None) -> Metadata:
        """A page's metadata."""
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
        forwarded: Iterable[tuple[str, str]] = (),
    ) -> Page:
        """`parse`, with what an archive knows of the body. `label` is the HTTP or MIME charset label."""
        known = {"encoding": encoding, "label": label, "media_type": media_type}
        return self.finish([self.prepare(body, url, mail=mail, forwarded=forwarded, **known)])[0]

    def prepare(
        self,
        body: bytes | str,
        url: str | None = None,
        *,
        encoding: str | None = None,
        label: str | None = None,
        media_type: str | None = None,
        mail: bool = False,
        forwarded: Iterable[tuple[str, str]] = (),
    ) -> Draft:
        """The first half of `parse`, which runs the HTML parser. `label` is the HTTP or MIME charset label."""
        media_type = self.media_type or media_type
        if media_type == PLAIN_TEXT:
            draft = draft_plain(body, url, encoding, label)
            draft.fields = self._selectors.fields(None)
        else:
            document = Document(body, encoding=encoding, label=label, url=url, xhtml=media_type == XHTML)
            draft = draft_html(document, url, self.options, self._selectors, media_type == XHTML)
            if self._structure or self._text or self._metadata:
                draft.overrides = self._ask_ports(document.decoded.text, url)
        if mail:
            draft.chrome = "none" if draft.chrome == "none" else "rules"
            draft.forwarded = forwarded_texts(forwarded)
        return draft

    def finish(self, drafts: Sequence[Draft]) -> list[Page]:
        """The second half, which is cheapest for about `BATCH_BYTES` of drafts at once."""
        if not drafts:
            return []
        model = load_model(self.options.weights) if any(draft.chrome == "model" for draft in drafts) else None
        pages = Batch(drafts, self.options, model, self._selectors.overrule).pages()
        return [
            _overridden(page, draft.overrides) if draft.overrides else page
            for page, draft in zip(pages, drafts, strict=True)
        ]

    def _ask_ports(self, body: str, url: str | None) -> dict[str, Any]:
        found: dict[str, Any] = {}
        if self._structure:
            structure = self._structure.parse_structure(body, url)
            found.update(headings=structure.headings, links=structure.links, blocks=structure.blocks)
        if self._text:
            found.update(content=self._text.extract_text(body, url) or None)
        if self._metadata:
            found.update(_metadata_fields(self._metadata.parse_metadata(body, url)))
        return found


def parse_page(
    body: bytes | str,
    url: str | None = None,
    *,
    encoding: str | None = None,
    media_type: str | None = None,
    parser: PageParser | None = None,
    **options: Any,
) -> Page:
    """What a page said. `options` are the fields of `Options`; `parser` replaces the default.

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
    """`parse_page` for each `(body, url)`, lazily and faster. A page that fails raises in its turn."""
    if parser is not None and options:
        raise TypeError(f"a parser has its own options: {', '.join(options)} cannot be given with it")
    parser = parser or DefaultPageParser(Options(**options))
    if is_default_parser(parser):
        assert isinstance(parser, DefaultPageParser)
        return _in_batches(parser, pages, encoding, media_type)
    return (parser.parse(_decoded(body, url, encoding), url) for body, url in pages)


def is_default_parser(parser: PageParser) -> bool:
    """Whether `prepare` and `finish` give what the parser's `parse` gives."""
    return getattr(type(parser), "parse", None) is DefaultPageParser.parse


def _in_batches(
    parser: DefaultPageParser,
    pages: Iterable[tuple[bytes | str, str | None]],
    encoding: str | None,
    media_type: str | None,
) -> Iterator[Page]:
    drafts: list[Draft] = []
    size = 0
    for body, url in pages:
        try:
            drafts.append(parser.prepare(body, url, encoding=encoding, media_type=media_type))
        except PagebeamError:
            yield from parser.finish(drafts)
            raise
        size += drafts[-1].size
        if size >= BATCH_BYTES:
            yield from parser.finish(drafts)
            drafts, size = [], 0
    yield from parser.finish(drafts)


def _decoded(body: bytes | str, url: str | None, encoding: str | None) -> str:
    check_size(len(body))
    return decode(body, encoding=encoding, url=url).text


def _metadata_fields(metadata: Metadata) -> dict[str, Any]:
    return {field.name: getattr(metadata, field.name) for field in fields(Metadata)}


def _overridden(page: Page, overrides: dict[str, Any]) -> Page:
    """The page with the parts that the user's ports gave. Headings are looked up again in content of the user's."""
    page = replace(page, **overrides)
    if "content" not in overrides or "headings" in overrides:
        return page
    return replace(page, headings=locate(page.headings, page.content or ""))
