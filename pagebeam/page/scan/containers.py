"""The lists, tables and quotes around the blocks: the numbers of items, the columns of cells, the rows of data."""

from pagebeam.html.grid import LEAST_HEADER_CELLS, MOST_BLOCKS_IN_PART, WIDEST, is_layout_cell, place_cell
from pagebeam.html.numbering import NO_NUMBER, first_number, item_numbers, read_number
from pagebeam.page.kernels.registry import helper, kernel
from pagebeam.page.kernels.rows import NONE, Ints, Rows
from pagebeam.page.scan.attributes import HIDDEN, attribute, value_of
from pagebeam.page.scan.tables import Attribute, Block, Container, Element
from pagebeam.page.scan.traits import CELL, ITEM, LIST, OL, QUOTE, ROW, TABLE, TH

CONTAINER = LIST | ITEM | QUOTE | TABLE | ROW | CELL

_START, _VALUE, _REVERSED, _COLSPAN, _ROWSPAN = map(attribute, ("start", "value", "reversed", "colspan", "rowspan"))

for _policy in (is_layout_cell, place_cell, read_number, first_number, item_numbers):
    helper(_policy)


@kernel
def find_containers(
    markup: bytes,
    elements: Rows[Element],
    attributes: Rows[Attribute],
    blocks: Rows[Block],
    containers: Rows[Container],
    free_from: Ints,
) -> None:
    """Fill the containers, and say of each block which it is in. `free_from` is room for `grid.place_cell`."""
    _nest(elements, containers)
    for container in containers:
        traits = elements[container.element].traits
        if traits & (LIST | ITEM):
            _number(markup, elements, attributes, containers, container)
        elif traits & TABLE:
            _judge_rows(elements, blocks, containers, container)
            _place_cells(markup, elements, attributes, containers, container, free_from)
    _join_blocks(elements, blocks, containers)


@helper
def _nest(elements: Rows[Element], containers: Rows[Container]) -> None:
    """Make a container of each such element, which knows those around it. Count items, and chain each table's cells."""
    count = 1
    for index, element in enumerate(elements):
        element.container = elements[element.parent].container
        if not element.traits & CONTAINER:
            continue
        own, outer = containers[count], containers[element.container]
        own.element, own.parent = index, element.container
        own.quote_depth = outer.quote_depth + (element.traits & QUOTE != 0)
        own.list_depth = outer.list_depth + (element.traits & LIST != 0)
        own.item = count if element.traits & ITEM else outer.item
        own.list = count if element.traits & LIST else outer.list
        own.outermost_list = outer.outermost_list if outer.outermost_list else own.list
        own.cell = count if element.traits & CELL else outer.cell
        own.row = count if element.traits & ROW else outer.row
        own.table = count if element.traits & TABLE else outer.table
        if element.traits & ITEM and not element.flags & HIDDEN:
            containers[own.list].count += 1
        if element.traits & CELL and own.table and own.row:
            table = containers[own.table]
            containers[table.last_cell if table.last_cell else own.table].next_cell = count
            table.last_cell, table.has_header = count, table.has_header or element.tag == TH
        element.container = count
        count += 1


@helper
def _number_in(markup: bytes, element: Element, attributes: Rows[Attribute], name: int, default: int) -> int:
    start, end = value_of(attributes, element.first_attribute, element.end_attribute, name)
    return read_number(markup, start, end, default)


@helper
def _number(
    markup: bytes, elements: Rows[Element], attributes: Rows[Attribute], containers: Rows[Container], own: Container
) -> None:
    """Give a list the number of its first item, or an item its number."""
    element, its_list = elements[own.element], containers[own.list]
    list_element = elements[its_list.element]
    own.number = NO_NUMBER
    if list_element.tag != OL:
        return
    is_reversed = value_of(attributes, list_element.first_attribute, list_element.end_attribute, _REVERSED)[0] != NONE
    stated = _number_in(markup, element, attributes, _START if element.traits & LIST else _VALUE, NO_NUMBER)
    if element.traits & LIST:
        own.number = first_number(stated, is_reversed, own.count)
    else:
        own.number, following = item_numbers(its_list.number, stated, is_reversed)
        if not element.flags & HIDDEN:
            its_list.number = following


@helper
def _judge_rows(elements: Rows[Element], blocks: Rows[Block], containers: Rows[Container], table: Container) -> None:
    """Find the rows of a table that are layout, and whether the table has columns at all."""
    index = table.next_cell
    while index:
        cell, row = elements[containers[index].element], containers[containers[index].row]
        count, size, holds_structure = cell.end_block - cell.first_block, 0, cell.holds & TABLE != 0
        if not holds_structure:
            for block in range(cell.first_block, cell.end_block):
                size += blocks[block].size
                holds_structure = holds_structure or blocks[block].level > 0 or blocks[block].is_code
        row.is_layout = row.is_layout or is_layout_cell(count, size, table.has_header, holds_structure)
        row.count += count > 0
        table.has_columns = table.has_columns or row.count > 1
        index = containers[index].next_cell


@helper
def _place_cells(
    markup: bytes,
    elements: Rows[Element],
    attributes: Rows[Attribute],
    containers: Rows[Container],
    table: Container,
    free_from: Ints,
) -> None:
    """Give each cell its column. Under a header, empty cells and spans count; elsewhere they only pad the layout."""
    first_row, top_cells, index = containers[table.next_cell].row, 0, table.next_cell
    while index and containers[index].row == first_row:
        top_cells, index = top_cells + 1, containers[index].next_cell
    is_aligned = table.has_header or LEAST_HEADER_CELLS <= top_cells == containers[first_row].count
    for column in range(WIDEST):
        free_from[column] = 0
    row, row_number, column, index = first_row, 0, 0, table.next_cell
    while index:
        cell, element = containers[index], elements[containers[index].element]
        if cell.row != row:
            row, row_number, column = cell.row, row_number + 1, 0
        if is_aligned:
            colspan = _number_in(markup, element, attributes, _COLSPAN, 1)
            rowspan = _number_in(markup, element, attributes, _ROWSPAN, 1)
            cell.column, column = place_cell(free_from, row_number, column, colspan, rowspan)
        else:
            cell.column, column = column, column + (element.end_block > element.first_block)
        index = cell.next_cell


@helper
def _join_blocks(elements: Rows[Element], blocks: Rows[Block], containers: Rows[Container]) -> None:
    """Give each block its container, its row of data, and the plain list or table that it is a part of."""
    for block in blocks:
        block.container = elements[block.element].container
        own = containers[block.container]
        item, cell = containers[own.item], containers[own.cell]
        table = containers[cell.table]
        item.count += 1
        if block.level > 0 or (own.item and item.count > MOST_BLOCKS_IN_PART):
            containers[own.outermost_list].is_mixed = True
        if cell.row and table.has_columns and not containers[cell.row].is_layout:
            block.row, block.is_headed = cell.row, table.has_header
        else:
            table.is_mixed = True
    for block in blocks:
        own = containers[block.container]
        its_table = containers[own.cell].table
        if its_table and not containers[its_table].is_mixed:
            block.whole = its_table
        elif not containers[own.outermost_list].is_mixed:
            block.whole = own.outermost_list
