"""Tags, classes and ids, as a CSS selector spells them."""

import re

from pagebeam.page.scan.scan import Scan
from pagebeam.page.scan.tables import Element

_TAG_NAME = re.compile(rb"<([^\s/>]+)")
_CLASS = re.compile(r"[^ \t\n\f\r]+")
_NEEDS_ESCAPE = re.compile(r"^-?[0-9]|^-$|[^a-zA-Z0-9_-]")
_PLAIN_PUNCTUATION = frozenset("#%&()*+,-./:;<=>?@[]^{|}~")  # no shell and no TOML string reads these inside quotes
_FIRST_SAFE_LETTER = "\xc0"  # CSS does not allow the few letters between ASCII and this one in a name


def tag_of(scan: Scan, element: Element) -> str:
    """Return the name of an element's tag."""
    found = _TAG_NAME.match(scan.markup, scan.tokens[element.start_token].start)
    return found[1].decode() if found else "*"


def split_classes(value: str | None) -> list[str]:
    """Return the names in a `class` attribute, each once."""
    return list(dict.fromkeys(_CLASS.findall(value or "")))


def escaped(name: str) -> str:
    r"""Return a name as a CSS identifier that can also stand between single quotes in a shell or in TOML.

    >>> print(escaped("md:w-1/2"), escaped("2col"), escaped("it's"), escaped("menü"))
    md\:w-1\/2 \000032col it\000027s menü
    """
    return _NEEDS_ESCAPE.sub(lambda found: "".join(map(_escaped_character, found[0])), name)


def _escaped_character(character: str) -> str:
    if character in _PLAIN_PUNCTUATION:
        return "\\" + character
    return character if character.isalpha() and character >= _FIRST_SAFE_LETTER else f"\\{ord(character):06x}"
