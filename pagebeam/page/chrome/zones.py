"""Zones: bits that say what the rules found at an element or around it. `scan.display` has the user's two."""

from pagebeam.page.kernels.registry import helper
from pagebeam.page.kernels.rows import Rows, row
from pagebeam.page.scan.tables import Block, Element

# An element inherits these.
IN_LANDMARK, IN_HIDDEN, IN_OUTSIDE, IN_CERTAIN, IN_LIKELY, IN_FORM = (1 << bit for bit in range(2, 8))
IN_MAIN, IN_STRUCTURE, SET_APART, IN_OTHER_ITEM, IN_MAIL_MARK = (1 << bit for bit in range(8, 13))
IN_TAGGED, IN_COMMENT, IN_PRICE, IN_NOTE, IN_REPLIES = (1 << bit for bit in range(15, 20))
# These are the element's own: it is named like chrome; a rule has made chrome of it.
NAMED, RULED_OUT = 1 << 13, 1 << 14

REGIONS = ("other", "nav", "footer", "aside", "form", "header", "content", "quote", "signature")
CONTENT = REGIONS.index("content")


@row
class Sums:
    """Sums over all blocks before one, so that a sum over an element's blocks is a difference of two rows."""

    prose: int
    inner_prose: int  # outside menus, footers and sidebars
    under_title: int  # blocks of prose that stand right under an `<h1>`
    menu_blocks: int
    confident_prose: int  # that the model is confident of


@helper
def inherit(elements: Rows[Element], zones: int) -> None:
    """Pass these zones down from each element to all inside it."""
    for element in elements:
        element.zones |= elements[element.parent].zones & zones


@helper
def is_in(block: Block, elements: Rows[Element], zones: int) -> bool:
    """Return whether a block lies wholly in one of these zones."""
    return elements[block.holder].zones & zones != 0
