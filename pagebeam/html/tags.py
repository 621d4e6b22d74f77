"""The kinds of tag, declared once for text, Markdown and page content. Any other tag is inline."""

from collections.abc import Iterable, Mapping
from functools import cache

from selectolax.lexbor import LexborHTMLParser


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


HEADINGS = _names("h1 h2 h3 h4 h5 h6")
LISTS = _names("ul ol menu dir")
CELLS = _names("td th")
PREFORMATTED = _names("pre listing xmp plaintext")

# A blank line stands before and after these.
PARAGRAPH_LEVEL = HEADINGS | LISTS | PREFORMATTED | _names("p blockquote table dl figure hr address fieldset")

# These start and end a line.
LINE_LEVEL = _names(
    "html body div section article main header footer nav aside hgroup search form center details summary dialog "
    "li dt dd tr thead tbody tfoot caption figcaption legend"
)

# No reader sees what these hold as text: code, metadata, the fallbacks of embedded media, ruby readings, controls.
# A button is not among them, as accordions hold their headings in one: its text stands between spaces, but not in code.
DROPPED = _names(
    "head title script style template noscript noframes noembed iframe svg canvas audio video embed "
    "rt rp rtc annotation annotation-xml input select option optgroup datalist textarea"
)

BOLD = _names("b strong")
ITALIC = _names("i em")
CODE = _names("code kbd samp tt")
STRUCK = _names("del s strike")

# These have no content and no end tag.
VOID = _names(
    "area base basefont bgsound br col embed frame hr image img input keygen link meta param source track wbr"
)

# The tokenizer reads no tags inside these (with scripting on).
RAW_TEXT = _names("script style title textarea xmp iframe noembed noframes noscript")

# The parser opens these again in each later block, until their end tag comes.
FORMATTING = _names("a b big code em font i nobr s small strike strong tt u")

# A start tag of these ends the `<svg>` or `<math>` that it stands in.
ENDS_FOREIGN = HEADINGS | _names(
    "b big blockquote body br center code dd div dl dt em embed font head hr i img li listing menu meta nobr ol p pre "
    "ruby s small span strike strong sub sup table tt u ul var"
)

_KNOWN_IDS = 1024  # the id of an unknown name is an address, far above this
_LEXBOR = LexborHTMLParser("<!doctype html>text<!--comment-->")


@cache
def tag_id(name: str) -> int:
    """The `tag_id` of lexbor's nodes of this name, or of `-text`, `-comment` or `-doctype` nodes.

    A name that lexbor does not know has another id in each document. It gets -1, which no node has.

    >>> tag_id("p") == LexborHTMLParser("<p>").body.first_child.tag_id, tag_id("my-card")
    (True, -1)
    """
    if name.startswith("-"):
        assert _LEXBOR.root and _LEXBOR.root.parent
        return next(node.tag_id for node in _LEXBOR.root.parent.traverse(include_text=True) if node.tag == name)
    found = _LEXBOR.create_node(name).tag_id
    return found if found < _KNOWN_IDS else -1


def tag_ids(names: Iterable[str]) -> frozenset[int]:
    """The ids of those names that lexbor knows."""
    return frozenset(map(tag_id, names)) - {-1}


def by_id(kinds: Mapping[str, int], default: int) -> dict[int, int]:
    """Turn a table of kinds by name into one by id, for a walk. Only the ids of unknown names are missing from it."""
    return dict.fromkeys(range(_KNOWN_IDS), default) | {tag_id(n): kind for n, kind in kinds.items() if tag_id(n) >= 0}


TEXT_ID = tag_id("-text")
