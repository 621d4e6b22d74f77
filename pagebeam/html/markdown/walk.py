"""HTML to Markdown."""

from collections.abc import Iterable, Mapping
from typing import Literal

from selectolax.lexbor import LexborAttributes, LexborNode

from pagebeam.html import tags
from pagebeam.html.document import Source, open
from pagebeam.html.markdown import inline as marks
from pagebeam.html.markdown.containers import BLANK_LINE, BREAK, Blocks
from pagebeam.html.markdown.inline import clean_url, destination, escape_start, finish_line, heading_line, image
from pagebeam.html.markdown.pipe_table import PipeTable
from pagebeam.html.numbering import NO_NUMBER
from pagebeam.html.structure import marked_script, number_items, place_cells
from pagebeam.html.text import node_text, preformatted_text
from pagebeam.html.visibility import stand_ins
from pagebeam.html.whitespace import SPACES, collapse

Dialect = Literal["gfm", "viewer"]

_INLINE, _BOLD, _ITALIC, _STRUCK, _LINK, _CODE, _IMAGE, _BUTTON, _SCRIPT, _DROPPED, _TEXT = range(11)
_LINE, _BREAK, _PARAGRAPH, _HEADING, _LIST, _ITEM, _QUOTE, _PRE, _RULE, _TABLE, _ROW, _CELL = range(11, 23)

_KINDS = {
    **dict.fromkeys(tags.LINE_LEVEL, _LINE),
    **dict.fromkeys(tags.PARAGRAPH_LEVEL, _PARAGRAPH),
    **dict.fromkeys(tags.HEADINGS, _HEADING),
    **dict.fromkeys(tags.LISTS, _LIST),
    **dict.fromkeys(tags.PREFORMATTED, _PRE),
    **dict.fromkeys(tags.CELLS, _CELL),
    **dict.fromkeys(tags.BOLD, _BOLD),
    **dict.fromkeys(tags.ITALIC, _ITALIC),
    **dict.fromkeys(tags.CODE, _CODE),
    **dict.fromkeys(tags.DROPPED, _DROPPED),
    **dict.fromkeys(tags.STRUCK, _STRUCK),
    **dict.fromkeys(("sup", "sub"), _SCRIPT),
    "button": _BUTTON,
    "a": _LINK,
    "img": _IMAGE,
    "br": _BREAK,
    "li": _ITEM,
    "blockquote": _QUOTE,
    "hr": _RULE,
    "table": _TABLE,
    "tr": _ROW,
    "-text": _TEXT,
}
_KINDS_BY_ID = tags.by_id(_KINDS, _INLINE)
_MARKS = {
    _BOLD: (marks.BOLD, marks.BOLD_END),
    _ITALIC: (marks.ITALIC, marks.ITALIC_END),
    _STRUCK: (marks.STRUCK, marks.STRUCK_END),
}


def to_markdown(
    src: Source,
    *,
    dialect: Dialect = "gfm",
    selector: str | None = None,
    encoding: str | None = None,
    fragment: bool = False,
) -> str:
    r"""The document as Markdown. The `viewer` dialect has three heading levels, flat lists and bold for italics.

    >>> to_markdown("<h2>T</h2><p>a <i>*b*</i></p><ul><li>one</ul>")
    '## T\n\na *\\*b\\**\n\n- one'
    """
    roots = open(src, encoding=encoding, fragment=fragment).roots(selector)
    chosen = selector is not None
    return _Renderer(dialect, stand_ins(roots, chosen=chosen)).render(roots, apart=chosen)


class _Renderer:
    """Gathers text and marks into a run, and hands the run on as a line where a block starts or ends."""

    def __init__(self, dialect: Dialect, hidden: Mapping[int, str]) -> None:
        if dialect not in ("gfm", "viewer"):
            raise ValueError(f"dialect must be 'gfm' or 'viewer', not {dialect!r}")
        self.viewer, self.hidden = dialect == "viewer", hidden
        self.blocks = Blocks(flat=self.viewer)
        self.run: list[str] = []
        self.literals: list[str] = []
        self.space = False  # whether white space has come since the last text
        self.marks: list[tuple[str, str]] = []  # the start and end of each mark that is in force
        self.marked = 0  # how many of them the run has opened; the others wait for text
        self.href = ""
        self.code = self.heading = 0
        self.numbers: dict[int, int] = {}  # of items, and the columns of cells of data, by `mem_id`
        self.table: PipeTable | None = None
        self.in_cell = False

    def render(self, roots: Iterable[LexborNode], apart: bool) -> str:
        for root in roots:
            if apart and root.tag in tags.DROPPED:
                self.add_text(node_text(root))
            else:
                self.walk(root)
            if apart:
                self.end_line(BLANK_LINE)
        self.end_line(BLANK_LINE)
        return "".join(self.blocks.out)

    def walk(self, root: LexborNode) -> None:
        """This hot loop is flat on purpose. Most blocks only wrap others, and so have no line to end."""
        run, blocks, hidden, kind_of = self.run, self.blocks, self.hidden, _KINDS_BY_ID.get
        above: list[tuple[LexborNode, int]] = []
        node: LexborNode | None = root
        while True:
            if node is None:
                node, kind = above.pop()
                if kind == _LINE and not run:
                    blocks.gap = BLANK_LINE
                elif kind >= _LINE:
                    self.leave_block(node, kind)
                elif kind:
                    self.leave_inline(kind)
            else:
                found = kind_of(node.tag_id)
                kind = _KINDS.get(node.tag or "", _INLINE) if found is None else found
                if kind == _TEXT:
                    if node.is_empty_text_node:
                        self.space = True
                    else:
                        self.add_text(node.text_content or "")
                elif hidden and node.mem_id in hidden:
                    self.add_text(hidden[node.mem_id])
                elif kind == _SCRIPT and (marked := marked_script(node, " " if self.space else "".join(run[-3:]))):
                    self.add_script(node, marked)
                elif kind != _DROPPED:
                    if kind == _LINE and not run:
                        blocks.gap = BLANK_LINE
                    elif kind >= _LINE:
                        kind = self.enter_block(node, kind)
                    elif kind:
                        kind = self.enter_inline(node, kind)
                    above.append((node, kind))
                    node = None if kind == _PRE else node.first_child
                    continue
            if not above:
                return
            node = node.next

    def add_text(self, text: str) -> None:
        text = text.replace("\ufeff", "")  # a parser skips it at the start, and would then read the rest as a block
        if words := collapse(text):
            self.space = self.space or text[0] in SPACES
            # Code that holds `]:` could turn the link around it into a definition.
            if self.code and not (self.href and "]:" in words):
                if self.run and self.run[-1] == marks.CODE_END and self.marked == len(self.marks) and self.code > 1:
                    self.run.pop()
                    self.add(words)
                else:
                    self.add(marks.CODE + words)
                self.run.append(marks.CODE_END)
                self.code = 2
            else:
                self.add(words)
            self.space = text[-1] in SPACES
        elif text:
            self.space = True

    def add_script(self, script: LexborNode, marked: str) -> None:
        """Add a superscript with its marks. That of a note stays a link."""
        link = script.css_first("a[href]")
        kind = _INLINE if link is None else self.enter_inline(link, _LINK)
        self.add_text(marked)
        if kind:
            self.leave_inline(kind)

    def add(self, piece: str) -> None:
        if self.space and self.run:
            self.run.append(" ")
        if self.marked < len(self.marks):
            for start, _ in self.marks[self.marked :]:
                self.run.append(start)
            self.marked = len(self.marks)
        self.run.append(piece)
        self.space = False

    def enter_inline(self, node: LexborNode, kind: int) -> int:
        """Put a mark in force, and return the kind to leave; `_INLINE` if there is nothing to undo."""
        if kind == _LINK:
            if self.href or not (href := _address(node.attrs.get("href"))):
                return _INLINE
            self.href = href
            self.marks.append((marks.LINK, marks.LITERAL))
        elif kind == _IMAGE:
            self.add_image(node.attrs)
            return _INLINE
        elif kind == _BUTTON:
            self.space = True
        elif self.code or kind == _SCRIPT:
            return _INLINE
        elif kind == _CODE:
            self.code = 1
        else:
            mark = _MARKS[_BOLD if kind == _ITALIC and self.viewer else kind]
            if mark in self.marks:
                return _INLINE
            self.marks.append(mark)
        return kind

    def add_image(self, attributes: LexborAttributes) -> None:
        alt = collapse(attributes.get("alt") or "")
        if src := _address(attributes.get("src")) or _address(attributes.get("data-src")):
            self.add(marks.LITERAL)
            self.literals.append(image(alt, src))
        elif alt:
            self.add(alt)

    def leave_inline(self, kind: int) -> None:
        if kind == _CODE:
            self.code = 0
            return
        if kind == _BUTTON:
            self.space = True
            return
        self.close_marks(len(self.marks) - 1)
        self.marks.pop()
        if kind == _LINK:
            self.href = ""

    def close_marks(self, keep: int) -> None:
        while self.marked > keep:
            self.marked -= 1
            self.run.append(end := self.marks[self.marked][1])
            if end == marks.LITERAL:
                self.literals.append(f"]({self.href})")

    def take_line(self) -> str:
        if self.marked:
            self.close_marks(0)
        line = "".join(self.run)
        line = "" if line.isspace() else finish_line(line, self.literals)
        self.run.clear()
        self.literals.clear()
        return line

    def end_line(self, gap: int) -> None:
        if self.run and (line := self.take_line()):
            if self.heading:
                line, self.heading, gap = heading_line(self.heading, line), 0, BLANK_LINE
            else:
                line = escape_start(line)
            self.blocks.write(line)
        self.blocks.gap = BLANK_LINE if self.blocks.gap else gap  # two breaks in a row end the paragraph

    def enter_block(self, node: LexborNode, kind: int) -> int:
        """Start a block, and return the kind to leave. A cell or a heading has one line, so blocks there are spaces."""
        if self.in_cell or (self.heading and kind <= _BREAK):
            self.space = True
            return _LINE
        if self.run or kind == _BREAK:
            self.end_line(BREAK if kind == _BREAK else BLANK_LINE)
        else:
            self.blocks.gap = BLANK_LINE
        if kind <= _PARAGRAPH:
            return _INLINE if kind == _BREAK else kind
        if kind == _ITEM:
            self.blocks.start_item(self.numbers.get(node.mem_id, NO_NUMBER))
        elif kind == _LIST:
            self.blocks.start_list()
            if node.tag == "ol":
                self.numbers.update(number_items(node, self.hidden))
        elif kind == _HEADING:
            self.heading = min(int((node.tag or "")[1]), 3 if self.viewer else 6)
        elif kind == _QUOTE:
            self.blocks.start_quote()
        elif kind == _PRE:
            self.write_code(node)
        elif kind == _RULE:
            self.write_rule()
        elif kind == _TABLE:
            self.numbers.update(place_cells(node, self.hidden))
        elif node.mem_id not in self.numbers:
            self.end_table()
            return _PARAGRAPH
        elif kind == _ROW:
            self.table = self.table or PipeTable()
            self.table.add_row()
        else:
            self.in_cell = True
        return kind

    def leave_block(self, node: LexborNode, kind: int) -> None:
        if kind == _LINE and (self.in_cell or self.heading):
            self.space = True
        elif kind == _CELL and self.table:
            self.table.add(self.numbers[node.mem_id], self.take_line())
            if self.table.is_at_header:
                self.table.align(self.numbers[node.mem_id], node.attrs.get("align") or node.attrs.get("style"))
            self.in_cell = False
        else:
            self.end_line(BLANK_LINE)
            if kind in (_ITEM, _QUOTE):
                self.blocks.end_container()
            elif kind == _LIST:
                self.blocks.end_list()
            elif kind == _HEADING:
                self.heading = 0
            elif kind == _TABLE:
                self.end_table()

    def end_table(self) -> None:
        if self.table and (lines := self.table.lines()):
            self.blocks.write(*lines)
            self.blocks.gap = BLANK_LINE
        self.table = None

    def write_code(self, pre: LexborNode) -> None:
        if code := preformatted_text(pre, self.hidden):
            around = (pre.css_first("code"), pre, pre.parent, pre.parent and pre.parent.parent)
            self.blocks.write_code(code, [node.attributes.get("class") or "" for node in around if node])

    def write_rule(self) -> None:
        if not self.blocks.at_item_start():
            self.blocks.write("---")
            self.blocks.gap = BLANK_LINE


def _address(url: str | None) -> str | None:
    return destination(clean_url(url or ""))
