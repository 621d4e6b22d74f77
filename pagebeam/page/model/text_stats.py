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

_LONGEST_PRICE, _DOLLAR = 64, ord("$")
_CURRENCY_NAMES = "$ € £ ¥ ￥ ₹ ₽ ₩ ₺ ₴ ₪ ₫ ฿ 円 元 USD EUR GBP CHF AUD CAD INR SEK NOK DKK PLN zł Kč Rs."
_SIGNS = [sign.encode()[-3:] for sign in _CURRENCY_NAMES.split()]
_CURRENCIES = table_of({int.from_bytes(sign): 1 for sign in _SIGNS})
_ENDS_CURRENCY = np.isin(np.arange(256), [sign[-1] for sign in _SIGNS])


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
        text_hash = text_hash * 33 + text[position] & KEY_MASK
    letters = max(sampled - counts[TWO_BYTES], 1)
    text_hash = (text_hash * 33 + _last_bytes(text, start, end, 7) & KEY_MASK) + 1
    return letters, -(-(end - start) * letters // sampled), text_hash


@helper
def shows_price(text: bytes, start: int, end: int) -> bool:
    """Return whether a short text has a digit, and the sign or the code of a currency."""
    has_digit = has_currency = False
    last_three = 0
    for position in range(start, end if end - start <= _LONGEST_PRICE else start):
        last_three = (last_three << 8 | text[position]) & 0xFFFFFF
        has_digit = has_digit or _CLASS_OF_BYTE[text[position]] == DIGITS
        if _ENDS_CURRENCY[text[position]]:
            found = look_up(_CURRENCIES, last_three) | look_up(_CURRENCIES, last_three & 0xFFFF)
            has_currency = has_currency or found != 0 or text[position] == _DOLLAR
    return has_digit and has_currency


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
