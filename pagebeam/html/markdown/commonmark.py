"""Markdown to HTML."""

from functools import cache
from typing import TYPE_CHECKING

from pagebeam.html.limits.prescan import check_size

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock

_DEEPEST = 100  # the parser recurses, and drops without a word whatever lies past its own limit
_PAGE = '<!DOCTYPE html>\n<html>\n<head>\n<meta charset="utf-8">\n</head>\n<body>\n{}</body>\n</html>\n'


def from_markdown(md: str, *, full: bool = False) -> str:
    r"""Render CommonMark with pipe tables. Raw HTML stays text, and no link can run code. `full` gives a whole page.

    >>> from_markdown("**a** <b> [c](javascript:d)")
    '<p><strong>a</strong> &lt;b&gt; [c](javascript:d)</p>\n'
    """
    check_size(len(md))
    body: str = _parser().render(md.removeprefix("\ufeff"))
    return _PAGE.format(body) if full else body


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import paragraph

    def too_deep(state: "StateBlock", start: int, end: int, silent: bool) -> bool:
        return state.level >= _DEEPEST and paragraph(state, start, end, silent)

    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": _DEEPEST + 4}).enable("table")
    parser.block.ruler.before("blockquote", "too_deep", too_deep)
    return parser
