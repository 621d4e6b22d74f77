"""The reader's view of a document: its visible text, in lines and paragraphs."""

from collections.abc import Mapping

from selectolax.lexbor import LexborNode

from pagebeam.html import tags
from pagebeam.html.document import Source, open
from pagebeam.html.lexbor import template_content
from pagebeam.html.numbering import NO_NUMBER
from pagebeam.html.structure import has_replacement, marked_script, number_items, place_cells
from pagebeam.html.visibility import stand_ins
from pagebeam.html.whitespace import SPACES, collapse

# The first three also give the number of newlines that stand around such an element.
_INLINE, _LINE, _PARAGRAPH, _ORDERED, _TABLE, _ITEM, _ROW, _CELL, _PRE = range(9)
_BREAK, _LINK, _IMAGE, _BUTTON, _SCRIPT, _STRUCK, _DROPPED, _TEXT = range(9, 17)

_KINDS = {
    **dict.fromkeys(tags.LINE_LEVEL, _LINE),
    **dict.fromkeys(tags.PARAGRAPH_LEVEL, _PARAGRAPH),
    **dict.fromkeys(tags.CELLS, _CELL),
    **dict.fromkeys(tags.PREFORMATTED, _PRE),
    **dict.fromkeys(tags.DROPPED, _DROPPED),
    "ol": _ORDERED,
    "table": _TABLE,
    **dict.fromkeys(("sup", "sub"), _SCRIPT),
    **dict.fromkeys(tags.STRUCK, _STRUCK),
    "button": _BUTTON,
    "li": _ITEM,
    "tr": _ROW,
    "br": _BREAK,
    "a": _LINK,
    "img": _IMAGE,
    "-text": _TEXT,
}
_KINDS_BY_ID = tags.by_id(_KINDS, _INLINE)


def text(
    src: Source,
    *,
    links: bool = False,
    images: bool = False,
    selector: str | None = None,
    encoding: str | None = None,
) -> str:
    r"""The text that a reader sees.

    `links` adds ` (href)` after each link, `images` writes `[image: alt]`, and `selector` keeps only what matches.

    >>> text("<h1>T</h1><p>See <a href=/docs>docs</a><ul><li>a<li>b</ul>", links=True)
    'T\n\nSee docs (/docs)\n\n- a\n- b'
    """
    roots = open(src, encoding=encoding).roots(selector)
    writer = _Writer(stand_ins(roots, chosen=selector is not None), links, images)
    for root in roots:
        if selector is None:
            writer.walk(root, alone=True)
        else:
            writer.write_chosen(root)
    return writer.finish()


def node_text(node: LexborNode) -> str:
    """The reader's view of one element, even a hidden or dropped one. An item comes without its bullet."""
    writer = _Writer(stand_ins([node], chosen=True))
    writer.write_chosen(node, bullet=False)
    return writer.finish()


def preformatted_text(node: LexborNode, hidden: Mapping[int, str]) -> str:
    """The text of a `<pre>`, with the stand-ins of the elements whose `mem_id` is in `hidden`."""
    writer = _Writer(hidden)
    writer.write_chosen(node)
    return writer.finish()


class _Writer:
    """Gathers inline text into a run, and writes the run as a line where a block starts or ends."""

    def __init__(self, hidden: Mapping[int, str], links: bool = False, images: bool = False) -> None:
        self.hidden, self.links, self.images = hidden, links, images
        self.out: list[str] = []
        self.run: list[str] = []
        self.gap = 0  # newlines owed before the next line
        self.bullet = ""
        self.numbers: dict[int, int] = {}  # of items, and the columns of cells of data, by `mem_id`
        self.row_start: int | None = None  # the length of `out` where the open row of data started
        self.column = self.written_column = 0  # of the open cell, and of the row's last text
        self.link_start = 0  # the length of `out` where the last link started
        self.pre = 0

    def finish(self) -> str:
        self.flush()
        return "".join(self.out)

    def write_chosen(self, root: LexborNode, bullet: bool = True) -> None:
        """Write an element that the caller asked for by name, on lines of its own."""
        name = root.tag
        self.flush()
        self.gap = max(self.gap, 1)
        if name in ("script", "style", "textarea") and root.mem_id not in self.hidden:
            self.pre += 1
            self.run.append(root.text().strip(SPACES))
            self.flush()
            self.pre -= 1
        elif name in ("select", "optgroup", "datalist"):
            for option in root.css("option"):
                self.write_chosen(option)
        elif (name in tags.DROPPED and root.mem_id not in self.hidden) or (name == "li" and not bullet):
            self.walk((template_content(root) if name == "template" else root).first_child)
        else:
            self.walk(root, alone=True)

    def walk(self, node: LexborNode | None, alone: bool = False) -> None:
        """Write a node and its later siblings, or that node `alone`. This hot loop is flat on purpose."""
        run, hidden, kind_of = self.run, self.hidden, _KINDS_BY_ID.get
        above: list[tuple[LexborNode, int]] = []
        while True:
            if node is None:
                if not above:
                    return
                node, kind = above.pop()
                if kind == _LINE and not run:  # most blocks only wrap others, and so have no line to end
                    self.gap = self.gap or 1
                elif kind:
                    self.leave(node, kind)
            else:
                found = kind_of(node.tag_id)
                kind = _KINDS.get(node.tag or "", _INLINE) if found is None else found
                if kind == _TEXT:
                    if run or not node.is_empty_text_node or self.pre:
                        run.append(node.text_content or "")
                elif hidden and node.mem_id in hidden:
                    run += filter(None, [hidden[node.mem_id]])
                elif kind == _SCRIPT and not self.pre and (marked := marked_script(node, "".join(run[-2:]))):
                    run.append(marked)
                elif kind != _DROPPED and not (kind == _BUTTON and self.pre):
                    if kind == _LINE and not run:
                        self.gap = self.gap or 1
                    elif kind == _LINK and not self.links:
                        kind = _INLINE
                    elif kind:
                        self.enter(node, kind)
                    above.append((node, kind))
                    node = node.first_child
                    continue
            if alone and not above:
                return
            node = node.next

    def enter(self, node: LexborNode, kind: int) -> None:
        if kind == _LINK:
            self.link_start = len(self.out)
        elif kind == _IMAGE:
            if self.images and (alt := collapse(node.attributes.get("alt") or "")):
                self.run.append(f"[image: {alt}]")
        elif kind >= _BUTTON:
            self.run += " " * (kind == _BUTTON)
        elif self.pre:
            self.pre += kind == _PRE
            if kind == _CELL:
                self.run.append(" | " if node.prev else "")
            elif kind == _BREAK or (self.run and not self.run[-1].endswith("\n")):
                self.run.append("\n")
        elif kind <= _TABLE:
            self.leave(node, kind)  # both ends of a line or a paragraph ask for the same gap
            if kind >= _ORDERED:
                self.numbers.update((number_items if kind == _ORDERED else place_cells)(node, self.hidden))
        else:
            if self.run:
                self.flush()
            if kind == _ITEM:
                number = self.numbers.get(node.mem_id, NO_NUMBER)
                self.gap, self.bullet = self.gap or 1, "- " if number == NO_NUMBER else f"{number}. "
            elif kind == _BREAK:
                self.gap = min(self.gap + 1, 2)
            elif kind == _ROW:
                self.gap, self.written_column = self.gap or 1, 0
                self.row_start = len(self.out) if node.mem_id in self.numbers else None
            elif kind == _CELL:
                self.column = self.numbers.get(node.mem_id, 0)
                self.gap = self.gap or 1
            else:
                self.gap, self.pre = 2, 1

    def leave(self, node: LexborNode, kind: int) -> None:
        if kind > _PRE:
            if kind == _LINK and (href := collapse(node.attributes.get("href") or "")):
                self.add_address(href)
            elif kind == _BUTTON or (kind == _STRUCK and not self.pre and has_replacement(node)):
                self.run.append(" ")
        elif self.pre:
            if kind == _PRE and self.pre == 1:
                self.flush()
                self.gap = 2
            elif kind != _CELL and self.run and not self.run[-1].endswith("\n"):
                self.run.append("\n")
            self.pre -= kind == _PRE
        else:
            if self.run:
                self.flush()
            if kind <= _TABLE:
                if self.row_start is None:
                    self.gap = max(self.gap, min(kind, _PARAGRAPH))
            elif kind == _ITEM:
                self.gap, self.bullet = self.gap or 1, ""
            elif kind == _ROW and self.row_start is not None:
                self.gap, self.row_start = 1 if len(self.out) > self.row_start else self.gap, None

    def add_address(self, href: str) -> None:
        """Put a link's address right after its text, which may have ended a block."""
        if self.run:
            words = self.run[-1].rstrip(SPACES)
            self.run[-1] = f"{words} ({href}){self.run[-1][len(words) :]}"
        elif len(self.out) > self.link_start:
            self.out.append(f" ({href})")
        else:
            self.run.append(f"({href})")

    def flush(self) -> None:
        line = "".join(self.run)
        self.run.clear()
        line = (line.rstrip("\n") if line.strip(SPACES) else "") if self.pre else collapse(line)
        if not line:
            return
        if self.row_start is None:
            self.out += ("\n" * self.gap if self.out else "", self.bullet + line)
        else:
            joint = " " if len(self.out) > self.row_start else "\n" * self.gap if self.out else ""
            self.out += (joint + "| " * (self.column - self.written_column), line)
            self.written_column = self.column
        self.gap, self.bullet = 0, ""
