"""The tag, role, class or id by which a rule made chrome of a block."""

from functools import lru_cache
from html import escape

from pagebeam.page.chrome.verdicts import BY_CLASS, BY_SURE_MODEL, BY_TAG
from pagebeam.page.chrome.zones import RULED_OUT
from pagebeam.page.scan.attributes import CERTAIN, CHROME, CLASS, HEADER, ID, ITEMPROP, ROLE
from pagebeam.page.scan.scan import Scan
from pagebeam.page.scan.tables import Block, Element
from pagebeam.report.css_names import split_classes, tag_of

_ATTRIBUTES = {"role": ROLE, "class": CLASS, "id": ID, "itemprop": ITEMPROP}


class MatchedNames:
    """What the rules matched on one judged page."""

    def __init__(self, scan: Scan) -> None:
        # For each element, the name of the innermost one around it that is chrome for certain, and by a hint.
        self._certain: list[str | None] = []
        self._likely: list[str | None] = []
        for index, element in enumerate(scan.elements):
            name = _name_of(scan, element) if element.zones & RULED_OUT else None
            own = self._certain if element.flags & CERTAIN else self._likely
            for names in (self._certain, self._likely):
                names.append(name if name and names is own else names[element.parent] if index else None)

    def of(self, block: Block) -> str | None:
        """Return a name such as `<nav>` or `class="sidebar"`, or None if no name is the reason for the verdict."""
        if block.reason == BY_TAG:
            return self._certain[block.holder]
        return self._likely[block.holder] if block.reason in (BY_CLASS, BY_SURE_MODEL) else None


def _name_of(scan: Scan, element: Element) -> str:
    wanted = CERTAIN if element.flags & CERTAIN else CHROME & ~HEADER
    for attribute, key in _ATTRIBUTES.items():
        for value in split_classes(scan.value(element, key)):
            if _flags_of(attribute, value) & wanted:
                return f'{attribute}="{value}"'
    return f"<{tag_of(scan, element)}>"


@lru_cache(1024)
def _flags_of(attribute: str, value: str) -> int:
    """Return what the scan makes of an element that has this one name."""
    element = Scan(f'<body><div {attribute}="{escape(value)}">text</div></body>'.encode()).elements[1]
    return element.flags | element.id_flags
