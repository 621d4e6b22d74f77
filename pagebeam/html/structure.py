"""The policies of `numbering`, `grid` and `scripts`, applied to the elements of a tree."""

from collections.abc import Container, Iterator

from selectolax.lexbor import LexborNode

from pagebeam.html import tags
from pagebeam.html.grid import LEAST_HEADER_CELLS, WIDEST, is_layout_cell, place_cell
from pagebeam.html.numbering import NO_NUMBER, first_number, item_numbers, read_number
from pagebeam.html.scripts import LONGEST_SCRIPT, MARKS, subscript_form, superscript_form
from pagebeam.html.whitespace import collapse

_STRUCTURES = tags.tag_ids({"table"} | tags.HEADINGS | tags.PREFORMATTED)
_BLOCK_LEVEL = tags.tag_ids(tags.PARAGRAPH_LEVEL | tags.LINE_LEVEL)
_LISTS, _DROPPED = tags.tag_ids(tags.LISTS), tags.tag_ids(tags.DROPPED)
_ITEM, _BREAK, _IMAGE = map(tags.tag_id, ("li", "br", "img"))


def number_items(ordered_list: LexborNode, hidden: Container[int]) -> dict[int, int]:
    """Return the number of each item of an `<ol>`, by its `mem_id`."""
    items = [node for node, is_start in _walk(ordered_list, hidden, _LISTS) if is_start and node.tag_id == _ITEM]
    is_reversed = "reversed" in ordered_list.attributes
    expected, numbers = first_number(_number(ordered_list, "start", NO_NUMBER), is_reversed, len(items)), {}
    for item in items:
        numbers[item.mem_id], expected = item_numbers(expected, _number(item, "value", NO_NUMBER), is_reversed)
    return numbers


def place_cells(table: LexborNode, hidden: Container[int]) -> dict[int, int]:
    """Return the column of each cell in a table's rows of data, and 0 for each such row, by `mem_id`."""
    rows = [row for section in table.iter() for row in section.iter() if row.tag == "tr"]
    cells = [[cell for cell in row.iter() if cell.tag in tags.CELLS] for row in rows]
    sizes = [[(0, 0, False) if cell.mem_id in hidden else _measure(cell, hidden) for cell in row] for row in cells]
    if not any(sum(blocks > 0 for blocks, _, _ in row) > 1 for row in sizes):
        return {}
    has_header, top = any(cell.tag == "th" for row in cells for cell in row), next(filter(None, sizes))
    is_aligned = has_header or (len(top) >= LEAST_HEADER_CELLS and all(blocks for blocks, _, _ in top))
    columns, free_from = {}, [0] * WIDEST
    for number, row in enumerate(rows):
        placed, column = {row.mem_id: 0}, 0
        for cell, (blocks, _, _) in zip(cells[number], sizes[number], strict=True):
            if is_aligned:
                spans = _number(cell, "colspan", 1), _number(cell, "rowspan", 1)
                placed[cell.mem_id], column = place_cell(free_from, number, column, *spans)
            else:
                placed[cell.mem_id], column = column, column + (blocks > 0)
        if not any(is_layout_cell(blocks, size, has_header, holds) for blocks, size, holds in sizes[number]):
            columns.update(placed)
    return columns


def marked_script(script: LexborNode, before: str) -> str | None:
    """Return the text of a `<sup>` or `<sub>` with its marks, or None if it needs none. `before` is the line so far."""
    text, line = collapse(script.text()), before[-LONGEST_SCRIPT:].encode(errors="ignore")
    both = line + text.encode()
    if not 0 < len(both) - len(line) <= LONGEST_SCRIPT:
        return None
    if script.tag == "sup":
        form = superscript_form(both, 0, len(line), len(both), script.css_first("a[href]") is not None)
    else:
        form = subscript_form(both, 0, len(line))
    return text.join(MARKS[form]) if form else None


def has_replacement(struck: LexborNode) -> bool:
    """Return whether an element, or a number, follows struck text with no space between."""
    after = struck.next
    return after is not None and (after.is_element_node or (after.text_content or "")[:1].isdigit())


def _measure(cell: LexborNode, hidden: Container[int]) -> tuple[int, int, bool]:
    """Return a cell's number of blocks, its bytes of text, and whether it holds a table, a heading or code."""
    blocks = size = breaks = 0
    is_open = False
    for node, is_start in _walk(cell, hidden, ()):
        tag = node.tag_id
        if tag in _STRUCTURES:
            return 1, size, True
        if tag in (tags.TEXT_ID, _IMAGE):
            text = collapse((node.attrs.get("alt") if tag == _IMAGE else node.text_content) or "") if is_start else ""
            if text.strip():
                blocks, size, is_open, breaks = blocks + (not is_open), size + len(text.encode()), True, 0
        else:
            breaks += tag == _BREAK and is_start
            is_open = is_open and tag not in _BLOCK_LEVEL and breaks < 2
    return blocks, size, False


def _walk(root: LexborNode, hidden: Container[int], closed: Container[int]) -> Iterator[tuple[LexborNode, bool]]:
    """Yield each visible node inside the root as it starts, and as it ends. The `closed` tags are skipped."""
    above: list[LexborNode] = []
    node = root.first_child
    while node is not None or above:
        if node is None:
            node = above.pop()
            yield node, False
        elif node.tag_id not in _DROPPED and node.tag_id not in closed and node.mem_id not in hidden:
            yield node, True
            above.append(node)
            node = node.first_child
            continue
        node = node.next


def _number(element: LexborNode, attribute: str, default: int) -> int:
    value = (element.attrs.get(attribute) or "").encode()
    return read_number(value, 0, len(value), default)
