"""White space as a browser treats it: only the five ASCII kinds collapse, and a no-break space is text."""

import re

SPACES = " \t\n\f\r"

# Characters that no reader sees, and that keep a word from being found.
INVISIBLE = "\xad\u2060\ufeff"
# Other scripts and emoji need these. After a space or an ASCII character they are padding.
JOINERS = "\u034f\u200b\u200c\u200d"

_UNSEEN = re.compile(rf"[{INVISIBLE}]|(?<![^\0-\xa0])[{JOINERS}]+")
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


def without_invisible(text: str) -> str:
    r"""Return the text without soft hyphens and padding.

    >>> without_invisible("har\xadbour \u200c\u034f")
    'harbour '
    """
    return _UNSEEN.sub("", text)
