"""Pipe tables."""

import re

from pagebeam.html.grid import WIDEST

_ALIGN = re.compile(r"(?:^|text-align\s*:)\s*(left|center|right)", re.I | re.A)
_RULES = {"left": ":---", "center": ":---:", "right": "---:"}


class PipeTable:
    """Cells in their columns. The first row that holds anything is the header, as Markdown needs one."""

    def __init__(self) -> None:
        self._rows: list[list[str]] = []
        self._rules: dict[int, str] = {}

    @property
    def is_at_header(self) -> bool:
        """Whether the row that is being filled is the first."""
        return len(self._rows) == 1

    def add_row(self) -> None:
        """Start a row."""
        self._rows.append([])

    def add(self, column: int, markdown: str) -> None:
        """Add a line to a cell of the last row."""
        if not markdown:
            return
        row = self._rows[-1]
        row += [""] * (column + 1 - len(row))
        row[column] = " ".join(filter(None, (row[column], markdown.replace("|", "\\|"))))

    def align(self, column: int, stated: str | None) -> None:
        """Align a column as the `align` or `style` of its header says."""
        if side := _ALIGN.search(stated or ""):
            self._rules[column] = _RULES[side[1].lower()]

    def lines(self) -> list[str]:
        """Return the table's lines; none if it is empty."""
        rows = [row for row in self._rows if any(row)]
        if not rows:
            return []
        width = max(map(len, rows))
        rows[0] += [""] * (width - len(rows[0]))
        rows.insert(1, [self._rules.get(column, "---") for column in range(width)])
        return [f"| {' | '.join(row + [''] * (min(width, WIDEST) - len(row)))} |" for row in rows]
