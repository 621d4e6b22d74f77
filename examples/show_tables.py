"""Print the first rows of an output folder's tables: `python examples/show_tables.py OUT`."""

import sys
from pathlib import Path

import pyarrow.dataset as ds

COLUMNS = {
    "pages": ["url", "title", "published", "language", "content"],
    "headings": ["level", "text", "in_content"],
    "links": ["text", "url", "in_content", "region"],
    "messages": ["from_address", "sent_at", "labels"],
    "errors": ["reason", "message"],
}
ROWS, WIDTH = 8, 36


def cell(value: object) -> str:
    """A page's text may hold control characters, which must not reach the terminal."""
    text = "".join(character if character.isprintable() else " " for character in str(value))
    return text if len(text) <= WIDTH else text[: WIDTH - 3] + "..."


def show(folder: Path, columns: list[str]) -> None:
    table = ds.dataset(folder)
    rows = [columns, *([cell(value) for value in row.values()] for row in table.head(ROWS, columns).to_pylist())]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print(f"\n{folder.name}: {table.count_rows()} rows")
    for row in rows:
        print(" ", "  ".join(map(str.ljust, row, widths)).rstrip())


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1], "pages").is_dir():
        sys.exit(__doc__)
    for name, columns in COLUMNS.items():
        if (folder := Path(sys.argv[1], name)).is_dir():
            show(folder, columns)
