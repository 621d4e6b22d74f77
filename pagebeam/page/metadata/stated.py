"""What a page declares for machines."""

from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from pagebeam.html.whitespace import collapse


@dataclass
class Stated:
    """The declarations of one page, with no reference to its tree."""

    titles: list[str] = field(default_factory=list)
    description: str | None = None
    types: list[str] = field(default_factory=list)
    base_href: str | None = None
    language: str | None = None


def read_stated(root: LexborNode, declarations: list[LexborNode]) -> Stated:
    """Read the `<title>`, `<base>`, `<meta>`, `<link>` and `<script>` elements of a page."""
    stated = Stated(language=root.attributes.get("lang"))
    for node in declarations:
        tag, attributes = node.tag, node.attributes
        if tag == "title":
            stated.titles.append(collapse(node.text()))
        elif tag == "base":
            stated.base_href = stated.base_href or attributes.get("href")
        elif tag == "meta":
            name, value = attributes.get("property") or attributes.get("name"), attributes.get("content") or ""
            if name == "og:title":
                stated.titles.append(value)
            elif name in ("description", "og:description"):
                stated.description = value
            elif name == "og:type":
                stated.types.append(value)
    return stated
