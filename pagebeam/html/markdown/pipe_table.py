"""Pipe tables, and which HTML tables deserve one."""

import re

from selectolax.lexbor import LexborNode

from pagebeam.html.grid import WIDEST, Grid
from pagebeam.html.tags import CELLS, HEADINGS, LISTS, PREFORMATTED

_NEVER_IN_DATA = ",".join(sorted({"table", "blockquote", *PREFORMATTED}))
_BLOCKS = ",".join([_NEVER_IN_DATA, "hr", "p+p", *sorted(HEADINGS | LISTS)])
_LONGEST_CELL = 1000  # characters
_ALIGN = re.compile(r"(?:^|text-align\s*:)\s*(left|center|right)", re.I | re.A)
_RULES = {"left": ":---", "center": ":---:", "right": "---:"}


def holds_data(table: LexborNode) -> bool:
    """Whether a table is rows of short cells, and not the layout of a page. A row of headers counts for much."""
    if table.attributes.get("role") in ("presentation", "none"):
        return False
    sections = [node for node in table.iter() if node.tag in ("thead", "tbody", "tfoot")]
    rows = [[cell for cell in row.iter() if cell.tag in CELLS] for section in sections for row in section.iter()]
    if not any(rows):
        return False
    first = next(filter(None, rows))
    headed = first[-1].tag == "th" and all(cell.tag == "th" for cell in first[1:])
    if any(section.css_first(_NEVER_IN_DATA if headed else _BLOCKS) for section in sections):
        return False
    return headed or (
        max(map(len, rows)) > 1 and all(len(cell.text(strip=True)) <= _LONGEST_CELL for row in rows for cell in row)
    )


class PipeTable:
    """Cells in their columns. The first row that holds anything is the header, as Markdown needs one."""

    def __init__(self) -> None:
        self._rows: list[list[str]] = []
        self._rules: dict[int, str] = {}
        self._grid = Grid()

    def add_row(self) -> None:
        self._rows.append([])

    def add_cell(self, cell: LexborNode, markdown: str) -> None:
        row, attributes = self._rows[-1], cell.attributes
        column = self._grid.place(len(self._rows), attributes.get("colspan"), attributes.get("rowspan"))
        row += [""] * (self._grid.end - len(row))
        row[column] = markdown.replace("|", "\\|")
        if len(self._rows) == 1 and (side := _ALIGN.search(attributes.get("align") or attributes.get("style") or "")):
            self._rules[column] = _RULES[side[1].lower()]

    def lines(self) -> list[str]:
        rows = [row for row in self._rows if any(row)]
        if not rows:
            return []
        width = max(map(len, rows))
        rows[0] += [""] * (width - len(rows[0]))
        rows.insert(1, [self._rules.get(column, "---") for column in range(width)])
        return [f"| {' | '.join(row + [''] * (min(width, WIDEST) - len(row)))} |" for row in rows]
