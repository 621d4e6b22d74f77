"""The one decision on what encoding a page or a piece of mail is in."""

import codecs
import re
from collections.abc import Iterable, Iterator
from typing import Literal

from pagebeam.charsets.declarations import declared_labels, declared_language
from pagebeam.charsets.encodings import MULTI_BYTE, SHIFTING, WIDE, lookup, means_ascii, to_text
from pagebeam.errors import CharsetError

Source = Literal["bom", "utf-8", "transport", "meta", "detected", "default"]

_BOMS = {  # UTF-32's starts with UTF-16's, so it comes first
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32le",
    codecs.BOM_UTF32_BE: "utf-32be",
    codecs.BOM_UTF16_LE: "utf-16le",
    codecs.BOM_UTF16_BE: "utf-16be",
}
_ANY_BOM = tuple(_BOMS)
_SURROGATE = re.compile("[\ud800-\udfff]")
_STRAY_BYTES = re.compile("[\udc80-\udcff]+")
_NOT_ONE_BYTE = MULTI_BYTE | SHIFTING | WIDE | {"utf-8"}
_JAPANESE_ESCAPE = re.compile(rb"\x1b(?:\$[@B]|\(I)")
_KOREAN_ESCAPE = b"\x1b$)C"
_HIGH_WORD = re.compile(rb"[\x81-\xff]{4,}")
_ASCII = bytes(range(128))

_LEAST_EVIDENCE = 24  # bytes
_FAR_MORE = 4  # valid continuation bytes for each stray byte that is forgiven; other encodings stay well under 1
_BY_CHANCE = 12  # more continuation bytes than this are not valid UTF-8 by chance
_BLOCK = 8192


class Decoded:
    """A text, with the `charset` it came in and the `source` of that decision (both None for a `str`)."""

    __slots__ = ("_text", "_utf8", "charset", "source")

    def __init__(self, content: bytes | str, charset: str | None, source: Source | None) -> None:
        self._utf8 = content if isinstance(content, bytes) else None
        self._text = content if isinstance(content, str) else None
        self.charset = charset
        self.source = source

    @property
    def utf8(self) -> bytes:
        """The text as valid UTF-8 with no byte order mark: the input itself where it was that already."""
        if self._utf8 is None:
            self._utf8 = self.text.encode()
        return self._utf8

    @property
    def text(self) -> str:
        if self._text is None:
            self._text = self.utf8.decode()
        return self._text


def decode(
    body: bytes | str,
    *,
    encoding: str | None = None,
    label: str | None = None,
    url: str | None = None,
    mail: bool = False,
    markup: bool = True,
) -> Decoded:
    r"""Decode by the caller's `encoding`, or else by the best evidence.

    `label` is the HTTP or MIME label, and `url` lends its top-level domain to detection. `mail` admits the encodings
    that only mail uses. Without `markup` the body is plain text, and declares nothing.

    >>> decoded = decode(b"<meta charset=latin1>caf\xe9", label="utf-8")
    >>> decoded.text[-4:], decoded.charset, decoded.source
    ('café', 'windows-1252', 'meta')
    """
    if isinstance(body, str):
        return _from_text(body.removeprefix("\ufeff"))
    if encoding is not None and encoding.lower() != "auto":
        return _as_told(body, encoding, mail)
    if marked := _by_bom(body):
        return Decoded(to_text(body, marked).lstrip("\ufeff"), marked, "bom")

    whole, strays, cut = _count_utf8(body)
    if whole and whole >= _FAR_MORE * strays:
        name = lookup(label, mail) if label and whole <= _BY_CHANCE else None
        if name in MULTI_BYTE and "\ufffd" not in (text := to_text(body, name)):
            return Decoded(text, name, "transport")
        if not strays and not cut:
            return Decoded(body, "utf-8", "utf-8")
        labels = _labels(body, label, mail, markup) if strays else ()
        return Decoded(_mended_utf8(body, labels), "utf-8", "utf-8")

    seven_bit = not (whole or strays or cut)
    unmistakable = _by_shape(body, seven_bit, mail)
    for stated, name, source in _labels(body, label, mail, markup):
        if unmistakable and name != unmistakable:
            continue
        if seven_bit and name not in SHIFTING and name not in WIDE:
            return Decoded(body, name, source)
        if name == "utf-8":
            fits = whole >= strays and (whole > 0 or len(body) > _BLOCK)  # else a lone last byte is no cut character
        else:
            fits = not means_ascii(stated) and _reads_as(body, name)
        if fits:
            return Decoded(to_text(body, name), name, source)

    if seven_bit and not unmistakable:
        return Decoded(body, "windows-1252", "default")
    name = unmistakable or _detect(body, url, markup)
    return Decoded(to_text(body, name), name, "detected")


def _from_text(text: str) -> Decoded:
    try:
        decoded = Decoded(text.encode(), None, None)
    except UnicodeEncodeError:
        return Decoded(_SURROGATE.sub("\ufffd", text), None, None)
    decoded._text = text
    return decoded


def _as_told(body: bytes, encoding: str, mail: bool) -> Decoded:
    name = lookup(encoding, mail)
    if name is None:
        raise CharsetError(f"unknown encoding {encoding!r}: use a label of the WHATWG Encoding Standard, or 'auto'")
    if name in WIDE and (marked := _by_bom(body)) in WIDE:
        name = marked  # the label `utf-16` leaves the byte order open
    return Decoded(to_text(body, name).removeprefix("\ufeff"), name, "transport")


def _by_bom(body: bytes) -> str | None:
    return next(name for bom, name in _BOMS.items() if body.startswith(bom)) if body.startswith(_ANY_BOM) else None


def _count_utf8(body: bytes) -> tuple[int, int, bool]:
    """Count the continuation bytes of whole characters and the stray bytes, and tell if the last character is cut."""
    whole = strays = start = 0
    size = len(body)
    # Most blocks of a page are ASCII, which is far quicker to see than to decode.
    while start < size:
        block = body[start : start + _BLOCK]
        if block.isascii():
            start += _BLOCK
            continue
        try:
            text, used = codecs.utf_8_decode(block, "strict", False)
        except UnicodeDecodeError:
            text, used = codecs.utf_8_decode(block, "ignore", False)
            skipped = used - len(text.encode())
            strays += skipped
            whole -= skipped
        if not used:
            return whole, strays, True
        whole += used - len(text)
        start += used
    return whole, strays, False


def _mended_utf8(body: bytes, labels: Iterable[tuple[str, str, Source]]) -> str:
    """Decode UTF-8 that was pasted into older text, reading the stray bytes in the labelled one-byte encoding."""
    older = next((name for stated, name, _ in labels if name not in _NOT_ONE_BYTE and not means_ascii(stated)), None)
    if older is None:
        return to_text(body, "utf-8")
    text, used = codecs.utf_8_decode(body, "surrogateescape", False)
    text = _STRAY_BYTES.sub(lambda run: to_text(run[0].encode(errors="surrogateescape"), older), text)
    return text + "\ufffd" * (used < len(body))


def _by_shape(body: bytes, seven_bit: bool, mail: bool) -> str | None:
    """Return the encoding that escape sequences, or a zero in every other byte, prove whatever the labels say."""
    if seven_bit and b"\x1b" in body:
        if _JAPANESE_ESCAPE.search(body):
            return "iso-2022-jp"
        if mail and _KOREAN_ESCAPE in body:
            return "iso-2022-kr"
    if b"\0" in body[:64]:
        even, odd = body[:256:2], body[1:256:2]
        for name, high, low in (("utf-16le", odd, even), ("utf-16be", even, odd)):
            if high.count(0) > max(len(high) // 2, 2) and low.count(0) <= len(low) // 16:
                return name
    return None


def _labels(body: bytes, label: str | None, mail: bool, markup: bool) -> Iterator[tuple[str, str, Source]]:
    """Yield each known label, best first, as it is written, with its encoding's name and its source."""
    if label and (name := lookup(label, mail)):
        yield label, name, "transport"
    tried = set()
    for stated in declared_labels(body) if markup else ():
        name = lookup(stated, mail)
        if name and (key := (name, means_ascii(stated))) not in tried:
            tried.add(key)
            # A declaration that could be read as ASCII is not in UTF-16. HTML prescribes both replacements.
            yield stated, "utf-8" if name in WIDE else "windows-1252" if name == "x-user-defined" else name, "meta"


def _reads_as(body: bytes, name: str) -> bool:
    """Return whether the bytes could be text in this encoding: few of the characters past ASCII are errors."""
    if name in WIDE:  # any markup, space or line end would hold a zero byte
        return b"\0" in body or not (body.isascii() or b"</" in body or len(body) % 2)
    sample = body[:1_000_000]
    if name == "windows-1252":  # servers say this by default, and it reads any byte
        return not _is_other_script(sample)
    text = to_text(sample, name).removesuffix("\ufffd")
    return text.count("\ufffd") * 10 <= len(text) - len(text.encode("ascii", "ignore"))


def _is_other_script(body: bytes) -> bool:
    """Return whether most bytes past ASCII make whole words, which the accented letters of Latin text never do."""
    in_words = sum(len(run) for run in _HIGH_WORD.findall(body) if len(set(run)) > 2)
    return in_words > _LEAST_EVIDENCE and 2 * in_words > len(body.translate(None, _ASCII))


def _detect(body: bytes, url: str | None, markup: bool) -> str:
    from pagebeam.charsets.detection import detect  # loads charset-normalizer, which few pages need

    return detect(body, language=declared_language(body) if markup else None, url=url)
