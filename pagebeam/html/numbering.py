"""The policy on list numbers that every writer follows, which is a browser's.

The page parser compiles these functions, so they use only numbers and bytes.
"""

NO_NUMBER = -1  # an item with no number, or one below zero, is written with a bullet

_ZERO, _NINE, _PLUS, _SPACE = b"09+ "
_LARGEST = 999_999_999  # Markdown allows nine digits


def read_number(data: bytes, start: int, end: int, default: int) -> int:
    """Return the whole number that an attribute's value, `data[start:end]`, starts with; else the default.

    >>> read_number(b" +12th", 0, 6, 1), read_number(b"x", 0, 1, 1)
    (12, 1)
    """
    while start < end and (data[start] <= _SPACE or data[start] == _PLUS):
        start += 1
    number, digits = 0, start
    while start < end and _ZERO <= data[start] <= _NINE:
        number = min(number * 10 + data[start] - _ZERO, _LARGEST)
        start += 1
    return number if start > digits else default


def first_number(stated: int, is_reversed: bool, items: int) -> int:
    """Return the number of a list's first item: its `start`, else 1, or the number of items if it counts down."""
    if stated != NO_NUMBER:
        return stated
    return items if is_reversed else 1


def item_numbers(expected: int, stated: int, is_reversed: bool) -> tuple[int, int]:
    """Return an item's number, which its `value` may state, and the number that the next item is expected to have.

    >>> item_numbers(3, NO_NUMBER, False), item_numbers(3, 20, True)
    ((3, 4), (20, 19))
    """
    number = expected if stated == NO_NUMBER else stated
    return min(max(number, NO_NUMBER), _LARGEST), number - 1 if is_reversed else number + 1
