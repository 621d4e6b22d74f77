"""Elements that their own attributes hide."""

import re
from collections.abc import Iterable, Mapping

from selectolax.lexbor import LexborNode

HIDING_STYLES = ("display:none",)

_DISPLAY_NONE = re.compile(r"(?:^|[;\s])display\s*:\s*none\b", re.I)


def is_hidden(attributes: Mapping[str, str | None]) -> bool:
    """Whether `hidden` or an inline style hides an element. A reader can still find what is hidden `until-found`.

    >>> is_hidden({"hidden": None}), is_hidden({"style": "color: red; DISPLAY: none"}), is_hidden({"style": "x:none"})
    (True, True, False)
    """
    if "hidden" in attributes and (attributes["hidden"] or "").lower() != "until-found":
        return True
    return bool(_DISPLAY_NONE.search(attributes.get("style") or ""))


def hidden_ids(roots: Iterable[LexborNode], *, chosen: bool) -> set[int]:
    """The `mem_id` of each hidden element in these subtrees.

    Roots that the caller has `chosen` are shown. So is a hidden `<body>`, which only waits for a script to show it.
    """
    return {
        node.mem_id
        for root in roots
        if root.is_element_node
        for node in root.css("[hidden],[style*=none i]")
        if is_hidden(node.attributes)
        and node.tag not in ("html", "body")
        and not (chosen and node.mem_id == root.mem_id)
    }
