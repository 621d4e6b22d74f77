"""Sparing lexbor the stretches of a page that need no parser.

Where elements nest properly and their text has nothing to decode, lexbor would write out just what it read. Such a
*tidy* stretch is folded into a placeholder, which lexbor takes for text, and is unfolded in what lexbor writes. Nothing
here repairs markup: whatever the parser might treat specially is left to the parser.
"""

import re
from typing import NamedTuple

import numpy as np

from pagebeam.page.kernels.builtins import append, find_byte
from pagebeam.page.kernels.registry import helper, inlined, kernel
from pagebeam.page.kernels.rows import Buffer, Ints, Rows, buffer, ints, row, unset_ints
from pagebeam.page.scan.attributes import MOVED
from pagebeam.page.scan.keys import first_slot, is_letter, key_of, look_up, read_word, table_of_names
from pagebeam.page.scan.skipping import foreign_end
from pagebeam.page.scan.syntax import (
    BANG,
    GREATER,
    LESS,
    QUESTION,
    SLASH,
    byte_at,
    comment_end,
    find_end_tag,
    read_attribute,
    read_tag_name,
    tag_end,
)
from pagebeam.page.scan.traits import (
    ANCHOR,
    BLOCK_LEVEL,
    BUTTON,
    CODE,
    COMMON,
    DT,
    FOREIGN,
    FORMATTING,
    HEADING,
    ITEM,
    LIST,
    PARSED_SPECIALLY,
    PREFORMATTED,
    RAW_TEXT,
    TRAITS,
    UNSEEN,
    VOID,
)

# A placeholder is this byte, and then the number of its stretch in four letters of five bits each.
_MARK, _FIRST_DIGIT, _DIGITS = 1, ord("@"), 4
_MOST_STRETCHES, _SHORTEST_STRETCH = 1 << 5 * _DIGITS, 8
_WRITTEN_MARK = re.compile(rb"&#(?:0*+1(?![0-9])|[xX]0*+1(?![0-9a-fA-F]))").search
_DEEPEST, _COUNTERS = 128, 256

_P, _DL, _DD = map(key_of, ("p", "dl", "dd"))
_WRITTEN_REFERENCES = table_of_names({1: "amp lt gt quot nbsp"})
_AMPERSAND, _SEMICOLON, _RETURN, _LOWER_A = b"&;\ra"
_NO_BREAK_LEAD, _NO_BREAK = "\xa0".encode()
_MAY_CHANGE = np.isin(np.arange(256), [0, _RETURN, _AMPERSAND, _NO_BREAK_LEAD])


class Folded(NamedTuple):
    """Markup with placeholders, what it was made of, and the start and end there of each stretch."""

    markup: bytes
    original: bytes
    stretches: Ints


@row
class Open:
    """An element that is known to be open. The first stands for all that is around these, of which nothing is known."""

    tag: int
    traits: int
    start: int  # of its start tag
    stretch: int  # where the tidy stretch starts that its content now ends in
    takes_blocks: bool  # a block in it would close no paragraph, and reopen no formatting


@row
class Progress:
    """How far the output has come."""

    size: int
    copied: int  # of the input
    stretches: int
    untidy: int  # the open elements up to this one hold something untidy; those after it are tidy so far


def fold(markup: bytes) -> Folded:
    """Fold the tidy stretches of markup that `trim` has read to its end.

    >>> folded = fold(b"<ul><li><b>High</b> water</li></ul><p>&eacute;")
    >>> folded.markup, unfold(folded.markup, folded) == folded.original
    (b'<ul>\\x01@@@@</ul><p>&eacute;', True)
    """
    if _MARK in markup or _WRITTEN_MARK(markup):
        return Folded(markup, markup, ints(0))
    out, progress = buffer(len(markup)), Rows(Progress, 1)
    stretches = unset_ints(2 * min(len(markup) // _SHORTEST_STRETCH, _MOST_STRETCHES))
    size, count = _fold(markup, Rows(Open, _DEEPEST), ints(_COUNTERS), progress, out, stretches)
    return Folded(out[:size].tobytes(), markup, stretches[: 2 * count])


def unfold(written: bytes, folded: Folded) -> bytes:
    """Return what lexbor has written, with each stretch in the place of its placeholder."""
    if not len(folded.stretches):
        return written
    out = buffer(len(written) + len(folded.original))
    return out[: _unfold(written, folded.original, folded.stretches, out)].tobytes()


@kernel
def _fold(
    markup: bytes, stack: Rows[Open], open_by_name: Ints, progresses: Rows[Progress], out: Buffer, stretches: Ints
) -> tuple[int, int]:
    """Write the folded markup, and return its size and the number of stretches. This hot loop is flat on purpose."""
    progress, position, depth = progresses[0], 0, 0
    open_formatting = known_formatting = open_code = 0  # of the first, the second are on the stack
    while position < len(markup):
        start, top = position, stack[depth]
        is_tidy, is_known = True, True  # this token; and whether the stack still says what is open after it
        tag = traits = 0
        is_end_tag = byte_at(markup, start + 1) == SLASH

        if markup[start] != LESS:
            position, is_tidy = _read_text(markup, start, open_code > 0)
        elif not is_letter(byte_at(markup, start + 1 + is_end_tag)):
            is_comment = byte_at(markup, start + 1) == BANG or is_end_tag or byte_at(markup, start + 1) == QUESTION
            position, is_tidy = comment_end(markup, start) if is_comment else start + 1, False
        else:
            tag, position = read_tag_name(markup, start + 1 + is_end_tag)
            traits = look_up(TRAITS, tag)
            is_tidy = traits & COMMON != 0 or _is_lower_case(
                markup, start, position
            )  # a rare tag's name is read in words
            if byte_at(markup, position) != GREATER and position + 1 < len(markup):
                name_end = position
                name, _, _, position = read_attribute(markup, position + 1)
                if name != MOVED or byte_at(markup, position) != GREATER:
                    position, is_tidy = tag_end(markup, name_end)[0], False
            position += 1
            is_known = not traits & PARSED_SPECIALLY and position <= len(markup)

            if traits & UNSEEN and open_formatting > known_formatting:
                is_tidy = False  # a placeholder would reopen the formatting, and this tag may not

            counter = first_slot(tag, _COUNTERS)
            if is_end_tag:
                is_known = is_known and tag == top.tag
            elif traits & BLOCK_LEVEL:
                is_known = is_known and top.takes_blocks and _fits_into(tag, traits, top) and depth + 1 < _DEEPEST
            else:
                closes_earlier = (traits & ANCHOR != 0 or tag == BUTTON) and open_by_name[counter] > 0
                is_known = is_known and not closes_earlier and depth + 1 < _DEEPEST
            if traits & (FORMATTING | PREFORMATTED | CODE) or tag == BUTTON:
                is_closed = is_known or not traits & FORMATTING  # the parser may ignore a stray end tag
                change = -min(open_by_name[counter], 1) * is_closed if is_end_tag else 1
                if (traits & ANCHOR or tag == BUTTON) and open_by_name[counter] and not is_end_tag:
                    change = 0
                open_by_name[counter] += change
                open_formatting += change if traits & FORMATTING else 0
                open_code += change if traits & (PREFORMATTED | CODE) else 0

            if traits & RAW_TEXT and not is_end_tag:  # it is taken with its end tag, like a void element
                end_tag = find_end_tag(markup, position, tag)
                position = tag_end(markup, read_tag_name(markup, end_tag + 2)[1])[0] + 1
                is_tidy, traits = False, traits | VOID
            elif traits & FOREIGN and not is_end_tag and markup[position - 2] != SLASH:
                position = max(position, foreign_end(markup, position - 1, tag))
            position = min(position, len(markup))

        opens = tag != 0 and not is_end_tag and not traits & (VOID | PARSED_SPECIALLY)
        closes = tag != 0 and is_end_tag and is_known
        if not (is_tidy and is_known and depth > 0) or (closes and depth <= progress.untidy):
            _fold_up_to(markup, stack, depth, start, progress, out, stretches)
            if not is_known:
                depth = known_formatting = 0
            stack[depth - closes].stretch, is_tidy = position, False
        if closes:
            known_formatting -= traits & FORMATTING != 0
            depth -= 1
        elif opens:
            outer, own = stack[depth], stack[depth + 1]
            own.tag, own.traits, own.start, own.stretch = tag, traits, start, position
            known_formatting += traits & FORMATTING != 0
            has_no_paragraph = tag != _P and (outer.takes_blocks or traits & BLOCK_LEVEL != 0)
            own.takes_blocks = has_no_paragraph and open_formatting <= known_formatting
            depth += 1
        if not is_tidy:
            progress.untidy = depth
    return append(out, progress.size, markup, progress.copied, len(markup)), progress.stretches


@inlined
def _fits_into(tag: int, traits: int, parent: Open) -> bool:
    """Return whether the start tag of a block closes no element like it."""
    if traits & ITEM:
        return parent.traits & LIST != 0
    return parent.tag == _DL if tag == DT or tag == _DD else not traits & parent.traits & HEADING


@inlined
def _read_text(markup: bytes, position: int, in_code: bool) -> tuple[int, bool]:
    """Return where a text ends, and whether lexbor would write it out in a form that the scan reads alike."""
    is_tidy = True
    while position < len(markup) and markup[position] != LESS:
        byte = markup[position]
        if _MAY_CHANGE[byte]:
            if byte == _AMPERSAND:
                is_tidy = is_tidy and _is_written_reference(markup, position)
            elif byte == _NO_BREAK_LEAD:
                is_tidy = is_tidy and byte_at(markup, position + 1) != _NO_BREAK
            else:
                is_tidy = is_tidy and byte == _RETURN and not in_code
        position += 1
    return position, is_tidy


@helper
def _is_written_reference(markup: bytes, position: int) -> bool:
    name, end = read_word(markup, position + 1, len(markup))
    is_written = byte_at(markup, end) == _SEMICOLON and look_up(_WRITTEN_REFERENCES, name) != 0
    return is_written and _is_lower_case(markup, position, end)


@helper
def _is_lower_case(markup: bytes, start: int, end: int) -> bool:
    for position in range(start, end):
        if is_letter(markup[position]) and markup[position] < _LOWER_A:
            return False
    return True


@helper
def _fold_up_to(
    markup: bytes, stack: Rows[Open], depth: int, position: int, progress: Progress, out: Buffer, stretches: Ints
) -> None:
    """Fold the tidy stretch of each open element, since what stands at this position ends them all."""
    for level in range(max(progress.untidy, 1), depth + 1):
        start, end = stack[level].stretch, stack[level + 1].start if level < depth else position
        number = progress.stretches
        if end - start >= _SHORTEST_STRETCH and 2 * number < len(stretches):
            size = append(out, progress.size, markup, progress.copied, start)
            out[size] = _MARK
            for digit in range(_DIGITS):
                out[size + 1 + digit] = _FIRST_DIGIT + (number >> 5 * digit & 31)
            stretches[2 * number], stretches[2 * number + 1] = start, end
            progress.size, progress.copied, progress.stretches = size + 1 + _DIGITS, end, number + 1


@kernel
def _unfold(written: bytes, original: bytes, stretches: Ints, out: Buffer) -> int:
    size = copied = position = 0
    while True:
        position = find_byte(written, _MARK, position)
        if position + _DIGITS >= len(written):
            return append(out, size, written, copied, len(written))
        number = 0
        for digit in range(_DIGITS):
            number |= (written[position + 1 + digit] - _FIRST_DIGIT & 31) << 5 * digit
        size = append(out, size, written, copied, position)
        size = append(out, size, original, stretches[2 * number], stretches[2 * number + 1])
        position = copied = position + 1 + _DIGITS
