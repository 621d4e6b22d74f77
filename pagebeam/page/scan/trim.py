"""Cutting from a page's source what the scan would never read: scripts, styles, drawings, comments, most attributes.

That is two thirds of a usual page, and lexbor then parses and writes out only the rest. The page's result is the same
with and without this step. Where markup is so untidy that only a parser can tell what it means, the rest is left whole.
"""

from pagebeam.html.limits.parse_cost import MAX_REOPENED
from pagebeam.html.limits.prescan import FEW_TAGS, check_elements, check_shape
from pagebeam.page.kernels.builtins import append, find_byte, find_pair
from pagebeam.page.kernels.registry import helper, kernel
from pagebeam.page.kernels.rows import NONE, Buffer, Ints, buffer, ints
from pagebeam.page.scan.attributes import FOR_IMAGES, READ, REL, TYPE, USES
from pagebeam.page.scan.keys import find_word, first_slot, is_letter, look_up, table_of_names
from pagebeam.page.scan.syntax import (
    BANG,
    DASH,
    GREATER,
    LESS,
    QUESTION,
    SLASH,
    SPACE,
    byte_at,
    comment_end,
    count_tags,
    find_end_tag,
    next_attribute,
    read_attribute,
    read_tag_name,
    tag_end,
)
from pagebeam.page.scan.traits import (
    BLOCK_LEVEL,
    ENDS_FOREIGN,
    FOREIGN,
    FORMATTING,
    HOLDS_HTML,
    LINK_TAG,
    NOSCRIPT,
    PLAINTEXT,
    RAW_TEXT,
    SCRIPT,
    STYLE,
    SVG,
    TRAITS,
)

# A `<script>` or a `<link>` stays if its `type` or `rel` has one of these words: JSON-LD, TeX, the canonical URL.
_WORDS_OF_KEPT = table_of_names({1: "ld tex canonical"})
_COUNTERS = 256  # slots in which open formatting tags are counted by name
_BRACKET = ord("[")


def trim(source: bytes, scripting: bool, images: bool = False) -> bytes:
    """Return the source without what the scan does not read. Raise `LimitError` if that would stall the parser.

    >>> trim(b'<p data-x=1 class=a>Noon <!-- b --><script>c()</script>', scripting=True)
    b'<p class=a>Noon '
    """
    out = buffer(len(source))
    size, tags, most_open = _trim(source, out, scripting, READ | FOR_IMAGES * images, ints(_COUNTERS))
    trimmed = out[:size].tobytes()
    if not 0 <= tags <= FEW_TAGS or tags * most_open > MAX_REOPENED:
        check_elements(count_tags(trimmed)[0])
        check_shape(trimmed, scripting)
    return trimmed


@kernel
def _trim(source: bytes, out: Buffer, scripting: bool, wanted_uses: int, open_by_name: Ints) -> tuple[int, int, int]:
    """Return the size of what is kept, its number of tags (NONE if not all was read), and the most formatting
    elements that were open at once. This hot loop is long and flat on purpose.
    """
    size = kept_from = position = 0  # `source[kept_from:position]` is kept, and not yet copied
    tags = open_now = most_open = 0
    while True:
        start = find_byte(source, LESS, position)
        if start + 2 >= len(source):
            break
        second, position = source[start + 1], start + 1
        is_end_tag = second == SLASH and is_letter(source[start + 2])
        is_cut = False

        if not (is_end_tag or is_letter(second)):
            if second == BANG or second == QUESTION or second == SLASH:  # noqa: SIM109
                position = comment_end(source, start)
                is_cut = second == BANG and source[start + 2] == DASH
        else:
            tag, position = read_tag_name(source, start + 1 + is_end_tag)
            traits = look_up(TRAITS, tag)
            tags += 1
            if traits & FORMATTING:
                counter = first_slot(tag, _COUNTERS)
                change = -min(open_by_name[counter], 1) if is_end_tag else 1
                open_by_name[counter] += change
                open_now += change
                most_open = max(most_open, open_now)

            if is_end_tag:
                if byte_at(source, position) != GREATER:
                    position = tag_end(source, position)[0]
                    tags += (position - start) // 2  # the parser reads these attributes too
            elif traits & FOREIGN:
                content, closes_itself = tag_end(source, position)
                position = content if closes_itself else _foreign_end(source, content, tag)
                if position == NONE:
                    tags = NONE
                    break
                if tag != SVG or content - start > FEW_TAGS:
                    tags += (position - start) // 2  # at most so many tags and attributes stay
                if tag == SVG and not closes_itself:
                    size, kept_from = append(out, size, source, kept_from, content + 1), position
            elif (tag == SCRIPT or tag == STYLE or tag == LINK_TAG) and not _is_kept(source, position):  # noqa: SIM109
                position, is_cut = min(tag_end(source, position)[0] + 1, len(source)), True
            else:
                while True:
                    has_attribute, name_start = next_attribute(source, position)
                    if not has_attribute:
                        position = name_start
                        break
                    follows_cut = kept_from == position
                    name, _, _, position = read_attribute(source, name_start)
                    is_wanted = look_up(USES, name) & wanted_uses != 0
                    if not (is_wanted or follows_cut):
                        size = append(out, size, source, kept_from, name_start)
                    if follows_cut or not is_wanted:
                        kept_from = name_start if is_wanted else position

            if traits & RAW_TEXT and not is_end_tag and (scripting or tag != NOSCRIPT):
                content, position = position, find_end_tag(source, position, tag)
                if tag == PLAINTEXT or (tag == SCRIPT and _hides_end_tag(source, content, position)):
                    tags = NONE
                    break
                if is_cut and position < len(source):
                    position = min(tag_end(source, read_tag_name(source, position + 2)[1])[0] + 1, len(source))

        if is_cut:
            size, kept_from = append(out, size, source, kept_from, start), position
            if size and out[size - 1] > SPACE and out[size - 1] != GREATER:
                # An empty comment keeps the text on both sides from becoming a tag or a character reference.
                out[size], out[size + 1], out[size + 2] = LESS, BANG, GREATER
                size += 3
    return append(out, size, source, kept_from, len(source)), tags, most_open


@helper
def _is_kept(source: bytes, position: int) -> bool:
    """Return whether the attributes from this position on make a `<script>` or a `<link>` worth keeping."""
    while True:
        has_attribute, position = next_attribute(source, position)
        if not has_attribute:
            return False
        name, start, end, position = read_attribute(source, position)
        if (name == TYPE or name == REL) and find_word(source, start, end, _WORDS_OF_KEPT):  # noqa: SIM109
            return True


@helper
def _hides_end_tag(source: bytes, start: int, end: int) -> bool:
    """Return whether a script holds `<!` and then `<script`, after which the next `</script>` may not end it."""
    position = find_pair(source, LESS, BANG, start, end)
    while position < end:
        tag, after = read_tag_name(source, position + 1)
        if tag == SCRIPT:
            return True
        position = find_byte(source, LESS, position + 1)
        if position < after - len("<script"):  # a run of `<` is read once
            position = after - len("<script")
    return False


@helper
def _foreign_end(source: bytes, position: int, root: int) -> int:
    """Return where the end tag of an `<svg>` or a `<math>` starts, or NONE if HTML may come into it before that."""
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
            return NONE if open_roots else start
