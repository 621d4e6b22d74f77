"""The score that each block must pass, which depends on the scores of the rest of its page."""

from pagebeam.page.chrome.zones import IN_MAIN, Sums, inherit, is_in
from pagebeam.page.kernels.registry import helper
from pagebeam.page.kernels.rows import Rows
from pagebeam.page.scan.tables import Block, Element

_LIKELY_SCORE, _CONFIDENT_SCORE, _SURE_SCORE = 0.35, 0.7, 0.8
_MAIN_SHARE = 0.9
# Factors on the odds: in the main element, outside it, and for a block of links outside an article.
_INSIDE, _OUTSIDE, _STRAY_LINKS = 0.75, 2.2, 30.0
_LEAST_ARTICLE = 400  # bytes of prose
_LEAST_OVERRULED = 400  # bytes; a name that takes less from a page with other content has not misled


@helper
def find_main_element(elements: Rows[Element], blocks: Rows[Block], sums: Rows[Sums]) -> int:
    """Return the smallest element that holds nearly all the prose that the model is confident of, and set `IN_MAIN`."""
    for index, block in enumerate(blocks):
        confident_prose = block.prose if block.score > _CONFIDENT_SCORE else 0
        sums[index + 1].confident_prose = sums[index].confident_prose + confident_prose
    main, needed = 0, _MAIN_SHARE * sums[len(blocks)].confident_prose
    for index, element in enumerate(elements):
        held = sums[element.end_block].confident_prose - sums[element.first_block].confident_prose
        if held > needed and element.end_block - element.first_block > 1:
            main = index
    elements[main].zones |= IN_MAIN
    inherit(elements, IN_MAIN)
    return main


@helper
def expected_f1(blocks: Rows[Block]) -> float:
    """Return the F1 that the blocks with a likely score would have if all scores were true probabilities."""
    right = given = wanted = 0.0
    for block in blocks:
        wanted += block.score * block.size
        if block.score > _LIKELY_SCORE:
            right, given = right + block.score * block.size, given + block.size
    return 2 * right / (given + wanted + 1)


@helper
def set_bars(elements: Rows[Element], blocks: Rows[Block], threshold: float) -> None:
    """Give each block its bar.

    The bar is `threshold` on a page that the model is sure of, and lower where it expects to miss content: that is the
    choice with the best expected F1. It is higher outside the main element, and under a class that names chrome.
    """
    sureness = max(expected_f1(blocks), _LIKELY_SCORE)
    bar = threshold * sureness * sureness
    main_prose = 0.0
    for block in blocks:
        main_prose += block.prose * block.score if is_in(block, elements, IN_MAIN) else 0.0
    overruled = other = 0
    for block in blocks:
        is_stray_link = main_prose > _LEAST_ARTICLE and block.prose == 0
        odds = bar / (1 - bar)
        odds *= _INSIDE if is_in(block, elements, IN_MAIN) else _STRAY_LINKS if is_stray_link else _OUTSIDE
        block.bar = max(odds / (1 + odds), _SURE_SCORE if block.is_likely else 0.0)
        if block.score > block.bar and block.is_likely:
            overruled += block.size
        elif block.score > block.bar:
            other += block.size
    if overruled < min(_LEAST_OVERRULED, other):
        for block in blocks:
            if block.is_likely and not block.is_tagged:
                block.bar = 1.0
