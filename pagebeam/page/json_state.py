"""The JSON values from which a page's scripts build it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

_SCRIPTS = re.compile(r"<script\b([^<>]*+)>((?:[^<]++|<(?!/script))*+)", re.I).finditer
# What is assigned to a name such as `window.state`, `window["state"]` or `__STATE__`.
_ASSIGNED = re.compile(
    r"""(?:window\.[\w$.]{1,60}+|["']\]|__)\s{0,9}=\s{0,9}(?:JSON\.parse\((?=")|(?=[{\[]))"""
).finditer
_UNDEFINED = re.compile(r"(?<=[:,\[])undefined(?=[,}\]])")
_SHORTEST, _MOST_IN_SCRIPT = 200, 8
_decode = json.JSONDecoder(strict=False).raw_decode


def states_in(source: str) -> Iterator[Any]:
    """Yield the value of each JSON script but for JSON-LD, and the JSON that other scripts assign to a global name."""
    for script in _SCRIPTS(source):
        attributes, code = script[1].lower(), script[2].strip()
        if len(code) < _SHORTEST or "ld+json" in attributes:
            continue
        if "json" in attributes:
            starts = [0]
        else:
            code = _UNDEFINED.sub("null", code) if ":undefined" in code else code
            starts = [found.end() for found in islice(_ASSIGNED(code), _MOST_IN_SCRIPT)]
        for start in starts:
            with suppress(ValueError, RecursionError):
                value = _decode(code, start)[0]
                yield _decode(value)[0] if isinstance(value, str) else value
