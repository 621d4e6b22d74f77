"""What a page declares for machines, as it is written: `<title>`, `<meta>`, `<base>`, `<link>` and JSON-LD."""

from collections.abc import Sequence
from typing import NamedTuple

from pagebeam.page.kernels.registry import kernel
from pagebeam.page.kernels.rows import Buffer, Rows, buffer
from pagebeam.page.scan.attributes import HREF, ITEMPROP, NAME, REL, TYPE, attribute, value_of
from pagebeam.page.scan.scan import Scan, unescape
from pagebeam.page.scan.tables import Attribute, Declaration
from pagebeam.page.scan.text import append_decoded
from pagebeam.page.scan.traits import BASE, HTML, LINK_TAG, META, NOSCRIPT, SCRIPT, TITLE_TAG

CONTENT, _PROPERTY, _LANG, _HTTP_EQUIV = map(attribute, ("content", "property", "lang", "http-equiv"))
NAME_END = "\r"  # the parser leaves none in a page but for `&#13;`

_META_NAMES = (_PROPERTY, NAME, ITEMPROP, _HTTP_EQUIV)
_NAME_END = ord(NAME_END)


class Declarations(NamedTuple):
    """`metas` has the names and the `content` of each `<meta>`, in turn. The names are its `property`, `name`,
    `itemprop` and `http-equiv`, each followed by `NAME_END`. `fallbacks` has the markup in each `<noscript>`.
    `has_tex` says that a script holds a formula.
    """

    metas: Sequence[str]
    titles: list[str]
    linked_data: list[bytes]
    fallbacks: list[bytes]
    canonical: str | None
    base_href: str | None
    language: str | None
    has_tex: bool


def read_declarations(scan: Scan) -> Declarations:
    """Return the declarations of a page."""
    markup, table = scan.markup, scan.declarations
    out = buffer(len(markup))
    metas = str(out[: _write_metas(markup, table, scan.attributes, out)].data, "utf-8").split("\0")
    titles, linked_data, fallbacks = [], [], []
    canonical = base_href = language = None
    has_tex = False
    for index in (table.array["tag"] != META).nonzero()[0].tolist():
        found = table[index]
        tag = found.tag
        if tag == SCRIPT:
            kind = (scan.value(found, TYPE) or "").lower()
            has_tex = has_tex or "math/tex" in kind
            if "ld+json" in kind and found.end > found.start:
                linked_data.append(markup[found.start : found.end])
        elif tag == NOSCRIPT:
            fallbacks.append(markup[found.start : found.end])
        elif tag == TITLE_TAG:
            titles.append(unescape(markup[found.start : found.end].decode()))
        elif tag == LINK_TAG and not canonical and "canonical" in (scan.value(found, REL) or "").lower():
            canonical = scan.value(found, HREF)
        elif tag == BASE and base_href is None:
            base_href = scan.value(found, HREF)
        elif tag == HTML and index == 0:
            language = scan.value(found, _LANG)
    return Declarations(metas, titles, linked_data, fallbacks, canonical, base_href, language, has_tex)


@kernel
def _write_metas(markup: bytes, declarations: Rows[Declaration], attributes: Rows[Attribute], out: Buffer) -> int:
    """Write the names and the content of each `<meta>` that has one, with a zero after each. Return the size."""
    size = 0
    for meta in declarations:
        start, end = value_of(attributes, meta.first_attribute, meta.end_attribute, CONTENT)
        if meta.tag == META and end > start:
            for name in _META_NAMES:
                name_start, name_end = value_of(attributes, meta.first_attribute, meta.end_attribute, name)
                size = append_decoded(out, size, markup, name_start, name_end) + 1
                out[size - 1] = _NAME_END
            out[size] = 0
            size = append_decoded(out, size + 1, markup, start, end) + 1
            out[size - 1] = 0
    return size
