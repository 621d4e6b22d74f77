"""The policy on superscripts and subscripts that every writer follows: set on the line, they keep their meaning.

The page parser compiles these functions, so they use only numbers and bytes.
"""

from typing import Any

LONGEST_SCRIPT = 24  # bytes; a longer one is small print, and no exponent

# The ways to write one, and the marks before and after it in each.
AS_IT_IS, EXPONENT, LONG_EXPONENT, NOTE_MARK, CENTS, BASE = range(6)
MARKS = (("", ""), ("^", ""), ("^(", ")"), ("[", "]"), (".", ""), ("_", ""))

_SPACE, _ZERO, _NINE, _DOLLAR, _DOT, _COMMA, _PLUS, _MINUS, _OPEN, _CLOSE, _CLOSE_SQUARE, _BAR = b" 09$.,+-()]|"
_LOWER_A, _LOWER_Z, _CASE_BIT = b"az "
_LAST_OF_MINUS, _LAST_OF_POUND, _LAST_OF_EURO = ("−".encode()[-1], "£".encode()[-1], "€".encode()[-1])
_LEAD_OF_SIGNS, _LEAD_OF_LATIN_SIGNS, _FIRST_WIDE = 0xE2, 0xC2, 0x80
_LONGEST_UNIT = 3  # letters, as in `km` and `sin`; after a longer word, a number is a note's mark
_LONGEST_WORD = 12

# The ends of ordinals and abbreviations, each packed into a number. One letter alone counts only after a number.
_ENDINGS = tuple(
    int.from_bytes(ending.encode())
    for ending in (
        "st",
        "nd",
        "rd",
        "th",
        "er",
        "re",
        "ère",
        "ème",
        "eme",
        "es",
        "nde",
        "os",
        "as",
        "me",
        "lle",
        "tm",
        "sm",
    )
)
_ENDINGS_OF_NUMBERS = tuple(b"eoa")


def is_digit(byte: int) -> bool:
    """Return whether a byte is an ASCII digit."""
    return _ZERO <= byte <= _NINE


def superscript_form(text: Any, first: int, start: int, end: int, is_note: bool) -> int:
    """Return how to write the superscript `text[start:end]`, in a line of UTF-8 that starts at `first`.

    `is_note` says that it is a link, or named like a note's mark.

    >>> [MARKS[superscript_form(line, 0, 1, len(line), False)] for line in (b"232", b"1st", b"xn+1")]
    [('^', ''), ('', ''), ('^(', ')')]
    """
    opening, before = text[start] + 0, text[start - 1] + 0 if start > first else _SPACE
    is_minus = opening == _LEAD_OF_SIGNS and end - start > 2 and text[start + 2] == _LAST_OF_MINUS
    is_signed = is_minus or opening == _MINUS or opening == _PLUS
    is_sign = not (is_digit(opening) or _LOWER_A <= opening | _CASE_BIT <= _LOWER_Z or opening > _LEAD_OF_LATIN_SIGNS)
    if is_note and not (is_sign or opening == _LEAD_OF_SIGNS):
        return NOTE_MARK
    if before <= _SPACE or (not is_signed and (opening == _LEAD_OF_SIGNS or (is_sign and opening != _OPEN))):
        return AS_IT_IS  # a verse's number, an isotope's, or a sign such as ®, * and [1]
    if is_signed and end - start == (3 if is_minus else 1):
        return AS_IT_IS  # a charge

    packed = digits = separators = 0
    for position in range(start + (3 if is_minus else is_signed), end):
        byte = text[position] + 0
        packed = (packed << 8 | (byte | _CASE_BIT if byte < _FIRST_WIDE else byte)) & 0xFFFFFFFFFFFF
        digits += is_digit(byte)
        separators += byte < _FIRST_WIDE and not (is_digit(byte) or _LOWER_A <= byte | _CASE_BIT <= _LOWER_Z)
    letters = number = 0  # of the word or the number before it
    for position in range(start - 1, max(first, start - _LONGEST_WORD) - 1, -1):
        byte = text[position] + 0
        if not letters and (is_digit(byte) or (number > 0 and (byte == _COMMA or byte == _DOT))):
            number += 1
        elif not number and _LOWER_A <= byte | _CASE_BIT <= _LOWER_Z:
            letters += 1
        else:
            is_money = byte == _DOLLAR or byte == _LAST_OF_POUND or byte == _LAST_OF_EURO
            if number and is_money and digits == end - start == 2:
                return CENTS
            break
    if not is_signed and (packed in _ENDINGS or (packed in _ENDINGS_OF_NUMBERS and (number > 0 or before < _LOWER_A))):
        return AS_IT_IS
    if opening == _OPEN:
        return AS_IT_IS if letters > _LONGEST_UNIT else EXPONENT
    has_base = number > 0 or letters > 0 or before == _CLOSE or before == _CLOSE_SQUARE or before == _BAR
    is_after_greek = before >= _FIRST_WIDE and start - first > 1 and 0xCE <= text[start - 2] <= 0xCF
    if not is_signed and (letters > _LONGEST_UNIT or not (has_base or is_after_greek)):
        return NOTE_MARK if digits else AS_IT_IS
    return LONG_EXPONENT if separators else EXPONENT


def subscript_form(text: Any, first: int, start: int) -> int:
    """Return how to write the subscript at `start`: as it is, unless that would lengthen the number before it."""
    return BASE if start > first and is_digit(text[start - 1]) and is_digit(text[start]) else AS_IT_IS
