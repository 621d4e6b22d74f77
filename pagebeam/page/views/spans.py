"""The stretches of the content that chunks go by: terms with their descriptions, tables, and parts with an anchor."""

import numpy as np

from pagebeam.page.columns import Choices, Columns, Texts
from pagebeam.page.kernels.registry import kernel
from pagebeam.page.kernels.rows import NONE, Buffer, IntMatrix, Ints, Rows, buffer
from pagebeam.page.scan.attributes import ID, value_of
from pagebeam.page.scan.scan import Scan
from pagebeam.page.scan.tables import Attribute, Block, Container, Element, Token
from pagebeam.page.scan.text import append_decoded
from pagebeam.page.scan.traits import HEADING, TABLE, TERM, TH
from pagebeam.page.values import Span
from pagebeam.page.views.headings import find_anchor

_KINDS = ("part", "term", "table")
_PART, _TERM, _TABLE = range(3)


def read_spans(scan: Scan, content_size: int) -> Columns[Span]:
    """Return the spans of a page whose content has been written, and has so many code points."""
    offsets, numbers = np.empty(len(scan.blocks) + 1, np.int64), np.empty((len(scan.elements), 4), np.int64)
    offsets[-1], anchors = content_size, buffer(2 * scan.room)
    tables = scan.elements, scan.tokens, scan.attributes, scan.blocks, scan.containers
    count, size = _write_spans(scan.markup, *tables, offsets, numbers, anchors)
    kinds, starts, bodies, ends = numbers[:count].T.copy()
    return Columns(Span, count, (Choices(kinds, _KINDS), starts, bodies, ends, Texts(anchors[:size].tobytes())))


@kernel
def _write_spans(
    markup: bytes,
    elements: Rows[Element],
    tokens: Rows[Token],
    attributes: Rows[Attribute],
    blocks: Rows[Block],
    containers: Rows[Container],
    offsets: Ints,
    numbers: IntMatrix,
    anchors: Buffer,
) -> tuple[int, int]:
    """Write each span's kind, start, body and end, and the run of anchors. Return the count and the run's size."""
    for index in range(len(blocks) - 1, -1, -1):  # a block of chrome gets the offset of the next one of content
        offsets[index] = offsets[index + 1] if blocks[index].offset == NONE else blocks[index].offset
    count = size = searched = 0
    for index, element in enumerate(elements):
        start, end = offsets[element.first_block], offsets[element.end_block]
        if end <= start:
            continue
        kind, body, table = _PART, start, containers[element.container]
        first, last = value_of(attributes, element.first_attribute, element.end_attribute, ID)
        if element.traits & TERM and index > searched:
            kind, body, end = _TERM, end, offsets[elements[element.parent].end_block]
            inner_end = tokens[element.end_token].elements_before
            first, last = find_anchor(elements, attributes, index, index, inner_end)
            searched = inner_end - 1
        elif element.traits & TABLE and table.has_columns and not element.holds & HEADING:
            corner = containers[table.next_cell]
            top_row, second = elements[containers[corner.row].element], containers[corner.next_cell]
            has_header = second.row == corner.row and elements[second.element].tag == TH
            kind, start = _TABLE, offsets[top_row.first_block]
            body = offsets[top_row.end_block] if has_header else start
        elif last <= first or not start or element.holds & HEADING:  # a heading has the anchor of its wrapper
            continue
        numbers[count, 0], numbers[count, 1], numbers[count, 2], numbers[count, 3] = kind, start, body, end
        size = append_decoded(anchors, size, markup, first, last)
        anchors[size] = 0
        count, size = count + 1, size + 1
    return count, size
