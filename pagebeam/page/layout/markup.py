"""A tree, written out as markup that holds nothing but start tags, end tags and escaped text.

In it each `>` ends a tag, every attribute value stands in double quotes, and only `VOID` tags lack an end tag.
"""

from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagebeam.html import tags
from pagebeam.html.guards import check_depth, looks_deep

VOID = frozenset({"br", "hr", "img"})  # these leave foreign content, so they are void wherever they stand

_PROCESSING_INSTRUCTION = 0  # selectolax gives these no tag id
_VERBATIM = tags.tag_ids({"xmp", "plaintext"})
_DECLARATIONS = tags.tag_ids({"title", "base", "meta", "link", "script", "noscript"})
_SVG = tags.tag_id("svg")
_TEMPLATE = tags.tag_id("template")
_TITLE = tags.tag_id("title")
# A button is kept, as accordions hold their headings in one.
_REMOVED = frozenset(
    tags.tag_ids((tags.DROPPED | tags.VOID | {"-comment"}) - VOID - {"head", "button"})
    | _VERBATIM
    | {_PROCESSING_INSTRUCTION}
)


class Pruned(NamedTuple):
    """A page's `<body>` as markup, and the `<title>`, `<meta>` and like elements that it had anywhere."""

    markup: bytes
    declarations: list[LexborNode]


def prune(tree: LexborHTMLParser, scripting: bool = True) -> Pruned:
    """Remove from the tree what no reader sees, and write out the rest. `scripting` is as the tree was parsed."""
    assert tree.root is not None
    removed = _REMOVED if scripting else _REMOVED - {tags.tag_id("noscript")}
    nodes = list(tree.root.traverse())
    found = [node for node in nodes if node.tag_id in removed]
    if looks_deep(nodes) or any(node.tag_id == _TEMPLATE for node in found):
        check_depth(tree)
    declarations = []
    for node in found:
        tag = node.tag_id
        if tag in _DECLARATIONS:
            if tag != _TITLE or not _names_a_picture(node):
                declarations.append(node)
        elif tag in _VERBATIM:
            code = tree.create_node("pre")
            code.insert_child(node.text())
            node.insert_before(code)
        node.decompose(False)  # this only unlinks the node, which lives as long as the tree
    body = tree.body
    return Pruned((body.html or "" if body is not None else "<body></body>").encode(), declarations)


def _names_a_picture(title: LexborNode) -> bool:
    """Whether a `<title>` lies in an `<svg>`, which is unlinked by now and so stands at the top."""
    top = title
    for _ in range(16):
        if (parent := top.parent) is None:
            break
        top = parent
    return top.tag_id == _SVG
