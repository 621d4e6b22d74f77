"""The elements and lines that may show a page's author or date: around its headline, and at both ends of its text."""

from pagebeam.page.chrome.zones import IN_OTHER_ITEM, is_in
from pagebeam.page.kernels.registry import helper, kernel
from pagebeam.page.kernels.rows import NONE, IntMatrix, Ints, Rows
from pagebeam.page.metadata.authors import LABEL_WORDS
from pagebeam.page.scan.attributes import AUTHOR, COMMENT, DATE, HREF, PROPERTY, attribute, value_of
from pagebeam.page.scan.keys import find_word, look_up, read_word, table_of_names
from pagebeam.page.scan.syntax import SLASH
from pagebeam.page.scan.tables import Attribute, Block, Element, Token
from pagebeam.page.scan.traits import LINK
from pagebeam.page.views.labels import block_at

# A block's distance is counted in blocks. From END on it lies at the end of the text; FAR is near none of the places.
END, FAR = 40, 99
LONGEST_LINE = 200  # bytes

# The kinds of candidate. An element is one by its names or its target, and a line by its text.
AUTHOR_ELEMENT, DATE_ELEMENT, AUTHOR_LINE, DATE_LINE = range(4)

_ITEMTYPE = attribute("itemtype")
_LEAST_PARAGRAPH, _OPENING = 120, 64  # bytes
_LEAST_DIGITS = 4
_LABELS = table_of_names({1: " ".join(word for word in LABEL_WORDS if word.isascii() and word.isalpha())})
_PROFILE_FOLDERS = table_of_names(
    {
        1: """author authors autor autoren autore autores autorin auteur auteurs profil profile profils profiles staff
        contributor contributors user users member members by"""
    }
)
# Types of microdata, by the last word of their names.
_REPLY, _OTHER_ITEM = 1, 2
_ITEM_TYPES = table_of_names({_REPLY | _OTHER_ITEM: "comment review answer", _OTHER_ITEM: "item"})
_IMAGE_TYPE = table_of_names({_OTHER_ITEM: "image"})
_COLON, _WIDE_PUNCTUATION, _ZERO, _NINE = b":\xef09"


@kernel
def find_candidates(
    markup: bytes,
    text: bytes,
    elements: Rows[Element],
    tokens: Rows[Token],
    attributes: Rows[Attribute],
    blocks: Rows[Block],
    headline: int,
    wants_author: bool,
    wants_date: bool,
    distances: Ints,
    found: IntMatrix,
) -> tuple[int, int, int]:
    """Fill `found` with rows of (kind, distance, element, block), leaving out comments, reviews and teasers.

    Return their number, and how many comments and reviews in microdata do not show their author, and their date.
    """
    lead = headline + 1
    while lead < len(blocks) and not _is_paragraph(blocks[lead]):
        lead += 1
    lead = lead if lead < len(blocks) else NONE
    without_author, without_date = _mark_other_items(markup, elements, tokens, attributes, headline, lead)
    _measure_distances(elements, blocks, headline, lead, distances)

    count = 0
    for index, block in enumerate(blocks):
        if distances[index] < FAR and not is_in(block, elements, IN_OTHER_ITEM):
            if wants_author and block.size <= LONGEST_LINE and _may_have_label(text, block):
                count = _add(found, count, AUTHOR_LINE, distances[index], NONE, index)
            if wants_date and _has_digits_of_date(text, block):
                count = _add(found, count, DATE_LINE, distances[index], NONE, index)

    for index, element in enumerate(elements):
        flags = element.flags | element.id_flags
        if element.zones & IN_OTHER_ITEM or not (flags & (AUTHOR | DATE) or element.traits & LINK):
            continue
        place = tokens[element.start_token].place
        at = min(block_at(element, blocks), len(blocks) - 1)
        distance = distances[at] if at != NONE else FAR
        if element.traits & LINK and wants_author and distance < END and place < blocks[at].end:
            is_line = blocks[at].size <= LONGEST_LINE and not blocks[at].is_certain
            if is_line and not is_in(blocks[at], elements, IN_OTHER_ITEM) and _is_profile(markup, element, attributes):
                flags |= AUTHOR
        if wants_author and flags & AUTHOR and tokens[element.end_token].place - place > 2:
            count = _add(found, count, AUTHOR_ELEMENT, distance, index, at)
        if wants_date and flags & DATE:
            count = _add(found, count, DATE_ELEMENT, distance, index, at)
    return count, without_author, without_date


@helper
def _add(found: IntMatrix, count: int, kind: int, distance: int, element: int, block: int) -> int:
    found[count, 0], found[count, 1], found[count, 2], found[count, 3] = kind, distance, element, block
    return count + 1


@helper
def _is_paragraph(block: Block) -> bool:
    return block.in_content and block.prose >= _LEAST_PARAGRAPH


@helper
def _mark_other_items(
    markup: bytes, elements: Rows[Element], tokens: Rows[Token], attributes: Rows[Attribute], headline: int, lead: int
) -> tuple[int, int]:
    """Set `IN_OTHER_ITEM` on comments and on items of microdata, unless they hold the page's headline or its lead.

    Return how many replies in microdata do not show their author, and their date.
    """
    without_author = without_date = 0
    next_author = next_date = len(elements)  # the first such property at or after an element
    for index in range(len(elements) - 1, -1, -1):
        element = elements[index]
        flags = element.flags | element.id_flags
        if flags & PROPERTY:
            next_author, next_date = index if flags & AUTHOR else next_author, index if flags & DATE else next_date
        start, end = value_of(attributes, element.first_attribute, element.end_attribute, _ITEMTYPE)
        kind = _kind_of_item(markup, start, end) if end > start else 0
        if kind & _REPLY:
            without_author += next_author >= tokens[element.end_token].elements_before
            without_date += next_date >= tokens[element.end_token].elements_before
        is_own = element.first_block <= headline < element.end_block or element.first_block <= lead < element.end_block
        if (kind or flags & COMMENT) and not is_own:
            element.zones |= IN_OTHER_ITEM
    for element in elements:
        element.zones |= elements[element.parent].zones & IN_OTHER_ITEM
    return without_author, without_date


@helper
def _kind_of_item(markup: bytes, start: int, end: int) -> int:
    last_word = 0
    is_image = find_word(markup, start, end, _IMAGE_TYPE)
    while start < end:
        last_word, after = read_word(markup, start, end)
        start = max(after, start + 1)
    return is_image | look_up(_ITEM_TYPES, last_word)


@helper
def _measure_distances(elements: Rows[Element], blocks: Rows[Block], headline: int, lead: int, distances: Ints) -> None:
    """Write how far each block is from the page's headline, its lead or its last paragraph."""
    last = NONE
    for index, block in enumerate(blocks):
        distances[index] = FAR
        if _is_paragraph(block) and not is_in(block, elements, IN_OTHER_ITEM):
            last = index
    # A place, the reach before and after it, and its handicap.
    for place, before, after, handicap in ((headline, 6, 18, 0), (lead, 8, 3, 12), (last, 1, 10, END)):
        for index in range(max(place - before, 0), min(place + after + 1, len(blocks)) if place != NONE else 0):
            distances[index] = min(distances[index], handicap + max(2 * (place - index), index - place))
    for index in range(headline + 1):
        if index == headline or blocks[index].is_certain:  # a site's header shows today's date, or the reader's name
            distances[index] = FAR


@helper
def _may_have_label(text: bytes, line: Block) -> bool:
    """Return whether a line has a word such as "by". In another script, a label is told by its colon."""
    colons = foreign = 0
    for position in range(line.start, line.end):
        colons += text[position] == _COLON or text[position] == _WIDE_PUNCTUATION
        foreign += text[position] > 0x7F
    return (colons > 0 and foreign > 5) or find_word(text, line.start, line.end, _LABELS) != 0


@helper
def _has_digits_of_date(text: bytes, block: Block) -> bool:
    """Return whether a line, or the opening of a paragraph, has digits enough for a date."""
    digits = 0
    for position in range(block.start, block.end if block.size <= LONGEST_LINE else block.start + _OPENING):
        digits += _ZERO <= text[position] <= _NINE
    return digits >= _LEAST_DIGITS


@helper
def _is_profile(markup: bytes, link: Element, attributes: Rows[Attribute]) -> bool:
    """Return whether a link's target lies in a folder such as `/author/`."""
    start, end = value_of(attributes, link.first_attribute, link.end_attribute, HREF)
    for position in range(start, end):
        if markup[position] == SLASH:
            folder, after = read_word(markup, position + 1, end)
            if after < end and markup[after] == SLASH and look_up(_PROFILE_FOLDERS, folder):
                return True
    return False
