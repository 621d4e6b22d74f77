"""Formulas."""

from selectolax.lexbor import LexborHTMLParser


def write_formulas(tree: LexborHTMLParser) -> None:
    """Drop the drawn copy that KaTeX, MathJax and MediaWiki put beside a formula's wrapper."""
    for math in tree.tags("math"):
        if (wrapper := math.parent) is not None and math.next is None and math.prev is None:
            for twin in (wrapper.next, wrapper.prev):
                if twin is not None and twin.is_element_node and twin.attributes.get("aria-hidden") == "true":
                    twin.decompose(False)
                    wrapper.attrs["style"] = ""
                    break
