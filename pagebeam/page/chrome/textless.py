"""The verdict on an element with no text, such as an image or a link around one: that of the text around it."""

from pagebeam.page.chrome.zones import IN_CERTAIN, IN_HIDDEN, IN_LIKELY
from pagebeam.page.kernels.registry import helper
from pagebeam.page.kernels.rows import Rows
from pagebeam.page.scan.display import IN_DROPPED, IN_KEPT
from pagebeam.page.scan.tables import Block, Element, Token

_FAR = 16  # tags


@helper
def is_among_content(element: Element, tokens: Rows[Token], blocks: Rows[Block], rules_apply: bool) -> bool:
    """Return the verdict of the block that the element is in, or else of the nearer one beside it."""
    if element.zones & (IN_HIDDEN | IN_DROPPED | IN_KEPT):
        return element.zones & (IN_HIDDEN | IN_DROPPED) == 0
    before, after = element.first_block - 1, element.first_block
    if before >= 0 and blocks[before].end_token > element.start_token:
        return blocks[before].in_content
    if after < len(blocks) and blocks[after].start_token <= element.start_token:
        return blocks[after].in_content
    if not rules_apply or element.zones & (IN_CERTAIN | IN_LIKELY):
        return not rules_apply
    if not len(blocks):
        return True

    tags_before = tokens[element.start_token].tags_before
    behind = tags_before - tokens[blocks[before].end_token].tags_before if before >= 0 else _FAR
    ahead = tokens[blocks[after].start_token].tags_before - tags_before if after < len(blocks) else _FAR
    if before < 0 or after == len(blocks):  # before all text or after it, where rows of logos and buttons stand
        return min(behind, ahead) < _FAR and blocks[max(before, 0)].in_content
    nearer, farther = blocks[before if behind < ahead else after], blocks[after if behind < ahead else before]
    has_own_reason = nearer.is_hidden or nearer.is_certain or nearer.is_likely or nearer.is_dropped
    return nearer.in_content or (has_own_reason and farther.in_content)
