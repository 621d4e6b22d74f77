"""HTTP bodies out of their transfer and content codings. The bytes decide: stored headers often lie."""

import re
import zlib
from collections.abc import Callable

from pagebeam.archives import sniff
from pagebeam.archives.compression import DEFLATE, GZIP_MAGIC, ZSTD_MAGIC, Codec
from pagebeam.storage.errors import DamageError

_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,16})[ \t]*(?:;[^\n]{0,1024})?\r?\n")
_CUT_CHUNK_SIZE = re.compile(rb"\s{0,4}([0-9a-fA-F]{0,16})\s{0,4}\Z")
_LEADING_GZIP = re.compile(rb"\s{0,8}" + GZIP_MAGIC)  # a script may print a blank line before its compressed output
_MAX_LAYERS = 3

Decoded = tuple[bytes, bool]  # the bytes, and whether their stream was whole


def decode(body: bytes, declared: bytes, limit: int) -> Decoded:
    """Undo the codings of a body, whose headers name those in `declared`. It stops soon after `limit` bytes."""
    if body.startswith(b"<") and b"br" not in declared:
        return body, True
    body, whole = _dechunk(body, b"chunked" in declared)
    for _ in range(_MAX_LAYERS):
        if len(body) > limit or (layer := _decompress(body, declared, limit + 1)) is None:
            break
        body, whole, declared = layer[0], whole and layer[1], b""
    return body, whole


def _dechunk(body: bytes, declared: bool) -> Decoded:
    """Undo the chunked transfer coding, if the body has it.

    >>> _dechunk(b"3\\r\\n<p>\\r\\n2;x\\r\\nhi\\r\\n0\\r\\n\\r\\n", True), _dechunk(b"9\\r\\n<p>", True)
    ((b'<p>hi', True), (b'<p>', False))
    """
    data, at = bytearray(), 0
    while line := _CHUNK_SIZE.match(body, at):
        if not (size := int(line[1], 16)):
            if at or body[line.end() : line.end() + 3] in (b"", b"\n", b"\r\n"):
                return bytes(data), True
            break
        data += body[line.end() : line.end() + size]
        at = min(line.end() + size, len(body))
    if not at or not declared:
        return body, True
    if cut := _CUT_CHUNK_SIZE.match(body, at):
        return bytes(data), cut[1] == b"0"
    # A size is wrong, as when a tool changed the text and kept the sizes: take out the lines that look like sizes.
    return re.sub(rb"(?:\A|\r\n)[0-9a-fA-F]{1,8} {0,4}\r\n", b"", body), True


def _decompress(body: bytes, declared: bytes, limit: int) -> Decoded | None:
    """Undo one layer of compression. Return None if there is none."""
    if gzip := _LEADING_GZIP.match(body):
        # As in browsers, the trailer is not checked: servers that build gzip by hand get it wrong or leave it out.
        return _members(body[gzip.end() - len(GZIP_MAGIC) :], limit, DEFLATE, GZIP_MAGIC, _past_gzip_header, trailer=8)
    if body.startswith(ZSTD_MAGIC):
        from pagebeam.archives import zstandard

        return _members(body, limit, zstandard.codec(), ZSTD_MAGIC)
    if sniff.is_html(body[:1024]) or sniff.is_other_media(body):
        return None
    binary = sniff.is_binary(body)
    for name, method in _UNMARKED:
        if (binary or name in declared) and (decoded := method(body, limit)):
            data, whole = decoded
            if (whole and name in declared) or (binary and data and (name in declared or sniff.is_html(data[:1024]))):
                return data, whole
    if binary and re.search(rb"gzip|deflate|br|zstd|compress|dc[bz]|sdch", declared) and b"</" not in body[:4096]:
        raise DamageError(
            f"the body cannot be decoded as {declared.strip().decode('latin-1')[:60]!r}", "content_encoding"
        )
    return None


def _past_gzip_header(data: bytes) -> bytes:
    flags, at = int.from_bytes(data[3:4]), 10
    if flags & 4:
        at += 2 + int.from_bytes(data[at : at + 2], "little")
    for text_field in (8, 16):
        if flags & text_field:
            at = data.find(b"\0", at) + 1 or len(data)
    return data[at + (flags & 2) :]


def _members(
    body: bytes, limit: int, codec: Codec, magic: bytes, past_header: Callable[[bytes], bytes] = bytes, trailer: int = 0
) -> Decoded:
    parts = []
    for _ in range(256):  # each member copies the rest of the body
        member, feed = codec.start(), past_header(body)
        try:
            while limit > 0 and not member.eof and (part := member.decompress(feed, min(limit, 1 << 20))):
                parts.append(part)
                limit, feed = limit - len(part), b""
        except codec.error as error:
            raise DamageError(f"the compressed body is damaged: {error}", "content_encoding") from None
        if not member.eof or not (body := member.unused_data[trailer:]).startswith(magic):
            return b"".join(parts), member.eof
    raise DamageError("the body is compressed in too many pieces", "content_encoding")


def _deflate(body: bytes, limit: int) -> Decoded | None:
    wrapped = len(body) > 1 and body[0] & 0x8F == 8 and int.from_bytes(body[:2]) % 31 == 0
    stream = zlib.decompressobj(-zlib.MAX_WBITS)
    try:
        return stream.decompress(body[2:] if wrapped else body, limit), stream.eof
    except zlib.error:
        return None


def _brotli(body: bytes, limit: int) -> Decoded | None:
    import brotli

    stream, parts = brotli.Decompressor(), []
    try:
        while limit > 0 and not stream.is_finished() and (part := stream.process(body, output_buffer_limit=1 << 20)):
            parts.append(part)
            limit, body = limit - len(part), b""
    except brotli.error:
        return None
    return b"".join(parts), stream.is_finished()


def _brotli_before_line_end(body: bytes, limit: int) -> Decoded | None:
    """Decode Brotli, also where a line end follows it: the decoder refuses any byte after the end of its stream."""
    decoded = _brotli(body, limit)
    if decoded is None and body.endswith((b"\r", b"\n")):
        return _brotli(body.rstrip(b"\r\n"), limit)
    return decoded


# The codings that have no magic number.
_UNMARKED = ((b"br", _brotli_before_line_end), (b"deflate", _deflate))
