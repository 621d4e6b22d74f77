"""Elements that their own attributes hide."""

import re
from collections.abc import Iterable, Mapping, Sequence

from selectolax.lexbor import LexborNode

from pagebeam.html.formulas import find_formulas

HIDING_STYLES = ("display:none", "visibility:hidden")

_HIDING_STYLE = re.compile(rf"(?:^|;)(?:{'|'.join(HIDING_STYLES)})(?:$|[;!])")


def is_hidden(attributes: Mapping[str, str | None]) -> bool:
    """Whether `hidden` or an inline style hides an element. A reader can still find what is hidden `until-found`.

    >>> is_hidden({"hidden": None}), is_hidden({"style": "color: red; DISPLAY: none"}), is_hidden({"style": "x:none"})
    (True, True, False)
    """
    if "hidden" in attributes and (attributes["hidden"] or "").lower() != "until-found":
        return True
    return bool(_HIDING_STYLE.search("".join((attributes.get("style") or "").lower().split())))


def stand_ins(roots: Sequence[LexborNode], *, chosen: bool) -> dict[int, str]:
    """Return the text that stands for each element whose own is not written, by `mem_id`: a formula's, or nothing."""
    formulas = {key: formula.text for key, formula in find_formulas(roots).items()}
    return dict.fromkeys(_hidden_ids(roots, chosen), "") | formulas


def _hidden_ids(roots: Iterable[LexborNode], chosen: bool) -> set[int]:
    """The `mem_id` of each hidden element in these subtrees.

    Roots that the caller has `chosen` are shown. So is a hidden `<body>`, which only waits for a script to show it.
    """
    return {
        node.mem_id
        for root in roots
        if root.is_element_node
        for node in root.css("[hidden],[style*=none i],[style*=hidden i]")
        if is_hidden(node.attributes)
        and node.tag not in ("html", "body")
        and not (chosen and node.mem_id == root.mem_id)
    }
