"""The limits on one document, and quick signs of markup that would stall the parser.

lexbor cannot be interrupted, so such markup has to be found before the parse. The signs here only nominate a page, and
cost an ordinary one a few percent of its parse. `parse_cost` then decides.
"""

import re
from collections.abc import Iterable
from functools import cache
from itertools import islice
from string import ascii_letters, digits
from typing import TYPE_CHECKING

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pagebeam.errors import LimitError
from pagebeam.html.lexbor import depth_of, subtrees, template_content, top_level
from pagebeam.html.limits.parse_cost import (
    ATTRIBUTE,
    MAX_ATTRIBUTES,
    MAX_REOPENED,
    REOPENED_FOR_TAG,
    TOO_DEEP,
    rehearse,
)
from pagebeam.html.tags import FORMATTING
from pagebeam.html.whitespace import SPACES
from pagebeam.limits import MAX_BYTES, MAX_DEPTH, MAX_ELEMENTS

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_HARMLESS_BYTES, _HARMLESS_TAGS = 4096, 256
_ROW, _SAMPLED = 1024, 8  # the first eighth of each KiB is the sample
FEW_TAGS = 8192  # a page that looks ordinary and has no more is not scanned
_MOST_TAGS = 4_000_000  # to scan more would take too much memory
_MOST_SEARCHED = 200_000_000  # open elements times tags: about a second of the parser's time
_OFTEN_UNCLOSED = ("p", "li", "dd", "dt", "tr", "td", "th", "option", "br", "hr", "img", "input", "wbr", "path")
_STRIDE = 32_768

_LONG_TAG = re.compile(rb"<[a-zA-Z][^\s/>]*+(?:%b){%d}" % (ATTRIBUTE, MAX_ATTRIBUTES))
_LONG_LIST = re.compile(rb"""=(?:"[^">]*+>[^"]*+"|'[^'>]*+>[^']*+')(?:%b){%d}""" % (ATTRIBUTE, MAX_ATTRIBUTES))
_NO_END_TAG = re.compile(rb"(?:^|/)[^/]{24}")
_SCRIPT_END = re.compile(rb"</script|-->", re.I)
_EQUALS = ord("=")


def check_size(size: int) -> None:
    """Refuse a document of this many bytes if it is past the limit."""
    if size > MAX_BYTES:
        raise LimitError(f"the document is larger than the limit of {MAX_BYTES >> 20} MiB")


def check_elements(count: int) -> None:
    """Refuse a page of this many elements if it is past the limit."""
    if count > MAX_ELEMENTS:
        raise LimitError(f"the page has more than the limit of {MAX_ELEMENTS:,} elements")


def check_shape(markup: bytes, scripting: bool = True) -> None:
    """Refuse markup on which the parser would spend time or memory out of all proportion to its size."""
    if len(markup) <= _HARMLESS_BYTES:
        return
    if _may_hold_long_tag(markup) or (not _looks_ordinary(markup) and _may_pile_up(markup)):
        rehearse(markup, scripting)


def checked(markup: bytes, scripting: bool) -> bytes:
    """Return the markup as it is, once `check_shape` has let it pass."""
    check_shape(markup, scripting)
    return markup


def check_depth(tree: LexborHTMLParser) -> None:
    """Refuse a tree whose elements, those in templates included, are nested past the limit."""
    if not any(looks_deep(part.traverse(), above) for part, above in subtrees(tree)):
        return
    level = top_level(tree)
    for _ in range(MAX_DEPTH):
        parents = (template_content(node) if node.tag == "template" else node for node in level)
        if not (level := [child for parent in parents for child in parent.iter() if child.is_element_node]):
            return
    raise LimitError(TOO_DEEP)


def looks_deep(elements: Iterable[LexborNode], above: int = 0) -> bool:
    """Whether any of a subtree's elements, given in document order, may lie past the limit on nesting.

    The depth grows by at most one a step, so after a shallow element many can be passed over.
    """
    elements, depth = iter(elements), above
    while depth <= MAX_DEPTH // 2:
        if (node := next(islice(elements, MAX_DEPTH - depth - 1, None), None)) is None:
            return False
        depth = above + depth_of(node)
    return True


def _looks_ordinary(markup: bytes) -> bool:
    """Whether a sample shows few tags, with text between them and end tags all along."""
    import numpy as np  # slow to load, and small documents do without

    sample = np.ndarray((len(markup) // _ROW, _ROW // _SAMPLED), np.uint8, markup, strides=(_ROW, 1)).ravel()
    tags = sample[1:].compress(sample[:-1] == ord("<")).tobytes()  # the byte after each `<`
    few = len(tags) <= min(FEW_TAGS // _SAMPLED, len(sample) // 32)
    return few and tags.count(b"/") * 7 >= len(tags) * 2 and not _NO_END_TAG.search(tags)


def _may_pile_up(markup: bytes) -> bool:
    """Whether there are hardly any end tags, or many elements that stay open over many later tags."""
    import numpy as np

    size = len(markup) - 3
    data = np.frombuffer(markup, np.uint8)
    is_start = data[:size] == ord("<")
    tags = int(np.count_nonzero(is_start))
    if not _HARMLESS_TAGS < tags <= _MOST_TAGS:
        return tags > _MOST_TAGS
    starts = is_start.nonzero()[0]
    closing = data[1:].take(starts) == ord("/")
    if np.count_nonzero(closing) * 8 < tags:
        return True
    names, steps = starts + closing, 1 - 2 * closing.view(np.int8)
    kinds_of_pairs, formatting = _kinds_of_tag()
    kinds = kinds_of_pairs.take(np.ndarray(size + 1, "<u2", markup, offset=1, strides=1)[names])
    # The parser looks through the open elements at most tags.
    if tags * tags > _MOST_SEARCHED and _most_open(kinds, steps * (kinds > 0)) * tags > _MOST_SEARCHED:
        return True

    places = formatting.take(kinds * 256 + data.take(names + 3, mode="clip")).nonzero()[0]
    kinds, steps = kinds.take(places), steps.take(places)
    lengths = (starts.take(places + 1, mode="clip") - starts.take(places))[steps > 0]
    weight = 1 + int(lengths.sum()) // (256 * len(lengths) + 1)  # attributes are copied with each reopened element
    steps[kinds == _kind("a")] = 0  # a link closes the one before it, so all of them count as one
    return (1 + _most_open(kinds, steps)) * weight * tags > 4 * MAX_REOPENED + REOPENED_FOR_TAG * tags


def _most_open(kinds: "NDArray[np.int32]", steps: "NDArray[np.signedinteger]") -> int:
    """About how many elements are open at once. An end tag closes no other kind, and an early one closes nothing."""
    import numpy as np

    never_closed = np.bincount(kinds, steps).clip(0).sum()
    balance = steps.cumsum()
    return int((balance - np.minimum.accumulate(np.minimum(balance, 0))).max(initial=never_closed))


def _kind(name: str) -> int:
    """A number for the first two letters of a tag's name."""
    return (ord(name[0]) & 31) * 32 + (ord(name[1]) & 31 if name[1:2].isalpha() else 0)


@cache
def _kinds_of_tag() -> "tuple[NDArray[np.int32], NDArray[np.bool]]":
    """The kind for each two bytes, or 0 if it does not nest; and for a kind and a third byte, if the tag formats."""
    import numpy as np

    letters = np.zeros(256, np.int32)
    letters[list(ascii_letters.encode())] = [ord(letter) & 31 for letter in ascii_letters]
    in_tag = (letters > 0) | np.isin(np.arange(256), list(f"{SPACES}/>-:{digits}".encode()))  # and not in `i<b)`
    kinds = ((letters * 32 + letters[:, None]) * (letters > 0) * in_tag[:, None]).ravel()
    kinds[np.isin(kinds, [_kind(name) for name in _OFTEN_UNCLOSED])] = 0
    formatting = np.zeros((32 * 32, 256), np.bool)
    for name in FORMATTING:
        thirds = (name[2:3] + name[2:3].upper() or SPACES + "/>").encode()
        formatting[_kind(name), list(thirds) if len(name) > 1 else slice(None)] = True
    return kinds, formatting.ravel()


def _may_hold_long_tag(markup: bytes) -> bool:
    """Whether a tag may have thousands of attributes, judged by the first `>` after each of a few places."""
    end = -1
    for place in range(0, len(markup), _STRIDE):
        if place <= end:
            continue
        end = markup.find(b">", place) % (len(markup) + 1)
        if end - place > _STRIDE // 8:
            start = markup.find(b"<", markup.rfind(b">", 0, place) + 1, place + 1)
            if start >= 0 and _LONG_TAG.match(markup, start) and not _in_script(markup, start):
                return True
        # A `>` in a quoted value ends no tag.
        quote = max(markup.rfind(b'"', place, end), markup.rfind(b"'", place, end))
        if markup[quote - 1] == _EQUALS and _LONG_LIST.match(markup, quote - 1, quote + _STRIDE):
            return True
    return False


def _in_script(markup: bytes, place: int) -> bool:
    """Whether a place is inside a script, where `i<n` and the code after it can look like a tag."""
    start = markup.rfind(b"<script", max(place - 16 * _STRIDE, 0), place)
    return start >= 0 and markup.find(b">", start, place) > 0 and not _SCRIPT_END.search(markup, start, place)
