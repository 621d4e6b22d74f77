"""What an element is by its tag: a set of bits, called its traits. Any tag that is not listed is plain and inline."""

from pagebeam.html import tags
from pagebeam.page.scan.keys import key_of, table_of_names

# How it is parsed.
VOID, RAW_TEXT, FORMATTING, FOREIGN, ENDS_FOREIGN, HOLDS_HTML = (1 << bit for bit in range(6))
# How it is shown. `display` sets `ONE_BLOCK` and `MUTED`, and has the last word on `BLOCK_LEVEL`.
UNSEEN, DECLARATION, BLOCK_LEVEL, ONE_BLOCK, MUTED, PREFORMATTED = (1 << bit for bit in range(6, 12))
# What it is. An `<a>` is a `LINK` only if it has an `href`.
HEADING, TITLE, LIST, ITEM, QUOTE, TABLE, ROW, CELL, TABLE_PART = (1 << bit for bit in range(12, 21))
ANCHOR, LINK, IMAGE, BOLD, ITALIC, CODE, STRUCK = (1 << bit for bit in range(21, 28))
# What the rules ask about.
COMMON, MENU, MENU_ENTRY, SECTION, OWNS_HEADER, STRUCTURE, DECORATION = (1 << bit for bit in range(28, 35))
TERM, HEADER_CELL, RAISED_OR_LOWERED = (1 << bit for bit in range(35, 38))
# MathML, or an image that may show a formula; an icon that is all of its cell.
FORMULA, NAMED_ICON = 1 << 38, 1 << 39
DEFINITION, CONTROL = 1 << 40, 1 << 41
PARSED_SPECIALLY = 1 << 43  # the parser may move, close or ignore it, or what is around it, even if it nests properly
ALWAYS_BLOCK = 1 << 42  # block-level, and the parser never ignores its start tag

_BLOCK_LEVEL = tags.PARAGRAPH_LEVEL | tags.LINE_LEVEL | tags.CELLS
_TABLE_PARTS = tags.CELLS | {"tr", "thead", "tbody", "tfoot"}
_OTHER_SPECIAL = """html head body frameset frame table caption col colgroup form legend select option optgroup template
    svg math image nobr applet marquee object input keygen textarea rb rp rt rtc"""
_SHOWN_VOID = {"br", "hr", "img"}
_COMMON_INLINE = {"a", "span", "time", "font", "small", "label", "button", "picture"}
_TAGS = {
    VOID: tags.VOID - {"image"},  # HTML renames it `img`, and in SVG it has an end tag
    RAW_TEXT: tags.RAW_TEXT | {"plaintext"},
    FORMATTING: tags.FORMATTING,
    FOREIGN: {"svg", "math"},
    ENDS_FOREIGN: tags.ENDS_FOREIGN,
    HOLDS_HTML: {"foreignobject", "desc", "title", "mi", "mo", "mn", "ms", "mtext", "annotation-xml"},
    UNSEEN: (tags.DROPPED | tags.VOID) - _SHOWN_VOID,
    DECLARATION: {"html", "title", "base", "meta", "link", "script", "noscript"},
    BLOCK_LEVEL: _BLOCK_LEVEL,
    ALWAYS_BLOCK: _BLOCK_LEVEL - _TABLE_PARTS - {"html", "body", "form", "caption"},
    PARSED_SPECIALLY: _TABLE_PARTS | tags.PREFORMATTED | set(_OTHER_SPECIAL.split()),
    PREFORMATTED: tags.PREFORMATTED,
    HEADING: tags.HEADINGS,
    TITLE: {"h1"},
    LIST: tags.LISTS,
    ITEM: {"li"},
    QUOTE: {"blockquote"},
    TABLE: {"table"},
    ROW: {"tr"},
    CELL: tags.CELLS,
    TABLE_PART: _TABLE_PARTS,
    ANCHOR: {"a"},
    IMAGE: {"img"},
    BOLD: tags.BOLD,
    ITALIC: tags.ITALIC,
    CODE: tags.CODE,
    STRUCK: tags.STRUCK,
    # The name of any other tag, such as `site-menu`, is read like a class.
    COMMON: _BLOCK_LEVEL | _SHOWN_VOID | _COMMON_INLINE | tags.BOLD | tags.ITALIC | tags.CODE,
    TERM: {"dt", "summary"},
    DEFINITION: {"dd"},
    CONTROL: {"button", "label"},
    HEADER_CELL: {"th"},
    RAISED_OR_LOWERED: {"sup", "sub"},
    FORMULA: {"math"},
    MENU: {"nav"},
    MENU_ENTRY: {"li", "a", "span", "img", "i", "button"},
    SECTION: {"article", "section"},
    OWNS_HEADER: {"section", "blockquote", "figure"},
    STRUCTURE: {"dl", "details", "caption", "figure", "blockquote", "address", "fieldset"},
}
TRAITS = table_of_names({trait: " ".join(sorted(names)) for trait, names in _TAGS.items()})

# The keys of the tags that a kernel asks for by name.
BODY, SCRIPT, STYLE, NOSCRIPT, TEMPLATE, SVG = map(key_of, ("body", "script", "style", "noscript", "template", "svg"))
HTML, META, BASE, LINK_TAG, TITLE_TAG = map(key_of, ("html", "meta", "base", "link", "title"))
PLAINTEXT, SUP, CODE_TAG = map(key_of, ("plaintext", "sup", "code"))
BR, HR, BUTTON, OL, TH, DT, H1, DIV, SPAN = map(key_of, ("br", "hr", "button", "ol", "th", "dt", "h1", "div", "span"))
MENU_TAG, SECTION_TAG, FOOTER_TAG, MAIN_TAG, ARTICLE_TAG = map(key_of, ("menu", "section", "footer", "main", "article"))
