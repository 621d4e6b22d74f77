"""What a block's text is made of, in measures that mean the same in every script."""

import numpy as np

from pagebeam.page.kernels.registry import helper
from pagebeam.page.kernels.rows import Ints
from pagebeam.page.scan.keys import EMPTY_KEY, KEY_MASK, look_up, table_of

# Classes of byte. The first two are the lead bytes of Cyrillic, Greek, Arabic and accents; and of Chinese, Japanese
# and Korean. The others are what the model is told the shares of.
TWO_BYTES, IDEOGRAPHS, SPACES, CAPITALS, DIGITS, COMMAS, STOPS, SIGNS, OTHER = range(9)
CLASSES = 9

_SAMPLE = 128  # bytes of each block
_MEMBERS = (
    range(0xC2, 0xE0),
    range(0xE3, 0xEE),
    b" ",
    range(ord("A"), ord("Z") + 1),
    b"0123456789",
    b",;\xef",  # the last starts the full-width punctuation
    b".!?",
    b"|/:()[]@$%*+=_\n\xe2",
)
_CLASS_OF_BYTE = np.full(256, OTHER, np.int64)
for _class, _members in enumerate(_MEMBERS):
    _CLASS_OF_BYTE[list(_members)] = _class

_ENDS_SENTENCE, _TRAILS_OFF = 1, 2
_ENDINGS = {_ENDS_SENTENCE: ".!?。！？।", _TRAILS_OFF: ("...", "…", "..]", "…]", "»»", "→", " >>")}
_KIND_OF_ENDING = table_of({int.from_bytes(end.encode()[-3:]): kind for kind, ends in _ENDINGS.items() for end in ends})


@helper
def count_classes(text: bytes, start: int, end: int, counts: Ints) -> tuple[int, int, int]:
    """Count the classes of byte at the start of a text.

    Return the letters that were counted, the length that the whole text would have in English, and a hash of it.
    """
    for index in range(CLASSES):
        counts[index] = 0
    sampled, text_hash = min(end - start, _SAMPLE), EMPTY_KEY + end - start
    for position in range(start, start + sampled):
        counts[_CLASS_OF_BYTE[text[position]]] += 1
    for index in range(OTHER):
        text_hash = text_hash * 131 + counts[index] & KEY_MASK
    for position in range(start, min(start + 8, end - 1)):
        text_hash = text_hash * 131 + text[position] & KEY_MASK
    letters = max(sampled - counts[TWO_BYTES], 1)
    last = _last_bytes(text, start, end, 7) if end - start > 8 else text[end - 1] & 7
    text_hash = text_hash * 131 + text[max(end - 8, start)] * (end - start > 8) & KEY_MASK
    text_hash = (text_hash * 33 + last & KEY_MASK) + 1
    return letters, -(-(end - start) * letters // sampled), text_hash


@helper
def _last_bytes(text: bytes, start: int, end: int, count: int) -> int:
    packed = 0
    for position in range(max(start, end - count), end):
        packed = packed << 8 | text[position]
    return packed


@helper
def read_ending(text: bytes, start: int, end: int) -> tuple[bool, bool]:
    """Return whether a text ends as a sentence does, and whether it trails off as a teaser does."""
    kind = look_up(_KIND_OF_ENDING, _last_bytes(text, start, end, 3))
    return kind == _ENDS_SENTENCE or look_up(_KIND_OF_ENDING, text[end - 1] + 0) != 0, kind == _TRAILS_OFF
