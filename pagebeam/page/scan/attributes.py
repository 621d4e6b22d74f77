"""The attributes that the scan reads, and what they say about an element: a set of bits, called its flags.

To make a word, a tag, an attribute or one of its values set a flag, add it to a table here. A rule with logic of its
own declares what it reads in its own file, by `attribute("name")`, and finds it by `value_of`.
"""

from pagebeam.html.formulas import FORMULA_WORDS
from pagebeam.html.visibility import HIDING_STYLES
from pagebeam.page.kernels.registry import helper, inlined
from pagebeam.page.kernels.rows import NONE, Ints, Rows
from pagebeam.page.scan.keys import (
    EMPTY_KEY,
    KEY_MASK,
    empty_table,
    extended,
    first_slot,
    is_letter,
    key_of,
    look_up,
    read_word,
    slot_of,
    table_of,
    table_of_names,
)
from pagebeam.page.scan.syntax import BANG, EQUALS, SPACE
from pagebeam.page.scan.tables import Attribute, Element
from pagebeam.page.scan.traits import ANCHOR, BLOCK_LEVEL, COMMON, LINK, MENU, MENU_ENTRY

# Chrome, by what it is. A tag or a role says so for CERTAIN; a class or an id only suggests it.
NAV, HEADER, FOOTER, ASIDE, FORM, WIDGET, CERTAIN = (1 << bit for bit in range(7))
CHROME = NAV | HEADER | FOOTER | ASIDE | FORM | WIDGET
# Landmarks of the main text, and the user's selectors.
MAIN, ARTICLE, KEEP, DROP = (1 << bit for bit in range(7, 11))
# A PANEL is a tab or a folded section, hidden only until the reader asks for it. SHOWN overrules HIDDEN.
HIDDEN, PANEL, SHOWN = (1 << bit for bit in range(11, 14))
# Hints for the metadata. A PROPERTY is one of microdata.
AUTHOR, DATE, COMMENT, PROPERTY = (1 << bit for bit in range(14, 18))
# After a QUALIFIER, the rest of a class tells what the element has, and not what it is: `has-sidebar`.
QUALIFIER, NOTE = 1 << 18, 1 << 19
# For `display`. An element is APART if a style sheet may hide it: its text is no part of the word beside it.
FOR_SCREEN_READERS, ICON, TOOLTIP, APART, LINE_NUMBERS, CODE_LINE, KEEPS_LINES = (1 << bit for bit in range(20, 27))
HAS_TOOLTIP, SHOWS_FORMULA, FOLDS, PRICE = (1 << bit for bit in range(27, 31))
REPLIES = 1 << 31  # comments, and no reviews
FOR_EYES_ONLY, _ENDS_PHRASE = 1 << 32, 1 << 33

# By the words of a class, an id, a role, an itemprop or a custom tag.
_WORD_FLAGS = {
    NAV: """nav navbar navigation topnav mainnav subnav sidenav menu menus menubar submenu mainmenu topmenu megamenu
        navmenu sidemenu leftnav rightnav sitenav globalnav breadcrumb breadcrumbs""",
    HEADER: "header masthead",  # names a region, but no rule goes by it
    FOOTER: "footer",
    ASIDE: "sidebar sidebars leftsidebar rightsidebar",
    WIDGET: """cookie cookies cookiebar cookiebanner cookienotice cookieconsent cookiebot cookiealert consent gdpr
        share sharing sharebar sharebox sharebuttons sharelinks socialshare sharethis sharedaddy""",
    HIDDEN: "editsection",  # a wiki's [edit] is no part of the heading that it stands in
    QUALIFIER: "has with no without",
    NOTE: "footnote footnotes endnote endnotes sidenote noteref",
    FOR_SCREEN_READERS: "visuallyhidden screenreader offscreen",
    TOOLTIP: "tooltiptext",
    HAS_TOOLTIP: "tooltip",
    LINE_NUMBERS: "lineno linenos linenodiv linenum linenumber linenumbers lnt ln gutter numbering nums",
    SHOWS_FORMULA: FORMULA_WORDS,
    PRICE: "price preis prix precio prezzo prijs pris cena",
    AUTHOR: """author authors byline bylines autor autoren auteur autore writer creator contributor contributors
        username authorname""",
    DATE: "date datum published pubdate publish posted postdate timestamp dateline datetime fecha time created",
    PANEL: "tab tabs tabbed tabpanel accordion collapse collapsed collapsible expander expandable toggle",
    COMMENT: "comment comments commentlist kommentar kommentare review reviews",
    REPLIES: """comment comments commentlist commentbox kommentar kommentare commentaire commentaires comentario
        comentarios commenti commento komentarz komentarze reactie reacties disqus""",
}
# By the last two words of a class, or by a class of one word.
_PHRASE_FLAGS = {
    FOR_SCREEN_READERS: """sr-only visually-hidden reader-text reader-only element-invisible for-sr assistive-text
        hidden-visually""",
    ICON: "material-icons icons-outlined icons-round icons-sharp symbols-outlined symbols-rounded symbols-sharp",
    TOOLTIP: "tooltip-text tooltip-content",
    APART: "hidden hide d-none",
    LINE_NUMBERS: "line-number line-numbers line-num blob-num ln-numbers",
    CODE_LINE: "line code-line token-line",
}
_TAG_FLAGS = {
    NAV | CERTAIN: "nav",
    HEADER | CERTAIN: "header",
    FOOTER | CERTAIN: "footer",
    ASIDE | CERTAIN: "aside",
    FORM | CERTAIN: "form search",
    WIDGET | CERTAIN: "dialog",
    MAIN: "main",
    ARTICLE: "article",
    DATE: "time",
}
# By an attribute with any value, or `name=value`. Case and spaces do not count, and `;` parts the values of a style.
KEEP_ATTRIBUTE, DROP_ATTRIBUTE = "pbkeep", "pbdrop"
_ATTRIBUTE_FLAGS = {
    NAV | CERTAIN: "role=navigation role=menu role=menubar",
    HEADER | CERTAIN: "role=banner",
    FOOTER | CERTAIN: "role=contentinfo",
    ASIDE | CERTAIN: "role=complementary",
    FORM | CERTAIN: "role=search",
    WIDGET | CERTAIN: "role=dialog role=alertdialog",
    MAIN: "role=main",
    ARTICLE: "role=article",
    HIDDEN: " ".join(["hidden", *(f"style={style}" for style in HIDING_STYLES)]),
    SHOWN: "hidden=until-found role=region",
    PROPERTY: "itemprop",
    TOOLTIP: "role=tooltip",
    KEEPS_LINES: "style=white-space:pre style=white-space:pre-wrap",
    FOLDS: "aria-expanded",
    FOR_EYES_ONLY: "aria-hidden=true",
    KEEP: KEEP_ATTRIBUTE,
    DROP: DROP_ATTRIBUTE,
}

# What the scan does with an attribute: keep it; keep it if images are wanted; read its words; look its value up.
READ, FOR_IMAGES, _HAS_WORDS, _SETS_FLAGS = 1, 2, 4, 8
USES = empty_table(100)

# The attribute in which `trim` leaves the number of those that it has moved aside.
MOVED_NAME = "pb-at"
MOVED = key_of(MOVED_NAME)

_LONGEST_NAME = 199  # bytes of a class or an id that are read
_SEMICOLON, _COLON, _UPPER_S = b";:S"
_TEX_OPENINGS, _TEX_ENDINGS = tuple(b"$\\"), tuple(b"$)]")
_FLAGS_OF_TAG, _FLAGS_OF_ATTRIBUTE = table_of_names(_TAG_FLAGS), table_of_names(_ATTRIBUTE_FLAGS)


@inlined
def _phrase_key(word_before: int, word: int) -> int:
    return (word_before * 131 ^ word) & KEY_MASK


_PHRASES = [(flags, *phrase.rpartition("-")[::2]) for flags, text in _PHRASE_FLAGS.items() for phrase in text.split()]
_FLAGS_OF_PHRASE = table_of({_phrase_key(key_of(first), key_of(last)): flags for flags, first, last in _PHRASES})
_FLAGS_OF_WORD = table_of_names(_WORD_FLAGS | {_ENDS_PHRASE: " ".join(last for _, _, last in _PHRASES)})


def attribute(name: str, use: int = READ) -> int:
    """Have the scan keep an attribute, and return its key. All others are cut before the page is parsed."""
    key = key_of(name)
    slot = slot_of(USES, key)
    USES[slot] = key
    USES[slot + 1] |= use
    return key


CLASS, ID, ROLE, ITEMPROP = (attribute(name, READ | _HAS_WORDS) for name in ("class", "id", "role", "itemprop"))
HREF, REL, TYPE, NAME, ALT = map(attribute, ("href", "rel", "type", "name", "alt"))
ARIA_LABEL, SHADOW_ROOT_MODE = attribute("aria-label"), attribute("shadowrootmode")
STYLE_ATTRIBUTE, REGION = attribute("style"), attribute("pbregion")  # the latter is set by `page.mail`
for _rule in " ".join(_ATTRIBUTE_FLAGS.values()).split():
    attribute(_rule.partition("=")[0], READ | _SETS_FLAGS)


@helper
def value_of(attributes: Rows[Attribute], first: int, end: int, name: int) -> tuple[int, int]:
    """Return the start and end in the markup of the value that one of these attributes has, or (NONE, NONE)."""
    for index in range(first, end):
        if attributes[index].name == name:
            return attributes[index].start, attributes[index].end
    return NONE, NONE


@inlined
def read_flags(
    markup: bytes, element: Element, name: tuple[int, int], attributes: Rows[Attribute], words: Ints
) -> None:
    """Fill an element's flags and words from its tag, whose `name` is a range of the markup, and its attributes."""
    element.flags = element.tag_flags = look_up(_FLAGS_OF_TAG, element.tag)
    if not element.traits & COMMON:
        element.flags |= _read_words(markup, name[0], name[1], element, words)
        if element.flags & CHROME:
            element.traits |= BLOCK_LEVEL
    # A third of all classes are those of a menu's entries, which tell nothing that the menu has not.
    is_menu_entry = element.within & MENU != 0 and element.traits & MENU_ENTRY != 0
    for index in range(element.first_attribute, element.end_attribute):
        found = attributes[index]
        use = look_up(USES, found.name)
        if use & _HAS_WORDS and not (found.name == CLASS and is_menu_entry):
            flags = _read_words(markup, found.start, found.end, element, words)
            if found.name == ID:
                element.id_flags = flags
                if markup[found.start] == _UPPER_S and markup[found.start + 1] == _COLON:
                    element.flags |= SHOWN  # a part of the page that React streams, and then moves into place
            else:
                element.flags |= flags
        if use & _SETS_FLAGS:
            flags = _flags_of_attribute(markup, found)
            element.flags |= flags
            if found.name == ROLE:
                element.tag_flags |= flags
        if found.name == HREF and element.traits & ANCHOR:
            element.traits |= LINK
        elif found.name == ALT and markup[found.start] in _TEX_OPENINGS and markup[found.end - 1] in _TEX_ENDINGS:
            element.flags |= SHOWS_FORMULA
        elif found.name == REGION:
            element.traits |= BLOCK_LEVEL
    is_panel = (element.flags | element.id_flags) & (PANEL | CHROME) == PANEL
    if is_panel or element.flags & (SHOWN | KEEP):
        element.flags &= ~HIDDEN


@helper
def _read_words(markup: bytes, start: int, end: int, element: Element, words: Ints) -> int:
    """Add the words of a name to the element's, and return their flags."""
    end = min(end, start + _LONGEST_NAME)
    flags, is_qualified, word_before = 0, False, EMPTY_KEY
    while start < end:
        if not is_letter(markup[start]):
            if markup[start] <= SPACE:
                is_qualified, word_before = False, EMPTY_KEY
            start += 1
            continue
        key, start = read_word(markup, start, end)
        if element.end_word < len(words):  # only copies of an element that the parser reopens can fill them up
            words[element.end_word] = key
            element.end_word += 1
        element.name_hash = element.name_hash + 1 + first_slot(key, 1 << 36) & KEY_MASK
        word_flags = look_up(_FLAGS_OF_WORD, key)
        if word_flags == QUALIFIER:
            is_qualified = True
        elif not is_qualified:
            flags |= word_flags
            if word_flags & _ENDS_PHRASE and (start == end or markup[start] <= SPACE):
                flags |= look_up(_FLAGS_OF_PHRASE, _phrase_key(word_before, key))
        word_before = key
    return flags & ~_ENDS_PHRASE


@helper
def _flags_of_attribute(markup: bytes, found: Attribute) -> int:
    """Return the flags that an attribute sets, by its name and by each of its values."""
    flags = look_up(_FLAGS_OF_ATTRIBUTE, found.name)
    key = before_value = extended(found.name, EQUALS)
    for position in range(found.start, found.end):
        byte = markup[position]
        if byte == _SEMICOLON or byte == BANG:
            flags |= look_up(_FLAGS_OF_ATTRIBUTE, key)
            key = before_value
        elif byte > SPACE:
            key = extended(key, byte)
    return flags | look_up(_FLAGS_OF_ATTRIBUTE, key)
