"""The verdict on each block, from the rules, the model's scores and the user's selectors, in that order."""

from pagebeam.page.chrome.kinds import (
    ARTICLE,
    MANUAL,
    PRODUCT,
    THREAD,
    Siblings,
    keep_manual,
    keep_price,
    keep_siblings,
    set_comments_aside,
)
from pagebeam.page.chrome.smoothing import (
    Whole,
    drop_read_more,
    keep_best_text,
    keep_enclosed,
    keep_headings,
    keep_headline,
    keep_middles,
    keep_notes,
    keep_parts,
    keep_sequels,
    settle_wholes,
)
from pagebeam.page.chrome.thresholds import find_main_element, set_bars
from pagebeam.page.chrome.verdicts import (
    BY_CLASS,
    BY_DEFAULT,
    BY_DROP,
    BY_KEEP,
    BY_MODEL,
    BY_SURE_MODEL,
    BY_TAG,
    SHORT_PAGE,
    is_open,
    settle,
)
from pagebeam.page.chrome.zones import Sums
from pagebeam.page.kernels.registry import helper, kernel
from pagebeam.page.kernels.rows import Rows
from pagebeam.page.scan.tables import Block, Container, Element

# A page is short if the rules leave this many bytes of it; or some more, if nothing on it looks like chrome.
_SHORT_PAGE, _SHORT_BARE_PAGE = 400, 1500


@kernel
def follow_rules(blocks: Rows[Block], rules_apply: bool) -> None:
    """Give each block the verdict of the rules."""
    for block in blocks:
        if rules_apply and (block.is_certain or block.is_likely):
            settle(block, False, BY_TAG if block.is_certain or block.is_tagged else BY_CLASS)
        else:
            settle(block, True, BY_DEFAULT)


@kernel
def follow_model(
    text: bytes,
    elements: Rows[Element],
    blocks: Rows[Block],
    containers: Rows[Container],
    sums: Rows[Sums],
    wholes: Rows[Whole],
    siblings: Rows[Siblings],
    headline: int,
    kind: int,
    threshold: float,
) -> None:
    """Give the scored blocks the verdict of their scores, and keep together what belongs together."""
    if kind == ARTICLE:
        set_comments_aside(elements, blocks, headline)
    if _is_short_page(blocks, headline):
        for block in blocks:
            if is_open(block):
                settle(block, True, SHORT_PAGE)
        return
    main = find_main_element(elements, blocks, sums)
    set_bars(elements, blocks, threshold)
    for block in blocks:
        if is_open(block):
            settle(block, block.score > block.bar, BY_MODEL)
        elif block.is_scored and block.score > block.bar:
            settle(block, True, BY_SURE_MODEL)
    settle_wholes(blocks, wholes)
    if kind == MANUAL:
        keep_manual(elements, blocks)
    elif kind == PRODUCT:
        keep_price(elements, blocks, headline)
    keep_siblings(elements, blocks, siblings, kind == THREAD)
    keep_sequels(elements, blocks)
    keep_notes(elements, blocks)
    keep_parts(elements, blocks, wholes, main, headline)
    keep_middles(elements, blocks)
    keep_enclosed(blocks, containers)
    drop_read_more(text, blocks)
    keep_best_text(blocks)
    keep_headings(elements, blocks)
    keep_headline(blocks, headline)


@kernel
def follow_selectors(blocks: Rows[Block]) -> None:
    """Let the user's selectors overrule all else. A hidden block is no content."""
    for block in blocks:
        if block.is_kept or block.is_dropped:
            settle(block, block.is_kept, BY_KEEP if block.is_kept else BY_DROP)
        block.in_content = block.in_content and not block.is_hidden


@helper
def _is_short_page(blocks: Rows[Block], headline: int) -> bool:
    """Return whether the rules leave so little of a page that all of it is content."""
    size = named_prose = signs_of_chrome = 0
    for index, block in enumerate(blocks):
        is_links = block.linked > block.prose
        signs_of_chrome += 2 * (block.is_certain or block.is_likely) + is_links
        if is_open(block):
            size += block.size
            if is_links and index < headline:  # a menu that no rule has found
                return False
        elif block.is_scored:
            named_prose += block.prose
    name_took_most = named_prose >= 5 * size + 500  # then the model must have its say
    return 0 < size <= (_SHORT_BARE_PAGE if signs_of_chrome <= 1 else _SHORT_PAGE) and not name_took_most
