"""The policy on formulas that every writer follows: each stands once, as `$TeX$` where the page has its source, and
else in a linear form that keeps its value.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagebeam.html.whitespace import collapse

# An image shows a formula if it or its wrapper has one of these words in a class, or if its `alt` has TeX's delimiters.
FORMULA_WORDS = "latex tex math equation formula eqn"

_SOURCES = "math, script[type*='math/tex' i], img[alt]"
_CLASS_WORDS = re.compile(r"[A-Z]*[a-z]+").findall
_FORMULA_WORDS = frozenset(FORMULA_WORDS.split())
_LOOKS_LIKE_TEX = re.compile(r"[\\^_={}+<>]|^\w{1,3}(?:\(.*\))?$").search
_DELIMITED = re.compile(r"\$+(.+?)\$+|\\\((.+)\\\)|\\\[(.+)\\\]|\{\\(?:display|text)style (.+)\}", re.S).fullmatch
_WRAPPER = re.compile(r"(?:^|\s)(?:katex|mwe-math-element|MathJax(?:_CHTML|_SVG)?)(?:\s|$)").search
_MOST_WRAPPERS, _DEEPEST = 3, 50
_SIMPLE = re.compile(r"[-−]?[\w.′]+|\((?:[^()]|\([^()]*\))*+\)|\[[^\[\]]*\]|.").fullmatch
_UNSEEN = {"annotation", "annotation-xml", "mphantom", "none", "mprescripts"}
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065), " ")
_OPERATORS = {"mfrac": "/", "msup": "^", "msub": "_", "msubsup": "_^", "mover": "^", "munder": "_", "munderover": "_^"}


class Formula(NamedTuple):
    """An element, and the text that stands in its place. That of a drawn copy is empty."""

    element: LexborNode
    text: str


def find_formulas(roots: Iterable[LexborNode]) -> dict[int, Formula]:
    """Return the formulas in these subtrees, by the `mem_id` of their elements.

    >>> from pagebeam import html
    >>> html.text("<math><mfrac><mn>7</mn><mn>8</mn></mfrac></math> of <script type=math/tex>x^2</script>")
    '7/8 of $x^2$'
    """
    found: list[Formula] = []
    for source in (node for root in roots if root.is_element_node for node in root.css(_SOURCES)):
        if source.tag == "img":
            found += _of_image(source)
        else:
            found += _of_mathml(source) if source.tag == "math" else _of_script(source)
    return {formula.element.mem_id: formula for formula in found}


def _tex(source: str, is_display: bool = False) -> str:
    source = collapse(source)
    if delimited := _DELIMITED(source):
        is_display = is_display or source.startswith(("$$", "\\["))
        source = next(filter(None, delimited.groups())).strip()
    return "" if not source else f"$${source}$$" if is_display else f"${source}$"


def _of_image(image: LexborNode) -> list[Formula]:
    alt = image.attrs.get("alt") or ""
    if not (alt and _LOOKS_LIKE_TEX(alt)):
        return []
    around = (image, image.parent, image.parent and image.parent.parent)
    words = _CLASS_WORDS(" ".join(node.attrs.get("class") or "" for node in around if node and node.is_element_node))
    is_formula = not _FORMULA_WORDS.isdisjoint(map(str.lower, words)) or _DELIMITED(alt)
    return [Formula(image, _tex(alt))] if is_formula and image.attrs.get("aria-hidden") != "true" else []


def _of_script(script: LexborNode) -> list[Formula]:
    """MathJax 2 keeps the source in a script, and puts its preview and its drawing before that."""
    found = [Formula(script, _tex(script.text(), "display" in (script.attrs.get("type") or "")))]
    copy = script.prev
    while copy is not None and copy.is_element_node and "MathJax" in (copy.attrs.get("class") or ""):
        found.append(Formula(copy, ""))
        copy = copy.prev
    return found


def _of_mathml(math: LexborNode) -> list[Formula]:
    """KaTeX, MathJax and MediaWiki put MathML and a drawn copy into one wrapper, which the formula replaces."""
    annotations = (node for part in math.iter() for node in part.iter() if node.tag == "annotation")
    sources = (node.text() for node in annotations if "tex" in (node.attrs.get("encoding") or "tex").lower())
    text = _tex(next(sources, "") or math.attrs.get("alttext") or "", math.attrs.get("display") == "block")
    text = text or collapse(_linear(math, _DEEPEST))
    wrapper = math.parent
    for _ in range(_MOST_WRAPPERS):
        if wrapper is None or not wrapper.is_element_node:
            break
        if wrapper.tag == "mjx-container" or _WRAPPER(wrapper.attrs.get("class") or ""):
            return [Formula(wrapper, text)]
        wrapper = wrapper.parent
    if math.parent is not None and math.next is None and math.prev is None:
        for twin in (math.parent.next, math.parent.prev):
            if twin is not None and twin.is_element_node and twin.attrs.get("aria-hidden") == "true":
                return [Formula(math.parent, text), Formula(twin, "")]
    return [Formula(math, text)]


def _linear(node: LexborNode, depth: int) -> str:
    """Return MathML on one line, with `/`, `^`, `_` and `√` for what it sets in two dimensions."""
    tag, children = node.tag or "", [child for child in node.iter() if child.tag not in _UNSEEN]
    if not children or not depth:
        return node.text().strip().translate(_INVISIBLE_OPERATORS) if tag != "mtext" else node.text()
    parts = [_linear(child, depth - 1) for child in children]
    if tag in _OPERATORS:
        scripts = (sign + _grouped(part) for sign, part in zip(_OPERATORS[tag], parts[1:], strict=False) if part)
        return _grouped(parts[0]) + "".join(scripts)
    if tag == "mroot" and len(parts) == 2:
        return f"{_grouped(parts[0])}^(1/{_grouped(parts[1])})"
    if tag in ("mtable", "mtr", "mlabeledtr"):
        return f"[{'; '.join(parts)}]" if tag == "mtable" else ", ".join(parts)
    if tag == "mfenced":
        return f"{node.attrs.get('open', '(') or ''}{', '.join(parts)}{node.attrs.get('close', ')') or ''}"
    row = [parts[0]]
    for before, child, part in zip(children, children[1:], parts[1:], strict=False):
        # A script or a fraction must not run on into its neighbour, nor one number into the next.
        stands_apart = before.tag in _OPERATORS or before.tag == "msqrt" or child.tag == "mfrac"
        follows_digit = row[-1][-1:].isdigit() and part[:1].isdigit()
        row += (" " * (follows_digit or (stands_apart and part[:1].isalnum() and before.tag != "mo")), part)
    return f"√{_grouped(''.join(row))}" if tag == "msqrt" else "".join(row)


def _grouped(part: str) -> str:
    return part if not part or _SIMPLE(part) else f"({part})"
