"""The content's blocks as lines of text with marks for emphasis, code, links and images: see `html.markdown.inline`."""

from pagebeam.html.markdown import inline
from pagebeam.page.chrome.textless import is_among_content
from pagebeam.page.kernels.builtins import append
from pagebeam.page.kernels.registry import helper, kernel
from pagebeam.page.kernels.rows import Buffer, IntMatrix, Ints, Rows, row
from pagebeam.page.scan.syntax import NEW_LINE, SPACE
from pagebeam.page.scan.tables import END, START, Block, Element, Token
from pagebeam.page.scan.traits import BLOCK_LEVEL, BOLD, CODE, HR, IMAGE, ITALIC, LINK, MUTED, STRUCK

# In place of a block: a line of images that stand between blocks, and a horizontal rule.
IMAGES, RULE = -1, -2
MOST_MARKS = 5  # that are open at once
MARK_SIZE = 3  # bytes

_STYLES = (LINK, BOLD, ITALIC, STRUCK)
_STARTS = tuple(map(ord, (inline.LINK, inline.BOLD, inline.ITALIC, inline.STRUCK)))
_ENDS = tuple(map(ord, (inline.LITERAL, inline.BOLD_END, inline.ITALIC_END, inline.STRUCK_END)))
_LITERAL, _CODE, _CODE_END = map(ord, (inline.LITERAL, inline.CODE, inline.CODE_END))


@row
class Style:
    """The marks that are in force in an element."""

    is_target: bool  # a link that Markdown can have
    is_left_out: bool  # an image that it cannot
    code: int  # the outermost element of inline code around it, or 0; its marks are always the innermost
    traits: int  # of all the marks
    innermost: int  # the element that set the last of them, or 0
    kind: int  # for such an element: its place in `_STYLES`,
    outer: int  # the one before it,
    depth: int  # and how many there are


@row
class Pen:
    """How far the writing has come."""

    size: int
    literals: int
    open: int  # the element of the innermost mark that is open in the output, or 0
    owed: int  # the white space that is due before the next text, or 0
    has_text: bool
    code: int  # the last element of inline code that was written, and the size after its mark
    code_end: int


@kernel
def write_lines(
    text: bytes,
    elements: Rows[Element],
    tokens: Rows[Token],
    blocks: Rows[Block],
    styles: Rows[Style],
    rules_apply: bool,
    pens: Rows[Pen],
    out: Buffer,
    lines: IntMatrix,
    literals: Ints,
) -> int:
    """Write the lines, each followed by a zero byte, and return their number. A block of code gives an empty one.

    `lines` gets each one's block and container, and `literals` the link or image that each `LITERAL` stands for.
    """
    _find_styles(elements, styles)
    pen, count, current = pens[0], 0, 0  # `current` is the block that is being written, or the next
    in_images = False
    for index, token in enumerate(tokens):
        element = elements[token.element]
        is_in_block = current < len(blocks) and blocks[current].start_token < index
        ends_block = is_in_block and blocks[current].end_token == index
        if ends_block or (in_images and element.traits & BLOCK_LEVEL and token.kind <= END):
            if in_images or blocks[current].in_content:
                if ends_block:
                    lines[count, 0], lines[count, 1] = current, blocks[current].container
                _close_marks(0, styles, pen, out, literals)
                out[pen.size] = 0
                pen.size, pen.owed, pen.has_text, count = pen.size + 1, 0, False, count + 1
            current, in_images, is_in_block = current + ends_block, False, False
        if element.within & MUTED or (is_in_block and (blocks[current].is_code or not blocks[current].in_content)):
            continue

        if token.kind == START and (element.traits & IMAGE or element.tag == HR):
            is_kept = is_in_block or is_among_content(element, tokens, blocks, rules_apply)
            if not is_kept or styles[token.element].is_left_out:
                continue
            if not (is_in_block or in_images):
                lines[count, 0], lines[count, 1] = RULE if element.tag == HR else IMAGES, element.container
                in_images = True
            if element.traits & IMAGE:
                _start_text(styles[token.element].innermost, styles, pen, out, literals)
                literals[pen.literals] = token.element
                pen.size, pen.literals = _append_mark(out, pen.size, _LITERAL), pen.literals + 1
                pen.owed = 0 if is_in_block else SPACE
        elif is_in_block:
            start, end = max(token.place, blocks[current].start), min(tokens[index + 1].place, blocks[current].end + 1)
            _write_text(text, start, end, styles[token.element], styles, pen, out, literals)
    return count


@helper
def _find_styles(elements: Rows[Element], styles: Rows[Style]) -> None:
    for index, element in enumerate(elements):
        own, outer = styles[index], styles[element.parent]
        own.traits, own.innermost = outer.traits, outer.innermost
        own.code = outer.code if outer.code or not element.traits & CODE else index
        for kind, trait in enumerate(_STYLES):
            is_allowed = own.is_target if trait == LINK else not element.within & CODE
            if element.traits & trait and not outer.traits & trait and is_allowed:
                own.traits, own.innermost, own.kind, own.outer = outer.traits | trait, index, kind, outer.innermost
                own.depth = styles[own.outer].depth + 1


@helper
def _write_text(
    text: bytes, start: int, end: int, style: Style, styles: Rows[Style], pen: Pen, out: Buffer, literals: Ints
) -> None:
    """Write a piece of the page's text. White space at its ends stays outside the marks."""
    while start < end and text[start] <= SPACE:
        pen.owed, start = NEW_LINE if text[start] == NEW_LINE or pen.owed == NEW_LINE else SPACE, start + 1
    stop = end
    while stop > start and text[stop - 1] <= SPACE:
        stop -= 1
    if start < stop:
        follows_code = 0 < pen.code_end == pen.size and pen.code == style.code and pen.open == style.innermost
        goes_on_in_code = follows_code and pen.owed != NEW_LINE
        pen.size -= MARK_SIZE * goes_on_in_code
        _start_text(style.innermost, styles, pen, out, literals)
        if style.code and not goes_on_in_code:
            pen.size = _append_mark(out, pen.size, _CODE)
        pen.size = append(out, pen.size, text, start, stop)
        if style.code:
            pen.code = style.code
            pen.size = pen.code_end = _append_mark(out, pen.size, _CODE_END)
        pen.owed = 0 if stop == end else NEW_LINE if text[end - 1] == NEW_LINE else SPACE


@helper
def _start_text(style: int, styles: Rows[Style], pen: Pen, out: Buffer, literals: Ints) -> None:
    """Close the marks that end here, write the white space that is due, and open the marks that begin."""
    shared = 0 if pen.owed == NEW_LINE else pen.open  # no mark goes over a line's end
    other = style
    while shared != other:
        if styles[shared].depth >= styles[other].depth:
            shared = styles[shared].outer
        else:
            other = styles[other].outer
    _close_marks(shared, styles, pen, out, literals)
    if pen.owed and pen.has_text:
        out[pen.size] = pen.owed
        pen.size += 1
    while pen.open != style:
        inner = style
        while styles[inner].outer != pen.open:
            inner = styles[inner].outer
        pen.size, pen.open = _append_mark(out, pen.size, _STARTS[styles[inner].kind]), inner
    pen.owed, pen.has_text = 0, True


@helper
def _close_marks(outer: int, styles: Rows[Style], pen: Pen, out: Buffer, literals: Ints) -> None:
    """Close the open marks inside an outer one."""
    while pen.open != outer:
        style = styles[pen.open]
        if _STYLES[style.kind] == LINK:
            literals[pen.literals] = pen.open
            pen.literals += 1
        pen.size, pen.open = _append_mark(out, pen.size, _ENDS[style.kind]), style.outer


@helper
def _append_mark(out: Buffer, size: int, mark: int) -> int:
    """Append a surrogate as UTF-8 would have it."""
    out[size], out[size + 1], out[size + 2] = 0xE0 | mark >> 12, 0x80 | mark >> 6 & 0x3F, 0x80 | mark & 0x3F
    return size + MARK_SIZE
