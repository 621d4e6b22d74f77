"""Which scripts and drawings in a page's source can be skipped, and where they end."""

from pagebeam.page.kernels.builtins import find_byte, find_pair
from pagebeam.page.kernels.registry import helper
from pagebeam.page.kernels.rows import NONE
from pagebeam.page.scan.attributes import REL, TYPE
from pagebeam.page.scan.keys import find_word, is_letter, look_up, table_of_names
from pagebeam.page.scan.syntax import (
    BANG,
    DASH,
    LESS,
    SLASH,
    byte_at,
    comment_end,
    next_attribute,
    read_attribute,
    read_tag_name,
    tag_end,
)
from pagebeam.page.scan.traits import BLOCK_LEVEL, ENDS_FOREIGN, HOLDS_HTML, SCRIPT, TRAITS

# A `<script>` or a `<link>` stays if its `type` or `rel` has one of these words: JSON-LD, TeX, the canonical URL.
_WORDS_OF_KEPT = table_of_names({1: "ld tex canonical"})
_BRACKET = ord("[")


@helper
def is_worth_keeping(source: bytes, position: int) -> bool:
    """Return whether the attributes from this position on make a `<script>` or a `<link>` worth keeping."""
    while True:
        has_attribute, position = next_attribute(source, position)
        if not has_attribute:
            return False
        name, start, end, position = read_attribute(source, position)
        if (name == TYPE or name == REL) and find_word(source, start, end, _WORDS_OF_KEPT):
            return True


@helper
def hides_end_tag(source: bytes, start: int, end: int) -> bool:
    """Return whether a script holds `<!--` and then `<script`, after which the next `</script>` may not end it."""
    position = find_pair(source, LESS, BANG, start, end)
    while position < end and not byte_at(source, position + 2) == byte_at(source, position + 3) == DASH:
        position = find_pair(source, LESS, BANG, position + 1, end)
    while position < end:
        tag, after = read_tag_name(source, position + 1)
        if tag == SCRIPT:
            return True
        position = find_byte(source, LESS, position + 1)
        if position < after - len("<script"):  # a run of `<` is read once
            position = after - len("<script")
    return False


@helper
def foreign_end(source: bytes, position: int, root: int) -> int:
    """Return the position after the end tag of an `<svg>` or a `<math>`, or NONE if HTML may come into it before."""
    open_roots, open_others, in_html = 1, 0, False
    while True:
        start = find_byte(source, LESS, position)
        second, third = byte_at(source, start + 1), byte_at(source, start + 2)
        is_end_tag = second == SLASH and is_letter(third)
        if second == BANG and third != _BRACKET:
            position = comment_end(source, start)
            continue
        if not (is_end_tag or is_letter(second)):
            return NONE
        tag, position = read_tag_name(source, start + 1 + is_end_tag)
        position, closes_itself = tag_end(source, position)
        traits = look_up(TRAITS, tag)
        if traits & (ENDS_FOREIGN | BLOCK_LEVEL) or (in_html and not (is_end_tag and traits & HOLDS_HTML)):
            return NONE
        change = -1 if is_end_tag else 0 if closes_itself else 1
        in_html = change > 0 and traits & HOLDS_HTML != 0
        if tag == root:
            open_roots += change
        else:
            open_others += change
        if open_others < 0 or not open_roots:
            return NONE if open_roots else position + 1
