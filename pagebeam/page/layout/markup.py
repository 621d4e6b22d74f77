"""A tree, written out as markup that holds nothing but start tags, end tags and escaped text.

In it each `>` ends a tag, every attribute value stands in double quotes, and only `VOID` tags lack an end tag.
"""

from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagebeam.html import tags
from pagebeam.html.limits.prescan import check_depth, looks_deep

VOID = frozenset({"br", "hr", "img"})  # these leave foreign content, so they are void wherever they stand

_PROCESSING_INSTRUCTION = 0  # selectolax gives these no tag id
_VERBATIM = tags.tag_ids({"xmp", "plaintext"})
_DECLARATIONS = tags.tag_ids({"base", "meta", "link", "script"})
_MATH, _NOSCRIPT, _SVG, _TEMPLATE, _TITLE = map(tags.tag_id, ("math", "noscript", "svg", "template", "title"))
# A button is kept, as accordions hold their headings in one.
_REMOVED = frozenset(
    tags.tag_ids((tags.DROPPED | tags.VOID | {"-comment"}) - VOID - {"head", "button"})
    | _VERBATIM
    | {_PROCESSING_INSTRUCTION, _MATH}
)


class Pruned(NamedTuple):
    """A page's `<body>` as markup, with about its number of `elements`; its `<title>`, `<meta>` and like elements from
    anywhere; its `<noscript>`s.
    """

    markup: bytes
    elements: int
    declarations: list[LexborNode]
    fallbacks: list[LexborNode]


def prune(tree: LexborHTMLParser, scripting: bool = True) -> Pruned:
    """Remove from the tree what no reader sees, and write out the rest. `scripting` is as the tree was parsed."""
    assert tree.root is not None
    removed = _REMOVED if scripting else _REMOVED - {_NOSCRIPT}
    nodes = list(tree.root.traverse())
    if depth_checked := looks_deep(nodes):
        check_depth(tree)
    declarations, fallbacks = [], []
    for node in [node for node in nodes if node.tag_id in removed]:
        tag = node.tag_id
        if tag == _MATH:
            _keep_formula_once(node)
            continue
        if tag in _DECLARATIONS or (tag == _TITLE and not _names_a_picture(node)):
            declarations.append(node)
        elif tag == _NOSCRIPT:
            fallbacks.append(node)
        elif tag == _TEMPLATE and not depth_checked:  # no walk enters a template
            check_depth(tree)
            depth_checked = True
        elif tag in _VERBATIM:
            code = tree.create_node("pre")
            code.insert_child(node.text())
            node.insert_before(code)
        node.decompose(False)  # this only unlinks the node, which lives as long as the tree
    body = tree.body
    markup = (body.html or "" if body is not None else "<body></body>").encode()
    return Pruned(markup, len(nodes), declarations, fallbacks)


def _keep_formula_once(math: LexborNode) -> None:
    """Drop a formula's TeX source, and the drawn copy that KaTeX, MathJax and MediaWiki put beside its wrapper."""
    for source in [node for part in math.iter() for node in part.iter() if node.tag == "annotation"]:
        source.decompose(False)
    if (wrapper := math.parent) is not None and math.next is None and math.prev is None:
        for twin in (wrapper.next, wrapper.prev):
            if twin is not None and twin.is_element_node and twin.attributes.get("aria-hidden") == "true":
                twin.decompose(False)
                wrapper.attrs["style"] = ""
                break


def _names_a_picture(title: LexborNode) -> bool:
    """Whether a `<title>` lies in an `<svg>`, which is unlinked by now and so stands at the top."""
    top = title
    for _ in range(16):
        if (parent := top.parent) is None:
            break
        top = parent
    return top.tag_id == _SVG
