"""How each element is displayed: whether it starts a block, is one block whatever it holds, or is left out."""

from pagebeam.page.kernels.registry import helper, inlined, kernel
from pagebeam.page.kernels.rows import Rows
from pagebeam.page.scan.attributes import (
    ALT,
    APART,
    ARIA_LABEL,
    DROP,
    FOR_EYES_ONLY,
    FOR_SCREEN_READERS,
    HAS_TOOLTIP,
    HIDDEN,
    HREF,
    ICON,
    KEEP,
    KEEPS_LINES,
    LINE_NUMBERS,
    SHOWS_FORMULA,
    TOOLTIP,
    value_of,
)
from pagebeam.page.scan.keys import EMPTY_KEY, extended, look_up, table_of_names
from pagebeam.page.scan.syntax import NEW_LINE, SPACE
from pagebeam.page.scan.tables import TEXT, Attribute, Element, Token
from pagebeam.page.scan.traits import (
    ANCHOR,
    BLOCK_LEVEL,
    BUTTON,
    CELL,
    CODE,
    DECORATION,
    FORMULA,
    HEADER_CELL,
    HEADING,
    IMAGE,
    LINK,
    MUTED,
    NAMED_ICON,
    ONE_BLOCK,
    PREFORMATTED,
)

LEAST_MAIN_TEXT = 200  # bytes; an element with fewer cannot be what the page has to say

# In `Element.zones`: the innermost of the user's selectors that matches around the element keeps it, or drops it.
IN_KEPT, IN_DROPPED = 1, 2

_MOST_TAGS_IN_HEADING, _LONGEST_HEADING = 24, 600  # past these, a heading that holds blocks was never closed
_PERMALINK_MARKS = table_of_names({1: "¶ # § 🔗 \u200b \uf0c1"})  # the last is a chain in an icon font
_LONGEST_MARK = 4
_LONGEST_ICON_NAME, _MOST_ICON_WRAPPERS = 32, 4
_MOST_SEARCHED = 20_000  # tokens or bytes of one element
_HASH, _ZERO, _NINE = b"#09"


@kernel
def decide_display(markup: bytes, elements: Rows[Element], tokens: Rows[Token], attributes: Rows[Attribute]) -> bool:
    """Set the traits that say how each element is displayed, and the zones of the user's selectors.

    Return whether the page may have a formula in MathML or in an image.
    """
    may_have_formula = elements[0].holds & FORMULA != 0
    for element in elements:
        parent = elements[element.parent]
        tag_count = tokens[element.end_token].tags_before - tokens[element.start_token].tags_before
        is_short = tag_count <= _MOST_TAGS_IN_HEADING and element.source_size <= _LONGEST_HEADING
        if element.traits & CODE and element.flags & KEEPS_LINES and _has_several_lines(markup, element, tokens):
            element.traits |= PREFORMATTED | BLOCK_LEVEL * (parent.within & PREFORMATTED == 0)
        if element.traits & PREFORMATTED or (element.traits & HEADING and is_short):
            element.traits |= ONE_BLOCK

        if element.flags & (HIDDEN | DROP):
            if parent.within & ONE_BLOCK or _can_go_at_once(element):
                element.traits |= MUTED
            else:
                element.traits |= BLOCK_LEVEL
        elif _is_decoration(markup, element, parent, tokens, attributes):
            element.traits |= MUTED | DECORATION
        elif element.flags & FOR_SCREEN_READERS and not element.holds & BLOCK_LEVEL:
            element.flags |= APART
            following = elements[min(tokens[element.end_token].elements_before, len(elements) - 1)]
            has_twin = following.parent == element.parent and following.flags & (FOR_EYES_ONLY | ICON) == FOR_EYES_ONLY
            is_said_twice = has_twin and following.source_size > 2 and following.start_token <= element.end_token + 2
            element.traits |= MUTED * (parent.within & LINK != 0 or parent.tag == BUTTON or is_said_twice)
        if element.traits & IMAGE:
            may_have_formula |= (element.flags | parent.flags | elements[parent.parent].flags) & SHOWS_FORMULA != 0
        is_later_cell = element.traits & (CELL | HEADER_CELL) == CELL and element.start_token > parent.start_token + 2
        if is_later_cell and elements[elements[parent.parent].parent].holds & HEADER_CELL:
            _name_icon(markup, element, elements, tokens, attributes)

        zones = IN_DROPPED if element.flags & DROP else IN_KEPT if element.flags & KEEP else parent.zones
        if zones == IN_KEPT and parent.zones != IN_KEPT:  # what is kept stands apart from text that is not
            element.traits |= BLOCK_LEVEL
        element.zones = zones
        element.within = parent.within | element.traits
    return may_have_formula


@inlined
def _is_decoration(
    markup: bytes, element: Element, parent: Element, tokens: Rows[Token], attributes: Rows[Attribute]
) -> bool:
    """Return whether an element's text is none of the author's: an icon's name, a tooltip, line numbers, a control."""
    if element.flags & KEEP:
        return False
    is_inline = not element.holds & BLOCK_LEVEL
    is_tooltip = element.flags & TOOLTIP != 0 or element.flags & (HAS_TOOLTIP | APART) == HAS_TOOLTIP | APART
    if is_inline and (is_tooltip or (element.flags & ICON != 0 and element.source_size <= _LONGEST_ICON_NAME)):
        return True
    if element.tag == BUTTON:
        return parent.within & PREFORMATTED != 0  # "Copy"
    if (
        element.traits & LINK
        and 0 < element.source_size <= _LONGEST_MARK
        and _is_permalink(markup, element, tokens, attributes)
    ):
        return True
    is_by_code = (parent.within | parent.holds) & (PREFORMATTED | CODE) != 0 or element.traits & CELL != 0
    return element.flags & LINE_NUMBERS != 0 and is_by_code and _has_only(markup, element, tokens, True)


@helper
def _has_only(markup: bytes, element: Element, tokens: Rows[Token], digits: bool) -> bool:
    """Return whether an element's text is only white space, and perhaps `digits`."""
    for index in range(element.start_token, min(element.end_token, element.start_token + _MOST_SEARCHED)):
        if tokens[index].kind >= TEXT:
            for position in range(tokens[index].start, tokens[index].end):
                if markup[position] > SPACE and not (digits and _ZERO <= markup[position] <= _NINE):
                    return False
    return True


@helper
def _has_several_lines(markup: bytes, element: Element, tokens: Rows[Token]) -> bool:
    start, end = tokens[element.start_token].end, tokens[element.end_token].start
    for position in range(start + 1, min(end - 1, start + _MOST_SEARCHED)):
        if markup[position] == NEW_LINE:
            return True
    return False


@helper
def _name_icon(
    markup: bytes, cell: Element, elements: Rows[Element], tokens: Rows[Token], attributes: Rows[Attribute]
) -> None:
    """In a cell with no text, let the first icon that has a short name stand for that name."""
    first, end = tokens[cell.start_token].elements_before + 1, tokens[cell.end_token].elements_before
    if 0 < end - first <= _MOST_ICON_WRAPPERS and _has_only(markup, cell, tokens, False):
        for index in range(first, end):
            start, stop = icon_name(elements[index], attributes)
            if 0 < stop - start <= _LONGEST_ICON_NAME and not elements[index].flags & SHOWS_FORMULA:
                elements[index].traits |= NAMED_ICON
                return


@helper
def icon_name(icon: Element, attributes: Rows[Attribute]) -> tuple[int, int]:
    """Return the start and end in the markup of an image's `alt`, or of another element's `aria-label`."""
    return value_of(attributes, icon.first_attribute, icon.end_attribute, ALT if icon.traits & IMAGE else ARIA_LABEL)


@helper
def _can_go_at_once(element: Element) -> bool:
    """Return whether a hidden or dropped element can be left out now, which leaves the sentence around it whole.

    One that may be the main text, or that has links or headings to report, becomes blocks for the rules to judge.
    """
    is_inline = not (element.holds & BLOCK_LEVEL or element.holds_flags & KEEP)
    if not element.flags & HIDDEN:
        return is_inline
    return element.source_size < LEAST_MAIN_TEXT and (is_inline or not element.holds & (HEADING | ANCHOR))


@helper
def _is_permalink(markup: bytes, link: Element, tokens: Rows[Token], attributes: Rows[Attribute]) -> bool:
    """Return whether a link shows only a mark such as `¶`, and leads to a fragment."""
    key = EMPTY_KEY
    for index in range(link.start_token, link.end_token):
        if tokens[index].kind == TEXT:
            for position in range(tokens[index].start, tokens[index].end):
                if markup[position] > SPACE:
                    key = extended(key, markup[position])
    if look_up(_PERMALINK_MARKS, key):
        start, end = value_of(attributes, link.first_attribute, link.end_attribute, HREF)
        for position in range(start, end):
            if markup[position] == _HASH:
                return True
    return False
