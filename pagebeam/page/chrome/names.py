"""The elements that are named like chrome, less those whose names mislead by their very kind."""

from pagebeam.page.chrome.zones import IN_COMMENT, IN_LANDMARK, IN_NOTE, IN_OUTSIDE, IN_PRICE, NAMED, inherit, is_in
from pagebeam.page.kernels.registry import helper, kernel
from pagebeam.page.kernels.rows import NONE, Rows
from pagebeam.page.scan.attributes import (
    ARTICLE,
    ASIDE,
    CERTAIN,
    CHROME,
    COMMENT,
    FOOTER,
    ID,
    MAIN,
    NAV,
    NOTE,
    PRICE,
    WIDGET,
    value_of,
)
from pagebeam.page.scan.keys import is_letter
from pagebeam.page.scan.syntax import SPACE
from pagebeam.page.scan.tables import Attribute, Block, Element
from pagebeam.page.scan.traits import CODE, DT, HEADING, PREFORMATTED, SECTION_TAG, TABLE, TABLE_PART

SENTENCE = 60  # bytes

_LONGEST_SLUG = 200
_CASE_BIT = 0x20


@kernel
def find_named(
    markup: bytes, text: bytes, elements: Rows[Element], attributes: Rows[Attribute], blocks: Rows[Block]
) -> None:
    """Set the zones that names alone tell, and add to each element's flags what its id says."""
    for element in elements:
        element.zones |= elements[element.parent].zones & (IN_LANDMARK | IN_COMMENT | IN_PRICE | IN_NOTE)
        hints = element.flags | element.id_flags
        element.zones |= (
            IN_COMMENT * (hints & COMMENT != 0) | IN_PRICE * (hints & PRICE != 0) | IN_NOTE * (hints & NOTE != 0)
        )
        if element.flags & (MAIN | ARTICLE):
            element.zones |= IN_LANDMARK
        if element.id_flags and not (element.within & HEADING or element.tag == DT):
            start, end = value_of(attributes, element.first_attribute, element.end_attribute, ID)
            if not _is_made_from_heading(markup, start, min(end, start + _LONGEST_SLUG), text, element, blocks):
                element.flags |= element.id_flags
        if element.flags & CHROME and _can_be_chrome(element, blocks):
            element.zones |= NAMED
            if element.flags & CERTAIN:  # where a tag or a role says what an element is, its class has no say
                element.flags = element.flags & ~CHROME | element.tag_flags
            if is_plain_chrome(element):
                element.zones |= IN_OUTSIDE
    inherit(elements, IN_OUTSIDE)
    for block in blocks:
        block.is_outside = is_in(block, elements, IN_OUTSIDE)


@helper
def is_plain_chrome(element: Element) -> bool:
    """Return whether an element is a menu, a footer or a sidebar by its tag or role."""
    return element.flags & CERTAIN != 0 and element.flags & (NAV | FOOTER | ASIDE) != 0


@helper
def _can_be_chrome(element: Element, blocks: Rows[Block]) -> bool:
    # An inline element counts where it is all of its block, or has no text, like a row of icons.
    is_part_of_block = element.end_block == element.first_block and element.text_end > element.text_start
    is_code = element.within & PREFORMATTED != 0 or element.traits & CODE != 0
    is_footnote = element.flags & NOTE != 0 and not element.flags & CHROME & ~(ASIDE | FOOTER)
    # A table of data, or a part of one, is named after what it counts: cookies, or shares.
    is_of_table = element.traits & TABLE_PART != 0 or (element.traits & TABLE != 0 and element.flags & CHROME == WIDGET)
    is_data = is_of_table and element.first_block < len(blocks) and blocks[element.first_block].is_headed
    return not (is_part_of_block or is_code or is_footnote or is_data)


@helper
def _is_made_from_heading(
    markup: bytes, start: int, end: int, text: bytes, section: Element, blocks: Rows[Block]
) -> bool:
    """Return whether a section's id, `markup[start:end]`, only repeats its heading, as `sharing-files` does."""
    if not (section.id_flags & CHROME and section.end_block > section.first_block):
        return False
    heading = blocks[section.first_block]
    if not heading.level:
        return False
    heading_end, word_end = min(heading.end, heading.start + _LONGEST_SLUG), heading.start
    while word_end < heading_end and text[word_end] != SPACE:
        word_end += 1

    # Cookies, consent and sharing are also things that an article has a section on.
    is_topic = False
    if section.id_flags & CHROME == WIDGET and section.zones & IN_LANDMARK:
        for block in range(section.first_block + 1, min(section.end_block, section.first_block + _LONGEST_SLUG)):
            is_topic = is_topic or blocks[block].prose >= SENTENCE
    if is_topic:
        for position in range(start, end):
            if _after_letters(markup, position, end, text, heading.start, word_end) != NONE:
                return True
        return False
    is_spelled = _after_letters(markup, start, end, text, heading.start, heading_end) == end
    return is_spelled and (word_end < heading_end or section.tag == SECTION_TAG)


@helper
def _after_letters(name: bytes, position: int, end: int, text: bytes, text_start: int, text_end: int) -> int:
    """Return where the name's next letter stands after all the letters of the text, or NONE if they differ."""
    while True:
        while position < end and not is_letter(name[position]):
            position += 1
        while text_start < text_end and not is_letter(text[text_start]):
            text_start += 1
        if text_start == text_end:
            return position
        if position == end or name[position] | _CASE_BIT != text[text_start] | _CASE_BIT:
            return NONE
        position, text_start = position + 1, text_start + 1
