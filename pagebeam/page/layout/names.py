"""What each element's tag, class, id, role and itemprop say about it.

Names are cut into words, at camel case and at all but letters. The model reads the words; the rules and the metadata
read the flags that some words, tags and roles stand for.
"""

from typing import NamedTuple

import numpy as np

from pagebeam.html.visibility import is_hidden
from pagebeam.page.layout.elements import DROP_ATTRIBUTE, KEEP_ATTRIBUTE, TAG_NAMES, Attribute, Elements
from pagebeam.page.layout.keys import PADDING, Keys, KeyTable, key_of, load
from pagebeam.page.layout.ranges import Bytes, Ints, cut, running, where

# Chrome, by what it is. A tag or a role says so for CERTAIN; a class or an id only suggests it.
NAV, HEADER, FOOTER, ASIDE, FORM, WIDGET, CERTAIN = (1 << bit for bit in range(7))
# Landmarks of the main text, the user's selectors, and the element's own attributes.
MAIN, ARTICLE, KEEP, DROP, HIDDEN, PROPERTY = (1 << bit for bit in range(7, 13))
# Hints for the metadata.
AUTHOR, DATE, COMMENT = (1 << bit for bit in range(13, 16))
# A tab or a folded section, which is hidden only until the reader asks for it.
PANEL = 1 << 16
# A word after which the next one tells what the element has, not what it is; and a note that belongs to the text.
QUALIFIER, NOTE = 1 << 17, 1 << 18

CHROME = NAV | HEADER | FOOTER | ASIDE | FORM | WIDGET

WORD_FLAGS = {
    NAV: """nav navbar navigation topnav mainnav subnav sidenav menu menus menubar submenu mainmenu topmenu megamenu
        navmenu sidemenu breadcrumb breadcrumbs""",
    HEADER: "header masthead",  # names a region, but no rule goes by it
    FOOTER: "footer",
    ASIDE: "sidebar sidebars leftsidebar rightsidebar",
    WIDGET: """cookie cookies cookiebar cookiebanner cookienotice cookieconsent consent gdpr
        share sharing sharebar sharebox sharebuttons socialshare sharethis sharedaddy""",
    QUALIFIER: "has with no without",
    NOTE: "footnote footnotes endnote endnotes sidenote",
    AUTHOR: """author authors byline bylines autor autoren auteur autore writer creator contributor contributors
        username authorname""",
    DATE: "date datum published pubdate publish posted postdate timestamp dateline datetime fecha time created",
    PANEL: "tab tabs tabbed tabpanel accordion collapse collapsed collapsible expander expandable toggle",
    COMMENT: "comment comments commentlist kommentar kommentare review reviews",
}
TAG_FLAGS = {
    "nav": NAV | CERTAIN,
    "header": HEADER | CERTAIN,
    "footer": FOOTER | CERTAIN,
    "aside": ASIDE | CERTAIN,
    "form": FORM | CERTAIN,
    "search": FORM | CERTAIN,
    "dialog": WIDGET | CERTAIN,
    "main": MAIN,
    "article": ARTICLE,
    "time": DATE,
}
ROLE_TAGS = {
    **dict.fromkeys(("navigation", "menu", "menubar"), "nav"),
    "banner": "header",
    "contentinfo": "footer",
    "complementary": "aside",
    "search": "form",
    **dict.fromkeys(("dialog", "alertdialog"), "dialog"),
    "main": "main",
    "article": "article",
}

_ENTRIES = frozenset({"li", "a", "span", "img", "i", "button"})
_LONGEST_NAME = 200
_BY_LENGTH = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64) & np.uint64(0x1F1F1F1F1F1F1F1F)


class Words(NamedTuple):
    """Words as keys, with the index of the element or the text that each belongs to."""

    owners: Ints
    keys: Keys


def split_words(data: Bytes, starts: Ints, ends: Ints) -> Words:
    """The words of the given ranges, each of which stands after a byte that is no letter."""
    # The bytes after the last range serve as padding: `load` reads them and the keys mask them off.
    starts, ends = np.append(starts - 1, len(data) - len(PADDING)), np.append(ends, len(data))
    text, offsets = cut(data, starts, np.minimum(ends, starts + _LONGEST_NAME))
    lower, upper = text - np.uint8(97) < 26, text - np.uint8(65) < 26
    letter = lower | upper
    joined = letter[1:] & letter[:-1] & ~(upper[1:] & lower[:-1])
    firsts, lasts = where(letter[1:] ^ joined) + 1, where(letter[:-1] ^ joined)
    sizes = lasts - firsts + 1
    # A key has five bits of each of the first eight letters; the last letter and the length stand for the others.
    keys = load(text, firsts) & _BY_LENGTH[np.minimum(sizes, 8)]
    keys += (((text[lasts] & 31) + (sizes << 5)) << 45).view(np.uint64)
    return Words(np.arange(len(starts) - 1).repeat(np.diff(firsts.searchsorted(offsets[:-1]))), keys)


def words_of(texts: list[str]) -> Words:
    """The words of each text."""
    encoded = [b" " + text.encode(errors="replace") for text in texts]
    bounds = running(np.array([len(text) for text in encoded], np.intp))
    return split_words(np.frombuffer(b"".join((*encoded, PADDING)), np.uint8), bounds[:-1] + 1, bounds[1:])


def _word_table() -> KeyTable:
    words = words_of(list(WORD_FLAGS.values()))
    return KeyTable(dict(zip(words.keys.tolist(), np.array(list(WORD_FLAGS))[words.owners].tolist(), strict=True)))


_FLAGS_OF_WORD = _word_table()
_FLAGS_OF_TAG = np.array([TAG_FLAGS.get(name, 0) for name in TAG_NAMES])


class Names:
    """All `words`, and `flags` for each element. `tag_flags` repeats what its tag and role say; what its id says is
    kept apart, in `id_flags`, for the rules to weigh.
    """

    def __init__(self, elements: Elements, selectors: bool) -> None:
        self.tag_flags = _FLAGS_OF_TAG[elements.codes]
        self.flags = self.tag_flags.copy()
        self.id_flags = np.zeros_like(self.flags)
        unknown = where(elements.codes == 0)
        # An end tag gives the name of a custom element, with nothing else to pass over.
        end_tags = np.sort(elements.closes[unknown])
        custom = Attribute(
            unknown[elements.closes[unknown].argsort()], elements.tag_starts[end_tags] + 2, elements.tag_ends[end_tags]
        )
        role, itemprop = elements.attribute("role"), elements.attribute("itemprop")
        # A third of all names are those of a menu's entries, which tell nothing that the menu has not.
        classes, menus = elements.attribute("class"), where(elements.named({"nav"}))
        in_menu = elements.inside(menus)[elements.opens] & elements.named(_ENTRIES)
        found = []
        for attribute, flags in (
            (custom, self.flags),
            (classes.only(where(~in_menu[classes.owners])), self.flags),
            (elements.attribute("id"), self.id_flags),
            (itemprop, self.flags),
            (role, self.flags),
        ):
            if len(attribute.owners):
                owners, keys = split_words(elements.data, attribute.starts, attribute.ends)
                owners, word_flags = attribute.owners[owners], _FLAGS_OF_WORD[keys]
                flagged = where(word_flags != 0)
                before = flagged - 1
                flagged = flagged[
                    (word_flags[before] != QUALIFIER) | (owners[before] != owners[flagged]) | (before < 0)
                ]
                np.bitwise_or.at(flags, owners[flagged], word_flags[flagged])
                found.append(Words(owners, keys))
            if attribute is custom:
                self.custom_chrome = self.flags & CHROME != 0
        nothing = Words(np.empty(0, np.intp), np.empty(0, np.uint64))
        self.words = Words(*map(np.concatenate, zip(nothing, *found, strict=True)))

        self.flags[itemprop.owners] |= PROPERTY
        roles = [TAG_FLAGS.get(ROLE_TAGS.get(value.strip().lower(), ""), 0) for value in elements.values(role)]
        self.tag_flags[role.owners] |= np.array(roles, np.intp)
        self.flags[role.owners] |= self.tag_flags[role.owners]
        for name in ("hidden", "style"):
            attribute = elements.attribute(name)
            hiding = [i for i, value in enumerate(elements.values(attribute)) if _hides(name, value)]
            self.flags[attribute.owners[hiding]] |= HIDDEN
        self.flags[_only_waiting(elements, self.flags | self.id_flags, role)] &= ~HIDDEN
        # What the body is called describes the whole page; if it is hidden, it waits for a script to show it.
        self.flags[elements.roots[:-1]] = self.id_flags[elements.roots[:-1]] = 0
        if selectors:
            kept = elements.attribute(KEEP_ATTRIBUTE).owners
            self.flags[kept] = self.flags[kept] & ~HIDDEN | KEEP
            self.flags[elements.attribute(DROP_ATTRIBUTE).owners] |= DROP


def _only_waiting(elements: Elements, flags: Ints, roles: Attribute) -> Ints:
    """The hidden elements that a reader gets to see: panels, regions, and the parts of a page that React streams."""
    ids = elements.attribute("id")
    streamed = ids.owners[load(elements.data, ids.starts).astype(np.uint16) == key_of(b"S:")]
    regions = roles.owners[load(elements.data, roles.starts) << np.uint64(8) == key_of(b'\0region"')]
    return np.concatenate((where(flags & (HIDDEN | PANEL | CHROME) == HIDDEN | PANEL), streamed, regions))


def _hides(name: str, value: str) -> bool:
    return (name == "hidden" or "none" in value.lower()) and is_hidden({name: value})
