"""What a document's first bytes say that it is."""

import codecs
import re

# Comments, processing instructions and a doctype that is not HTML's may come before the first tag.
_PROLOGUE = re.compile(rb"(?:[\s\0]++|\xef\xbb\xbf|<!--(?s:.*?)-->|<\?[^>]*+>|<!doctype\s++(?!html)[^>]*+>)*+", re.I)
_HTML_TAG = re.compile(
    rb"<(?:!doctype\s*html|(?:html|head|body|title|meta|link|base|script|noscript|style|frameset|iframe|h[1-6]|div|p|a"
    rb"|b|i|br|hr|font|center|table|span|img|form|pre|ul|ol|dl|blockquote|article|section|main|header|footer|nav|aside"
    rb"|figure|strong|em)(?=[\s>/]))",
    re.IGNORECASE,
)
_DOCUMENT_TAG = re.compile(rb"<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)
_CONTROL = re.compile(rb"[\0-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_OTHER_MEDIA = re.compile(
    rb"\x89PNG\r\n|GIF8[79]a|\xff\xd8\xff|%PDF-\d|PK\x03\x04|RIFF....(?:WEBP|WAVE|AVI )|\0...ftyp|OggS\0|ID3[\x02-\x04]"
    rb"|wOF[F2]\0|\0\0\x01\0[^\0]\0|\xd0\xcf\x11\xe0|Rar!\x1a|\x1a\x45\xdf\xa3",
    re.DOTALL,
)


def is_utf16(head: bytes) -> bool:
    """Return whether the bytes start with the byte order mark of UTF-16."""
    return head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def is_html(head: bytes) -> bool:
    """Return whether the first tag, with no text before it, is one of HTML's.

    >>> is_html(b"<!-- saved -->\\n<P>Tides"), is_html(b"<?xml version='1.0'?><svg><title>Logo</title></svg>")
    (True, False)
    """
    if is_utf16(head):
        head = head.decode("utf-16", "replace").encode()
    prologue = _PROLOGUE.match(head)
    at = prologue.end() if prologue else 0
    return _HTML_TAG.match(head, at) is not None or (head.startswith(b"<!--", at) and holds_document(head))


def holds_document(head: bytes) -> bool:
    """Return whether an HTML document starts somewhere in these bytes, as it does after a server's stray warning."""
    return _DOCUMENT_TAG.search(head) is not None


def is_binary(head: bytes) -> bool:
    """Return whether the first bytes hold a control character that no text has."""
    return not is_utf16(head) and _CONTROL.search(head, 0, 512) is not None


def is_other_media(head: bytes) -> bool:
    """Return whether this is an image, a PDF or the like, whatever its label says."""
    return _OTHER_MEDIA.match(head) is not None
