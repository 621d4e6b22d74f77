"""Header fields: where they end, their text and their parameters."""

import binascii
import re
from dataclasses import dataclass
from itertools import groupby
from urllib.parse import unquote_to_bytes

from pagebeam.archives.mail import transfer
from pagebeam.charsets import decoding as charsets

Fields = dict[bytes, list[bytes]]

FIELD = rb"(?!--)[!-9;-~]{1,200}+[ \t]*+:[^\n]*+(?:\n[ \t][^\n]*+)*+(?:\n|\Z)"
KNOWN_FIELD = re.compile(
    rb"^(from|to|b?cc|subject|date|sender|reply-to|received|return-path|delivered-to|message-id|in-reply-to|references"
    rb"|mime-version|newsgroups|status|(?:content|list|x|arc|dkim|resent)-[\w-]{1,64}+)[ \t]*+:",
    re.IGNORECASE | re.MULTILINE,
)
_FIELDS = re.compile(rb"(?:" + FIELD + rb")*+")
_WANTED = re.compile(
    rb"\n(content-(?:type|transfer-encoding|disposition|id|location)|from|to|b?cc|subject|date|sender|reply-to"
    rb"|message-id|in-reply-to|references|list-id|x-gm-thrid|x-gmail-labels|snapshot-content-location)"
    rb"[ \t]*+:([^\n]*+(?:\n[ \t][^\n]*+)*+)",
    re.IGNORECASE,
)
_BLOCK_END = re.compile(rb"^(?:\r*+\n|--)|\Z", re.MULTILINE)
_LOST_INDENT = re.compile(rb"(?:(?<=[;,]\n)|(?<=[;,]\r\n)|^(?==\?|<[^\s>]{1,200}@))(?![\w-]{1,200}:|\s)", re.MULTILINE)
_NO_BODY = re.compile(rb"(?:[^\n<]{0,200}?[=:;][^\n]*+\n){1,3}\r?\n")
_FOLD = re.compile(rb"\r*\n[ \t]+")
_WORD = re.compile(r"=\?([^?\s]{1,64})\?([bBqQ])\?((?:[^?]|\?(?!=|[^?\s]{1,64}\?[bBqQ]\?))*+)\?=")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_PARAMETER = re.compile(
    rb"(?<![\w*.-])([\w.-]++)(?:\*(\d{1,4}))?(\*)?\s*+=\s*+"
    rb'(?:"((?:[^"\\]|\\.)*+)"?|((?:[^;\s]|\s++(?![\w-]++=|\([^()]*+\)?\s*+(?:;|\Z)))*+))',
    re.DOTALL,
)


def split_header(data: bytes, at: int) -> tuple[Fields, bytes, int]:
    """Return the wanted fields of the header at `at`, just after a line end, its bytes, and where the body starts.

    A broken line is passed over when fields follow it. When none does, the blank line was forgotten.
    """
    end = _fields_end(data, at)
    block = data[at - 1 : end]
    if not data.startswith((b"\n", b"\r\n"), end) and end < len(data):
        stop = next(_BLOCK_END.finditer(data, end)).start()
        for known in KNOWN_FIELD.finditer(data, end, stop):
            if known.start() >= end and (end > at or known[1].lower().startswith(b"content-") or at == 1):
                end = _fields_end(data, known.start())
        if end > at and end < stop and _NO_BODY.match(data, end, stop + 2):
            end = stop
        block = _LOST_INDENT.sub(b" ", data[at - 1 : end])
    fields: Fields = {}
    for name, value in _WANTED.findall(block):
        fields.setdefault(name.lower(), []).append(_FOLD.sub(b" ", value).strip() if b"\n" in value else value.strip())
    return fields, block[1:], end + (2 if data.startswith(b"\r\n", end) else 1 if data.startswith(b"\n", end) else 0)


def _fields_end(data: bytes, at: int) -> int:
    fields = _FIELDS.match(data, at)
    return fields.end() if fields else at


def first(fields: Fields, name: bytes) -> bytes:
    return next(filter(None, fields[name]), b"") if name in fields else b""


def to_text(raw: bytes, label: str | None) -> str:
    """Return a field's raw bytes as text. `label` is the best guess for those that are neither ASCII nor UTF-8."""
    try:
        return _decode(raw, label) if b"\x1b" in raw else raw.decode()
    except UnicodeError:
        return _decode(raw, label)


def _decode(raw: bytes, label: str | None) -> str:
    return charsets.decode(raw, label=label, mail=True, markup=False).text


def decode_words(text: str) -> str:
    """Return the text with its encoded words (RFC 2047) decoded, and no control characters.

    >>> decode_words("=?utf-8?q?Zo=C3?= =?UTF-8?b?qQ?= Brun")
    'Zoé Brun'
    """
    if "=?" in text:
        # Neighbours in one charset are joined as bytes, because senders split characters between them.
        pieces: list[tuple[str, bytes]] = []
        at = 0
        for word in _WORD.finditer(text):
            if not at or text[at : word.start()].strip():
                pieces.append(("", text[at : word.start()].encode()))
            label, payload = word[1].partition("*")[0].lower() or "utf-8", word[3].encode()
            if word[2] in "bB":
                pieces.append((label, transfer.from_base64(payload)))
            else:
                pieces.append((label, binascii.a2b_qp(payload, header=True)))
            at = word.end()
        runs = ((label, b"".join(data for _, data in run)) for label, run in groupby(pieces, lambda piece: piece[0]))
        text = "".join(_decode(data, label) if label else data.decode() for label, data in runs) + text[at:]
    return (text if text.isprintable() else _CONTROL.sub(" ", text.replace("\0", ""))).strip()


@dataclass(frozen=True, slots=True)
class FieldDecoder:
    """A function from a field's raw value to its text, which can be pickled and compared."""

    label: str | None

    def __call__(self, raw: bytes) -> str:
        return decode_words(to_text(raw, self.label))


class Parameters:
    """The parameters of a Content-Type or Content-Disposition, with RFC 2231's sections and charsets."""

    def __init__(self, value: bytes) -> None:
        self._value = value
        self._sections: dict[bytes, dict[int, tuple[bytes, bool]]] = {}
        for name, number, extended, quoted, bare in _PARAMETER.findall(value) if b"=" in value else ():
            sections = self._sections.setdefault(name.lower(), {})
            text = re.sub(rb'\\(["\\])', rb"\1", quoted) if b"\\" in quoted else quoted or bare.strip()
            if extended or number or 0 not in sections:
                sections[int(number or 0)] = text, bool(extended)

    def raw(self, name: bytes) -> bytes:
        return self._joined(name)[0] if name in self._sections else b""

    def text(self, name: bytes, label: str | None) -> str:
        """Return a parameter as text. `label` is the best guess at the charset of raw bytes."""
        value, own_label = self._joined(name)
        if not own_label and (b"\x1b" in self._value or not self._value.isascii()):
            # In JIS and Shift_JIS, half of a character can be a quote, a semicolon or a backslash: so decode first.
            value = Parameters(to_text(self._value, label).encode()).raw(name)
        return decode_words(_decode(value, own_label) if own_label else to_text(value, label))

    def _joined(self, name: bytes) -> tuple[bytes, str]:
        value, label = b"", b""
        for _, (text, extended) in sorted(self._sections.get(name, {}).items()):
            if extended and not value and text.count(b"'") > 1:
                label, _, text = text.split(b"'", 2)
            value += unquote_to_bytes(text) if extended else text
        return value, label.decode("latin-1")
