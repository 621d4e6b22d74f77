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
from pagebeam.page.scan.scan import Scan
from pagebeam.page.scan.trim import trim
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
) -> Scanned:
    """Parse and scan a page. With `mail`, what mail clients mark is marked; with `images`, their addresses are kept."""
    prepare = checked if mail or selectors.need_whole_page else partial(trim, images=images)
    document = Document(source, xhtml=xhtml, prepare=prepare)
    fields = selectors.fields(document)
    for scripting in (True, False):
        if document.tree.body is None:
            document = without_frames(document)
        if selectors.overrule:
            selectors.mark(document, Base(url).host)
        if mail:
            mark_tree(document.tree)
        assert document.tree.root is not None
        root = document.tree.root
        scan = Scan((root.html or "").encode(), scripting, selectors.overrule)
        declarations = read_declarations(scan)
        if (scan.may_have_formula or declarations.has_tex) and _write_formulas(root):
            scan = Scan((root.html or "").encode(), scripting, selectors.overrule)
        if not (scripting and declarations.fallbacks and text_is_in_noscript(scan, declarations.fallbacks)):
            break
        document = Document(source, xhtml=xhtml, scripting=False, prepare=prepare)
    return Scanned(scan, declarations, fields)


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
