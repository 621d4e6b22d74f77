"""Where two pieces of text touch in the markup but not for a reader: labels side by side, struck text, superscripts."""

from pagebeam.html.scripts import LONGEST_SCRIPT, MARKS, is_digit, subscript_form, superscript_form
from pagebeam.page.kernels.registry import helper
from pagebeam.page.kernels.rows import Buffer, Rows
from pagebeam.page.scan.attributes import APART, NOTE
from pagebeam.page.scan.keys import is_letter
from pagebeam.page.scan.syntax import SPACE
from pagebeam.page.scan.tables import Element, Token
from pagebeam.page.scan.traits import CODE, LINK, RAISED_OR_LOWERED, STRUCK, SUP

_LOWER_A, _COLON, _DOLLAR, _FIRST_WIDE = b"a:$\x80"
_POUND, _EURO = (int.from_bytes(sign.encode()) for sign in "£€")
_PUNCTUATION_PAGES = tuple(int.from_bytes(sign.encode()[:-1]) for sign in "«’。，")  # all but the last byte
_MARKS_BEFORE, _MARKS_AFTER = (tuple(int.from_bytes(marks[side].encode()) for marks in MARKS) for side in (0, 1))

for _policy in (is_digit, subscript_form, superscript_form):
    helper(_policy)


@helper
def stand_apart(closed: Element, opened: Element, has_closed: bool, has_opened: bool, left: int, right: int) -> bool:
    """Return whether a space belongs between a byte and a character that only tags part: end tags up to `closed`,
    and then start tags from `opened` on. Style sheets set such neighbours apart, and we read none.
    """
    is_word_left = is_letter(left) or is_digit(left) or left >= _FIRST_WIDE
    is_value_right = is_digit(right) or right == _DOLLAR or right == _POUND or right == _EURO
    is_word_right = (
        is_letter(right) or is_value_right or (right >= _FIRST_WIDE and right >> 8 not in _PUNCTUATION_PAGES)
    )
    if not is_word_right:
        return False
    if (has_closed and closed.flags & APART) or (has_opened and opened.flags & APART and is_word_left):
        return True
    if has_closed and closed.holds & STRUCK and (has_opened or is_value_right):
        return True
    if has_opened and opened.traits & STRUCK and is_digit(left):
        return True
    if not (has_closed and has_opened) or (closed.within | opened.within) & (CODE | RAISED_OR_LOWERED):
        return False
    if closed.holds & opened.holds & LINK and closed.source_size > 1 and opened.source_size > 1:
        return is_word_left or left == _COLON
    if closed.source_size <= 2 and not is_digit(left):  # an initial, or letters that are styled one by one
        return False
    starts_label = is_letter(right) and right < _LOWER_A and (left >= _LOWER_A or is_digit(left)) and left < _FIRST_WIDE
    is_named_otherwise = closed.name_hash != opened.name_hash
    is_after_label = left == _COLON and closed.source_size > 3
    return (
        is_after_label
        or starts_label
        or (is_named_otherwise and is_value_right and is_word_left and left < _FIRST_WIDE)
    )


@helper
def mark_script(text: Buffer, first: int, size: int, element: Element, tokens: Rows[Token]) -> int:
    """Put marks around the superscript or subscript that has just been written, and return the text's new size.

    `first` is where its block starts.
    """
    start = max(tokens[element.start_token].place, first)
    end = size - (text[size - 1] == SPACE)
    start += start < end and text[start] == SPACE
    if not 0 < end - start <= LONGEST_SCRIPT:
        return size
    if element.tag == SUP:
        form = superscript_form(text, first, start, end, element.holds & LINK != 0 or element.flags & NOTE != 0)
    else:
        form = subscript_form(text, first, start)
    size = _insert(text, size, end, _MARKS_AFTER[form], element, tokens)
    return _insert(text, size, start, _MARKS_BEFORE[form], element, tokens)


@helper
def _insert(text: Buffer, size: int, position: int, marks: int, element: Element, tokens: Rows[Token]) -> int:
    """Insert the bytes that are packed in `marks`, and move the element's tokens that come after them."""
    while marks:
        for moved in range(size, position, -1):
            text[moved] = text[moved - 1]
        text[position], marks, size = marks & 0xFF, marks >> 8, size + 1
        for index in range(element.start_token + 1, element.end_token + 1):
            tokens[index].place += tokens[index].place > position
    return size
