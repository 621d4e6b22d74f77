"""The elements of a batch of pages, as arrays in document order."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from pagebeam.html import tags
from pagebeam.html.whitespace import collapse
from pagebeam.page.layout.arrays import END
from pagebeam.page.layout.keys import PADDING, KeyTable, key_of, load, through_first_non_letter
from pagebeam.page.layout.markup import VOID
from pagebeam.page.layout.ranges import Bytes, Ints, Mask, Nesting, covered, cut, heads, running, where

_INLINE = tags.BOLD | tags.ITALIC | tags.CODE | {"a", "span", "time", "font", "small", "label", "button", "picture"}
TAG_NAMES = ("", *sorted(tags.PARAGRAPH_LEVEL | tags.LINE_LEVEL | tags.CELLS | _INLINE | VOID))
KEEP_ATTRIBUTE, DROP_ATTRIBUTE = "pbkeep", "pbdrop"
ATTRIBUTE_NAMES = (
    *("", "class", "id", "role", "itemprop", "style", "hidden", "href", "rel", "alt", "name", "start"),
    *("datetime", "content", "itemtype"),
    *("value", "reversed", "colspan", "rowspan", KEEP_ATTRIBUTE, DROP_ATTRIBUTE),
)

_TAGS = KeyTable(
    {
        key_of((name if name[-1].isdigit() else name + stop).encode()): code
        for code, name in enumerate(TAG_NAMES)
        for stop in " >"
        if name
    }
)
# An attribute's name is read backwards from its `=`.
_ATTRIBUTES = KeyTable({key_of(f" {name}"[::-1].encode()): code for code, name in enumerate(ATTRIBUTE_NAMES) if name})
_TAG = re.compile(rb"<[^>]*>")
_RARE_REFERENCE = re.compile("&[^a]")
_CACHED = 1 << 17  # bytes that stay in the CPU's cache, with the masks made of them
_OPEN, _CLOSE, _QUOTE, _EQUALS, _SLASH = b'<>"=/'


@cache
def _tag_mask(names: frozenset[str]) -> Mask:
    return np.array([name in names for name in TAG_NAMES])


class Attribute(NamedTuple):
    """The elements that have an attribute, and where its value stands in the markup."""

    owners: Ints
    starts: Ints
    ends: Ints

    def only(self, chosen: Mask | Ints) -> "Attribute":
        return Attribute(self.owners[chosen], self.starts[chosen], self.ends[chosen])


class Elements:
    """Element `i` runs from tag `opens[i]` to tag `closes[i]`; tag `t` is `data[tag_starts[t]:tag_ends[t]]`.

    `roots` has each page's `<body>`, and then the number of elements. `codes` index `TAG_NAMES`.
    """

    def __init__(self, pages: Sequence[bytes]) -> None:
        self.markup = b"".join((PADDING, *pages, PADDING))
        self.data: Bytes = np.frombuffer(self.markup, np.uint8)
        marks, kinds, after_equals = map(np.concatenate, zip(*_find_marks(self.data), strict=True))
        begins, ends = _pair_brackets(kinds)
        self.tag_starts, self.tag_ends = marks.take(begins), marks.take(ends) + 1

        after_bracket = load(self.data, self.tag_starts + 1)
        is_start = after_bracket.astype(np.uint8) != _SLASH
        self.opens = where(is_start)
        self.codes = _TAGS[through_first_non_letter(after_bracket.take(self.opens))]
        self._match_tags(is_start)
        self.roots = np.append(where(self.depths == 0), len(self.opens))
        self.page_of = np.arange(len(pages)).repeat(np.diff(self.roots))
        self._find_attributes(marks, after_equals & (kinds == _QUOTE), begins.take(self.opens), ends.take(self.opens))

    def _match_tags(self, is_start: Mask) -> None:
        steps = is_start * 2 - 1
        steps[self.opens[self.named(VOID)]] = 0
        levels = steps.cumsum() - (steps > 0)
        self.depths = levels[self.opens]
        # Among the tags of one level, start and end tags take turns.
        paired = where(steps != 0)
        levels = levels[paired]
        by_level = paired[levels.astype(np.min_scalar_type(levels.max())).argsort(kind="stable")]
        partners = np.arange(len(steps))
        partners[by_level[::2]] = by_level[1::2]
        self.closes = partners[self.opens]

    def _find_attributes(self, marks: Ints, may_open: Mask, begins: Ints, ends: Ints) -> None:
        # A value that ends in `=` makes its closing quote look like an opening one: in a run of such, take every other.
        seconds = where(may_open[1:] & may_open[:-1]) + 1
        order = np.arange(len(seconds))
        may_open[seconds[(order - np.maximum.accumulate(order * heads(seconds - order))) & 1 == 0]] = False
        quotes = where(may_open)
        codes = _ATTRIBUTES[through_first_non_letter(load(self.data, marks.take(quotes) - 9).byteswap())]
        owners = np.arange(len(begins), dtype=np.int32).repeat(np.diff(begins, append=len(marks))).take(quotes)
        known = where((codes > 0) & (quotes < ends.take(owners)))
        codes = codes.take(known).astype(np.uint8)
        known = known.take(codes.argsort(kind="stable"))
        self._attribute_bounds = running(np.bincount(codes, minlength=len(ATTRIBUTE_NAMES))).tolist()
        quotes = quotes.take(known)
        self._attributes = Attribute(owners.take(known).astype(np.intp), marks.take(quotes) + 1, marks.take(quotes + 1))

    def named(self, names: Iterable[str]) -> Mask:
        """Which elements have one of these tags."""
        return _tag_mask(frozenset(names)).take(self.codes)

    def attribute(self, name: str) -> Attribute:
        """All attributes of one of the `ATTRIBUTE_NAMES`."""
        code = ATTRIBUTE_NAMES.index(name)
        start, end = self._attribute_bounds[code : code + 2]
        return Attribute(*(column[start:end] for column in self._attributes))

    def values(self, attribute: Attribute) -> list[str]:
        """The text of attribute values."""
        return unescape(self.raw_values(attribute)[0].decode()).split(END)[:-1] if len(attribute.owners) else []

    def raw_values(self, attribute: Attribute) -> tuple[bytes, Ints]:
        """Attribute values as written, each followed by `END`; and where each starts and the last ends."""
        run, offsets = cut(self.data, attribute.starts, attribute.ends + 1)
        return run.tobytes().replace(b'"', END.encode()), offsets

    def matching(self, attribute: Attribute, pattern: re.Pattern[bytes]) -> Attribute:
        """Those of the attributes whose value, as written and in lower case, holds a match."""
        run, offsets = self.raw_values(attribute)
        found = offsets.searchsorted([match.start() for match in pattern.finditer(run.lower())], "right") - 1
        return attribute.only(found[heads(found)])

    def value_map(self, name: str, chosen: Mask) -> dict[int, str]:
        """The value of an attribute on each of the chosen elements that has it."""
        attribute = self.attribute(name)
        attribute = attribute.only(chosen[attribute.owners])
        return dict(zip(attribute.owners.tolist(), self.values(attribute), strict=True))

    def written_text(self, element: int) -> str:
        """All the text in an element, seen or not, on one line."""
        start, end = self.tag_ends[self.opens[element]], self.tag_ends[self.closes[element]]
        return collapse(unescape(_TAG.sub(b"", self.markup[start:end]).decode()))

    def inside(self, chosen: Ints) -> Mask:
        """For each tag, whether the text after it lies in one of the chosen elements."""
        return covered(self.opens[chosen], self.closes[chosen], len(self.tag_starts))

    def holds(self, chosen: Ints, others: Ints) -> Mask:
        """Which of the chosen elements are, or hold, one of the others."""
        opens = self.opens[others]
        return opens.searchsorted(self.closes[chosen], "right") > opens.searchsorted(self.opens[chosen])

    def nesting(self, chosen: Ints) -> Nesting:
        """The chosen elements as ranges of tags."""
        return Nesting(self.opens[chosen], self.closes[chosen])


def unescape(text: str) -> str:
    """Undo the only five references that lexbor writes."""
    if "&" not in text:
        return text
    if _RARE_REFERENCE.search(text):
        text = text.replace("&quot;", '"').replace("&nbsp;", "\xa0").replace("&lt;", "<").replace("&gt;", ">")
    return text.replace("&amp;", "&")


def _find_marks(data: Bytes) -> Iterator[tuple[Ints, Bytes, Mask]]:
    """For one stretch after another: where each `<`, `>` and `"` stands, which it is, and whether it follows `=`."""
    for start in range(1, len(data), _CACHED):
        part = data[start : start + _CACHED]
        marks = where(((part | 2) == _CLOSE) | (part == _QUOTE))
        yield marks + start, part.take(marks), data[start - 1 :].take(marks) == _EQUALS


def _pair_brackets(kinds: Bytes) -> tuple[Ints, Ints]:
    """The marks that begin and end tags. A broken name can hold `<`, but nothing but a tag's end is `>`."""
    begins, ends = where(kinds == _OPEN), where(kinds == _CLOSE)
    if len(begins) > len(ends):
        brackets = kinds.compress(kinds != _QUOTE)
        begins = begins.compress(heads(brackets).compress(brackets == _OPEN))
    return begins, ends
