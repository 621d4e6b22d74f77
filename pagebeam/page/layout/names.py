"""What each element's tag, class, id, role and itemprop say about it.

The model reads the words of names; the rules and the metadata read the flags that some words, tags and roles stand for.
"""

import re

import numpy as np

from pagebeam.html.visibility import is_hidden
from pagebeam.page.layout.arrays import distinct, pieces, unpacked
from pagebeam.page.layout.elements import DROP_ATTRIBUTE, KEEP_ATTRIBUTE, TAG_NAMES, Attribute, Elements
from pagebeam.page.layout.keys import PADDING, KeyTable, hashed, key_of, load
from pagebeam.page.layout.ranges import Bytes, Ints, Mask, running, sums, where
from pagebeam.page.layout.words import Words, find_words, words_of

# Chrome, by what it is. A tag or a role says so for CERTAIN; a class or an id only suggests it.
NAV, HEADER, FOOTER, ASIDE, FORM, WIDGET, CERTAIN = (1 << bit for bit in range(7))
# Landmarks of the main text, the user's selectors, and the element's own attributes.
MAIN, ARTICLE, KEEP, DROP, HIDDEN, PROPERTY = (1 << bit for bit in range(7, 13))
# Hints for the metadata.
AUTHOR, DATE, COMMENT = (1 << bit for bit in range(13, 16))
# A tab or a folded section, which is hidden only until the reader asks for it.
PANEL = 1 << 16
# A word after which the rest of a class tells what the element has, not what it is; and a note on the text.
QUALIFIER, NOTE = 1 << 17, 1 << 18

CHROME = NAV | HEADER | FOOTER | ASIDE | FORM | WIDGET

WORD_FLAGS = {
    NAV: """nav navbar navigation topnav mainnav subnav sidenav menu menus menubar submenu mainmenu topmenu megamenu
        navmenu sidemenu leftnav rightnav sitenav globalnav breadcrumb breadcrumbs""",
    HEADER: "header masthead",  # names a region, but no rule goes by it
    FOOTER: "footer",
    ASIDE: "sidebar sidebars leftsidebar rightsidebar",
    WIDGET: """cookie cookies cookiebar cookiebanner cookienotice cookieconsent cookiebot cookiealert consent gdpr
        share sharing sharebar sharebox sharebuttons sharelinks socialshare sharethis sharedaddy""",
    HIDDEN: "editsection",  # a wiki's [edit] is no part of the heading that it stands in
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
_MAY_HIDE = re.compile(b"none")


def _word_table() -> KeyTable:
    words = words_of(list(WORD_FLAGS.values()))
    return KeyTable(dict(zip(words.keys.tolist(), np.array(list(WORD_FLAGS))[words.owners].tolist(), strict=True)))


_FLAGS_OF_WORD = _word_table()
_FLAGS_OF_TAG = np.array([TAG_FLAGS.get(name, 0) for name in TAG_NAMES])


class Names:
    """`flags` and `prints` for each element. Prints are equal for equal words, and 0 for none.

    `tag_flags` repeats what its tag and role say; what its id says is kept apart, in `id_flags`, for the rules.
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
        ids = elements.attribute("id")
        named = (custom, classes.only(where(~in_menu[classes.owners])), ids, itemprop, role)
        # Most names repeat, so each is cut into words only once.
        self._which, names = distinct([pieces(elements.data, one.starts - 1, one.ends) for one in named])
        self._owners = np.concatenate([one.owners for one in named])
        self._words, flags = _read_names(*unpacked(names))
        self._bounds = self._words.owners.searchsorted(np.arange(len(names) + 1))
        flags = flags.take(self._which)
        for one, own in zip(named, np.split(flags, np.cumsum([len(one.owners) for one in named[:-1]])), strict=True):
            (self.id_flags if one is ids else self.flags)[one.owners] |= own
            if one is custom:
                self.custom_chrome = self.flags & CHROME != 0
        self.prints = np.zeros_like(self.flags)
        prints = sums(hashed(self._words.keys, 40), self._bounds[:-1], self._bounds[1:])
        np.add.at(self.prints, self._owners, prints.take(self._which))

        self.flags[itemprop.owners] |= PROPERTY
        roles = [TAG_FLAGS.get(ROLE_TAGS.get(value.strip().lower(), ""), 0) for value in elements.values(role)]
        self.tag_flags[role.owners] |= np.array(roles, np.intp)
        self.flags[role.owners] |= self.tag_flags[role.owners]
        styles = elements.matching(elements.attribute("style"), _MAY_HIDE)
        for name, attribute in (("hidden", elements.attribute("hidden")), ("style", styles)):
            hiding = [i for i, value in enumerate(elements.values(attribute)) if is_hidden({name: value})]
            self.flags[attribute.owners[hiding]] |= HIDDEN
        self.flags[_only_waiting(elements, self.flags | self.id_flags, role)] &= ~HIDDEN
        # What the body is called describes the whole page; if it is hidden, it waits for a script to show it.
        self.flags[elements.roots[:-1]] = self.id_flags[elements.roots[:-1]] = 0
        if selectors:
            kept = elements.attribute(KEEP_ATTRIBUTE).owners
            self.flags[kept] = self.flags[kept] & ~HIDDEN | KEEP
            self.flags[elements.attribute(DROP_ATTRIBUTE).owners] |= DROP

    def words(self, chosen: Mask) -> Words:
        """The words in the names of the chosen elements."""
        names = where(chosen.take(self._owners))
        firsts, lasts = self._bounds.take(self._which[names]), self._bounds.take(self._which[names] + 1)
        before = running(lasts - firsts)
        places = np.arange(before[-1]) + (firsts - before[:-1]).repeat(lasts - firsts)
        return Words(self._owners[names].repeat(lasts - firsts), self._words.keys.take(places))


def _read_names(text: Bytes, offsets: Ints) -> tuple[Words, Ints]:
    """The words of each name, and what they say. Each name stands after one byte that is no part of it.

    A word says nothing after a qualifier in its own class, as in `has-left-sidebar`.
    """
    text = np.append(text, np.frombuffer(PADDING, np.uint8))
    words, places = find_words(text, offsets[:-1] + 1, offsets[1:])
    word_flags, flags = _FLAGS_OF_WORD[words.keys], np.zeros(len(offsets), np.intp)
    flagged = where(word_flags != 0)
    word_flags, owners = word_flags[flagged], words.owners[flagged]
    classes = owners + where(text == ord(" ")).searchsorted(places[flagged])
    free = np.maximum.accumulate(np.where(word_flags == QUALIFIER, classes, -1)) != classes
    np.bitwise_or.at(flags, owners[free], word_flags[free])
    return words, flags


def _only_waiting(elements: Elements, flags: Ints, roles: Attribute) -> Ints:
    """The hidden elements that a reader gets to see: panels, regions, and the parts of a page that React streams."""
    ids = elements.attribute("id")
    streamed = ids.owners[load(elements.data, ids.starts).astype(np.uint16) == key_of(b"S:")]
    regions = roles.owners[load(elements.data, roles.starts) << np.uint64(8) == key_of(b'\0region"')]
    return np.concatenate((where(flags & (HIDDEN | PANEL | CHROME) == HIDDEN | PANEL), streamed, regions))
