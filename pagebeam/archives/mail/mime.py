"""The parts of a message, read in one pass: texts are kept, and attachments are only measured."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from pagebeam.archives import sniff
from pagebeam.archives.faults import too_large
from pagebeam.archives.mail import transfer
from pagebeam.archives.mail.fields import Fields, Parameters, first, split_header
from pagebeam.errors import LimitError
from pagebeam.limits import MAX_BYTES

MAX_DEPTH = 50
MAX_TOTAL_DEPTH = 120  # with the levels of attached messages; one that lies deeper is listed, but not opened
MAX_PARTS = 10_000
MAX_HEADER = 1 << 20

HTML = ("text/html", "application/xhtml+xml")
_TEXT = ("text/plain", "text/enriched", "text/richtext", *HTML)
_MESSAGE = ("message/rfc822", "message/global", "message/news")
_MEDIA_TYPE = re.compile(rb"[\s\"]*+([\w.+-]++)\s*+/\s*+([\w.+-]++)")
_TOKEN = re.compile(rb"[\w-]+")
_HEADER_END = re.compile(rb"\n(?:\r?\n|--)")
_LIKELY_DELIMITER = re.compile(rb"^--(\S[^\r\n]{0,200})\r?\nContent-", re.MULTILINE | re.IGNORECASE)
_ESCAPED_FROM = re.compile(rb"^>(?=>*+From )", re.MULTILINE)
_EUDORA_START = re.compile(rb"\s*+<x-(html|flowed)\b[^>]{0,500}+>(?:\r?\n)?", re.IGNORECASE)
_EUDORA_TAG = re.compile(rb"</?x-(?:html|flowed|sigsep|tab)>", re.IGNORECASE)
_LINE = 2048  # no delimiter line is longer


@dataclass(slots=True)
class Part:
    """A message or one of its parts.

    A text has its bytes in `data`. An attachment has a `size` instead, and an attached message one child too.
    """

    fields: Fields
    header: bytes
    media_type: str
    parameters: Parameters
    disposition: Parameters
    data: bytes | None = None
    size: int | None = None
    children: list["Part"] = field(default_factory=list)

    @property
    def label(self) -> str | None:
        return self.parameters.raw(b"charset").decode("latin-1") or None

    @property
    def named(self) -> bool:
        return bool(self.disposition.raw(b"filename") or self.parameters.raw(b"name"))


def parse(chunks: Iterator[bytes], *, escaped: bool = False) -> Part:
    """Read a message to its end. `escaped` undoes the `>From ` of an mbox."""
    return _Parser(chunks, escaped, _Budget()).part(0)


@dataclass(slots=True)
class _Budget:
    parts: int = MAX_PARTS
    text: int = MAX_BYTES


def _is_root_of(parent: Part, part: Part) -> bool:
    return parent.media_type == "multipart/related" and not parent.children and b"content-location" in part.fields


class _Parser:
    """The reader of one message, which lies `outer_depth` levels deep in others.

    `_data[_at - 1]` is always the byte before the unread ones, so that a search for a line can start with a line end.
    """

    def __init__(self, chunks: Iterator[bytes], escaped: bool, budget: _Budget, outer_depth: int = 0) -> None:
        self._outer_depth = outer_depth
        self._chunks, self._escaped, self._budget = chunks, escaped, budget
        self._data, self._at, self._ended = b"\n", 1, False
        self._boundaries: list[bytes] = []
        self._delimiter: tuple[int, bool] | None = None  # the last one met: its boundary's index, and if it closes
        self._has_text = False

    def part(self, depth: int, parent: Part | None = None) -> Part:
        self._budget.parts -= 1
        if depth > MAX_DEPTH:
            raise LimitError(f"the message's parts nest deeper than the limit of {MAX_DEPTH} levels")
        if self._budget.parts < 0:
            raise LimitError(f"the message has more than the limit of {MAX_PARTS:,} parts")
        fields, header = self._header()
        content_type, disposition = first(fields, b"content-type"), first(fields, b"content-disposition")
        if stated := _MEDIA_TYPE.match(content_type):
            media_type = (stated[1] + b"/" + stated[2]).decode().lower()
        else:
            media_type = _MESSAGE[0] if parent and parent.media_type == "multipart/digest" else "text/plain"
        part = Part(fields, header, media_type, Parameters(content_type), Parameters(disposition))
        token = _TOKEN.search(first(fields, b"content-transfer-encoding"))
        encoding = token[0].decode().lower() if token else ""

        if media_type.startswith("multipart/"):
            self._multipart(part, part.parameters.raw(b"boundary").rstrip(), depth, encoding)
        elif media_type in _MESSAGE and self._outer_depth + depth < MAX_TOTAL_DEPTH:
            part.size = 0
            inner = self._measured(part, transfer.decoded(self._body(), encoding))
            part.children.append(_Parser(inner, self._escaped, self._budget, self._outer_depth + depth + 1).part(0))
        elif disposition[:10].lower() != b"attachment" and self._is_text(part, parent):
            self._keep(part, self._held(self._body()), encoding)
        elif media_type == "application/octet-stream" and parent and _is_root_of(parent, part):
            self._unlabelled_root(part, encoding)
        else:
            part.size = sum(map(len, transfer.decoded(self._body(), encoding)))
        return part

    def _unlabelled_root(self, part: Part, encoding: str) -> None:
        """Read the root of a saved page as HTML if it is that: browsers label it by its URL's extension."""
        pieces = transfer.decoded(self._body(), encoding)
        head = next(filter(None, pieces), b"")
        if sniff.is_html(head):
            part.media_type = "text/html"
            self._keep(part, self._held(chain([head], pieces)), "")
        else:
            part.size = len(head) + sum(map(len, pieces))

    def _is_text(self, part: Part, parent: Part | None) -> bool:
        """Return whether a part is for reading in place. One with a name is a file, unless no text came before it."""
        if part.media_type not in _TEXT:
            return parent is None and part.media_type.startswith("text/") and not part.named
        if not self._has_text or parent is None or parent.media_type == "multipart/alternative":
            return True
        if parent.media_type == "multipart/related" and parent.children:
            if start := parent.parameters.raw(b"start"):
                return start.strip(b"<>") == first(part.fields, b"content-id").strip(b"<>")
            if b"content-location" in part.fields or b"content-id" in part.fields:
                return False
        return not part.named

    def _keep(self, part: Part, data: bytes, encoding: str) -> None:
        if self._escaped and b">From " in data:
            data = _ESCAPED_FROM.sub(b"", data)
        part.data, self._has_text = transfer.decoded_text(data, encoding), True
        if eudora := _EUDORA_START.match(part.data):  # Eudora keeps one part of a message, and marks its type so
            part.data = _EUDORA_TAG.sub(b"", part.data[eudora.end() :])
            part.media_type = "text/html" if eudora[1].lower() == b"html" else part.media_type

    def _multipart(self, part: Part, boundary: bytes, depth: int, encoding: str) -> None:
        level = len(self._boundaries)
        self._boundaries.append(boundary or b"\n")  # no line equals that
        preamble = self._held(self._body())
        while self._delimiter == (level, False):
            part.children.append(self.part(depth + 1, part))
        self._boundaries.pop()
        if self._delimiter == (level, True):
            for _ in self._body():  # the epilogue
                pass
        if part.children or not preamble.strip():
            return
        # The stated boundary never came: the body uses another, or was encoded whole, or has no parts at all.
        if encoding == "base64":
            preamble = transfer.decoded_text(preamble, encoding)
        if (likely := _LIKELY_DELIMITER.search(preamble)) and depth < 4:
            self._budget.text += len(preamble)
            inner = _Parser(iter([preamble]), self._escaped, self._budget, self._outer_depth)
            inner._multipart(part, likely[1].rstrip(), depth + 1, "")
            self._has_text |= inner._has_text
        else:
            part.media_type = "text/plain"
            self._keep(part, preamble, "" if encoding == "base64" else encoding)

    @staticmethod
    def _measured(part: Part, pieces: Iterator[bytes]) -> Iterator[bytes]:
        for piece in pieces:
            part.size = (part.size or 0) + len(piece)
            yield piece

    def _read_more(self) -> None:
        chunk = next(self._chunks, None)
        if chunk is None:
            self._ended = True
        else:
            self._data, self._at = self._data[self._at - 1 :] + chunk, 1

    def _header(self) -> tuple[Fields, bytes]:
        while not _HEADER_END.search(self._data, self._at - 1, self._at + MAX_HEADER):
            if len(self._data) - self._at > MAX_HEADER:
                raise LimitError(f"the message has a header larger than the limit of {MAX_HEADER >> 20} MiB")
            if self._ended:
                break
            self._read_more()
        fields, header, self._at = split_header(self._data, self._at)
        return fields, header

    def _held(self, body: Iterator[bytes]) -> bytes:
        pieces = []
        for piece in body:
            self._budget.text -= len(piece)
            if self._budget.text < 0:
                raise too_large("the message's text")
            pieces.append(piece)
        return b"".join(pieces)

    def _body(self) -> Iterator[bytes]:
        """Yield the bytes up to the next delimiter of any open multipart, in pieces of whole lines."""
        while True:
            if not self._ended and len(self._data) - self._at < 4 * _LINE:
                self._read_more()
                continue
            data, start = self._data, self._at
            stop = len(data)
            if not self._ended:  # leave the last lines for the next round: one may be the start of a delimiter
                stop = data.rfind(b"\n", stop - 2 * _LINE, stop - _LINE) + 1 or stop - _LINE
            at = start - 1
            while self._boundaries and (at := data.find(b"\n--", at, stop + 2)) >= 0:
                line = data[at + 3 : at + _LINE].partition(b"\n")[0]
                if delimiter := self._match(line.rstrip()):
                    self._delimiter, self._at = delimiter, min(at + 4 + len(line), len(data))
                    yield data[start : at - (data[at - 1 : at] == b"\r")] if at > start else b""
                    return
                at += 3
            self._at = stop
            yield data[start:stop]
            if self._ended:
                self._delimiter = None
                return

    def _match(self, line: bytes) -> tuple[int, bool] | None:
        for boundary, closes in ((line, False), (line.removesuffix(b"--"), True)):
            if boundary in self._boundaries:
                return len(self._boundaries) - 1 - self._boundaries[::-1].index(boundary), closes
        return None
