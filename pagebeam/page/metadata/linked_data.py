"""What a page's JSON-LD says about the page itself, as opposed to its comments, teasers and products."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any

import orjson

from pagebeam.html.entities import decode_entities

Node = dict[str, Any]

# What a node is to its page, by how the name of its type ends.
_ROLES = {
    "work": ("article", "posting", "report", "recipe", "question", "howto", "creativework", "episode", "blogpost"),
    "page": ("page",),
    "media": ("videoobject", "review", "blog", "gallery", "course", "guide", "dataset"),
    "site": ("website",),
}
_OF_A_PAGE = ("headline", "description", "author", "datePublished", "dateModified", "publisher")
_PROPERTIES = {
    "work": (*_OF_A_PAGE, "name", "creator", "dateCreated"),
    "page": _OF_A_PAGE,
    "media": ("author", "datePublished", "uploadDate"),
    "site": ("name",),
}
_MOST_NODES, _MOST_TYPES, _MOST_VALUES = 200, 4, 100

_STRING_OR_DEBRIS = r'(?s)("(?:[^"\\]++|\\["\\/bfnrtu])*+")|,(?=\s*+[\]}])|//[^\n]*+|/\*.*?(?:\*/|\Z)|".*'
_SALVAGE = (
    r'"(@type|headline|author|datePublished|dateModified)"\s*+:\s*+(?:\[?\s*+\{[^{}]{0,300}?"name"\s*+:\s*+)?'
    r'"([^"\\\n]{1,300}+)"\s*+[,}]'
)


def read_linked_data(scripts: Iterable[bytes], titles: str) -> tuple[list[str], list[tuple[str, str]]]:
    """Return the type of each top node, and the facts as (`role.property`, text). `titles` are the page's others.

    >>> read_linked_data([b'{"@type": "Article", "author": [{"name": "Nora Quill"},],}'], "")
    (['Article'], [('work.author', 'Nora Quill')])
    """
    nodes = list(islice((node for script in scripts for node in _top_nodes(load_script(script), 3)), _MOST_NODES))
    types: list[str] = []
    by_role: dict[str, list[Node]] = {}
    by_id: dict[str, Node] = {}
    for node in nodes:
        kinds = node.get("@type")
        for thing in (node, node.get("publisher"), node.get("author")):
            if (
                isinstance(thing, dict)
                and isinstance(key := thing.get("@id"), str)
                and thing.keys() & {"name", "familyName"}
            ):
                by_id.setdefault(key, thing)
        for kind in kinds[:_MOST_TYPES] if isinstance(kinds, list) else (kinds,):
            if isinstance(kind, str) and kind.isascii():
                types.append(kind)
                if role := _role(kind[-40:]):
                    by_role.setdefault(role, []).append(node)
    if len(works := by_role.get("work", [])) > 1:
        by_role["work"] = _own_works(works, titles)
    facts = []
    for role, members in by_role.items():
        for name in _PROPERTIES[role]:
            for node in members:
                if (value := node.get(name)) and (texts := [value] if type(value) is str else _texts(value, by_id)):
                    facts += [(f"{role}.{name.lower()}", text) for text in texts]
                    break
    return types, facts


def as_json_texts(scripts: Iterable[bytes]) -> list[str]:
    """Return each script's value as valid JSON. Of a broken script that is what can be made out, if anything.

    >>> as_json_texts([b'{"name": "Tides",} // note', b'none'])
    ['{"name":"Tides"}']
    """
    texts = []
    for value in map(load_script, scripts):
        if value and isinstance(value, dict | list):
            try:
                texts.append(orjson.dumps(value).decode())
            except orjson.JSONEncodeError:  # half a surrogate pair, a huge number or a great depth
                with suppress(ValueError, RecursionError):
                    text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
                    texts.append(text.encode(errors="replace").decode())
    return texts


@lru_cache(1024)
def _role(kind: str) -> str | None:
    return next((role for role, endings in _ROLES.items() if kind.lower().endswith(endings)), None)


def load_script(script: bytes) -> Any:
    """Return the value of a JSON-LD script, or what can be made out of a broken one."""
    try:
        return orjson.loads(script)
    except orjson.JSONDecodeError:
        return _load_broken(script.decode())


def _load_broken(script: str) -> Any:
    """Sites write raw line breaks, comments, stray commas, references for quotes, and quotes without escapes."""
    if '"' not in script:
        script = decode_entities(script)
    script = script.replace("<![CDATA[", "").replace("\\'", "'")
    for mend in (False, True):
        text = re.sub(_STRING_OR_DEBRIS, r"\1", script) if mend else script
        start = min((place for place in map(text.find, "{[") if place >= 0), default=0)
        with suppress(ValueError, RecursionError):
            return json.JSONDecoder(strict=False).raw_decode(text, start)[0]
    # What is left is to pick out the first of each property, which is nearly always the outermost node's.
    return dict(reversed(re.findall(_SALVAGE, script)))


def _top_nodes(value: Any, depth: int) -> Iterator[Node]:
    for node in value if isinstance(value, list) else (value,):
        if isinstance(node, dict):
            yield node
            if depth and (inner := node.get("@graph") or node.get("mainEntity")) and node.get("@type") != "FAQPage":
                yield from _top_nodes(inner, depth - 1)


def _own_works(works: list[Node], titles: str) -> list[Node]:
    """Return the works that bear the page's title; else, unless they look like a list of teasers, all."""
    names = ["".join(_texts(work.get("headline") or work.get("name"), {}))[:30].lower() for work in works]
    titles = titles.lower()
    own = [work for work, name in zip(works, names, strict=True) if name in titles]
    return own if any(name and name in titles for name in names) or len(set(names)) > 2 else works


def _texts(value: Any, by_id: dict[str, Node]) -> list[str]:
    """Return a property's values; for a person or another thing, its name."""
    texts = []
    for item in value[:_MOST_VALUES] if isinstance(value, list) else (value,):
        if isinstance(item, dict):
            if "name" not in item and isinstance(key := item.get("@id"), str):
                item = by_id.get(key, item)
            parts = item.get("givenName"), item.get("familyName")
            item = item.get("name") or item.get("@value") or " ".join(part for part in parts if isinstance(part, str))
        for text in item[:_MOST_VALUES] if isinstance(item, list) else (item,):
            if text and isinstance(text, str):
                texts.append(text)
    return texts
