"""One page's markup, read into tables of elements and blocks."""

import numpy as np

from pagebeam.errors import LimitError
from pagebeam.html.grid import WIDEST
from pagebeam.html.limits.parse_cost import TOO_DEEP
from pagebeam.html.limits.prescan import check_elements
from pagebeam.limits import MAX_BYTES
from pagebeam.page.kernels.rows import NONE, Rows, buffer, ints, unset_ints
from pagebeam.page.scan.attributes import value_of
from pagebeam.page.scan.blocks import place_elements, write_blocks
from pagebeam.page.scan.containers import CONTAINER, find_containers
from pagebeam.page.scan.display import decide_display
from pagebeam.page.scan.elements import read_elements
from pagebeam.page.scan.syntax import count_tags
from pagebeam.page.scan.tables import Attribute, Block, Container, Declaration, Element, Token
from pagebeam.page.scan.traits import NAMED_ICON
from pagebeam.page.scan.trim import NOTHING_MOVED, Moved


class Scan:
    """The tables of one page. `text` is all that a reader can see of it, and `words` has the keys of its names.

    `markup` is as lexbor writes it, and has a `<body>`. `scripting` is as the page was parsed, and `selected` says that
    the user's selectors have marked it. `moved` has the attributes that `trim` took out of it.

    >>> scan = Scan(b"<body><h1>Tides</h1>High <b>water</b></body>")
    >>> [(scan.text_of(block), block.level) for block in scan.blocks]
    [('Tides', 1), ('High water', 0)]
    """

    def __init__(
        self, markup: bytes, scripting: bool = True, selected: bool = False, moved: Moved = NOTHING_MOVED
    ) -> None:
        self._scripting, self._selected, self._moved = scripting, selected, moved
        start_tags, end_tags, own_attributes = count_tags(markup)
        check_elements(start_tags)
        self.elements = elements = Rows(Element, start_tags)
        self.tokens = tokens = Rows(Token, 3 * start_tags + end_tags + 1)
        moved_rows = len(moved.table) // 3
        self.attributes = attributes = Rows(Attribute, moved_rows + own_attributes + 1)
        attributes.array.view(np.int64)[: len(moved.table)] = moved.table
        self.markup = markup = moved.values + markup
        self.declarations, self.words = Rows(Declaration, start_tags), unset_ints(len(markup) // 2 + 1)
        tables = elements, tokens, attributes, self.declarations, self.words
        counts = read_elements(markup, len(moved.values), moved_rows, scripting, selected, *tables)
        if counts[0] == 0:  # raw text in the head ran to the page's end, so the body is empty
            counts = *read_elements(b"<body>", 0, 0, scripting, selected, *tables)[:2], counts[2], 0
        if counts[0] == NONE:
            raise LimitError(TOO_DEEP)
        if counts[3] > MAX_BYTES:
            raise LimitError(
                "tags are left open whose attributes, copied into each later block, pass the limit on size"
            )
        self.room = max(len(markup), counts[3]) + counts[0]  # bytes enough for one attribute of each element
        elements.truncate(counts[0])
        tokens.truncate(counts[1])
        self.declarations.truncate(counts[2])
        self.may_have_formula = decide_display(markup, elements, tokens, attributes)

        text = buffer(len(markup) + 1)
        traits = elements.array["traits"]
        texts = len(tokens) - 2 * len(elements) + int(np.count_nonzero(traits & NAMED_ICON))
        most_blocks = min(texts, 2 * len(elements))
        self.blocks = blocks = Rows(Block, most_blocks)
        size, count = write_blocks(markup, elements, tokens, attributes, text, blocks)
        blocks.truncate(count)
        self.text = text[:size].tobytes()
        place_elements(self.text, elements, tokens, blocks)

        self.containers = Rows(Container, int(np.count_nonzero(traits & CONTAINER)) + 1)
        find_containers(markup, elements, attributes, blocks, self.containers, ints(WIDEST))

    def followed_by(self, other: "Scan") -> tuple["Scan", int]:
        """Return a scan of this page's body and then an untrimmed page's, and where the latter's markup starts."""
        start, end = len(self._moved.values), self.tokens[len(self.tokens) - 1].start
        added = other.markup[other.tokens[0].end : other.tokens[len(other.tokens) - 1].start]
        markup = b"%b<div>%b</div>%b" % (self.markup[start:end], added, self.markup[end:])
        return Scan(markup, self._scripting, self._selected, self._moved), end

    def text_of(self, block: Block) -> str:
        """Return a block's text."""
        return self.text[block.start : block.end].decode()

    def texts(self) -> list[str]:
        """Return the text of each block."""
        ranges = zip(self.blocks.array["start"].tolist(), self.blocks.array["end"].tolist(), strict=True)
        return [self.text[start:end].decode() for start, end in ranges]

    def value(self, owner: Element | Declaration, name: int) -> str | None:
        """Return the value of the attribute with this key, or None."""
        start, end = value_of(self.attributes, owner.first_attribute, owner.end_attribute, name)
        return None if start == NONE else unescape(self.markup[start:end].decode())


def unescape(text: str) -> str:
    """Decode the only five references that lexbor writes."""
    if "&" not in text:
        return text
    text = text.replace("&quot;", '"').replace("&nbsp;", "\xa0").replace("&lt;", "<").replace("&gt;", ">")
    return text.replace("&amp;", "&")
