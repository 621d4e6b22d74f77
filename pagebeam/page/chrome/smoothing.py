"""What the shape of a text keeps together, whatever the model makes of each block alone."""

from pagebeam.page.chrome.verdicts import (
    BEST_TEXT,
    ENCLOSED,
    HEADLINE,
    OVER_SECTION,
    PART_OF_TEXT,
    READ_MORE,
    WITH_WHOLE,
    is_open,
    settle,
)
from pagebeam.page.chrome.zones import IN_LANDMARK, IN_MAIN, IN_NOTE, IN_STRUCTURE, SET_APART, inherit, is_in
from pagebeam.page.kernels.registry import helper
from pagebeam.page.kernels.rows import NONE, Rows, row
from pagebeam.page.scan.attributes import FOLDS
from pagebeam.page.scan.keys import EMPTY_KEY, extended, is_letter, look_up, table_of_names
from pagebeam.page.scan.syntax import SPACE
from pagebeam.page.scan.tables import Block, Container, Element
from pagebeam.page.scan.traits import ARTICLE_TAG, DIV, MAIN_TAG, MENU_TAG, SECTION, STRUCTURE, TERM

_SEQUEL_SCORE, _TWIN_SCORE = 0.3, 0.05
_LEAST_PARAGRAPH, _LONGEST_LABEL = 120, 20  # bytes
_LEAST_NOTE, _LEAST_QUESTION = 20, 16  # bytes
_TERM_LEVEL = 7
_READ_MORE = table_of_names(  # by their ASCII letters alone
    {
        1: """readmore readalso alsoread readnext continuereading related relatedstory relatedarticle weiterlesen
        lesensieauch mehrzumthema lireaussi lirelasuite leiatambm leertambin leggianche leesook czytajtake"""
    }
)
_LEAST_MIDDLE, _MOST_IN_MIDDLE, _MIDDLE_SCORE = 60, 3, 0.15  # bytes, blocks, and a score
_NEAR_BEST = 0.6  # of the best score


@row
class Whole:
    """Sums over the blocks of a plain list or table. Its index is that of its container."""

    size: int  # of the scored blocks
    scored_size: float  # their sizes times their scores
    prose_lead: int  # how many more bytes of all its blocks are prose than links


@helper
def settle_wholes(blocks: Rows[Block], wholes: Rows[Whole]) -> None:
    """Keep or drop a plain list or table as one, by the mean score of its text."""
    for block in blocks:
        whole = wholes[block.whole]
        whole.prose_lead += block.prose - block.linked
        if block.is_scored:
            whole.size, whole.scored_size = whole.size + block.size, whole.scored_size + block.size * block.score
    for block in blocks:
        is_kept = wholes[block.whole].scored_size > block.bar * wholes[block.whole].size
        if block.whole and block.is_scored and is_kept != block.in_content:
            settle(block, is_kept, WITH_WHOLE)


@helper
def keep_sequels(elements: Rows[Element], blocks: Rows[Block]) -> None:
    """Keep doubtful paragraphs that follow a kept one with at most labels between: a text goes on past an advert.

    The two must share their named wrapper, or each lie in a section. In two wrappers of one name, a low score will do.
    """
    kept = NONE  # the kept paragraph that only doubtful ones and labels have followed
    for index, block in enumerate(blocks):
        is_label = block.size <= _LONGEST_LABEL and not block.level and not block.linked
        if is_label or not block.is_scored:
            continue
        if not (is_open(block) and block.prose >= _LEAST_PARAGRAPH and block.score > _TWIN_SCORE) or block.level:
            kept = NONE
        elif block.in_content:
            kept = index
        elif kept != NONE:
            own, other = named_wrapper(elements, block), named_wrapper(elements, blocks[kept])
            in_sections = elements[block.holder].within & elements[blocks[kept].holder].within & SECTION != 0
            are_twins = own != other and elements[own].name_hash == elements[other].name_hash
            if are_twins or ((own == other or in_sections) and block.score > _SEQUEL_SCORE):
                settle(block, True, PART_OF_TEXT)


@helper
def named_wrapper(elements: Rows[Element], block: Block) -> int:
    """Return the innermost element around a block that has a class or an id, or else the body."""
    index = block.holder
    while index and not elements[index].name_hash:
        index = elements[index].parent
    return index


@helper
def keep_parts(elements: Rows[Element], blocks: Rows[Block], wholes: Rows[Whole], main: int, headline: int) -> None:
    """Keep the main element's code, and those of its lists, tables and the like that no name or `<div>` sets apart.

    Where they are mostly links, only an `<article>`, a `<main>` or a row of headers vouches for them.
    """
    for index in range(main + 1, len(elements)):
        element = elements[index]
        if element.traits & STRUCTURE:
            element.zones |= IN_STRUCTURE
        if element.name_hash or element.tag == DIV or element.tag == MENU_TAG:
            element.zones |= SET_APART
    inherit(elements, IN_STRUCTURE | SET_APART)
    is_landmark = elements[main].tag == ARTICLE_TAG or elements[main].tag == MAIN_TAG
    for index in range(headline + 1, len(blocks)):
        block = blocks[index]
        if block.in_content or not is_open(block) or not is_in(block, elements, IN_MAIN):
            continue
        if block.whole:
            is_part = is_landmark or block.is_headed or wholes[block.whole].prose_lead > 0
        else:
            is_part = (block.is_headed or is_in(block, elements, IN_STRUCTURE)) and block.prose > block.linked
        if block.is_code or (is_part and not is_in(block, elements, SET_APART)):
            settle(block, True, PART_OF_TEXT)


@helper
def keep_middles(elements: Rows[Element], blocks: Rows[Block]) -> None:
    """Keep a doubtful paragraph between two kept ones, where no class or id sets it apart from them."""
    kept = NONE  # the last kept block
    for index, block in enumerate(blocks):
        if not block.in_content:
            continue
        if kept != NONE and index - kept <= _MOST_IN_MIDDLE + 1:
            wrapper = named_wrapper(elements, block)
            for between in range(kept + 1, index):
                middle = blocks[between]
                is_paragraph = is_open(middle) and middle.prose >= _LEAST_MIDDLE and middle.score > _MIDDLE_SCORE
                if is_paragraph and named_wrapper(elements, middle) == wrapper == named_wrapper(elements, blocks[kept]):
                    settle(middle, True, ENCLOSED)
        kept = index


@helper
def keep_enclosed(blocks: Rows[Block], containers: Rows[Container]) -> None:
    """Keep code, tables, lists and quotes that stand right between kept blocks, unless they are mostly links."""
    start, prose_lead = NONE, 0  # of the run of such blocks since the last kept one
    for index, block in enumerate(blocks):
        if block.in_content:
            if start != NONE and prose_lead > 0:
                for enclosed in range(start, index):
                    settle(blocks[enclosed], True, ENCLOSED)
            start, prose_lead = index + 1, 0
            continue
        is_their_heading = block.level > 0 and is_open(block) and _is_dropped_structure(blocks, containers, index + 1)
        if is_their_heading or _is_dropped_structure(blocks, containers, index):
            prose_lead += block.prose - 2 * block.linked
        else:
            start = NONE


@helper
def _is_dropped_structure(blocks: Rows[Block], containers: Rows[Container], index: int) -> bool:
    if index >= len(blocks):
        return False
    block = blocks[index]
    is_structure = block.is_code or block.row > 0 or block.whole > 0 or containers[block.container].quote_depth > 0
    return is_structure and is_open(block) and not block.in_content


@helper
def drop_read_more(text: bytes, blocks: Rows[Block]) -> None:
    """Drop a line that opens like "Read more" and is else a link, wherever it stands."""
    for block in blocks:
        if block.in_content and block.linked and block.prose <= _LONGEST_LABEL and not (block.level or block.is_code):
            key = EMPTY_KEY
            for position in range(block.start, min(block.end, block.start + _LONGEST_LABEL)):
                key = extended(key, text[position]) if is_letter(text[position]) else key
                is_label = position + 1 == block.end or not (
                    is_letter(text[position + 1]) or text[position + 1] == SPACE
                )
                if is_label and look_up(_READ_MORE, key):
                    settle(block, False, READ_MORE)


@helper
def keep_best_text(blocks: Rows[Block]) -> None:
    """Keep the best-scored blocks of a page that would otherwise come back empty."""
    best = 0.0
    for block in blocks:
        if block.in_content:
            return
        best = max(best, block.score)
    for block in blocks:
        if block.is_scored and block.score >= _NEAR_BEST * best:
            settle(block, True, BEST_TEXT)


@helper
def keep_notes(elements: Rows[Element], blocks: Rows[Block]) -> None:
    """Keep the footnotes that follow the text in its own element or landmark."""
    follows_text = False
    for block in blocks:
        is_note = is_in(block, elements, IN_NOTE) and is_in(block, elements, IN_MAIN | IN_LANDMARK)
        if is_note and follows_text and is_open(block) and not block.in_content and block.prose >= _LEAST_NOTE:
            settle(block, True, PART_OF_TEXT)
        follows_text = follows_text or block.in_content


@helper
def keep_headings(elements: Rows[Element], blocks: Rows[Block]) -> None:
    """Keep a heading if the text right under it is kept, and the higher headings that stand right above that one.

    A term, a summary and a button that unfolds an answer are like the lowest of headings.
    """
    next_level, leads_to_content = NONE, False
    for index in range(len(blocks) - 1, -1, -1):
        block = blocks[index]
        if not block.is_scored:
            continue
        holder, level = elements[block.holder], block.level
        unfolds = (holder.flags | elements[holder.parent].flags) & FOLDS != 0 and block.size >= _LEAST_QUESTION
        if not level and (unfolds or holder.within & TERM):
            level = _TERM_LEVEL
        leads_on = level > 0 and is_open(block) and (next_level == 0 or next_level > level or next_level == _TERM_LEVEL)
        if not leads_on:
            leads_to_content = block.in_content
        elif leads_to_content and not block.in_content:
            settle(block, True, OVER_SECTION)
        next_level = level


@helper
def keep_headline(blocks: Rows[Block], headline: int) -> None:
    """Keep the page's headline."""
    if headline != NONE and blocks[headline].is_scored and not blocks[headline].in_content:
        settle(blocks[headline], True, HEADLINE)
