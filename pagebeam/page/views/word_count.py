"""The number of words in a text, also in scripts that put no spaces between them."""

import numpy as np

from pagebeam.page.kernels.registry import kernel

# What a byte of UTF-8 does to the count. Punctuation and the later bytes of a character do nothing.
_STARTS_WORD, _ENDS_WORD, _ASK_NEXT_BYTE = 1, 2, 4
_EFFECTS = np.zeros(256, np.int64)
_EFFECTS[[byte for byte in range(0x80) if chr(byte).isalnum()]] = _EFFECTS[0xC3:0xEE] = _STARTS_WORD
_EFFECTS[: ord(" ") + 1], _EFFECTS[0xE2] = _ENDS_WORD, 0
_EFFECTS[[0xC2, 0xE0, 0xE1, *range(0xE3, 0xEA), 0xF0]] = _ASK_NEXT_BYTE
_LETTERS_IN_WORD = 4  # of Thai, Lao, Burmese and Khmer, whose words only a dictionary could tell


def count_words(text: str | None) -> int:
    """Return how many runs between spaces hold a letter or a digit. Each ideograph or kana is a word by itself.

    >>> count_words("# High water - at 12:30"), count_words("老街的 iPad。")
    (4, 4)
    """
    return _count((text or "").encode(errors="replace"))


@kernel
def _count(text: bytes) -> int:
    words = in_word = unspaced = 0
    for position in range(len(text)):
        effect = int(_EFFECTS[text[position]])
        if effect == _ASK_NEXT_BYTE:
            pair = text[position] * 256 + text[position + 1]
            is_ideograph = 0xE381 <= pair < 0xEA00 or pair >= 0xF0A0
            is_unspaced = 0xE0B8 <= pair <= 0xE0BB or 0xE180 <= pair <= 0xE181 or 0xE19E <= pair <= 0xE19F
            words, unspaced = words + is_ideograph, unspaced + is_unspaced
            ends_word = is_ideograph or is_unspaced or pair == 0xC2A0 or pair == 0xE380
            effect = _ENDS_WORD if ends_word else _STARTS_WORD * (0xE000 < pair < 0xE200)
        words += effect & ~in_word & _STARTS_WORD
        in_word = (in_word | effect) & ~(effect >> 1) & _STARTS_WORD
    return words + (unspaced + _LETTERS_IN_WORD - 1) // _LETTERS_IN_WORD
