"""A page's content as Markdown, with absolute links."""

import numpy as np

from pagebeam.html.markdown.containers import BLANK_LINE, BREAK, Blocks
from pagebeam.html.markdown.inline import destination, escape_start, finish_line, heading_line, image
from pagebeam.html.markdown.pipe_table import PipeTable
from pagebeam.html.whitespace import collapse
from pagebeam.page.chrome.zones import CONTENT
from pagebeam.page.kernels.rows import Rows, buffer
from pagebeam.page.scan.attributes import ALT, CLASS, FOR_IMAGES, STYLE_ATTRIBUTE, attribute
from pagebeam.page.scan.scan import Scan
from pagebeam.page.scan.tables import Block
from pagebeam.page.scan.traits import ITEM, LIST, NAMED_ICON, QUOTE
from pagebeam.page.urls import Base
from pagebeam.page.views.images import image_url
from pagebeam.page.views.links import Links
from pagebeam.page.views.marked_lines import MARK_SIZE, MOST_MARKS, RULE, Pen, Style, write_lines

_ALIGN = attribute("align", FOR_IMAGES)
_MOST_CODE_WRAPPERS = 7


def write_markdown(scan: Scan, links: Links, base: Base, rules_apply: bool, plain_links: bool) -> str | None:
    """Return the content of a judged page as Markdown. With `plain_links`, links and images are only their text."""
    kept = (links.regions == CONTENT).nonzero()[0]
    found = zip(links.elements[kept].tolist(), [destination(links.urls[link]) for link in kept.tolist()], strict=True)
    link_ends = {element: f"]({target})" for element, target in found if target and not plain_links}
    styles = Rows(Style, len(scan.elements))
    styles.array["is_target"][list(link_ends)] = True
    marked, lines, elements = _marked_lines(scan, styles, rules_apply)
    literals = {index: link_ends.get(index) or _image(scan, index, base, plain_links) for index in elements}
    if unwritten := [index for index, literal in literals.items() if not literal]:
        # Without them, other characters stand side by side, and may need other escapes.
        styles.array["is_left_out"][unwritten] = True
        marked, lines, elements = _marked_lines(scan, styles, rules_apply)
    texts = finish_line(marked, [literals[index] for index in elements]).split("\0")
    writer = _Writer(scan)
    for (block, container), text in zip(lines, texts, strict=False):
        writer.add(block, container, text.strip(" "))
    return writer.finish() or None


def _marked_lines(scan: Scan, styles: Rows[Style], rules_apply: bool) -> tuple[str, list[list[int]], list[int]]:
    """Return the marked text of all lines, the block and container of each, and the element of each literal."""
    pens, tokens = Rows(Pen, 1), len(scan.tokens)
    out = buffer(len(scan.text) + 2 * MOST_MARKS * MARK_SIZE * tokens)
    lines, literals = np.empty((tokens, 2), np.int64), np.empty(2 * tokens, np.int64)
    count = write_lines(
        scan.text, scan.elements, scan.tokens, scan.blocks, styles, rules_apply, pens, out, lines, literals
    )
    marked = str(out[: pens[0].size].data, "utf-8", "surrogatepass")
    return marked, lines[:count].tolist(), literals[: pens[0].literals].tolist()


def _image(scan: Scan, index: int, base: Base, is_plain: bool) -> str:
    element = scan.elements[index]
    target = None if is_plain else destination(image_url(scan, element, base) or "")
    is_written = target or is_plain or element.traits & NAMED_ICON
    return image(collapse(scan.value(element, ALT) or ""), target) if is_written else ""


class _Writer:
    """Sets finished lines into their quotes, lists and tables."""

    def __init__(self, scan: Scan) -> None:
        self._scan, self._out = scan, Blocks(flat=False)
        self._open: dict[int, int] = {0: 0}  # the containers that the last line is in, and their traits
        self._container = 0
        self._table: PipeTable | None = None
        self._table_container = self._row = 0
        self._rule_is_due = False

    def add(self, index: int, container: int, text: str) -> None:
        """Add the line of a block, or a line of images, or a rule."""
        scan, out = self._scan, self._out
        if container and self._add_to_table(container, text):
            return
        self._end_table()
        if index == RULE:
            self._rule_is_due = bool(out.out)  # a rule that parts nothing is left out
            return
        block = scan.blocks[index] if index >= 0 else None
        if not (text or (block and block.is_code)):
            return
        self._start_block(container)
        if block and block.is_code:
            out.write_code(scan.text_of(block), self._code_classes(block))
        elif block and block.level:
            out.write(heading_line(block.level, text.replace("\n", " ")))
        else:
            for line in text.split("\n"):
                out.write(escape_start(line.strip(" ")))
                out.gap = BREAK

    def finish(self) -> str:
        """Return all that was written."""
        self._end_table()
        return "".join(self._out.out)

    def _start_block(self, container: int) -> None:
        out = self._out
        out.gap = BLANK_LINE
        entered = self._leave_for(container) if container != self._container else ()
        if self._rule_is_due:
            out.write("---")
            out.gap, self._rule_is_due = BLANK_LINE, False
        for index in entered:
            own = self._scan.containers[index]
            self._open[index] = traits = self._scan.elements[own.element].traits
            if traits & LIST:
                out.start_list()
            elif traits & ITEM:
                out.start_item(own.number)
            elif traits & QUOTE:
                out.start_quote()

    def _leave_for(self, container: int) -> list[int]:
        """End the containers that the next line is not in, and return those that it enters, the outermost first."""
        entered, self._container = [], container
        while container not in self._open:
            entered.append(container)
            container = self._scan.containers[container].parent
        while next(reversed(self._open)) != container:
            traits = self._open.popitem()[1]
            if traits & LIST:
                self._out.end_list()
            elif traits & (ITEM | QUOTE):
                self._out.end_container()
        return entered[::-1]

    def _add_to_table(self, container: int, text: str) -> bool:
        """Add a line to its cell and return True, if it lies in a row of data."""
        scan = self._scan
        if not (index := scan.containers[container].cell):
            return False
        cell = scan.containers[index]
        if not (cell.row and scan.containers[cell.table].has_columns) or scan.containers[cell.row].is_layout:
            return False
        if self._table is None or cell.table != self._table_container:
            self._end_table()
            self._table, self._table_container = PipeTable(), cell.table
        if cell.row != self._row:
            self._row = cell.row
            self._table.add_row()
        self._table.add(cell.column, text.replace("\n", " "))
        if self._table.is_at_header:
            element = scan.elements[cell.element]
            self._table.align(cell.column, scan.value(element, _ALIGN) or scan.value(element, STYLE_ATTRIBUTE))
        return True

    def _end_table(self) -> None:
        if self._table is not None:
            lines, self._table, self._row = self._table.lines(), None, 0
            if lines:
                self._start_block(self._table_container)
                self._out.write(*lines)

    def _code_classes(self, code: Block) -> list[str]:
        """Return the classes of the elements around the start of some code, the innermost first."""
        classes: list[str] = []
        element = self._scan.elements[code.element]
        while len(classes) < _MOST_CODE_WRAPPERS and element.depth:
            classes.append(self._scan.value(element, CLASS) or "")
            element = self._scan.elements[element.parent]
        return classes
