"""The web's encodings: from a label to a name, and from bytes to text as a browser reads them."""

import codecs
from functools import cache, lru_cache

from webencodings import LABELS, PYTHON_NAMES

# The web forbids these, because they can hide markup in plain ASCII.
_SEVEN_BIT = {
    "utf-7": "utf-7",
    "unicode-1-1-utf-7": "utf-7",
    "csunicode11utf7": "utf-7",
    "iso-2022-kr": "iso-2022-kr",
    "csiso2022kr": "iso-2022-kr",
    "hz-gb-2312": "hz-gb-2312",
}
_DOS = {f"{prefix}{page}": f"ibm{page}" for prefix in ("ibm", "cp") for page in (437, 850, 852)}
_MAIL_ONLY = _SEVEN_BIT | _DOS

MULTI_BYTE = frozenset({"gbk", "gb18030", "big5", "shift_jis", "euc-jp", "euc-kr"})

# In these, ASCII bytes need not stand for ASCII characters.
SHIFTING = frozenset({"iso-2022-jp", *_SEVEN_BIT.values()})
WIDE = frozenset({"utf-16le", "utf-16be", "utf-32le", "utf-32be"})

_CODECS = PYTHON_NAMES | {"gbk": "gb18030", "iso-2022-jp": "iso2022_jp_ext"}


def codec_of(name: str) -> str:
    """Return the Python codec that is nearest to an encoding."""
    return str(_CODECS.get(name, name))


@lru_cache(maxsize=512)
def lookup(label: str, mail: bool = False) -> str | None:
    """Return the lower-case WHATWG name for a label, also one that is quoted or punctuated in another way.

    >>> lookup("ISO-8859-1"), lookup("'latin-1'"), lookup("gb2312"), lookup("utf-7"), lookup("utf-7", mail=True)
    ('windows-1252', 'windows-1252', 'gbk', None, 'utf-7')
    """
    name = _names_by_spelling().get(_spelling(label))
    return None if name == "replacement" or (name in _MAIL_ONLY and not mail) else name


def means_ascii(label: str) -> bool:
    """Return whether a label promises seven-bit text, although the web reads it as windows-1252."""
    return _spelling(label) in ("usascii", "ascii", "ansix341968")


def _spelling(label: str) -> str:
    return "".join(filter(str.isalnum, label[:64].lower()))


@cache
def _names_by_spelling() -> dict[str, str]:
    codecs_as_labels = {codec: name for name, codec in PYTHON_NAMES.items()} | {"cp936": "gbk", "cp950": "big5"}
    return {_spelling(label): name for label, name in (codecs_as_labels | LABELS | _MAIL_ONLY).items()}


def to_text(body: bytes, name: str) -> str:
    r"""Decode bytes in a named encoding. What it cannot read becomes U+FFFD.

    >>> to_text(b"\x80 \x81", "windows-1252"), to_text(b"\xad\xa1", "euc-jp")
    ('€ \x81', '①')
    """
    if name in MULTI_BYTE or name == "iso-2022-jp":
        return body.decode(codec_of(name), "pagebeam.extensions")
    if name == "utf-7":  # the only decoder that lets half a surrogate pair through
        return body.decode(name, "replace").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if name == "utf-8" or name in WIDE or name in SHIFTING:
        return body.decode(name, "replace")
    return codecs.charmap_decode(body, "replace", _table(name))[0]


@cache
def _table(name: str) -> str:
    """Return the character of each byte. The web reads Python's gaps from 0x80 to 0x9F as C1 controls."""
    if name == "x-user-defined":
        return "".join(chr(byte if byte < 0x80 else 0xF700 + byte) for byte in range(256))
    table = bytes(range(256)).decode(codec_of(name), "replace")
    return "".join(chr(byte) if char == "\ufffd" and byte < 0xA0 else char for byte, char in enumerate(table))


def _read_extension(error: UnicodeError) -> tuple[str, int]:
    """Read the characters that vendors added to the East Asian encodings, and that Python's codecs lack."""
    assert isinstance(error, UnicodeDecodeError)
    start, codec = error.start, error.encoding
    pair = error.object[start : start + 2]
    if codec == "gb18030" and pair[0] == 0x80:
        return "€", start + 1
    shifted = codec.startswith("iso2022") and error.end == start + 2 and pair.isascii()
    if len(pair) < 2 or not (shifted or min(pair) > 0x80):
        return "\ufffd", start + 1  # an ASCII byte after a broken character may be markup, and is read again
    found = ""
    if shifted or (codec == "euc_jp" and min(pair) > 0xA0):
        lead, trail = divmod(((pair[0] & 0x7F) - 0x21) * 94 + (pair[1] & 0x7F) - 0x21, 188)
        as_shift_jis = [lead + (0x81 if lead < 0x1F else 0xC1), trail + (0x40 if trail < 0x3F else 0x41)]
        found = bytes(as_shift_jis).decode("cp932", "replace")
    elif codec == "big5hkscs":
        found = pair.decode("cp950", "replace")
    return found if len(found) == 1 else "\ufffd", start + 2


codecs.register_error("pagebeam.extensions", _read_extension)
