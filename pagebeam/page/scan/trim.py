"""Leaving lexbor only what it needs to build a page's tree: tags and text, which are a sixth of a usual page.

Scripts, styles, drawings, comments and idle white space are cut. The attributes that the scan reads are moved aside,
and their tag gets a number by which the scan finds them again. Where markup is so untidy that only a parser can tell
what it means, it is left as it is.
"""

from typing import NamedTuple

from pagebeam.html.limits.parse_cost import MAX_REOPENED
from pagebeam.html.limits.prescan import FEW_TAGS, check_shape
from pagebeam.page.kernels.builtins import append, find_byte, has_escape
from pagebeam.page.kernels.registry import helper, inlined, kernel
from pagebeam.page.kernels.rows import NONE, Buffer, Ints, buffer, ints, unset_ints
from pagebeam.page.scan.attributes import FOR_IMAGES, MOVED_NAME, READ, USES
from pagebeam.page.scan.keys import first_slot, is_letter, look_up
from pagebeam.page.scan.skipping import foreign_end, hides_end_tag, is_worth_keeping
from pagebeam.page.scan.syntax import (
    BANG,
    DASH,
    DOUBLE_QUOTE,
    GREATER,
    LESS,
    QUESTION,
    SLASH,
    byte_at,
    comment_end,
    find_end_tag,
    next_attribute,
    read_attribute,
    read_tag_name,
    skip_spaces,
    tag_end,
)
from pagebeam.page.scan.traits import (
    ALWAYS_BLOCK,
    BLOCK_LEVEL,
    BODY,
    FOREIGN,
    FORMATTING,
    HTML,
    LINK_TAG,
    NOSCRIPT,
    PLAINTEXT,
    PREFORMATTED,
    RAW_TEXT,
    SCRIPT,
    STYLE,
    SVG,
    TRAITS,
)

_COUNTERS = 256  # slots in which open elements are counted by name
_MOVED = tuple(f" {MOVED_NAME}=".encode())
_LONGEST_REFERENCE = 32
_USUAL_TAG = 16  # bytes; a tag that is left as it is counts for as many tags as it is long
_AMPERSAND, _HASH, _ZERO, _NINE, _RETURN = b"&#09\r"
_AMP = tuple(b"amp;")
_FIELDS = 3  # of an `Attribute`
_MOST_MOVED = _FIELDS * 1_000_000  # past so many numbers, tags are left as they are


class Moved(NamedTuple):
    """The attributes that were moved aside.

    `table` has the fields of `Attribute` rows, one after another. A tag's number is that of a row with no name, whose
    `start` and `end` are the rows of its attributes. The `values` are escaped as lexbor would write them.
    """

    table: Ints
    values: bytes


NOTHING_MOVED = Moved(ints(0), b"")


def trim(source: bytes, scripting: bool, images: bool = False) -> tuple[bytes, Moved, bool]:
    """Return the markup, the attributes, and whether all was read. Raise `LimitError` if it would stall the parser.

    >>> markup, moved, _ = trim(b'<p data-x=1 class=tide>Noon <!-- b --><script>c()</script>', scripting=True)
    >>> markup, moved.values
    (b'<p pb-at=0>Noon ', b'tide"')
    """
    out, values, table = buffer(3 * len(source)), buffer(len(source)), unset_ints(min(len(source), _MOST_MOVED))
    filled = ints(2)
    size, tags, most_open = _trim(
        source, scripting, READ | FOR_IMAGES * images, out, table, values, filled, ints(_COUNTERS)
    )
    markup = out[:size].tobytes()
    if not 0 <= tags <= FEW_TAGS or tags * most_open > MAX_REOPENED:
        check_shape(markup, scripting)
    return markup, Moved(table[: filled[0]], values[: filled[1]].tobytes()), tags != NONE


@kernel
def _trim(
    source: bytes,
    scripting: bool,
    uses: int,
    out: Buffer,
    table: Ints,
    values: Buffer,
    filled: Ints,
    open_by_name: Ints,
) -> tuple[int, int, int]:
    """Return the size of the markup, its number of tags (NONE if not all was read), and the most formatting elements
    that were open at once. `filled` has the sizes of `table` and `values`. This hot loop is long and flat on purpose.
    """
    size = kept_from = position = 0  # `source[kept_from:position]` is kept, and not yet copied
    tags = open_formatting = most_open = open_code = 0
    is_spaced = False  # what comes next already stands apart from the text before
    while True:
        text, start = position, skip_spaces(source, position)
        is_blank = byte_at(source, start) == LESS
        start = find_byte(source, LESS, start)
        if start + 2 >= len(source):
            break
        second, position = source[start + 1], start + 1
        is_end_tag = second == SLASH and is_letter(source[start + 2])
        tag = traits = 0
        if is_end_tag or is_letter(second):
            tag, position = read_tag_name(source, start + 1 + is_end_tag)
            traits = look_up(TRAITS, tag)
        opens_block = traits & ALWAYS_BLOCK != 0 and not is_end_tag
        if start > text:
            if is_blank and (is_spaced or opens_block) and not open_code:
                size, kept_from = append(out, size, source, kept_from, text), start
            is_spaced = is_blank
        is_cut = False

        if not tag:
            if second == BANG or second == QUESTION or second == SLASH:
                position = comment_end(source, start)
                is_cut = second == BANG and source[start + 2] == DASH
        elif is_end_tag:
            if byte_at(source, position) != GREATER:
                position = tag_end(source, position)[0]
                tags += (position - start) // 2  # the parser reads these attributes too
            position += 1
        elif traits & FOREIGN:
            content, closes_itself = tag_end(source, position)
            position = content + 1 if closes_itself else foreign_end(source, content, tag)
            if position == NONE:
                tags = NONE
                break
            is_cut = tag == SVG
            tags += 0 if is_cut else (position - start) // 2  # at most so many tags and attributes stay
        elif (tag == SCRIPT or tag == STYLE or tag == LINK_TAG) and not is_worth_keeping(source, position):
            position, is_cut = tag_end(source, position)[0] + 1, True
        elif byte_at(source, position) == GREATER:
            position += 1
        else:
            # The parser merges the attributes of all bodies, and compares those of formatting elements that are open.
            is_needed = (
                tag == HTML
                or tag == BODY
                or (traits & FORMATTING != 0 and open_by_name[first_slot(tag, _COUNTERS)] > 0)
            )
            first, name_end = filled[0], position
            position = NONE if is_needed else _move_attributes(source, name_end, uses, table, values, filled)
            if position == NONE:
                position = tag_end(source, name_end)[0]
                tags += (position - start) // _USUAL_TAG
            else:
                size, kept_from = append(out, size, source, kept_from, name_end), position
                size = _append_number(out, size, first // _FIELDS) if filled[0] > first else size
            position += 1

        if traits & RAW_TEXT and not is_end_tag and (scripting or tag != NOSCRIPT):
            content, position = position, find_end_tag(source, position, tag)
            if tag == PLAINTEXT or (tag == SCRIPT and hides_end_tag(source, content, position)):
                tags = NONE
                break
            if is_cut and position < len(source):
                position = tag_end(source, read_tag_name(source, position + 2)[1])[0] + 1
        position = min(position, len(source))

        if is_cut:
            size, kept_from = append(out, size, source, kept_from, start), position
            if _may_join_next(out, size):
                out[size], out[size + 1], out[size + 2] = LESS, BANG, GREATER  # an empty comment
                size += 3
            continue
        tags += 1
        is_spaced = opens_block or (is_spaced and traits & BLOCK_LEVEL != 0)
        if traits & (FORMATTING | PREFORMATTED):
            counter = first_slot(tag, _COUNTERS)
            change = -min(open_by_name[counter], 1) if is_end_tag else 1
            open_by_name[counter] += change
            open_code += change if traits & PREFORMATTED else 0
            open_formatting += change
            most_open = max(most_open, open_formatting)
    return append(out, size, source, kept_from, len(source)), tags, most_open


@inlined
def _move_attributes(source: bytes, position: int, uses: int, table: Ints, values: Buffer, filled: Ints) -> int:
    """Move aside the attributes that have one of these uses, and return the position of the tag's `>`.

    Return NONE, and move nothing, if a value has a character that only the parser can decode.
    """
    first, size = filled[0], filled[1]
    end_of_table = first + _FIELDS
    while True:
        has_attribute, position = next_attribute(source, position)
        if not has_attribute:
            break
        name, start, end, position = read_attribute(source, position)
        is_wanted = look_up(USES, name) & uses != 0
        for earlier in range(first + _FIELDS, end_of_table, _FIELDS):  # of two with one name, the first counts
            is_wanted = is_wanted and table[earlier] != name
        if is_wanted:
            if end_of_table + _FIELDS > len(table) or (
                has_escape(source, start, end) and _needs_parser(source, start, end)
            ):
                return NONE
            table[end_of_table], table[end_of_table + 1], table[end_of_table + 2] = name, size, size + end - start
            size = append(values, size, source, start, end) + 1
            values[size - 1] = DOUBLE_QUOTE
            end_of_table += _FIELDS
    if end_of_table > first + _FIELDS:
        table[first], table[first + 1], table[first + 2] = 0, first // _FIELDS + 1, end_of_table // _FIELDS
        filled[0], filled[1] = end_of_table, size
    return position


@helper
def _needs_parser(source: bytes, start: int, end: int) -> bool:
    """Return whether a value has a zero, a carriage return, or a character reference other than `&amp;`."""
    for position in range(start, end):
        if source[position] == 0 or source[position] == _RETURN:
            return True
        if source[position] == _AMPERSAND:
            for offset, byte in enumerate(_AMP):
                if byte_at(source, position + 1 + offset) != byte:
                    return True
    return False


@inlined
def _append_number(out: Buffer, size: int, number: int) -> int:
    for byte in _MOVED:
        out[size] = byte
        size += 1
    digits = 1 + (number >= 10) + (number >= 100) + (number >= 1000) + (number >= 10_000) + (number >= 100_000)
    for place in range(size + digits - 1, size - 1, -1):
        out[place], number = _ZERO + number % 10, number // 10
    return size + digits


@helper
def _may_join_next(out: Buffer, size: int) -> bool:
    """Return whether the markup so far ends in what could be the start of a tag or of a character reference."""
    for position in range(size - 1, max(size - _LONGEST_REFERENCE, 0) - 1, -1):
        byte = out[position]
        if not (is_letter(byte) or _ZERO <= byte <= _NINE or byte == _HASH):
            return bool(byte == _AMPERSAND or byte == LESS)
    return False
