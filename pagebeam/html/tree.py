"""A document as plain dicts and lists, and as markup again."""

import re
from collections.abc import Iterable
from typing import Any, TypeAlias

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagebeam.html.document import Source, open
from pagebeam.html.lexbor import template_content, top_level
from pagebeam.html.tags import TEXT_ID, tag_id

Element: TypeAlias = dict[str, Any]
Node: TypeAlias = Element | str

_TEMPLATE, _DOCTYPE, _COMMENT = tag_id("template"), tag_id("-doctype"), tag_id("-comment")
_DOCTYPE_PARTS = re.compile(r'<!DOCTYPE (\S*)(?: PUBLIC "(.*?)")?(?:(?: SYSTEM)? "(.*)")?>\n', re.S | re.A)


def parse(src: Source, *, encoding: str | None = None, fragment: bool = False) -> Element | list[Node]:
    """The tree as dicts, lists and strings. A lone top-level element is returned itself, and not in a list.

    >>> parse("<p class=x>Hello <b>world</b>", fragment=True)
    {'tag': 'p', 'attrs': {'class': 'x'}, 'children': ['Hello ', {'tag': 'b', 'attrs': {}, 'children': ['world']}]}
    """
    nodes = _convert(open(src, encoding=encoding, fragment=fragment).roots(), {})
    return nodes[0] if len(nodes) == 1 and isinstance(nodes[0], dict) and "tag" in nodes[0] else nodes


def select(src: Source, selector: str) -> list[Element]:
    """The elements that match a CSS selector, in document order, each once.

    A match inside another match is the same dict in both places, so the result is never larger than the tree.

    >>> select("<p class=x>1</p><p id=y>2</p>", "#y, p:last-child")
    [{'tag': 'p', 'attrs': {'id': 'y'}, 'children': ['2']}]
    """
    matches = open(src).css(selector)
    found: dict[int, Element] = {node.mem_id: {} for node in matches}
    for node in matches:
        if not found[node.mem_id]:
            _convert([node], found)
    return list(found.values())


def serialize(src: Source, *, inner: bool = False) -> str:
    """The document as HTML that parses to the same tree. With `inner`, only what is inside `<body>`.

    >>> serialize("<p>a & b", inner=True)
    '<p>a &amp; b</p>'
    """
    document = open(src)
    tree = _with_first_newlines_doubled(document.tree)
    if inner and not document.fragment:
        markup = (tree.body.inner_html or "") if tree.body else ""
    else:
        markup = "".join(_doctype_markup(n) if n.tag_id == _DOCTYPE else n.html or "" for n in top_level(tree))
    return markup.replace("\r", "&#13;")  # only a reference can have put it there; a bare one is read as a newline


def _convert(roots: Iterable[LexborNode], wanted: dict[int, Element]) -> list[Node]:
    """Convert subtrees, without recursion. Each element whose `mem_id` is in `wanted` is also noted there."""
    top: list[Node] = []
    todo: list[tuple[Iterable[LexborNode], list[Node]]] = [(roots, top)]
    while todo:
        nodes, siblings = todo.pop()
        for node in nodes:
            kind = node.tag_id
            if kind == TEXT_ID:
                siblings.append(node.text_content or "")
            elif node.is_element_node:
                attrs = node.attributes
                if None in attrs.values():
                    attrs = {name: value or "" for name, value in attrs.items()}
                children: list[Node] = []
                element = {"tag": node.tag, "attrs": attrs, "children": children}
                siblings.append(element)
                if wanted and node.mem_id in wanted:
                    wanted[node.mem_id] = element
                parent = template_content(node) if kind == _TEMPLATE else node
                todo.append((parent.iter(include_text=True), children))
            elif kind == _DOCTYPE:
                siblings.append(_doctype(node))
            else:  # a comment, or a processing instruction, which HTML has long read as one
                markup = node.html or ""
                siblings.append({"comment": markup[4:-3] if kind == _COMMENT else markup[1:-1]})
    return top


def _doctype(node: LexborNode) -> Element:
    parts = _DOCTYPE_PARTS.fullmatch(node.html_pretty(full_doctype=True) or "")
    name, public, system = parts.groups() if parts else ("", None, None)
    return {"doctype": name} | {key: value for key, value in (("public_id", public), ("system_id", system)) if value}


def _doctype_markup(node: LexborNode) -> str:
    """The doctype with its identifiers, which lexbor leaves out although they change how the rest is parsed."""
    name, *identifiers = (doctype := _doctype(node)).values()
    keyword = " PUBLIC" if "public_id" in doctype else " SYSTEM" if identifiers else ""
    quoted = "".join(f" '{value}'" if '"' in value else f' "{value}"' for value in identifiers)
    return f"<!DOCTYPE {name}{keyword}{quoted}>"


def _with_first_newlines_doubled(tree: LexborHTMLParser) -> LexborHTMLParser:
    """The tree, or a copy with one more newline wherever the parser would drop the first."""
    if not _first_newlines(tree):
        return tree
    copy = tree.clone()
    for node in _first_newlines(copy):
        node.insert_before("\n")
    return copy


def _first_newlines(tree: LexborHTMLParser) -> list[LexborNode]:
    firsts = (node.first_child for node in tree.css("pre,listing,textarea"))
    return [node for node in firsts if node is not None and (node.text_content or "").startswith("\n")]
