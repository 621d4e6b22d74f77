"""The policy on tables that every writer follows: which rows hold data, and the column in which each cell stands.

The page parser compiles these functions, so they use only numbers.
"""

from typing import Any

WIDEST = 64  # spans stop at this column, so that what is written stays in proportion to the input

# Past these, an item or a cell holds a part of the page, and its list or table is layout rather than data.
MOST_BLOCKS_IN_PART = 3
_MOST_BLOCKS_UNDER_HEADER = 12
_LONGEST_CELL = 1000

# Under a header, empty cells and spans keep their columns. A full first row of so many cells is one, whatever its tags.
LEAST_HEADER_CELLS = 3


def is_layout_cell(blocks: int, size: int, has_header: bool, holds_structure: bool) -> bool:
    """Return whether a cell with so many blocks and bytes of text holds a part of the page, and not a value.

    `holds_structure` says that it holds a table, a heading or a block of code. A row holds data if it has no such
    cell, and some row of its table has text in two cells.
    """
    if has_header:
        return holds_structure or blocks > _MOST_BLOCKS_UNDER_HEADER
    return holds_structure or blocks > MOST_BLOCKS_IN_PART or blocks * size > _LONGEST_CELL


def place_cell(free_from: Any, row: int, column: int, colspan: int, rowspan: int) -> tuple[int, int]:
    """Return the first free column of a row from `column` on, and the column after the cell that is put there.

    `free_from` has, for each of the `WIDEST` columns, the first row that no cell above reaches into. It is updated.

    >>> free_from = [0] * WIDEST
    >>> place_cell(free_from, 0, 0, 2, 2), place_cell(free_from, 1, 0, 1, 1)
    ((0, 2), (2, 3))
    """
    while column < WIDEST and free_from[column] > row:
        column += 1
    end = max(column + 1, min(column + colspan, WIDEST))
    for spanned in range(column, min(end, WIDEST)):
        free_from[spanned] = row + rowspan
    return column, end
