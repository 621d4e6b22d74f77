"""White space as a browser treats it: only the five ASCII kinds collapse, and a no-break space is text."""

import re

SPACES = " \t\n\f\r"

_squeeze = re.compile("   *").sub  # two literal spaces first, so that the search skips ahead in C


def collapse(text: str) -> str:
    r"""Turn each run of white space into one space, and trim both ends.

    >>> collapse(" one\n\t two\xa0 ")
    'one two\xa0'
    """
    # Searching for one character is many times faster than any pattern, and most text is clean already.
    text = text.strip(SPACES)
    if "\n" in text:
        text = text.replace("\n", " ")
    if "\t" in text:
        text = text.replace("\t", " ")
    if "\r" in text or "\f" in text:
        text = text.replace("\r", " ").replace("\f", " ")
    return _squeeze(" ", text) if "  " in text else text
