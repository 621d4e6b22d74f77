"""The body inside an RTF text: the HTML that Outlook wrapped in it ([MS-OXRTFEX]), or else its plain text."""

import re
from itertools import groupby
from typing import NamedTuple

from pagebeam.archives.outlook.properties import charset_label
from pagebeam.charsets import decoding as charsets

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?|\\'(?P<hex>[0-9a-fA-F]{2})|\\(?P<symbol>.)"
    rb"|(?P<brace>[{}])|(?P<text>[^\\{}\r\n]+)",
    re.DOTALL,
)
_FONT = re.compile(rb"\\f(\d{1,5})(?:\\[a-z]{1,16}\d{0,5} ?){0,4}?\\fcharset(\d{1,3})")
_CODE_PAGE = re.compile(rb"\\ansicpg(\d{1,5})")
_FONT_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256}
_FONT_CODE_PAGES |= {186: 1257, 204: 1251, 222: 874, 238: 1250}
_NO_TEXT = {b"fonttbl", b"colortbl", b"stylesheet", b"info", b"pict", b"object", b"header", b"footer", b"fldinst"}
_CHARACTERS = {b"par": "\n", b"line": "\n", b"row": "\n", b"\n": "\n", b"\r": "\n", b"tab": "\t", b"cell": "\t"}
_CHARACTERS |= {b"lquote": "‘", b"rquote": "’", b"ldblquote": "“", b"rdblquote": "”", b"bullet": "•", b"~": "\xa0"}
_CHARACTERS |= {b"endash": "–", b"emdash": "—", b"_": "-"}
_HEAD = 1024


class _State(NamedTuple):
    """What holds to the end of a group."""

    code_page: int
    is_skipped: bool = False  # the group is no part of the text
    is_rtf_only: bool = False  # `\htmlrtf`: it stands in for markup, for readers that know no HTML
    fallback_length: int = 1  # how many bytes follow a Unicode character, for readers that know no Unicode


def wraps_html(rtf: bytes) -> bool:
    """Return whether the RTF text was made from HTML, and holds it."""
    return b"\\fromhtml" in rtf[:_HEAD]


def unwrap(rtf: bytes) -> str:
    r"""Return the HTML if the RTF text wraps some, and else its plain text.

    >>> unwrap(rb"{\rtf1\fromhtml1{\*\htmltag <b>}\htmlrtf{\b\htmlrtf0 caf\'e9}\htmlrtf0{\*\htmltag </b>}}")
    '<b>café</b>'
    """
    stated = _CODE_PAGE.search(rtf, 0, _HEAD)
    default = int(stated[1]) if stated else 1252
    fonts = {int(font): _FONT_CODE_PAGES.get(int(charset), default) for font, charset in _FONT.findall(rtf)}
    pieces: list[tuple[int, bytes]] = []  # each with its code page, or 0 for UTF-16
    state, outer, to_skip, at = _State(default), [], 0, 0
    while token := _TOKEN.search(rtf, at):
        at, word, number = token.end(), token["word"] or token["symbol"], int(token["number"] or 1)
        is_shown = not (state.is_skipped or state.is_rtf_only)
        if token["brace"] == b"{":
            outer.append(state)
        elif token["brace"]:
            state, to_skip = outer.pop() if outer else state._replace(is_skipped=True), 0
        elif word is None or word in (b"\\", b"{", b"}"):
            data = word or token["text"] or bytes([int(token["hex"], 16)])
            if is_shown:
                pieces.append((state.code_page, data[to_skip:]))
            to_skip = max(0, to_skip - len(data))
        elif word == b"*" and rtf.startswith(b"\\htmltag", at):
            state = state._replace(code_page=default, is_rtf_only=False)
        elif word == b"*" or word in _NO_TEXT:
            state = state._replace(is_skipped=True)
        elif word == b"htmlrtf":
            state = state._replace(is_rtf_only=number != 0)
        elif word == b"f":
            state = state._replace(code_page=fonts.get(number, default))
        elif word == b"uc":
            state = state._replace(fallback_length=max(number, 0))
        elif word == b"bin":
            at += max(number, 0)
        elif word == b"u" and is_shown:
            pieces.append((0, (number % 0x10000).to_bytes(2, "little")))
            to_skip = state.fallback_length
        elif word in _CHARACTERS and is_shown:
            pieces.append((0, _CHARACTERS[word].encode("utf-16-le")))
    runs = groupby((piece for piece in pieces if piece[1]), lambda piece: piece[0])
    return "".join(_decoded(b"".join(data for _, data in run), code_page) for code_page, run in runs).replace("\0", "")


def _decoded(data: bytes, code_page: int) -> str:
    if not code_page:
        return data.decode("utf-16-le", "replace")
    return charsets.decode(data, label=charset_label(code_page), markup=False).text
