"""Turning pieces of lexbor's markup into text: its character references, and white space as a browser treats it."""

from typing import Any

import numpy as np

from pagebeam.html.whitespace import INVISIBLE, JOINERS
from pagebeam.page.kernels.registry import helper, inlined
from pagebeam.page.kernels.rows import Buffer
from pagebeam.page.scan.keys import look_up, table_of
from pagebeam.page.scan.syntax import DOUBLE_QUOTE, GREATER, LESS, SPACE, byte_at

_AMPERSAND, _HASH, _ZERO = b"&#0"
_LOWER_G, _LOWER_L, _LOWER_N, _LOWER_Q = b"glnq"
_NO_BREAK = 0xA0  # the code point, and the second of its two bytes
_NO_BREAK_LEAD, _FIRST_OF_THREE = 0xC2, 0xE0
_INVISIBLE, _JOINER = 1, 2
_UNSEEN = dict.fromkeys(INVISIBLE, _INVISIBLE) | dict.fromkeys(JOINERS, _JOINER)
_KIND_OF_UNSEEN = table_of({int.from_bytes(character.encode()): kind for character, kind in _UNSEEN.items()})
_MAY_BE_UNSEEN = np.isin(np.arange(256), [character.encode()[0] for character in _UNSEEN])  # by the first byte


@helper
def read_character(text: Any, position: int) -> tuple[int, int]:
    """Return the two or three bytes of UTF-8 at a position, packed into a number, and how many they are."""
    length = 3 if text[position] >= _FIRST_OF_THREE else 2
    character = 0
    for place in range(position, min(position + length, len(text))):
        character = character << 8 | text[place]
    return character, length


@inlined
def _read_reference(markup: bytes, position: int) -> tuple[int, int]:
    """Return the code point of the reference at a position, and the reference's length.

    lexbor writes only five, all by name. `html.plain_text` also writes `&#32;` and `&#09;`, which never collapse.
    """
    first = byte_at(markup, position + 1)
    if first == _LOWER_N:
        return _NO_BREAK, len("&nbsp;")
    if first == _LOWER_L:
        return LESS, len("&lt;")
    if first == _LOWER_G:
        return GREATER, len("&gt;")
    if first == _LOWER_Q:
        return DOUBLE_QUOTE, len("&quot;")
    if first == _HASH:
        return (byte_at(markup, position + 2) - _ZERO) * 10 + byte_at(markup, position + 3) - _ZERO & 0x7F, len("&#32;")
    return _AMPERSAND, len("&amp;")


@helper
def append_decoded(out: Buffer, size: int, markup: bytes, start: int, end: int) -> int:
    """Append a piece of markup with its references decoded and its white space as it is. Return the new size."""
    while start < end:
        byte, length = markup[start] + 0, 1
        if byte == _AMPERSAND:
            byte, length = _read_reference(markup, start)
            if byte == _NO_BREAK:
                out[size] = _NO_BREAK_LEAD
                size += 1
        out[size] = byte
        size += 1
        start += length
    return size


@inlined
def append_collapsed(out: Buffer, size: int, space_end: int, markup: bytes, start: int, end: int) -> tuple[int, int]:
    """Append a piece of markup, decoded, with each run of white space and control characters as one space.

    `space_end` is the size after the last such space. Return the new size, and the new `space_end`.
    No-break spaces that touch white space hold no two words together, and are white space too.
    Soft hyphens and padding of invisible characters are left out.
    """
    first = size
    while start < end:
        byte, length = markup[start] + 0, 1
        if byte <= SPACE:
            if size != space_end:
                size = space_end = without_no_breaks(out, first, size) + 1
                out[size - 1] = SPACE
            start += 1
            continue
        if byte >= _NO_BREAK_LEAD and _MAY_BE_UNSEEN[byte]:
            character, length = read_character(markup, start)
            kind = look_up(_KIND_OF_UNSEEN, character)
            is_padding = kind == _JOINER and (
                size == space_end or out[size - 1] < 0x80 or without_no_breaks(out, first, size) < size
            )
            if kind == _INVISIBLE or is_padding:
                start += length
                continue
            length = 1
        elif byte == _AMPERSAND:
            byte, length = _read_reference(markup, start)
            if byte == _NO_BREAK:
                if size == space_end:
                    start += length
                    continue
                out[size] = _NO_BREAK_LEAD
                size += 1
        out[size] = byte
        size += 1
        start += length
    return size, space_end


@inlined
def without_no_breaks(out: Buffer, least: int, size: int) -> int:
    """Return the size of a text without the no-break spaces at its end, and no less than `least`."""
    while size - 2 >= least and out[size - 1] == _NO_BREAK and out[size - 2] == _NO_BREAK_LEAD:
        size -= 2
    return size


@helper
def starts_with_space(markup: bytes, start: int, end: int) -> bool:
    """Return whether a piece of markup starts with white space, after any no-break spaces."""
    while start < end and markup[start] == _AMPERSAND and byte_at(markup, start + 1) == _LOWER_N:
        start += len("&nbsp;")
    return start < end and markup[start] <= SPACE
