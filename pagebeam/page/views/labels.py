"""The one line of text that names a link or a heading."""

from pagebeam.page.kernels.builtins import append
from pagebeam.page.kernels.registry import helper
from pagebeam.page.kernels.rows import NONE, Buffer, Rows
from pagebeam.page.scan.attributes import ALT, FOR_SCREEN_READERS, value_of
from pagebeam.page.scan.syntax import NEW_LINE, SPACE
from pagebeam.page.scan.tables import START, TEXT, Attribute, Block, Element, Token
from pagebeam.page.scan.text import append_collapsed
from pagebeam.page.scan.traits import DECORATION, IMAGE, MUTED


@helper
def block_at(element: Element, blocks: Rows[Block]) -> int:
    """Return the first block that ends after the start of an element's text; past the last, their number."""
    before = element.first_block - 1
    return before if before >= 0 and blocks[before].end > element.text_start else element.first_block


@helper
def append_line(out: Buffer, size: int, text: bytes, start: int, end: int) -> int:
    """Append a piece of the page's text with a space for each line break, and return the new size."""
    new_size = append(out, size, text, start, end)
    for position in range(size, new_size):
        if out[position] == NEW_LINE:
            out[position] = SPACE
    return new_size


@helper
def append_stand_in(
    out: Buffer,
    size: int,
    markup: bytes,
    elements: Rows[Element],
    tokens: Rows[Token],
    attributes: Rows[Attribute],
    index: int,
    trait: int,
) -> int:
    """Append what names an element that has no text in any block, and return the new size.

    That is its hidden text, or else the `alt` of its first image that has one. The next element with the `trait`
    ends the search.
    """
    owner, start, space_end = elements[index], size, size
    image = NONE
    for place in range(owner.start_token + 1, owner.end_token):
        token = tokens[place]
        element = elements[token.element]
        if token.kind == START and element.traits & trait:
            break
        if (
            token.kind == TEXT
            and element.within & (MUTED | DECORATION) == MUTED
            and (owner.within & MUTED or element.flags & FOR_SCREEN_READERS)
        ):
            size, space_end = append_collapsed(out, size, space_end, markup, token.start, token.end)
        elif token.kind == START and element.traits & IMAGE and image == NONE:
            alt_start, alt_end = value_of(attributes, element.first_attribute, element.end_attribute, ALT)
            image = token.element if alt_end > alt_start else NONE
    if size == start and image != NONE:
        alt_start, alt_end = value_of(attributes, elements[image].first_attribute, elements[image].end_attribute, ALT)
        size, space_end = append_collapsed(out, size, space_end, markup, alt_start, alt_end)
    return size - (size == space_end > start)
