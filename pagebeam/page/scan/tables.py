"""The rows that the scan fills. A pair of fields `first_x` and `end_x`, or `start` and `end`, is a half-open range."""

from pagebeam.page.kernels.rows import row

# The kinds of token. Raw text, as in `<xmp>`, has no character references.
START, END, TEXT, RAW = range(4)


@row
class Token:
    """A start tag, an end tag or a piece of text, in document order. A void element has both tags too."""

    kind: int
    element: int  # the tag's own element, or the one that the text is in
    start: int  # in the markup
    end: int
    place: int  # where it stands in the page's text
    tags_before: int
    elements_before: int


@row
class Attribute:
    """An attribute of an element or a declaration."""

    name: int  # a key
    start: int  # of its value in the markup
    end: int


@row
class Element:
    """An element of the body that a reader can see, in document order. Element 0 is the body, and its own parent."""

    tag: int  # a key
    parent: int
    depth: int
    start_token: int
    end_token: int
    first_attribute: int
    end_attribute: int
    source_size: int  # the bytes of all its text, as the markup has it

    traits: int  # see `traits`
    within: int  # the traits of itself and its ancestors
    holds: int  # the traits of itself and its descendants

    flags: int  # see `attributes`: what its tag, role, class and other attributes say
    tag_flags: int  # what only its tag and role say
    id_flags: int  # what its id says, which the rules trust less
    holds_flags: int  # the flags of itself and its descendants
    first_word: int  # the words of its class, id, role and itemprop
    end_word: int
    name_hash: int  # equal for equal words, and 0 for none

    text_start: int  # without white space at either end
    text_end: int
    first_block: int  # the blocks that it holds from their first to their last letter
    end_block: int
    container: int  # the innermost one around it, or itself

    zones: int  # see `chrome.zones`
    region: int


@row
class Declaration:
    """An element that is read for what it declares, wherever it stands: `<meta>`, `<title>`, JSON-LD and the like."""

    tag: int
    first_attribute: int
    end_attribute: int
    start: int  # of its content in the markup
    end: int


@row
class Container:
    """A list, an item, a quote, a table, a row or a cell. Container 0 is the page, and stands for "none"."""

    element: int
    parent: int
    quote_depth: int
    list_depth: int
    # The innermost container of each kind around it, or itself.
    item: int
    list: int
    outermost_list: int
    cell: int
    row: int
    table: int

    count: int  # the items of a list, the blocks of an item, the cells of a row that have text
    number: int  # of an item in an ordered list, or NONE; for a list, that of its next item
    column: int
    next_cell: int  # a table's first cell, and then each cell's next
    last_cell: int
    has_header: bool
    has_columns: bool  # a table in which some row has text in two cells
    is_layout: bool  # a row that holds parts of the page, and not data
    is_mixed: bool  # a list or a table that is not plain enough to be kept or dropped as one
    written_in: int  # of an item: the last view that has given it its bullet


@row
class Block:
    """A run of text that a browser would set apart from its neighbours."""

    start: int  # in the page's text
    end: int
    size: int  # in bytes
    linked: int  # the bytes in links
    prose: int  # the other bytes
    start_token: int  # the tags that part it from its neighbours
    end_token: int
    text_token: int  # its first text
    element: int  # the element in which its text begins
    holder: int  # the innermost element that holds all of it

    level: int  # of a heading, else 0
    is_code: bool
    is_headed: bool  # a cell of data in a table with a header
    container: int
    row: int  # the row of data that it is in, or 0
    whole: int  # the plain list or table that it is kept or dropped with, or 0

    # What `chrome` finds.
    is_hidden: bool
    is_outside: bool  # in a menu, footer or sidebar by a tag or a role, whatever that holds
    is_certain: bool  # chrome by a tag or a role
    is_likely: bool  # chrome by a class or an id, or by a tag that often holds text
    is_tagged: bool  # the latter
    shows_price: bool
    is_kept: bool  # by the user's selectors
    is_dropped: bool
    is_scored: bool  # the model sees it
    first_alike: int  # the first of those that stands in a like place
    leaves_before: int  # how many blocks before it the model sees
    in_content: bool
    score: float
    bar: float  # the score that it had to pass
    reason: int
    region: int

    offset: int  # where its line starts in the content, in code points
