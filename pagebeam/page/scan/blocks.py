"""Writing a page's text as a reader sees it, and cutting it into blocks.

The text is one run of UTF-8 for the whole page. A space stands between two blocks, and a line feed for a `<br>`.
"""

from pagebeam.page.kernels.builtins import append
from pagebeam.page.kernels.registry import helper, inlined, kernel
from pagebeam.page.kernels.rows import NONE, Buffer, Rows
from pagebeam.page.scan.attributes import CODE_LINE
from pagebeam.page.scan.display import icon_name
from pagebeam.page.scan.joints import mark_script, stand_apart
from pagebeam.page.scan.keys import look_up, table_of
from pagebeam.page.scan.syntax import NEW_LINE, SPACE
from pagebeam.page.scan.tables import END, RAW, START, TEXT, Attribute, Block, Element, Token
from pagebeam.page.scan.text import (
    append_collapsed,
    append_decoded,
    read_character,
    starts_with_space,
    without_no_breaks,
)
from pagebeam.page.scan.traits import (
    BLOCK_LEVEL,
    BR,
    BUTTON,
    CODE_TAG,
    H1,
    HEADING,
    LINK,
    MUTED,
    NAMED_ICON,
    ONE_BLOCK,
    PREFORMATTED,
    RAISED_OR_LOWERED,
)

# A block of only these is no block. They are looked up by their bytes in UTF-8.
_BLANKS = "\x85\xa0\u2028\u2029\u202f\u205f\u2060\u2800\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x2010)))
_SIZE_OF_BLANK = table_of({int.from_bytes(blank.encode()): len(blank.encode()) for blank in _BLANKS})
_FIRST_OF_TWO = 0xC0


@kernel
def write_blocks(
    markup: bytes,
    elements: Rows[Element],
    tokens: Rows[Token],
    attributes: Rows[Attribute],
    text: Buffer,
    blocks: Rows[Block],
) -> tuple[int, int]:
    """Write the text, give each token its place in it, and fill the blocks. Return the text's size and their number.

    This hot loop is long and flat on purpose.
    """
    text[0] = SPACE
    size = space_end = 1  # `space_end` is the size after the last white space that collapses
    break_end = NONE  # and this is the size after the last `<br>`
    count, boundary, block_start, text_token = 0, 0, 1, NONE  # the last three are of the block that is being written
    closed = opened = 0  # since the last text: the outermost element that ended, and the first that started after it
    for index, token in enumerate(tokens):
        token.place = size
        element = elements[token.element]
        around = elements[element.parent].within
        if element.within & MUTED:
            is_outermost_block = element.traits & BLOCK_LEVEL != 0 and not around & (MUTED | PREFORMATTED)
            if token.kind >= TEXT or not is_outermost_block:  # such a block leaves a space, as `trim` expects
                continue

        if token.kind >= TEXT or (token.kind == START and element.traits & NAMED_ICON):
            start, end = icon_name(element, attributes) if token.kind == START else (token.start, token.end)
            if token.kind == RAW:
                size = append(text, size, markup, start, end)
            elif element.within & PREFORMATTED:
                size = append_decoded(text, size, markup, start, end)
            else:
                if size != space_end and starts_with_space(markup, start, end):
                    size = token.place = without_no_breaks(text, space_end, size)
                elif size != space_end and (closed or opened):
                    right = read_character(markup, start)[0] if markup[start] >= _FIRST_OF_TWO else markup[start] + 0
                    neighbours = text[size - 1] + 0, right
                    if stand_apart(elements[closed], elements[opened], closed > 0, opened > 0, *neighbours):
                        text[size] = SPACE
                        size = space_end = size + 1
                size, space_end = append_collapsed(text, size, space_end, markup, start, end)
            closed = opened = 0
            if text_token == NONE and size > block_start:
                text_token = index
        elif around & PREFORMATTED:
            is_at_line_start = text[size - 1] == NEW_LINE or size == block_start
            if _ends_line_of_code(elements, tokens, index, is_at_line_start):
                text[size] = NEW_LINE
                size += 1
        elif element.traits & BLOCK_LEVEL or element.tag == BR or element.tag == BUTTON:
            if size != space_end:
                token.place = without_no_breaks(text, space_end, size)
                text[token.place] = SPACE
                size = space_end = token.place + 1
            is_boundary = element.traits & (BLOCK_LEVEL | MUTED) == BLOCK_LEVEL
            if element.tag == BR and token.kind == START and not around & ONE_BLOCK:
                is_boundary = is_boundary or size == break_end  # two breaks in a row
                text[size - 1], break_end = NEW_LINE, size
            if is_boundary and not around & ONE_BLOCK:
                if text_token != NONE:
                    block = blocks[count]
                    block.start, block.end = block_start, size - 1
                    block.start_token, block.end_token, block.text_token = boundary, index, text_token
                    block.is_code = token.kind == END and element.traits & PREFORMATTED != 0
                    count += _finish_block(block, text)
                boundary, block_start, text_token = index, size, NONE
        elif token.kind == START:
            opened = opened if opened else token.element
        elif element.source_size:
            closed, opened = token.element, 0
            if element.traits & RAISED_OR_LOWERED and element.start_token > boundary:
                ended_in_space, marked_size = size == space_end, mark_script(text, block_start, size, element, tokens)
                size, space_end = marked_size, marked_size if ended_in_space else min(space_end, block_start)
        elif opened == token.element:
            opened = 0
    return size, count


@helper
def _ends_line_of_code(elements: Rows[Element], tokens: Rows[Token], index: int, is_at_line_start: bool) -> bool:
    """Return whether a tag inside code ends a line. Highlighters wrap each line, even an empty one, in an element."""
    token, before = tokens[index], tokens[index - 1]
    element = elements[token.element]
    if element.tag == BR:
        return token.kind == START
    if element.traits & BLOCK_LEVEL:
        return not is_at_line_start or (token.kind == END and element.start_token == index - 1)
    follows_like = token.kind == START and before.kind == END and elements[before.element].tag == element.tag
    return follows_like and not is_at_line_start and (element.tag == CODE_TAG or element.flags & CODE_LINE != 0)


@helper
def _finish_block(block: Block, text: Buffer) -> int:
    """Trim a block of code, and return 1 if the block shows anything, else 0."""
    if block.is_code:
        while block.end > block.start and text[block.end - 1] <= SPACE:
            block.end -= 1
        while block.start < block.end and text[block.start] == NEW_LINE:
            block.start += 1
    block.size = block.end - block.start
    position = block.start
    while position < block.end:
        size = look_up(_SIZE_OF_BLANK, read_character(text, position)[0]) if text[position] >= _FIRST_OF_TWO else 1
        if text[position] > SPACE and size <= 1:
            return 1
        position += size
    return 0


@kernel
def place_elements(text: bytes, elements: Rows[Element], tokens: Rows[Token], blocks: Rows[Block]) -> None:
    """Give each element its text and its blocks, and each block its elements, its level and its bytes in links."""
    place = len(text)
    for index in range(len(tokens) - 1, -1, -1):  # where the text shrank, tokens had places past its end
        place = tokens[index].place = min(place, tokens[index].place)

    begun = 0  # the blocks whose text has begun
    for index, token in enumerate(tokens):
        element = elements[token.element]
        if begun < len(blocks) and blocks[begun].text_token == index:
            blocks[begun].element = token.element
            begun += 1
        if token.kind == START:
            element.first_block = begun
            element.text_start = token.place + (token.place < len(text) and text[token.place] <= SPACE)
        elif token.kind == END:
            goes_on = begun > 0 and blocks[begun - 1].end > token.place
            element.end_block = max(begun - goes_on, element.first_block)
            element.text_end = max(token.place - (text[token.place - 1] <= SPACE), element.text_start)
        in_link = (elements[element.parent] if token.kind == END else element).within & LINK != 0
        if in_link and begun > 0 and index < blocks[begun - 1].end_token:
            blocks[begun - 1].linked += tokens[index + 1].place - token.place

    for index, block in enumerate(blocks):
        block.linked = min(block.linked, block.size)
        block.prose = block.size - block.linked
        block.holder = block.element
        while block.holder and not elements[block.holder].first_block <= index < elements[block.holder].end_block:
            block.holder = elements[block.holder].parent
    for element in elements:
        if element.traits & HEADING and element.end_block > element.first_block:
            block = blocks[element.first_block]
            block.level = 0 if block.is_code else heading_level(element)


@inlined
def heading_level(heading: Element) -> int:
    """Return the digit in a heading's tag. Keys of names that differ in their last byte differ by as much."""
    return heading.tag - H1 + 1
