"""One parsed document."""

import re
from typing import Self

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode, SelectolaxError

from pagebeam.errors import LimitError, PagebeamError, SelectorError
from pagebeam.html.charsets import Decoded, decode
from pagebeam.html.tags import VOID
from pagebeam.limits import MAX_BYTES

_XML_TOKEN = re.compile(
    rb"""<(?: !--.*?(?:-->|\Z) | !\[CDATA\[.*?(?:]]>|\Z)
        | ([a-zA-Z][^\s/<>]*+) ((?:[^<>"'/]++|"[^"<]*+"|'[^'<]*+'|/(?!>))*+) /> )""",
    re.S | re.X,
)


class Document:
    """A document that is parsed once, for many queries. It is a context manager, which closes it.

    `label` is the HTTP or MIME charset label. With `xhtml`, a tag such as `<script/>` closes itself.
    """

    __slots__ = ("_tree", "decoded", "fragment")

    def __init__(
        self,
        src: str | bytes,
        *,
        encoding: str | None = None,
        fragment: bool = False,
        label: str | None = None,
        url: str | None = None,
        xhtml: bool = False,
    ) -> None:
        _check_size(len(src))
        self.decoded: Decoded = decode(src, encoding=encoding, label=label, url=url)
        self.fragment = fragment
        markup = self.decoded.utf8
        if xhtml:
            markup = _XML_TOKEN.sub(_with_end_tag, markup)
        self._tree: LexborHTMLParser | None = LexborHTMLParser(
            markup, is_fragment=fragment, fragment_tag="body", options=LexborDocumentOptions.WO_EVENTS, scripting=True
        )

    @property
    def tree(self) -> LexborHTMLParser:
        """The selectolax tree."""
        if self._tree is None:
            raise PagebeamError("the document is closed")
        return self._tree

    def css(self, selector: str) -> list[LexborNode]:
        """The elements that match, in document order, each once."""
        try:
            found = self.tree.css(selector)
        except SelectolaxError:
            raise SelectorError(f"not a valid CSS selector: {selector!r}") from None
        return list({node.mem_id: node for node in found}.values())

    def close(self) -> None:
        """Free the tree now, and not when the document is collected."""
        self._tree = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def check_selector(css: str) -> None:
    """Raise `SelectorError` unless this is a valid selector."""
    Document("").css(css)


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise LimitError(f"the document is larger than the limit of {MAX_BYTES >> 20} MiB")


def _with_end_tag(token: re.Match[bytes]) -> bytes:
    name = token[1]
    return token[0] if not name or name.lower().decode() in VOID else b"<%b%b></%b>" % (name, token[2], name)
