"""Character references in a plain string."""

import re
from html import unescape

from pagebeam.charsets.encodings import to_text
from pagebeam.html.limits.prescan import check_size

_REFERENCE = re.compile(r"&(?:#([0-9]+);?|#[xX]([0-9a-fA-F]+);?|[a-zA-Z][a-zA-Z0-9]{1,31};?)")


def decode_entities(s: str) -> str:
    """Decode named and numeric references as HTML does in text. Nothing is read as markup.

    >>> decode_entities("<b> &amp; &copy &#x41; &#150; &bogus;")
    '<b> & © A – &bogus;'
    """
    check_size(len(s))
    return _REFERENCE.sub(_character, s)


def _character(reference: re.Match[str]) -> str:
    decimal, hexadecimal = reference.groups()
    if not (decimal or hexadecimal):
        return unescape(reference[0])
    # The standard library drops control characters, which HTML keeps, and fails on very long numbers.
    number = int((decimal or hexadecimal).lstrip("0")[:8] or "0", 10 if decimal else 16)
    if number == 0 or number > 0x10FFFF or 0xD800 <= number <= 0xDFFF:
        return "\ufffd"
    return to_text(bytes([number]), "windows-1252") if 0x80 <= number <= 0x9F else chr(number)
