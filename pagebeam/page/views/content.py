"""Blocks, written out as a page's `content` or `text`."""

from pagebeam.html.numbering import NO_NUMBER
from pagebeam.page.kernels.builtins import append, count_characters, find_pair
from pagebeam.page.kernels.registry import helper, kernel
from pagebeam.page.kernels.rows import NONE, Buffer, Rows, buffer
from pagebeam.page.scan.scan import Scan
from pagebeam.page.scan.syntax import DASH, GREATER, NEW_LINE, SPACE
from pagebeam.page.scan.tables import Block, Container

_DEEPEST_MARK = 8  # deeper quotes and lists are written at this depth, or the marks could outgrow the page
_WIDEST_GAP = 32  # likewise for empty cells
_MOST_MARKS = 160  # bytes around one block
_HASH, _BAR, _BACKTICK, _DOT, _ZERO = b"#|`.0"
_SHORTEST_FENCE = 3


def write_text(scan: Scan, with_chrome: bool) -> str | None:
    """Return the text of the content's blocks, or of all that are not hidden. The former sets each block's `offset`."""
    quote_marks = 2 * _DEEPEST_MARK * scan.text.count(b"\n")
    out = buffer(3 * len(scan.text) + quote_marks + _MOST_MARKS * len(scan.blocks))
    return str(out[: _write(scan.text, scan.blocks, scan.containers, with_chrome, out)].data, "utf-8") or None


@kernel
def _write(text: bytes, blocks: Rows[Block], containers: Rows[Container], with_chrome: bool, out: Buffer) -> int:
    """A blank line parts two blocks, a line end two items or rows, and a bar two cells."""
    size = counted = characters = 0  # the first `counted` bytes are so many characters
    last_row = last_table = last_list = last_column = 0
    for block in blocks:
        is_written = not block.is_hidden if with_chrome else block.in_content
        if not with_chrome:
            block.offset = NONE
        if not is_written:
            continue
        own = containers[block.container]
        cell = containers[own.cell]
        stands_apart = block.level > 0 or block.is_code
        table, its_list = cell.table if block.row else 0, 0 if stands_apart else own.outermost_list
        goes_on_in_row = block.row > 0 and block.row == last_row
        if goes_on_in_row:
            size = _repeat(out, size, SPACE, 1)
        elif size:
            is_next_line = (table > 0 and table == last_table) or (its_list > 0 and its_list == last_list)
            size = _repeat(out, size, NEW_LINE, 1 if is_next_line else 2)
        if not with_chrome:
            characters, counted = characters + count_characters(out, counted, size), size
            block.offset = characters

        quotes = min(own.quote_depth, _DEEPEST_MARK)
        if not goes_on_in_row:
            size = _repeat_spaced(out, size, GREATER, quotes)
            size = _repeat(out, _repeat(out, size, _HASH, block.level), SPACE, min(block.level, 1))
            if own.item and not stands_apart and not block.row:
                size = _repeat(out, size, SPACE, 2 * (min(max(own.list_depth, 1), _DEEPEST_MARK) - 1))
                has_bullet = containers[own.item].written_in == 1 + with_chrome
                size = _repeat(out, size, SPACE, 2) if has_bullet else _bullet(out, size, containers[own.item].number)
        containers[own.item].written_in = 1 + with_chrome
        if block.row:
            size = _repeat_spaced(out, size, _BAR, min(cell.column - last_column * goes_on_in_row, _WIDEST_GAP))
        size = _write_block(text, block, quotes, out, size)
        last_row, last_table, last_list, last_column = block.row, table, its_list, cell.column
    return size


@helper
def _write_block(text: bytes, block: Block, quotes: int, out: Buffer, size: int) -> int:
    """Write a block's own text. A cell or a heading is one line, code is fenced, and each quoted line is marked."""
    fence = _fence_for(text, block) if block.is_code else 0
    if fence:
        size = _new_line(out, _repeat(out, size, _BACKTICK, fence), quotes)
    if quotes or block.row or block.level:
        for position in range(block.start, block.end):
            if text[position] != NEW_LINE:
                out[size] = text[position]
                size += 1
            else:
                size = _repeat(out, size, SPACE, 1) if block.row or block.level else _new_line(out, size, quotes)
    else:
        size = append(out, size, text, block.start, block.end)
    return _repeat(out, _new_line(out, size, quotes), _BACKTICK, fence) if fence else size


@helper
def _fence_for(text: bytes, code: Block) -> int:
    """Return the length of a run of backticks that is longer than any in the code."""
    fence, run = _SHORTEST_FENCE, 0
    for position in range(find_pair(text, _BACKTICK, _BACKTICK, code.start, code.end), code.end):
        run = run + 1 if text[position] == _BACKTICK else 0
        fence = max(fence, run + 1)
    return fence


@helper
def _bullet(out: Buffer, size: int, number: int) -> int:
    if number == NO_NUMBER:
        return _repeat_spaced(out, size, DASH, 1)
    power = 1
    while power * 10 <= number:
        power *= 10
    while power:
        out[size] = _ZERO + number // power % 10
        size, power = size + 1, power // 10
    return _repeat_spaced(out, size, _DOT, 1)


@helper
def _new_line(out: Buffer, size: int, quotes: int) -> int:
    return _repeat_spaced(out, _repeat(out, size, NEW_LINE, 1), GREATER, quotes)


@helper
def _repeat(out: Buffer, size: int, byte: int, count: int) -> int:
    end = size + count
    while size < end:
        out[size] = byte
        size += 1
    return size


@helper
def _repeat_spaced(out: Buffer, size: int, byte: int, count: int) -> int:
    end = size + 2 * count
    while size < end:
        out[size], out[size + 1] = byte, SPACE
        size += 2
    return size
