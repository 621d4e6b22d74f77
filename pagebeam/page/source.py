"""From a page's decoded source to its scan: the steps that need lexbor's tree."""

from functools import partial
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagebeam.charsets.decoding import Decoded
from pagebeam.html.document import Document
from pagebeam.html.formulas import find_formulas
from pagebeam.html.limits.prescan import checked
from pagebeam.page.fallbacks import text_is_in_noscript, without_frames
from pagebeam.page.mail.regions import mark_tree
from pagebeam.page.scan.declarations import Declarations, read_declarations
from pagebeam.page.scan.folding import Folded, fold, unfold
from pagebeam.page.scan.scan import Scan
from pagebeam.page.scan.trim import NOTHING_MOVED, trim
from pagebeam.page.selectors import Selectors
from pagebeam.page.urls import Base


class Scanned(NamedTuple):
    """A page's scan, its declarations, and what the user's selectors found in it."""

    scan: Scan
    declarations: Declarations
    fields: dict[str, list[str]]


def scan_html(
    source: Decoded,
    url: str | None,
    selectors: Selectors,
    *,
    xhtml: bool = False,
    mail: bool = False,
    images: bool = False,
    whole: bool = False,
) -> Scanned:
    """Parse and scan a page. With `mail`, what mail clients mark is marked; with `images`, their addresses are kept.

    A `whole` page is not trimmed, so its markup has its attributes in it.
    """
    parse = partial(_Parsed, source, url, selectors, xhtml=xhtml, mail=mail, images=images)
    page = parse(scripting=True, trimmed=not (whole or mail or selectors.need_whole_page))
    fields = page.fields
    if page.declarations.fallbacks and text_is_in_noscript(page.scan, page.declarations.fallbacks):
        page = parse(scripting=False, trimmed=page.trimmed)
    if page.scan.may_have_formula or page.declarations.has_tex:
        if page.trimmed:
            page = parse(scripting=page.scripting, trimmed=False)
        if _write_formulas(page.root):
            page.read()
    if b"<plaintext" in page.scan.markup and _close_plaintext(page.root):
        page.read()
    return Scanned(page.scan, page.declarations, fields)


class _Parsed:
    """One parse of a page, and its scan. The tree of a `trimmed` page has no attributes."""

    def __init__(
        self,
        source: Decoded,
        url: str | None,
        selectors: Selectors,
        *,
        xhtml: bool,
        mail: bool,
        images: bool,
        scripting: bool,
        trimmed: bool,
    ) -> None:
        self.scripting, self.trimmed = scripting, trimmed
        self._images, self._selected, self._moved = images, selectors.overrule, NOTHING_MOVED
        self._folded: Folded | None = None
        document = Document(source, xhtml=xhtml, scripting=scripting, prepare=self._trim if trimmed else checked)
        self.fields = selectors.fields(document)
        if document.tree.body is None or document.tree.body.parent is None:  # a frameset has taken its place
            document = without_frames(document)
        if selectors.overrule:
            selectors.mark(document, Base(url).host)
        if mail:
            mark_tree(document.tree)
        assert document.tree.root is not None
        self.root = document.tree.root
        self.read()

    def read(self) -> None:
        """Scan the tree as it is now."""
        written = (self.root.html or "").encode()
        self.scan = Scan(
            unfold(written, self._folded) if self._folded else written, self.scripting, self._selected, self._moved
        )
        self.declarations = read_declarations(self.scan)

    def _trim(self, markup: bytes, scripting: bool) -> bytes:
        markup, self._moved, is_all_read = trim(markup, scripting, self._images)
        self._folded = fold(markup) if is_all_read and scripting else None
        return self._folded.markup if self._folded else markup


def _close_plaintext(root: LexborNode) -> bool:
    """Replace a `<plaintext>`, whose end cannot be told in markup, by a `<pre>`. Return whether there was one."""
    if (plaintext := root.css_first("plaintext")) is None:
        return False
    code = root.parser.create_node("pre")
    code.insert_child(plaintext.text())
    plaintext.insert_before(code)
    plaintext.decompose(False)
    return True


def _write_formulas(root: LexborNode) -> bool:
    """Replace each formula in the tree by its text, and return whether there was any."""
    formulas = find_formulas([root]).values()
    for element, text in formulas:
        element.insert_before(text)
        element.decompose(False)  # this only unlinks the node, which lives as long as the tree
    return bool(formulas)


def scan_text(markup: bytes, selectors: Selectors) -> Scanned:
    """Scan the markup that was made of a plain text."""
    return Scanned(Scan(markup), Declarations((), [], [], [], None, None, None, False), selectors.fields(None))
