"""A page's headings, each with its verdict, its anchor and its place in the content."""

import numpy as np

from pagebeam.page.columns import Columns, Numbers, Texts
from pagebeam.page.kernels.registry import helper, kernel
from pagebeam.page.kernels.rows import NONE, Buffer, IntMatrix, Ints, Rows, buffer
from pagebeam.page.scan.attributes import ID, NAME, value_of
from pagebeam.page.scan.blocks import heading_level
from pagebeam.page.scan.scan import Scan
from pagebeam.page.scan.tables import Attribute, Block, Element, Token
from pagebeam.page.scan.text import append_decoded
from pagebeam.page.scan.traits import ANCHOR, CONTROL, HEADING
from pagebeam.page.values import Heading
from pagebeam.page.views.labels import append_line, append_stand_in, block_at

_MOST_SEARCHED = 100  # elements inside a heading


def read_headings(scan: Scan) -> Columns[Heading]:
    """Return the headings of a page whose content has been written. One with nothing to show is left out."""
    headings = (scan.elements.array["traits"] & HEADING).nonzero()[0]
    room = 2 * scan.room
    labels, anchors, numbers = buffer(room + len(scan.text)), buffer(2 * room), np.empty((2, len(headings)), np.int64)
    tables = scan.elements, scan.tokens, scan.attributes, scan.blocks
    count, label_size, anchor_size = _write_headings(
        scan.markup, scan.text, *tables, headings, labels, anchors, numbers
    )
    levels, offsets = numbers[0, :count], numbers[1, :count]
    texts = Texts(labels[:label_size].tobytes()), Texts(anchors[:anchor_size].tobytes())
    return Columns(Heading, count, (levels, texts[0], offsets >= 0, texts[1], Numbers(offsets)))


@kernel
def _write_headings(
    markup: bytes,
    text: bytes,
    elements: Rows[Element],
    tokens: Rows[Token],
    attributes: Rows[Attribute],
    blocks: Rows[Block],
    headings: Ints,
    labels: Buffer,
    anchors: Buffer,
    numbers: IntMatrix,
) -> tuple[int, int, int]:
    """Write the runs of texts and of anchors, the levels and the offsets. Return the count and the runs' sizes."""
    count = label_size = anchor_size = previous = 0
    for number, index in enumerate(headings):
        heading, label_start = elements[index], label_size
        start, end, block = heading.text_start, heading.text_end, block_at(heading, blocks)
        if heading.end_block > heading.first_block:  # one that was never closed is its first block
            block, end = heading.first_block, blocks[heading.first_block].end
        elif not (end > start and block < len(blocks) and blocks[block].start <= start):
            block = NONE  # else it lies in code, or in another heading, and is only a part of its block
        if end == start:
            label_size = append_stand_in(labels, label_size, markup, elements, tokens, attributes, index, HEADING)
        else:
            if number + 1 < len(headings):  # one that only wraps another heading is that one
                end = max(min(end, elements[headings[number + 1]].text_start), start)
            label_size = append_line(labels, label_size, text, start, end)
        if label_size == label_start:
            continue

        inner_end = tokens[heading.end_token].elements_before
        start, end = find_anchor(elements, attributes, previous, index, inner_end)
        anchor_size = append_decoded(anchors, anchor_size, markup, start, end)
        labels[label_size] = anchors[anchor_size] = 0
        numbers[0, count], numbers[1, count] = heading_level(heading), NONE if block == NONE else blocks[block].offset
        count, label_size, anchor_size, previous = count + 1, label_size + 1, anchor_size + 1, index
    return count, label_size, anchor_size


@helper
def find_anchor(
    elements: Rows[Element], attributes: Rows[Attribute], previous: int, index: int, inner_end: int
) -> tuple[int, int]:
    """Return where in the markup a heading's anchor stands: its own id, else the first id or name inside it, else that
    of a wrapper or another element that starts after the `previous` heading and has no text before this one.
    """
    for name in (ID, NAME):
        for inner in range(index, min(inner_end, index + _MOST_SEARCHED)):
            start, end = _anchor_of(elements[inner], attributes, name)
            if end > start:
                return start, end
    for name in (ID, NAME):
        for earlier in range(index - 1, previous, -1):
            element = elements[earlier]
            if element.text_start < elements[index].text_start - 1:
                break
            start, end = _anchor_of(element, attributes, name)
            if end > start and not element.within & HEADING:
                return start, end
    return NONE, NONE


@helper
def _anchor_of(element: Element, attributes: Rows[Attribute], name: int) -> tuple[int, int]:
    if element.traits & CONTROL or (name == NAME and not element.traits & ANCHOR):  # a control's id is for scripts
        return NONE, NONE
    return value_of(attributes, element.first_attribute, element.end_attribute, name)
