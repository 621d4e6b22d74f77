"""The header fields of an HTTP response or a mail message, parsed only when someone asks for them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

_VALUE = rb"[ \t]*:([^\n]*+(?:\n[ \t][^\n]*+)*+)"
_FIELD = re.compile(rb"(?m)^([!-9;-~]++)" + _VALUE)
_FOLD = re.compile(rb"\r?\n[ \t]+")
_CREDENTIAL = re.compile(
    r"cookie|authorization|authentication-info|token|secret|passw(?:or)?d|(?<!allow-)credential|[cx]srf|jwt"
    r"|(?:api|access|auth|private)[-_]?key|session(?:[-_]?(?:id|key))?$|(?:^|-)auth$",
    re.IGNORECASE,
)


def _utf8_or_latin1(value: bytes) -> str:
    try:
        return value.decode()
    except UnicodeError:
        return value.decode("latin-1")


@dataclass(frozen=True, slots=True, repr=False)
class Headers:
    """Header fields in their order, as pairs of name and value. Cookies and credentials are left out.

    `block` is the header as it is stored. `decode` turns one unfolded value into text.

    >>> headers = Headers(b"Server: tide\\r\\nSet-Cookie: id=1\\r\\nLink: </a>;\\r\\n rel=canonical\\r\\n")
    >>> list(headers)
    [('Server', 'tide'), ('Link', '</a>; rel=canonical')]
    >>> headers.get_all("link")
    ['</a>; rel=canonical']
    """

    block: bytes = b""
    decode: Callable[[bytes], str] = _utf8_or_latin1

    def __iter__(self) -> Iterator[tuple[str, str]]:
        for name, value in _FIELD.findall(self.block):
            if not _CREDENTIAL.search(name := name.decode()):
                yield name, self._text(value)

    def __bool__(self) -> bool:
        return bool(self.block)

    def __repr__(self) -> str:
        return f"Headers({list(self)})"

    def get_all(self, name: str) -> list[str]:
        """Return the values of the fields that have this name, in any letter case. No other field is parsed."""
        pattern = _pattern_of(name)
        return [self._text(value) for value in pattern.findall(b"\n" + self.block)] if pattern else []

    def _text(self, value: bytes) -> str:
        return self.decode(_FOLD.sub(b" ", value).strip())


NO_HEADERS = Headers()


@lru_cache(maxsize=64)
def _pattern_of(name: str) -> re.Pattern[bytes] | None:
    if _CREDENTIAL.search(name):
        return None
    return re.compile(rb"\n" + re.escape(name.encode()) + _VALUE, re.IGNORECASE)
