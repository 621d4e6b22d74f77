"""What each kind of page promises: an article without comments, a whole manual, every post, a product's price."""

from pagebeam.page.chrome.smoothing import named_wrapper
from pagebeam.page.chrome.verdicts import (
    COMMENT_ON_ARTICLE,
    LIKE_SIBLINGS,
    PART_OF_TEXT,
    PRICE_OF_PRODUCT,
    is_open,
    settle,
)
from pagebeam.page.chrome.zones import IN_MAIN, IN_PRICE, IN_REPLIES, inherit, is_in
from pagebeam.page.kernels.registry import helper
from pagebeam.page.kernels.rows import NONE, Rows, row
from pagebeam.page.model.network import KINDS
from pagebeam.page.scan.attributes import REPLIES
from pagebeam.page.scan.tables import Block, Element
from pagebeam.page.scan.traits import PREFORMATTED

ARTICLE, MANUAL, THREAD, PRODUCT = map(KINDS.index, ("article", "manual", "thread", "product"))

_LEAST_SCORE_IN_MANUAL = 0.02
_LEAST_SCORE_OF_SIBLING, _LEAST_SCORE_OF_POST = 0.15, 0.02
_LEAST_SCORE_OF_LEAD, _LEAST_LEAD, _LEAST_NAMED = 0.1, 30, 2
_LEAST_ARTICLE = 120  # bytes of prose; under less, the comments are what the page is for
_PRICE_BEFORE, _PRICE_AFTER = 4, 30  # blocks from the headline


@row
class Siblings:
    """Sums over the blocks that stand in like places. Its index is that of the first of them."""

    size: int
    kept_size: int
    kept: int
    last_kept: int


@helper
def set_comments_aside(elements: Rows[Element], blocks: Rows[Block], headline: int) -> None:
    """Take from the model the comments under an article, which read like its text and can outweigh it.

    They lie in elements named so, one inside or after another, that come after the headline and some text under it.
    """
    lead = headline + 1
    while lead < len(blocks) and not (
        is_open(blocks[lead]) and blocks[lead].score > _LEAST_SCORE_OF_LEAD and blocks[lead].prose >= _LEAST_LEAD
    ):
        lead += 1
    named = 0
    for element in elements:
        is_after_text = element.first_block > lead and element.end_block > element.first_block + 1
        if (element.flags | element.id_flags) & REPLIES and is_after_text and not element.within & PREFORMATTED:
            element.zones |= IN_REPLIES
            named += 1
    if named < _LEAST_NAMED or headline == NONE:
        return
    inherit(elements, IN_REPLIES)
    article = 0
    for index in range(lead, len(blocks)):
        block = blocks[index]
        if is_open(block) and block.score > _LEAST_SCORE_OF_LEAD and not is_in(block, elements, IN_REPLIES):
            article += block.prose
    for block in blocks:
        if article >= _LEAST_ARTICLE and block.is_scored and is_in(block, elements, IN_REPLIES):
            block.is_scored, block.score = False, 0.0
            settle(block, False, COMMENT_ON_ARTICLE)


@helper
def keep_manual(elements: Rows[Element], blocks: Rows[Block]) -> None:
    """Keep all of the main element from its first kept block to its last, but for what the model is sure is chrome."""
    first = last = NONE
    for index, block in enumerate(blocks):
        if block.in_content and is_in(block, elements, IN_MAIN):
            first, last = index if first == NONE else first, index
    for index in range(first + 1, last):
        block = blocks[index]
        is_text = is_open(block) and (block.prose > block.linked or block.score > _LEAST_SCORE_IN_MANUAL)
        if not block.in_content and (is_text or (block.is_scored and block.score > _LEAST_SCORE_OF_SIBLING)):
            settle(block, True, PART_OF_TEXT)


@helper
def keep_siblings(elements: Rows[Element], blocks: Rows[Block], siblings: Rows[Siblings], is_thread: bool) -> None:
    """Keep prose that stands in a like place as others, most of whose text is kept: a short post, a late entry."""
    for index, block in enumerate(blocks):
        if is_open(block):
            sums = siblings[block.first_alike]
            sums.last_kept = index if block.in_content else sums.last_kept
            sums.size += block.prose
            sums.kept_size, sums.kept = sums.kept_size + block.prose * block.in_content, sums.kept + block.in_content
    least_score = _LEAST_SCORE_OF_POST if is_thread else _LEAST_SCORE_OF_SIBLING
    for block in blocks:
        sums = siblings[block.first_alike]
        is_doubtful = (
            is_open(block) and not block.in_content and block.prose > block.linked and block.score > least_score
        )
        if is_doubtful and sums.kept >= 2 and 2 * sums.kept_size > sums.size:
            own, other = named_wrapper(elements, block), named_wrapper(elements, blocks[sums.last_kept])
            if is_thread or elements[own].name_hash == elements[other].name_hash:
                settle(block, True, LIKE_SIBLINGS)


@helper
def keep_price(elements: Rows[Element], blocks: Rows[Block], headline: int) -> None:
    """Keep the likeliest price near the headline."""
    best, best_score = NONE, 0.0
    for index in range(max(headline - _PRICE_BEFORE, 0), min(headline + _PRICE_AFTER, len(blocks))):
        block = blocks[index]
        score = block.score + is_in(block, elements, IN_PRICE) + 1 / (1 + abs(index - headline))
        if headline != NONE and block.is_scored and block.shows_price and not block.linked and score > best_score:
            best, best_score = index, score
    if best != NONE and not blocks[best].in_content:
        settle(blocks[best], True, PRICE_OF_PRODUCT)
