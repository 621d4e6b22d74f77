"""Reading lexbor's markup into elements, tokens, attributes and declarations.

In that markup every element but a void one has its end tag, and `<` starts a tag everywhere but in raw text and
comments. Nothing here trusts that: a crafted page can at worst be misread.
"""

from pagebeam.html.numbering import read_number
from pagebeam.limits import MAX_DEPTH
from pagebeam.page.kernels.builtins import find_byte
from pagebeam.page.kernels.registry import inlined, kernel
from pagebeam.page.kernels.rows import NONE, Ints, Rows
from pagebeam.page.scan.attributes import DROP, KEEP, MOVED, SHADOW_ROOT_MODE, read_flags, value_of
from pagebeam.page.scan.keys import is_letter, look_up
from pagebeam.page.scan.scripts import script_end
from pagebeam.page.scan.syntax import (
    GREATER,
    LESS,
    SLASH,
    byte_at,
    comment_end,
    find_end_tag,
    next_attribute,
    read_attribute,
    read_tag_name,
)
from pagebeam.page.scan.tables import END, RAW, START, TEXT, Attribute, Declaration, Element, Token
from pagebeam.page.scan.traits import (
    BODY,
    DECLARATION,
    NOSCRIPT,
    PREFORMATTED,
    RAW_TEXT,
    SCRIPT,
    SVG,
    TEMPLATE,
    TRAITS,
    UNSEEN,
    VOID,
)


@kernel
def read_elements(
    markup: bytes,
    position: int,
    moved: int,
    scripting: bool,
    selected: bool,
    elements: Rows[Element],
    tokens: Rows[Token],
    attributes: Rows[Attribute],
    declarations: Rows[Declaration],
    words: Ints,
) -> tuple[int, int, int, int]:
    """Fill the tables. Return the numbers of elements (NONE if they nest too deep), of tokens, of declarations, and of
    bytes in the elements' attributes.

    lexbor's markup starts at `position`, after the values of the first attributes, which `trim` has `moved` aside.
    `scripting` is as the page was parsed. `selected` says that the user's selectors have marked it.
    This hot loop is long and flat on purpose.
    """
    element_count = token_count = declaration_count = word_count = tag_count = attribute_bytes = 0
    attribute_count = moved
    current = NONE  # the innermost open element
    depth = 0  # counts unseen elements too
    unseen_from = inert_from = 0  # the depth of the outermost open unseen element, and template or drawing; else 0
    while position < len(markup):
        is_seen = current != NONE and not unseen_from
        start = position

        if markup[start] != LESS:
            position = find_byte(markup, LESS, start)
            if is_seen:
                _fill_token(tokens[token_count], TEXT, current, start, position, tag_count, element_count)
                token_count += 1
                elements[current].source_size += position - start
            continue

        if byte_at(markup, start + 1) == SLASH:
            tag, position = read_tag_name(markup, start + 2)
            position = find_byte(markup, GREATER, position) + 1
            if is_seen and tag == elements[current].tag:
                _fill_token(tokens[token_count], END, current, start, position, tag_count, element_count)
                _close(elements, current, token_count)
                current = elements[current].parent if current else NONE
                token_count, tag_count, depth = token_count + 1, tag_count + 1, depth - 1
            elif not is_seen and not look_up(TRAITS, tag) & VOID:
                unseen_from = 0 if depth == unseen_from else unseen_from
                inert_from = 0 if depth == inert_from else inert_from
                depth -= 1
            continue

        if not is_letter(byte_at(markup, start + 1)):
            position = comment_end(markup, start) if start + 1 < len(markup) else start + 1
            continue

        # A start tag, with its attributes and any raw text.
        tag, name_end = read_tag_name(markup, start + 1)
        traits = look_up(TRAITS, tag)
        if tag == NOSCRIPT and not scripting:
            traits = 0
        first_attribute = attribute_count
        has_attribute, position = next_attribute(markup, name_end)
        while has_attribute:
            found = attributes[attribute_count]
            found.name, found.start, found.end, position = read_attribute(markup, position)
            attribute_count = min(attribute_count + 1, len(attributes) - 1)  # only misread markup has more
            has_attribute, position = next_attribute(markup, position)
        end_attribute = attribute_count
        if end_attribute > first_attribute and attributes[first_attribute].name == MOVED:
            number = read_number(markup, attributes[first_attribute].start, attributes[first_attribute].end, moved)
            if number < moved and attributes[number].name == 0:
                attribute_count = first_attribute
                first_attribute, end_attribute = attributes[number].start, attributes[number].end
        content = position = min(position + 1, len(markup))
        if tag == TEMPLATE and value_of(attributes, first_attribute, end_attribute, SHADOW_ROOT_MODE)[0] != NONE:
            traits = 0  # a browser shows this one
        if traits & RAW_TEXT:
            position = script_end(markup, content) if tag == SCRIPT else find_end_tag(markup, content, tag)
        if depth >= MAX_DEPTH:
            return NONE, 0, 0, 0
        if not traits & VOID:
            depth += 1

        if traits & DECLARATION and not inert_from:
            declaration = declarations[declaration_count]
            declaration.tag, declaration.start, declaration.end = tag, content, position
            declaration.first_attribute, declaration.end_attribute = first_attribute, end_attribute
            declaration_count += 1
        if traits and not inert_from and (tag == TEMPLATE or tag == SVG):
            inert_from = depth
        is_body = tag == BODY and element_count == 0 and not unseen_from
        if traits & UNSEEN and not traits & VOID and not unseen_from:
            unseen_from = depth
        if traits & UNSEEN or not (is_seen or is_body):
            continue

        index = element_count
        element = elements[index]
        element.tag, element.traits, element.start_token = tag, traits, token_count
        element.first_attribute, element.end_attribute = first_attribute, end_attribute
        if end_attribute > first_attribute:
            attribute_bytes += attributes[end_attribute - 1].end - attributes[first_attribute].start
        element.first_word = element.end_word = word_count
        if not is_body:
            element.parent, element.depth, element.within = (
                current,
                elements[current].depth + 1,
                elements[current].within,
            )
        read_flags(markup, element, (start + 1, name_end), attributes, words)
        if not selected:  # a page cannot mark itself
            element.flags &= ~(KEEP | DROP)
        if is_body:  # its class describes the whole page, and if it is hidden it only waits for a script
            element.flags, element.id_flags = element.flags & (KEEP | DROP), 0
        element.within |= element.traits
        _fill_token(tokens[token_count], START, index, start, content, tag_count, index)
        element_count, token_count, word_count = index + 1, token_count + 1, element.end_word
        if traits & VOID:
            _fill_token(tokens[token_count], END, index, content, content, tag_count, element_count)
            _close(elements, index, token_count)
            token_count += 1
        else:
            current = index
        tag_count += 1
        if traits & RAW_TEXT and traits & PREFORMATTED:
            _fill_token(tokens[token_count], RAW, index, content, position, tag_count, element_count)
            token_count += 1

    while current != NONE:  # only misread markup leaves an element open
        _fill_token(tokens[token_count], END, current, len(markup), len(markup), tag_count, element_count)
        _close(elements, current, token_count)
        current, token_count = elements[current].parent if current else NONE, token_count + 1
    return element_count, token_count, declaration_count, attribute_bytes


@inlined
def _fill_token(token: Token, kind: int, element: int, start: int, end: int, tags: int, elements: int) -> None:
    token.kind, token.element, token.start, token.end = kind, element, start, end
    token.tags_before, token.elements_before = tags, elements


@inlined
def _close(elements: Rows[Element], index: int, end_token: int) -> None:
    """Finish an element, and pass what it holds on to its parent."""
    element = elements[index]
    element.end_token = end_token
    element.holds |= element.traits
    element.holds_flags |= element.flags
    if index:
        parent = elements[element.parent]
        parent.holds |= element.holds
        parent.holds_flags |= element.holds_flags
        parent.source_size += element.source_size
