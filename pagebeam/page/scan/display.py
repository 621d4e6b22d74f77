"""How each element is displayed: whether it starts a block, is one block whatever it holds, or is left out."""

from pagebeam.page.kernels.registry import helper, kernel
from pagebeam.page.kernels.rows import Rows
from pagebeam.page.scan.attributes import DROP, HIDDEN, HREF, KEEP, value_of
from pagebeam.page.scan.keys import EMPTY_KEY, extended, look_up, table_of_names
from pagebeam.page.scan.syntax import SPACE
from pagebeam.page.scan.tables import TEXT, Attribute, Element, Token
from pagebeam.page.scan.traits import (
    ANCHOR,
    BLOCK_LEVEL,
    BUTTON,
    HEADING,
    LINK,
    MUTED,
    ONE_BLOCK,
    PERMALINK,
    PREFORMATTED,
)

LEAST_MAIN_TEXT = 200  # bytes; an element with fewer cannot be what the page has to say

# In `Element.zones`: the innermost of the user's selectors that matches around the element keeps it, or drops it.
IN_KEPT, IN_DROPPED = 1, 2

_MOST_TAGS_IN_HEADING, _LONGEST_HEADING = 24, 600  # past these, a heading that holds blocks was never closed
_PERMALINK_MARKS = table_of_names({1: "¶ # § 🔗 \u200b \uf0c1"})  # the last is a chain in an icon font
_LONGEST_MARK = 4
_HASH = ord("#")


@kernel
def decide_display(markup: bytes, elements: Rows[Element], tokens: Rows[Token], attributes: Rows[Attribute]) -> None:
    """Set the traits `BLOCK_LEVEL`, `ONE_BLOCK` and `MUTED`, and the zones of the user's selectors."""
    for element in elements:
        parent = elements[element.parent]
        in_one_block = parent.within & ONE_BLOCK != 0
        tag_count = tokens[element.end_token].tags_before - tokens[element.start_token].tags_before
        is_short = tag_count <= _MOST_TAGS_IN_HEADING and element.source_size <= _LONGEST_HEADING
        if element.traits & PREFORMATTED or (element.traits & HEADING and is_short):
            element.traits |= ONE_BLOCK

        if element.flags & (HIDDEN | DROP):
            if in_one_block or _can_go_at_once(element):
                element.traits = element.traits & ~BLOCK_LEVEL | MUTED
            else:
                element.traits |= BLOCK_LEVEL
        if element.tag == BUTTON and parent.within & PREFORMATTED:
            element.traits |= MUTED  # "Copy"
        is_link_in_heading = element.traits & LINK != 0 and in_one_block and parent.within & HEADING != 0
        if is_link_in_heading and _is_permalink(markup, element, tokens, attributes):
            element.traits |= MUTED | PERMALINK

        zones = IN_DROPPED if element.flags & DROP else IN_KEPT if element.flags & KEEP else parent.zones
        if zones == IN_KEPT and parent.zones != IN_KEPT:  # what is kept stands apart from text that is not
            element.traits |= BLOCK_LEVEL
        element.zones = zones
        element.within = parent.within | element.traits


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
    if link.source_size > _LONGEST_MARK:
        return False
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
