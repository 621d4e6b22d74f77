"""Which blocks stay hidden. A hidden element that holds the main text is shown, as a script would have shown it."""

from pagebeam.page.chrome.zones import IN_HIDDEN, Sums, is_in
from pagebeam.page.kernels.registry import helper, kernel
from pagebeam.page.kernels.rows import Rows
from pagebeam.page.scan.attributes import ARTICLE, ASIDE, CHROME, HIDDEN, MAIN
from pagebeam.page.scan.display import LEAST_MAIN_TEXT
from pagebeam.page.scan.tables import Block, Element
from pagebeam.page.scan.traits import TITLE

LONG_NOTICE = 1000  # bytes; a notice of this length can outweigh a short article

_MOST_WRAPPERS = 3  # hidden elements around the main text


@kernel
def find_hidden(elements: Rows[Element], blocks: Rows[Block], sums: Rows[Sums]) -> None:
    """Set the zone `IN_HIDDEN`, and each block's `is_hidden`."""
    for element in elements:
        if element.traits & TITLE and element.first_block < element.end_block < len(blocks):
            under = blocks[element.end_block]
            sums[element.end_block + 1].under_title = under.prose > 0 and not under.is_outside
    for index, block in enumerate(blocks):
        sums[index + 1].inner_prose = sums[index].inner_prose + (0 if block.is_outside else block.prose)
        sums[index + 1].under_title += sums[index].under_title

    for wrappers_left in range(_MOST_WRAPPERS, -1, -1):
        for element in elements:
            element.zones &= ~IN_HIDDEN
            if element.flags & HIDDEN or elements[element.parent].zones & IN_HIDDEN:
                element.zones |= IN_HIDDEN
        shown, shows_article = 0, False  # a headline with text under it is an article, however short
        for index, block in enumerate(blocks):
            block.is_hidden = is_in(block, elements, IN_HIDDEN)
            if not (block.is_hidden or block.is_outside):
                shown += block.prose
                shows_article = shows_article or sums[index + 1].under_title > sums[index].under_title
        is_settled = True
        for element in elements:
            is_outermost = element.flags & HIDDEN != 0 and not elements[element.parent].zones & IN_HIDDEN
            if wrappers_left and is_outermost and _holds_main_text(element, sums, shown, shows_article):
                element.flags &= ~HIDDEN
                is_settled = False
        if is_settled:
            return


@helper
def _holds_main_text(element: Element, sums: Rows[Sums], shown: int, shows_article: bool) -> bool:
    """Return whether a hidden element is what the page has to say, given the `shown` bytes of prose outside it."""
    before, after = sums[element.first_block], sums[element.end_block]
    prose = after.inner_prose - before.inner_prose
    if prose <= 2 * shown or element.flags & CHROME & ~ASIDE:
        return False
    is_whole_page = shown == 0 and after.under_title > before.under_title
    is_marked = element.holds_flags & (MAIN | ARTICLE) != 0 or (element.holds & TITLE != 0 and not shows_article)
    shows_nothing = shown < LEAST_MAIN_TEXT // 2 and not shows_article
    outweighs = shows_nothing or prose > 5 * shown + LONG_NOTICE * shows_article
    return (is_marked or outweighs) if prose >= LEAST_MAIN_TEXT else (is_marked and is_whole_page)
