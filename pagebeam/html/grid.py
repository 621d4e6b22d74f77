"""The column in which each cell of a table stands."""

import re

WIDEST = 64  # spans stop at this column, so that what is written stays in proportion to the input
_NUMBER = re.compile(r"\s*\+?(\d{1,9})", re.A)


def number(value: str | None, default: int) -> int:
    """The whole number that an attribute starts with."""
    found = _NUMBER.match(value or "")
    return int(found[1]) if found else default


class Grid:
    """Takes a table's cells in order. `end` is the column after the last one.

    >>> grid = Grid()
    >>> grid.place(0, "2", "2"), grid.place(0), grid.place(1)
    (0, 2, 2)
    """

    def __init__(self) -> None:
        self._row = self.end = 0
        self._spanned: dict[int, int] = {}  # for a column, the number of the first row that is free again

    def place(self, row: int, colspan: str | None = None, rowspan: str | None = None) -> int:
        """The column of the next cell, which is in this row."""
        column = self.end if row == self._row else 0
        while self._spanned.get(column, row) > row:
            column += 1
        self._row, self.end = row, column + 1
        if colspan:
            self.end = max(self.end, min(column + number(colspan, 1), WIDEST))
        if rowspan:
            self._spanned |= dict.fromkeys(range(column, min(self.end, WIDEST)), row + number(rowspan, 1))
        return column
