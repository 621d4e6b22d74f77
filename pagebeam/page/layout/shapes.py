"""What each block is part of: a heading, a list, a quote, code or a table."""

from collections import defaultdict

import numpy as np

from pagebeam.html import tags
from pagebeam.html.grid import Grid
from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.names import HIDDEN
from pagebeam.page.layout.ranges import Ints, Mask, heads, running, sums, where

KINDS = ("paragraph", "heading", "code", "cell", "item", "quote")

# Past these, an item or a cell holds a part of the page, and its list or table is layout rather than data.
_MOST_BLOCKS_IN_PART = 3
_LONGEST_CELL = 1000


class Shapes:
    """One entry for each block. Items, lists, rows and tables are named by numbers that differ; -1 means none.

    `rows` has only rows of data; `headed` marks those of a table with a header. `wholes` numbers the plain lists and
    tables, which are kept or dropped as one.
    """

    def __init__(self, layout: Layout) -> None:
        elements = layout.elements
        self.levels = np.zeros(len(layout.starts), np.intp)
        headings = layout.headings[layout.lasts[layout.headings] > layout.firsts[layout.headings]]
        self.levels[layout.firsts[headings]] = heading_levels(layout, headings)
        self.is_code = layout.is_code
        self.levels[self.is_code] = 0
        self.quotes = elements.nesting(where(elements.named({"blockquote"}))).depth(layout.tags)
        self.wholes = np.full(len(layout.starts), -1)
        self._read_lists(layout)
        self._read_tables(layout)

    def kinds(self) -> Ints:
        """Each block's index into `KINDS`."""
        tests = (self.levels > 0, self.is_code, self.rows >= 0, self.items >= 0, self.quotes > 0)
        return np.select(tests, range(1, len(KINDS)))

    def _read_lists(self, layout: Layout) -> None:
        elements = layout.elements
        items, lists = where(elements.named({"li"})), where(elements.named(tags.LISTS))
        in_lists = elements.nesting(lists)
        self.items = elements.nesting(items).innermost(layout.tags)
        self.list_depths = in_lists.depth(layout.tags)
        outermost = lists[in_lists.levels == 0]
        self.lists = np.where(
            self.list_depths > 0, elements.opens[outermost].searchsorted(layout.tags, "right") - 1, -1
        )

        self.numbers = np.full(len(layout.starts), -1)  # of an item in an ordered list
        is_ordered = elements.named({"ol"})
        if is_ordered.any():
            owners = np.append(lists, 0)[in_lists.innermost(elements.opens[items])]
            numbers = _item_numbers(layout, items, owners)
            self.numbers = np.append(np.where(is_ordered[owners], numbers, -1), -1)[self.items]

        crowded = np.bincount(self.items + 1)[self.items + 1] > _MOST_BLOCKS_IN_PART
        self._join_wholes(self.lists, (crowded & (self.items >= 0)) | (self.levels > 0), 0)

    def _read_tables(self, layout: Layout) -> None:
        elements = layout.elements
        self.rows = self.tables = self.columns = np.full(len(layout.starts), -1)
        self.headed = np.zeros(len(layout.starts), np.bool_)
        cells = where(elements.named(tags.CELLS))
        if not len(cells):
            return
        rows, tables = where(elements.named({"tr"})), where(elements.named({"table"}))
        row_of_cell = elements.nesting(rows).innermost(elements.opens[cells])
        table_of_cell = elements.nesting(tables).innermost(elements.opens[cells])
        firsts, lasts = layout.firsts[cells], layout.lasts[cells]

        size = running(layout.sizes)
        is_layout = lasts - firsts > _MOST_BLOCKS_IN_PART
        is_layout |= (size[lasts] - size[firsts]) * (lasts - firsts) > _LONGEST_CELL
        has_header = _any_in(table_of_cell, elements.named({"th"})[cells])
        is_layout &= ~has_header | (lasts - firsts > 4 * _MOST_BLOCKS_IN_PART)
        is_layout |= elements.holds(cells, tables) | (sums((self.levels > 0) | self.is_code, firsts, lasts) > 0)
        beside_text = np.bincount(row_of_cell + 1, lasts > firsts)[row_of_cell + 1] > 1
        is_data = (
            ~_any_in(row_of_cell, is_layout)
            & _any_in(table_of_cell, beside_text)
            & (np.minimum(row_of_cell, table_of_cell) >= 0)
        )
        columns = _columns(layout, cells, row_of_cell, table_of_cell, has_header)

        cell_of_block = elements.nesting(cells).innermost(layout.tags)
        self.rows = np.append(np.where(is_data, row_of_cell, -1), -1)[cell_of_block]
        self.headed = np.append(is_data & has_header, False)[cell_of_block]
        self.tables = np.append(table_of_cell, -1)[cell_of_block]
        self.columns = np.append(columns, -1)[cell_of_block]
        self._join_wholes(self.tables, self.rows < 0, len(elements.opens))

    def _join_wholes(self, groups: Ints, spoils: Mask, first_number: int) -> None:
        whole = (groups >= 0) & ~_any_in(groups, spoils)
        self.wholes[whole] = groups[whole] + first_number


def heading_levels(layout: Layout, headings: Ints) -> Ints:
    """The digit in each heading's tag."""
    elements = layout.elements
    levels: Ints = elements.data[elements.tag_starts[elements.opens[headings]] + 2].astype(np.intp) - ord("0")
    return levels


def _item_numbers(layout: Layout, items: Ints, owners: Ints) -> Ints:
    """The number that a browser gives each item of its owner, by `start`, `reversed` and `value`; -1 below zero."""
    elements, order = layout.elements, owners.argsort(kind="stable")
    items, owners = items[order], owners[order]
    counted = layout.names.flags[items] & HIDDEN == 0
    stated = np.full(len(elements.opens), -1)
    for name, tag in (("start", "ol"), ("value", "li")):
        for owner, number in elements.value_map(name, elements.named({tag})).items():
            if number.isdecimal() and len(number) < 10:
                stated[owner] = int(number)
    falls = np.isin(owners, elements.attribute("reversed").owners)
    lengths = np.bincount(owners, counted).astype(np.intp)[owners]
    starts = np.where(stated[owners] >= 0, stated[owners], np.where(falls, lengths, 1))
    # Each item counts on from the last one before it that opens its list or states a value.
    last = np.maximum.accumulate(np.arange(len(items)) * (heads(owners) | (stated[items] >= 0)))
    before = running(counted)
    numbers = np.empty_like(order)
    numbers[order] = np.where(stated[items] >= 0, stated[items], starts)[last] + (before[:-1] - before[last]) * (
        1 - 2 * falls
    )
    return np.maximum(numbers, -1)


def _columns(layout: Layout, cells: Ints, rows: Ints, tables: Ints, has_header: Mask) -> Ints:
    """Each cell's column. Under a header or a full first row, empty cells and spans count; elsewhere they do not."""
    columns, is_filled = _ranks(rows), layout.lasts[cells] > layout.firsts[cells]
    on_top = _ranks(tables) == columns
    aligned = has_header | (_any_in(tables, on_top & (columns > 1)) & ~_any_in(tables, on_top & ~is_filled))
    columns[is_filled & ~aligned] = _ranks(rows[is_filled & ~aligned])
    wide, high = (layout.elements.value_map(name, layout.elements.named(tags.CELLS)) for name in ("colspan", "rowspan"))
    moved = where(aligned & _any_in(tables, np.isin(cells, [*wide, *high])))
    grids: defaultdict[int, Grid] = defaultdict(Grid)
    columns[moved] = [
        grids[table].place(row, wide.get(cell), high.get(cell))
        for cell, row, table in np.array((cells, rows, tables)).T[moved].tolist()
    ]
    return columns


def _any_in(groups: Ints, chosen: Mask) -> Mask:
    """Whether any entry of the same group is chosen."""
    found: Mask = np.bincount(groups + 1, chosen)[groups + 1] > 0
    return found


def _ranks(groups: Ints) -> Ints:
    """How many earlier entries have the same group."""
    order = groups.argsort(kind="stable")
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - groups[order].searchsorted(groups[order])
    return ranks
