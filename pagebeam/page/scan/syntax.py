"""The pieces of HTML's syntax that both the source and lexbor's markup are read with."""

from pagebeam.page.kernels.builtins import NO_BYTE, count_bytes, find_byte, find_pair
from pagebeam.page.kernels.registry import helper, inlined, kernel
from pagebeam.page.scan.keys import EMPTY_KEY, extended

LESS, GREATER, SLASH, EQUALS, BANG, QUESTION, DASH, DOUBLE_QUOTE, SINGLE_QUOTE = b"<>/=!?-\"'"
SPACE, NEW_LINE = b" \n"


def _byte_set(members: bytes) -> int:
    return sum(1 << byte for byte in members)


_SPACES = _byte_set(b" \t\n\f\r")
_BETWEEN_ATTRIBUTES = _SPACES | _byte_set(b"/")
_ENDS_VALUE = _SPACES | _byte_set(b">")
_ENDS_TAG_NAME = _SPACES | _byte_set(b"/>")
_ENDS_ATTRIBUTE_NAME = _ENDS_TAG_NAME | _byte_set(b"=")


def count_tags(markup: bytes) -> tuple[int, int, int]:
    """Return the most start tags, end tags and attributes with a value that some markup can have."""
    opens, end_tags, attributes = _count_marks(markup)
    return opens - end_tags, end_tags, attributes


@kernel
def _count_marks(markup: bytes) -> tuple[int, int, int]:
    return count_bytes(markup, LESS, NO_BYTE), count_bytes(markup, LESS, SLASH), count_bytes(markup, EQUALS, NO_BYTE)


@inlined
def _is_among(byte: int, byte_set: int) -> bool:
    return byte <= GREATER and byte_set >> (byte + 0) & 1 != 0


@inlined
def byte_at(data: bytes, position: int) -> int:
    """Return the byte at a position, or 0 past the end."""
    return data[position] + 0 if position < len(data) else 0


@inlined
def _skip(data: bytes, position: int, byte_set: int) -> int:
    while position < len(data) and _is_among(data[position], byte_set):
        position += 1
    return position


@inlined
def skip_spaces(data: bytes, position: int) -> int:
    """Return the first position from this one on that has no white space."""
    return _skip(data, position, _SPACES)


@inlined
def _read_name(data: bytes, position: int, key: int, stops: int) -> tuple[int, int]:
    while position < len(data) and not _is_among(data[position], stops):
        key = extended(key, data[position])
        position += 1
    return key, position


@inlined
def read_tag_name(data: bytes, position: int) -> tuple[int, int]:
    """Return the key of the tag name that starts at a position, and where it ends."""
    return _read_name(data, position, EMPTY_KEY, _ENDS_TAG_NAME)


@inlined
def next_attribute(data: bytes, position: int) -> tuple[bool, int]:
    """Return whether the tag has another attribute; and where that starts, or else where the tag's `>` stands."""
    position = _skip(data, position, _BETWEEN_ATTRIBUTES)
    return position < len(data) and data[position] != GREATER, position


@inlined
def read_attribute(data: bytes, position: int) -> tuple[int, int, int, int]:
    """Return the key of an attribute's name, the start and the end of its value, and where the attribute ends."""
    name, name_end = _read_name(data, position + 1, extended(EMPTY_KEY, data[position]), _ENDS_ATTRIBUTE_NAME)
    position = _skip(data, name_end, _SPACES)
    if byte_at(data, position) != EQUALS:
        return name, name_end, name_end, name_end
    start = _skip(data, position + 1, _SPACES)
    quote = byte_at(data, start)
    if quote == DOUBLE_QUOTE or quote == SINGLE_QUOTE:
        end = find_byte(data, quote, start + 1)
        return name, start + 1, end, min(end + 1, len(data))
    end = start
    while end < len(data) and not _is_among(data[end], _ENDS_VALUE):
        end += 1
    return name, start, end, end


@helper
def tag_end(data: bytes, position: int) -> tuple[int, bool]:
    """Return the position of a tag's `>`, from the end of its name; and whether the tag closes itself."""
    while True:
        has_attribute, following = next_attribute(data, position)
        if not has_attribute:
            return following, following > position and data[following - 1] == SLASH
        position = read_attribute(data, following)[3]


@helper
def find_end_tag(data: bytes, position: int, tag: int) -> int:
    """Return where the next end tag with this name starts, or the length of the data. This ends raw text."""
    while True:
        position = find_pair(data, LESS, SLASH, position, len(data))
        if position == len(data):
            return position
        name, after = read_tag_name(data, position + 2)
        if name == tag and after < len(data):
            return position
        position = max(position + 2, after - 1)


@helper
def comment_end(data: bytes, position: int) -> int:
    """Return the position after the comment, doctype or other piece that is no tag and starts at `position`."""
    if not (data[position + 1] == BANG and byte_at(data, position + 2) == byte_at(data, position + 3) == DASH):
        return min(find_byte(data, GREATER, position) + 1, len(data))
    end = position + 4
    while True:
        end = find_byte(data, GREATER, end)
        if end == len(data):
            return end
        ends_with_bang = end >= position + 7 and data[end - 1] == BANG  # `--!>` ends a comment too
        dashes = end - 3 if ends_with_bang else end - 2
        if data[dashes] == data[dashes + 1] == DASH:
            return end + 1
        end += 1
