"""Transfer encodings, undone as leniently as mail readers do."""

import binascii
import re
import string
from collections.abc import Iterable, Iterator

_NOT_BASE64 = bytes(set(range(256)) - set((string.ascii_letters + string.digits + "+/=").encode()))
_PADDED_SOFT_BREAK = re.compile(rb"=[ \t]++(?=\r?\n)")
_STRAY_EQUALS = re.compile(rb"=(?==)")  # binascii would take "==" for one "="
_UU_LINE = re.compile(rb"^[!-M][ -`]++(?=\r?$)", re.MULTILINE)
_BASE64_THEN_TEXT = re.compile(rb"\s*+(?:[A-Za-z0-9+/=]++[ \t]*+(?:\r?\n|\Z))*+")


def decoded(pieces: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    """Yield the decoded form of a body that comes in pieces of whole lines."""
    if encoding == "base64":
        return _base64_stream(pieces)
    if encoding == "quoted-printable":
        return map(from_quoted_printable, pieces)
    return map(from_uuencode, pieces) if "uue" in encoding else iter(pieces)


def decoded_text(data: bytes, encoding: str) -> bytes:
    r"""Return a text's bytes. A list may add a plain footer to base64, and a gateway may decode but keep the label.

    >>> decoded_text(b"SGku\n\n-- \nThe list\n", "base64"), decoded_text(b"Not encoded, after all.", "base64")
    (b'Hi.\n-- \nThe list\n', b'Not encoded, after all.')
    """
    if encoding == "base64" and (encoded := _BASE64_THEN_TEXT.match(data)):
        rest = data[encoded.end() :]
        if rest.strip() and not re.search(rb"(?m)^[^ :\n]{0,80}[A-Za-z0-9+/]{56}", rest[:4096]):
            return from_base64(encoded[0]) + rest
    return b"".join(decoded([data], encoding))


def from_base64(data: bytes) -> bytes:
    """Return the decoded bytes. Padding may be missing, or stand in the middle."""
    return b"".join(_base64_stream([data]))


def from_quoted_printable(data: bytes) -> bytes:
    if b"==" in data:
        data = _STRAY_EQUALS.sub(b"=3D", data)
    return binascii.a2b_qp(_PADDED_SOFT_BREAK.sub(b"=", data))


def from_uuencode(data: bytes) -> bytes:
    return b"".join(
        binascii.a2b_uu(line[: 1 + ((line[0] - 32) * 4 + 2) // 3].ljust(62, b"`")[:62])
        for line in _UU_LINE.findall(data)
    )


def _base64_stream(pieces: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for piece in pieces:
        *padded, rest = (rest + piece.translate(None, _NOT_BASE64)).split(b"=")
        yield from map(_base64_run, filter(None, padded))
        whole = len(rest) & ~3
        yield _base64_run(rest[:whole])
        rest = rest[whole:]
    yield _base64_run(rest)


def _base64_run(run: bytes) -> bytes:
    return binascii.a2b_base64((run[:-1] if len(run) % 4 == 1 else run) + b"==")
