"""A rough run of HTML's tree construction that builds nothing, and counts the work that the real one would do."""

import re
from collections import Counter

from pagebeam.errors import LimitError
from pagebeam.html.lexbor import build_tree, depth_of, subtrees
from pagebeam.html.tags import FORMATTING, HEADINGS, LINE_LEVEL, PARAGRAPH_LEVEL, RAW_TEXT, VOID
from pagebeam.limits import MAX_DEPTH

MAX_ATTRIBUTES = 2048
MAX_REOPENED, REOPENED_FOR_TAG = 250_000, 2  # elements that no tag of their own stands for: in all, and more by tag
_MAX_COMPARED = 100_000_000  # pairs of attributes, as the parser looks for repeats among open formatting elements
_MAX_MOVED = 500_000_000  # bytes, as the parser gathers the stray text of a table in front of it

TOO_DEEP = f"elements are nested deeper than the limit of {MAX_DEPTH:,} levels"

ATTRIBUTE = rb"""[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?+"""
_ATTRIBUTES = re.compile(ATTRIBUTE)
_TOO_MANY_ATTRIBUTES = re.compile(rb"(?:%b){%d}" % (ATTRIBUTE, MAX_ATTRIBUTES + 1))
_TOKEN = re.compile(
    rb"""<(?: (/?)([a-zA-Z][^\s/>]*+) ((?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))*+) >?
        | !--(?:-?>|.*?(?:--!?>|\Z)) | [!/?][^>]*+>? )""",
    re.S | re.X,
)


def _bytes(*groups: frozenset[str] | str) -> frozenset[bytes]:
    return frozenset(name.encode() for g in groups for name in (g.split() if isinstance(g, str) else g))


_FORMATTING, _HEADINGS = _bytes(FORMATTING), _bytes(HEADINGS)
_UNSTACKED = _bytes(VOID, "form")  # forms do not nest, and the end of one closes nothing else
_RAW_TEXT_ENDS = {name: re.compile(rb"</%b[\s/>]|\Z" % name, re.I) for name in _bytes(RAW_TEXT)}
_BLOCKS = _bytes(PARAGRAPH_LEVEL, LINE_LEVEL)
_MARKERS = _bytes("td th caption object applet marquee template")  # formatting is not reopened inside these
_SCOPES = _MARKERS | _bytes("table")
_SPECIAL = _BLOCKS | _SCOPES | _bytes("button select")
_TABLE_FRAME = _bytes("table tbody thead tfoot tr")
_TABLE_PARTS = _TABLE_FRAME | _bytes("td th caption colgroup")

# The open elements that a start tag closes.
_CLOSES = {
    name: closed
    for names, closed in (
        ("li", [b"li"]),
        ("dd dt", [b"dd", b"dt"]),
        ("td th", [b"td", b"th", b"caption", b"colgroup"]),
        ("tr", [b"td", b"th", b"caption", b"colgroup", b"tr"]),
        ("tbody thead tfoot", [b"td", b"th", b"caption", b"colgroup", b"tr", b"tbody", b"thead", b"tfoot"]),
        ("option optgroup", [b"option"]),
        ("rt rp", [b"rt", b"rp"]),
        ("a", [b"a"]),
        ("nobr", [b"nobr"]),
        ("button", [b"button"]),
    )
    for name in _bytes(names)
}

_Formatting = tuple[bytes, bytes, int]  # name, attributes, and how many


def rehearse(markup: bytes, scripting: bool) -> None:
    """Raise `LimitError` if parsing this would take far longer than its size accounts for."""
    state = _OpenElements()
    deepest = MAX_DEPTH + 64
    place = tags = stray = moved = 0
    merged: set[bytes] = set()
    while token := _TOKEN.search(markup, place):
        if token.start() > place:
            if state.names and state.names[-1] in _TABLE_FRAME:
                if not markup[place : token.start()].isspace():
                    stray += token.start() - place
                    moved += stray
            elif state.waiting:
                state.reopen()
        place = token.end()
        closing, name, attributes = token.groups()
        if not name:
            continue
        name = name.lower()
        tags += 1
        if closing:
            state.end(name)
            continue
        if name in (b"html", b"body"):  # the attributes of each further one join the first's
            merged.update(_ATTRIBUTES.findall(attributes))
        elif name in _RAW_TEXT_ENDS and not state.foreign() and (scripting or name != b"noscript"):
            end = _RAW_TEXT_ENDS[name].search(markup, place)
            place = end.start() if end else place
        elif name == b"plaintext":
            place = len(markup)
        elif name != b"head":
            state.start(name, attributes)
            stray = 0 if name == b"table" else stray

        crowded = len(attributes) > 2 * MAX_ATTRIBUTES and _TOO_MANY_ATTRIBUTES.match(attributes)
        if crowded or len(merged) > MAX_ATTRIBUTES:
            raise LimitError(f"an element has more than the limit of {MAX_ATTRIBUTES:,} attributes")
        if state.reopened > MAX_REOPENED + REOPENED_FOR_TAG * tags or state.compared > _MAX_COMPARED:
            raise LimitError("too many formatting tags, such as <font> or <b>, are left open")
        if moved > _MAX_MOVED:
            raise LimitError("too much text stands in a table outside its cells")
        if len(state.names) > deepest:
            # This model is rough, so the parser itself has the last word on what has been read so far.
            if _last_depth(markup[:place], scripting) > MAX_DEPTH:
                raise LimitError(TOO_DEEP)
            deepest *= 2


def _last_depth(markup: bytes, scripting: bool) -> int:
    """How deep the parser puts an element that follows this markup."""
    tree = build_tree(markup + b"<link pagebeam-probe>", scripting=scripting)
    return next(
        (above + depth_of(probe) for part, above in subtrees(tree) for probe in part.css("[pagebeam-probe]")), 0
    )


class _OpenElements:
    """The stack of open elements, and the formatting elements that wait to be opened again."""

    def __init__(self) -> None:
        self.names: list[bytes] = []
        self.waiting: list[_Formatting] = []
        self.reopened = self.compared = 0
        self._places: dict[bytes, list[int]] = {}  # where on the stack each name is
        self._scopes, self._special = [-1], [-1]
        self._formatting: dict[int, _Formatting] = {}  # by place on the stack
        self._copies: Counter[_Formatting] = Counter()
        self._waiting_outside: list[list[_Formatting]] = []

    def foreign(self) -> bool:
        """Whether SVG or MathML is open, with no HTML block inside it."""
        return max(self._find(b"svg"), self._find(b"math")) > self._special[-1]

    def start(self, name: bytes, attributes: bytes) -> None:
        for closed in _CLOSES.get(name, ()):
            if self._places.get(closed):
                self._close_implied(closed)
        if name in _BLOCKS:
            if self._places.get(b"p"):
                self.end(b"p")
            if name in _HEADINGS and self.names and self.names[-1] in _HEADINGS:
                self._pop_to(len(self.names) - 1)
        elif self.waiting and name not in _TABLE_PARTS:
            if name == b"a":
                self.end(name)
            self.reopen()
        if name in _UNSTACKED or (attributes.endswith(b"/") and (name in (b"svg", b"math") or self.foreign())):
            return
        if name in _TABLE_PARTS and name != b"table" and self._scopes[-1] < 0:
            return
        if name in _FORMATTING:
            element = (name, attributes, attributes.count(b"=") or len(attributes.split()))
            self.compared += len(self._formatting) * element[2] ** 2
            if self._copies[element] < 3:  # the parser remembers no more than three that are alike
                self._copies[element] += 1
                self._formatting[len(self.names)] = element
        self._push(name)

    def end(self, name: bytes) -> None:
        if self.waiting and name in _FORMATTING:
            for index in range(len(self.waiting) - 1, -1, -1):
                if self.waiting[index][0] == name:
                    self._copies[self.waiting.pop(index)] -= 1
                    return
            self.reopened += len(self.waiting) // 16  # the search is work too
        place = self._find(name)
        if place < 0:
            return
        if name in _TABLE_PARTS:
            barrier = self._find(b"table")
        else:
            barrier = self._scopes[-1] if name in _SPECIAL or name in _FORMATTING else self._special[-1]
        if place >= barrier:
            if element := self._formatting.pop(place, None):
                self._copies[element] -= 1
            if name not in _FORMATTING or place > self._special[-1]:
                self._pop_to(place)
            else:  # blocks inside it stay open, so it leaves a gap
                self._places[name].pop()
                self.names[place] = b""

    def reopen(self) -> None:
        for element in self.waiting:
            self.reopened += 1 + element[2] // 2 + len(element[1]) // 256
            self._formatting[len(self.names)] = element
            self._push(element[0])
        self.waiting = []

    def _close_implied(self, name: bytes) -> None:
        if name in (b"rt", b"rp") and (self.names[-1] != name or self._find(b"ruby") < 0):
            return
        if name in (b"li", b"dd", b"dt"):  # an item closes the last one, unless another block has opened since
            inner = (self.names[place] for place in reversed(self._special) if place >= 0)
            if next((block for block in inner if block not in (b"div", b"p", b"address")), None) != name:
                return
        self.end(name)

    def _find(self, name: bytes) -> int:
        places = self._places.get(name)
        return places[-1] if places else -1

    def _push(self, name: bytes) -> None:
        place = len(self.names)
        self.names.append(name)
        self._places.setdefault(name, []).append(place)
        if name in _SPECIAL:
            self._special.append(place)
            if name in _SCOPES:
                self._scopes.append(place)
                if name in _MARKERS:
                    self._waiting_outside.append(self.waiting)
                    self.waiting = []

    def _pop_to(self, size: int) -> None:
        names = self.names
        while len(names) > size or (names and not names[-1]):
            if not (name := names.pop()):
                continue
            self._places[name].pop()
            if name in _SPECIAL:
                self._special.pop()
                if name in _SCOPES:
                    self._scopes.pop()
                    if name in _MARKERS:
                        self._copies.subtract(self.waiting)
                        self.waiting = self._waiting_outside.pop()
            elif element := self._formatting.pop(len(names), None):
                self.waiting.insert(0, element)
