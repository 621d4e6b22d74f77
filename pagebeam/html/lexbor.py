"""How lexbor is called, and the parts of its tree that selectolax keeps out of the way."""

from collections.abc import Iterator

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode


def build_tree(markup: bytes, fragment: bool = False, scripting: bool = True) -> LexborHTMLParser:
    """Parse UTF-8 as a browser does. DOM events stay off: they make `<option selected>` quadratic."""
    return LexborHTMLParser(
        markup, is_fragment=fragment, fragment_tag="body", options=LexborDocumentOptions.WO_EVENTS, scripting=scripting
    )


def top_level(tree: LexborHTMLParser) -> list[LexborNode]:
    """The children of a document, or the nodes of a fragment."""
    root = tree.root
    if root is None:
        return []
    # The root of a fragment stands for all of it, and its `iter` gives the top level.
    return list((root.parent or root).iter(include_text=True))


def template_content(template: LexborNode) -> LexborNode:
    """The node whose children are a template's content. In SVG, that is the element itself."""
    return template if template.first_child is not None else next(iter(template.template_fragments()), template)


def subtrees(tree: LexborHTMLParser) -> Iterator[tuple[LexborNode, int]]:
    """The root and the content of each template, which no walk or selector enters, each with the levels above it."""
    parts = [(tree.root, 0)] if tree.root else []
    while parts:
        part, above = parts.pop()
        yield part, above
        templates = (node for node in part.css("template") if node.first_child is None)
        parts += [(content, above + depth_of(node)) for node in templates for content in node.template_fragments()]


def depth_of(element: LexborNode) -> int:
    """An element's level in its document, fragment or template: 1 at the top."""
    depth = 0
    node: LexborNode | None = element
    while node is not None:
        depth, node = depth + node.is_element_node, node.parent
    return depth
