"""The work on one page that needs its tree. What comes out is plain data, ready for a batch."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from pagebeam import html
from pagebeam.charsets.decoding import decode
from pagebeam.html.document import Document
from pagebeam.html.limits.prescan import check_size
from pagebeam.html.plain_text import to_markup
from pagebeam.page.fallbacks import text_is_in_noscript, without_frames
from pagebeam.page.layout.markup import prune
from pagebeam.page.metadata.declared import Stated, read_stated
from pagebeam.page.options import Options
from pagebeam.page.selectors import Selectors
from pagebeam.page.urls import Base

PLAIN_TEXT, XHTML = "text/plain", "application/xhtml+xml"

_USUAL_ELEMENT = 80  # bytes of markup


@dataclass(slots=True)
class Draft:
    """A page that is parsed, but not yet laid out. `forwarded` is None unless it is mail."""

    markup: bytes
    elements: int
    url: str | None
    base: Base
    chrome: str
    charset: str | None
    charset_source: str | None
    stated: Stated = field(default_factory=Stated)
    fields: dict[str, list[str]] = field(default_factory=dict)
    html: str | None = None
    forwarded: list[str] | None = None
    overrides: dict[str, Any] | None = None  # fields of the page that the user's ports gave

    @property
    def size(self) -> int:
        """Its share of a batch, in bytes. A batch's memory goes by elements, so dense markup counts for more."""
        return max(len(self.markup), _USUAL_ELEMENT * self.elements) + len(self.html or "") + 2000


def draft_plain(body: bytes | str, url: str | None, encoding: str | None, label: str | None) -> Draft:
    """Plain text has no chrome."""
    check_size(len(body))
    decoded = decode(body, encoding=encoding, label=label, url=url, markup=False)
    markup = to_markup(decoded.text)
    return Draft(markup, markup.count(b"<") // 2, url, Base(url), "none", decoded.charset, decoded.source)


def draft_html(document: Document, url: str | None, options: Options, selectors: Selectors, xhtml: bool) -> Draft:
    """This uses the document up."""
    decoded = document.decoded
    fields = selectors.fields(document)
    if document.tree.body is None:
        document = without_frames(document)
    for scripting in (True, False):
        if selectors.overrule:
            selectors.mark(document, Base(url).host)
        markup, elements, declarations, fallbacks = prune(document.tree, scripting)
        if not scripting or not text_is_in_noscript(document, fallbacks, len(markup)):
            break
        document = Document(document.decoded.utf8, encoding="utf-8", xhtml=xhtml, scripting=False)
    assert document.tree.root is not None
    stated = read_stated(document.tree.root, declarations)
    source = decoded.text if "html" in options.extras else None
    base = Base(url, stated.base_href)
    return Draft(markup, elements, url, base, options.chrome, decoded.charset, decoded.source, stated, fields, source)


def forwarded_texts(forwarded: Iterable[tuple[str, str]]) -> list[str]:
    """The text of each message that a mail carries."""
    return [body.strip() if media_type == PLAIN_TEXT else html.text(body) for media_type, body in forwarded]
