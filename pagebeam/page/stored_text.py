"""The text of a page that shows none until its scripts run: what a crawler's browser saw, or what its JSON holds."""

import html
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple
from urllib.parse import unquote

from pagebeam.html.entities import decode_entities
from pagebeam.page.json_state import states_in
from pagebeam.page.metadata.linked_data import load_script

NEARLY_EMPTY = 50  # words of content, below which a page is searched
_LEAST_TEXT, _LEAST_RENDERED_TEXT = 200, 40  # bytes
_MOST_NODES, _DEEPEST_BODY = 100_000, 12
_MOST_COMPARED, _MOST_LINES_COMPARED, _PROBE = 50_000, 2000, 60

# Keys, in lower case and without `_`. A body is text or markup, or a tree of nodes that hold these.
_BODY_KEY = re.compile(
    r"(?:article|post|story|full|main|rich)?(?:body|content|html|text|markdown)(?:html|text|elements|blocks)?"
).fullmatch
_TITLE_KEYS, _ADDRESS_KEYS = ("title", "headline", "name", "subject"), ("slug", "url", "path", "uri", "permalink")
_INNER_KEYS = ("rendered", "html", "children", "content", "blocks", "json", "text", "value")
_OWN_KEYS = ("article", "post", "story")  # under which a state keeps the page's own text
_TYPE_KEYS = ("type", "nodeType", "_type")
_IS_MARKUP = re.compile(r"</(?:p|div|h\d|li|a|b|i|em|strong|span)>|<(?:p|br ?/?)>", re.I).search
_TAGS = re.compile(r"<[^<>]*+>")


class Known(NamedTuple):
    """What a page tells of itself without its scripts. `text` is all that it shows, chrome included."""

    titles: list[str]
    path: str
    text: str


def stored_markup(source: str, linked_data: list[bytes], rendered: str | None, known: Known) -> str | None:
    """Return the markup of the main text that a page does not show, or None if none is found."""
    shown = f" {' '.join(known.text[:_MOST_COMPARED].split())} "
    if rendered and (markup := _rendered(rendered, known.titles, shown)):
        return markup
    for states, is_linked_data in ((map(load_script, linked_data), True), (states_in(source), False)):
        bodies = [body for state in states for body in _bodies(state, known, is_linked_data)]
        own = [markup for is_own, markup in bodies if is_own]
        if own or len({markup for _, markup in bodies}) == 1:  # several that do not name the page are teasers
            markup = max(own or [bodies[0][1]], key=lambda markup: len(_text_of(markup)))
            text = _text_of(markup)
            return None if text[:_PROBE] in shown and text[-_PROBE:] in shown else markup
    return None


def _rendered(text: str, titles: list[str], shown: str) -> str | None:
    """Return the lines of a browser's text that the page does not have without scripts, as its menus are."""
    lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    lines[:_MOST_LINES_COMPARED] = [line for line in lines[:_MOST_LINES_COMPARED] if f" {line} " not in shown]
    if sum(len(line.encode(errors="replace")) for line in lines) < _LEAST_RENDERED_TEXT:
        return None
    return "".join(f"<h1>{html.escape(line)}</h1>" if line in titles else f"<p>{html.escape(line)}" for line in lines)


def _bodies(state: Any, known: Known, is_linked_data: bool) -> Iterator[tuple[bool, str]]:
    """Yield the markup of each long body that may be the page's, and whether its title or address says that it is."""
    for key, node in islice(_objects(state), _MOST_NODES):
        for name, value in node.items():
            is_article = name == "articleBody"
            if not (is_article or (not is_linked_data and _BODY_KEY(name.lower().replace("_", "")))):
                continue
            is_own = _names_page(node, known)
            if is_own or (is_article and is_linked_data) or key in _OWN_KEYS:
                markup = _markup_of(value, 0)
                if _is_prose(_text_of(markup)):
                    yield is_own, markup


def _objects(state: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each object of a JSON value, the outer ones first, with the key that it stands under ("" in a list)."""
    waiting = [("", state)]
    for key, value in waiting:
        if isinstance(value, dict):
            yield key, value
            waiting += [item for item in value.items() if isinstance(item[1], dict | list)]
        elif isinstance(value, list):
            waiting += [("", item) for item in value if isinstance(item, dict | list)]


def _names_page(node: dict[str, Any], known: Known) -> bool:
    for title in map(node.get, _TITLE_KEYS):
        title = title.get("rendered") if isinstance(title, dict) else title
        title = " ".join(decode_entities(title).lower().split()) if isinstance(title, str) else ""
        if any(title in own.lower() and 2 * len(title) > len(own) for own in known.titles):
            return True
    last_part = unquote(known.path).rstrip("/").rpartition("/")[2]
    addresses = (address for address in map(node.get, _ADDRESS_KEYS) if isinstance(address, str))
    return bool(last_part) and any(address.rstrip("/").rpartition("/")[2] == last_part for address in addresses)


def _markup_of(body: Any, depth: int, is_inline: bool = False) -> str:
    """Return a body as markup. In a tree of rich text, the top nodes are blocks, and so are all that hold others."""
    if isinstance(body, str):
        if _IS_MARKUP(body):
            return body
        text = decode_entities(body.replace("&amp;", "&"))  # templates escape a value once or twice
        if _IS_MARKUP(text):
            return text
        lines = html.escape(text, quote=False).splitlines()
        return "<br>".join(lines) if is_inline else "".join(f"<p>{line}</p>" for line in lines)
    if depth < _DEEPEST_BODY and isinstance(body, list):
        return "".join(_markup_of(node, depth + 1, is_inline) for node in body)
    if depth < _DEEPEST_BODY and isinstance(body, dict):
        inner = next(filter(None, map(body.get, _INNER_KEYS)), None)
        kind = str(next(filter(None, map(body.get, _TYPE_KEYS)), "")).lower()
        if is_inline and ("link" in kind or isinstance(inner, str)):
            return _markup_of(inner, depth + 1, True)
        is_wrapper = not depth  # such as {"rendered": "…"} or {"blocks": […]}
        tag = "h2" if kind.startswith("head") else "div"
        return f"<{tag}>{_markup_of(inner, depth + 1, not is_wrapper)}</{tag}>"
    return ""


def _text_of(markup: str) -> str:
    return " ".join(decode_entities(_TAGS.sub(" ", markup)).split())


def _is_prose(text: str) -> bool:
    """Return whether a text is long enough, and is neither code nor encoded data."""
    has_words = text.count(" ") * 20 > len(text) or not text.isascii()
    is_code = sum(map(text.count, "{}=")) * 50 > len(text)
    return len(text.encode(errors="replace")) >= _LEAST_TEXT and has_words and not is_code
