"""Chrome by what elements are called. An element that holds the main text, and an article's own header, are spared."""

from pagebeam.page.chrome.hidden import LONG_NOTICE
from pagebeam.page.chrome.names import SENTENCE, is_plain_chrome
from pagebeam.page.chrome.zones import (
    IN_CERTAIN,
    IN_FORM,
    IN_LANDMARK,
    IN_LIKELY,
    IN_TAGGED,
    NAMED,
    RULED_OUT,
    Sums,
    inherit,
    is_in,
)
from pagebeam.page.kernels.registry import helper, kernel
from pagebeam.page.kernels.rows import NONE, Rows
from pagebeam.page.scan.attributes import ASIDE, CERTAIN, CHROME, FOOTER, FORM, HEADER, MAIN, NAV, WIDGET
from pagebeam.page.scan.display import IN_DROPPED, IN_KEPT, LEAST_MAIN_TEXT
from pagebeam.page.scan.tables import Block, Element
from pagebeam.page.scan.traits import FOOTER_TAG, OWNS_HEADER, QUOTE

_REGION_FLAGS = (NAV, FOOTER, ASIDE, FORM, HEADER)  # in the order of `zones.REGIONS`
_OPENING_BLOCKS = 5  # many things are called "header"; the site's own starts among the page's first blocks
_LEAST_THREAD = 10 * LEAST_MAIN_TEXT
_LEAST_MENU, _MOST_BLOCKS_IN_BOX = 4, 20  # blocks
_RIVALLED_FACTOR = 20  # how far an element must outweigh an article that stands apart from it


@kernel
def apply_rules(elements: Rows[Element], blocks: Rows[Block], sums: Rows[Sums], headline: int) -> None:
    """Say of each block whether a rule or a selector speaks of it, and give elements and blocks their regions."""
    for element in elements:
        if element.zones & NAMED and _is_form(element):
            element.zones |= IN_FORM
    inherit(elements, IN_FORM)
    in_forms = titles = 0
    for index, block in enumerate(blocks):
        before, after = sums[index], sums[index + 1]
        prose = 0 if block.is_hidden else block.prose
        inner_prose = 0 if block.is_outside else prose
        after.prose, after.inner_prose = before.prose + prose, before.inner_prose + inner_prose
        after.menu_blocks = before.menu_blocks + (block.is_outside or block.prose == 0)
        in_forms += inner_prose if is_in(block, elements, IN_FORM) else 0
        titles += block.level == 1 and not block.is_hidden
    # A thread can have a form around each post.
    forms_hold_text = in_forms > _LEAST_THREAD and 2 * in_forms > sums[len(blocks)].inner_prose

    first_header_end = elements[0].end_token
    for element in elements:
        parent = elements[element.parent]
        element.zones |= parent.zones & (IN_CERTAIN | IN_LIKELY | IN_TAGGED)
        element.region = parent.region
        if not element.zones & NAMED:
            continue
        is_spared = _holds_main_text(element, elements, blocks, sums, headline, forms_hold_text)
        if element.flags & CHROME == HEADER:
            is_later = first_header_end < element.start_token
            is_spared = is_spared or _is_own_header(element, blocks, sums, headline, is_later, titles <= 1)
            if element.end_block > element.first_block:
                first_header_end = min(first_header_end, element.end_token)
        if is_spared or (element.tag == FOOTER_TAG and element.within & QUOTE):  # a quote's footer names who is quoted
            continue
        if element.flags & (CERTAIN | CHROME & ~HEADER):
            element.zones |= RULED_OUT
            if not element.flags & CERTAIN:
                element.zones |= IN_LIKELY
            else:
                element.zones |= IN_LIKELY | IN_TAGGED if _may_hold_text(element, blocks, headline) else IN_CERTAIN
        if element.zones & RULED_OUT or element.first_block < _OPENING_BLOCKS:
            for region, flag in enumerate(_REGION_FLAGS):
                if element.flags & flag:
                    element.region = region + 1
                    break

    for block in blocks:
        block.is_certain = is_in(block, elements, IN_CERTAIN)
        block.is_likely = is_in(block, elements, IN_LIKELY) and not block.is_code
        block.is_tagged = block.is_likely and is_in(block, elements, IN_TAGGED)
        element = elements[block.element]
        block.is_kept, block.is_dropped = element.zones & IN_KEPT != 0, element.zones & IN_DROPPED != 0
        block.region = element.region


@helper
def _is_form(element: Element) -> bool:
    return element.flags & (CERTAIN | CHROME) == CERTAIN | FORM


@helper
def _may_hold_text(element: Element, blocks: Rows[Block], headline: int) -> bool:
    """Return whether an element that is chrome by its tag is yet for the model to judge.

    A form after the headline can hold a price or a post, and an aside after a paragraph can be a box in the text.
    """
    if element.end_block <= headline or not 0 < element.first_block < len(blocks):
        return False
    return _is_form(element) or (element.flags & CHROME == ASIDE and _stands_in_text(element, blocks))


@helper
def _stands_in_text(element: Element, blocks: Rows[Block]) -> bool:
    before = blocks[element.first_block - 1]
    is_after_text = before.is_code or before.level > 0 or before.prose >= SENTENCE
    return is_after_text and element.end_block - element.first_block <= _MOST_BLOCKS_IN_BOX


@helper
def _holds_main_text(
    element: Element, elements: Rows[Element], blocks: Rows[Block], sums: Rows[Sums], headline: int, in_thread: bool
) -> bool:
    """Return whether an element that is named like chrome holds so much of the page's text that its name misleads."""
    before, after = sums[element.first_block], sums[element.end_block]
    own = after.inner_prose - before.inner_prose
    rest = sums[len(blocks)].inner_prose - own
    has_headline = element.first_block <= headline < element.end_block
    has_main = element.holds_flags & MAIN != 0
    if in_thread and _is_form(element) and own > 0:
        return True
    if is_plain_chrome(element):
        own = after.prose - before.prose
        return own > rest and (has_main or (own >= LEAST_MAIN_TEXT and (has_headline or rest == 0)))

    title = 0 if headline == NONE else sums[headline + 1].prose - sums[headline].prose
    in_landmark = element.first_block < len(blocks) and is_in(blocks[element.first_block], elements, IN_LANDMARK)
    if has_headline or has_main:
        # The headline and its text, in the main landmark, are the page's own however long the rest is.
        is_article = has_headline and in_landmark and title > 0 and own > title + SENTENCE
        return is_article or 3 * own > rest

    needed = rest
    if headline != NONE:  # a long notice beside a short article is still a notice
        rest_has_text = rest > title
        is_brief = own < LONG_NOTICE and rest_has_text
        article_is_elsewhere = is_in(blocks[headline], elements, IN_LANDMARK)
        stands_apart = not in_landmark and (article_is_elsewhere or element.flags & WIDGET != 0 or is_brief)
        if stands_apart or (is_brief and _is_form(element)):
            needed = _RIVALLED_FACTOR * rest + LONG_NOTICE * rest_has_text
    return own > needed and (own >= LEAST_MAIN_TEXT or rest == 0)


@helper
def _is_own_header(
    header: Element, blocks: Rows[Block], sums: Rows[Sums], headline: int, is_later: bool, has_one_title: bool
) -> bool:
    """Return whether a header is the article's and not the site's. `is_later` says that another stands before it."""
    in_section = header.zones & IN_LANDMARK != 0 or header.within & OWNS_HEADER != 0
    has_headline = header.first_block <= headline < header.end_block
    has_plain_headline = has_headline and blocks[headline].linked == 0
    has_menu = sums[header.end_block].menu_blocks - sums[header.first_block].menu_blocks >= _LEAST_MENU
    if has_menu:
        return in_section and has_plain_headline
    return in_section or (has_headline and is_later) or (has_plain_headline and has_one_title)
