"""One parsed document."""

import re
from collections.abc import Callable
from typing import Self, TypeAlias

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from pagebeam.charsets.decoding import Decoded, decode
from pagebeam.errors import PagebeamError, SelectorError
from pagebeam.html.lexbor import build_tree, top_level
from pagebeam.html.limits.prescan import check_depth, check_size, checked
from pagebeam.html.tags import VOID

_XML_TOKEN = re.compile(
    rb"""<(?: !--.*?(?:-->|\Z) | !\[CDATA\[.*?(?:]]>|\Z)
        | ([a-zA-Z][^\s/<>]*+) ((?:[^<>"'/]++|"[^"<]*+"|'[^'<]*+'|/(?!>))*+) /> )""",
    re.S | re.X,
)


class Document:
    """A document that is parsed once, for many queries. As a context manager, it closes itself.

    `label` is the HTTP or MIME charset label. With `xhtml`, a tag such as `<script/>` closes itself. Without
    `scripting`, `<noscript>` holds elements and not text. `prepare` has the last look at the markup, and refuses
    what would stall the parser. The exact limit on nesting is left to `check_depth`.
    """

    __slots__ = ("_depth_checked", "_tree", "decoded", "fragment")

    def __init__(
        self,
        src: str | bytes | Decoded,
        *,
        encoding: str | None = None,
        fragment: bool = False,
        label: str | None = None,
        url: str | None = None,
        xhtml: bool = False,
        scripting: bool = True,
        prepare: Callable[[bytes, bool], bytes] = checked,
    ) -> None:
        self.decoded = src if isinstance(src, Decoded) else decode_source(src, encoding=encoding, label=label, url=url)
        self.fragment = fragment
        markup = _XML_TOKEN.sub(_with_end_tag, self.decoded.utf8) if xhtml else self.decoded.utf8
        self._tree: LexborHTMLParser | None = build_tree(prepare(markup, scripting), fragment, scripting)
        self._depth_checked = False

    @property
    def tree(self) -> LexborHTMLParser:
        """The selectolax tree."""
        if self._tree is None:
            raise PagebeamError("the document is closed")
        return self._tree

    def check_depth(self) -> None:
        """Raise `LimitError` if elements are nested past the limit."""
        tree = self.tree
        if not self._depth_checked:
            check_depth(tree)
            self._depth_checked = True

    def css(self, selector: str) -> list[LexborNode]:
        """The elements that match, in document order, each once."""
        if self.tree.root is None:  # an empty fragment, in which selectolax would not read the selector
            check_selector(selector)
        try:
            found = self.tree.css(selector)
        except (SelectolaxError, UnicodeEncodeError):
            raise SelectorError(f"not a valid CSS selector: {selector!r}") from None
        return list({node.mem_id: node for node in found}.values())

    def roots(self, selector: str | None = None) -> list[LexborNode]:
        """The top-level nodes; or, with a selector, the matches that lie inside no other match."""
        if selector is None:
            return top_level(self.tree)
        roots = []
        covered: dict[int, bool] = {}  # for each element met: whether it is a match or lies inside one
        for match in self.css(selector):
            path = []
            above = match.parent
            while above is not None and above.mem_id not in covered:
                path.append(above.mem_id)
                above = above.parent
            inside = above is not None and covered[above.mem_id]
            covered.update(dict.fromkeys(path, inside))
            covered[match.mem_id] = True
            if not inside:
                roots.append(match)
        return roots

    def close(self) -> None:
        """Free the tree now, and not when the document is collected."""
        self._tree = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


Source: TypeAlias = str | bytes | Document


def decode_source(
    src: str | bytes,
    *,
    encoding: str | None = None,
    label: str | None = None,
    url: str | None = None,
    markup: bool = True,
) -> Decoded:
    """Decode what a caller gave as a document. Raise `LimitError` if it is too large."""
    if isinstance(src, bytearray | memoryview):
        src = bytes(src)
    elif not isinstance(src, str | bytes):
        raise TypeError(f"HTML must be str or bytes, not {type(src).__name__}")
    check_size(len(src))
    decoded = decode(src, encoding=encoding, label=label, url=url, markup=markup)
    if isinstance(src, str):
        check_size(len(decoded.utf8))
    return decoded


def open(src: Source, *, encoding: str | None = None, fragment: bool = False) -> Document:
    """Parse once, for many queries. A `Document` is returned as it is.

    >>> with open("<h2>One</h2><h2>Two</h2>") as document:
    ...     len(document.css("h2"))
    2
    """
    document = src if isinstance(src, Document) else Document(src, encoding=encoding, fragment=fragment)
    document.check_depth()
    return document


def close(doc: Document) -> None:
    """Free a document's tree now. Closing it again does nothing."""
    doc.close()


def check_selector(css: str) -> None:
    """Raise `SelectorError` unless this is a valid selector."""
    Document("").css(css)


def _with_end_tag(token: re.Match[bytes]) -> bytes:
    name = token[1]
    return token[0] if not name or name.lower().decode() in VOID else b"<%b%b></%b>" % (name, token[2], name)
