"""What a page's markup says about its own encoding and language."""

import re
from collections.abc import Iterator

# Each alternative reads to its own end or to the end of the input, so that no byte is read twice.
_HEAD = re.compile(
    rb"""<(?: !--(?:-?>|.*?(?:-->|\Z))
        | (script|style)[\s>].*?(?:</\1|\Z)
        | (?P<name>[a-z][^\s/>]*+) (?P<attributes>(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?)?)*+) (?P<closed>>)?
        | [!/?][^>]*+ )""",
    re.I | re.S | re.X,
)
_ATTRIBUTE = re.compile(rb"""([^\s/=]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""")
_CHARSET = re.compile(rb"""charset\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s;"']++))""", re.I)
_XML = re.compile(rb"""\s*+<\?xml\s[^>]{0,200}?encoding\s*=\s*["']([\w.:-]+)""")
_LANGUAGE = re.compile(
    rb"""(?:<html\s[^<>]{0,300}?lang\s*=|content-language["']?\s+content\s*=|<(?:dc:)?language>)[\s"']*+([a-z]{2}(?:[-_]\w+)?)\b""",
    re.I,
)
_PRESCAN = 1024  # a browser looks this far whatever tags it meets
_LONGEST_HEAD = 1 << 19  # where no <body> ends it


def declared_labels(body: bytes) -> Iterator[str]:
    """Yield the charset labels of each `<meta>` in the head, then of the XML declaration, then of early scripts.

    >>> list(declared_labels(b'<!-- <meta charset=big5> --><meta charset="koi8-r">'))
    ['koi8-r']
    """
    scripts, in_body = [], False
    for tag in _HEAD.finditer(body):
        name = (tag["name"] or b"").lower()
        if tag[1] and tag.start() < _PRESCAN:
            scripts.append(body[tag.end(1) : min(tag.end(), _PRESCAN)])
        in_body |= name == b"body"
        if tag.start() > (_PRESCAN if in_body else _LONGEST_HEAD) and name != b"meta":
            break
        if name == b"meta" and tag["closed"] and (label := _meta_label(tag["attributes"].lower())):
            yield label.decode("latin-1")
    if declaration := _XML.match(body):
        yield declaration[1].decode()
    for script in scripts:
        yield from declared_labels(script)


def _meta_label(markup: bytes) -> bytes | None:
    if b"charset" not in markup:
        return None
    attributes = {name: b"".join(value) for name, *value in reversed(_ATTRIBUTE.findall(markup))}
    if b"charset" in attributes:
        return None if b'"' in attributes[b"charset"] else attributes[b"charset"]
    found = _CHARSET.search(attributes.get(b"content", b""))
    return b"".join(found.groups(b"")) if found and attributes.get(b"http-equiv") == b"content-type" else None


def declared_language(body: bytes) -> str | None:
    """Return the language tag near the top of a page or a feed, in lower case.

    >>> declared_language(b'<html lang="zh_TW">')
    'zh-tw'
    """
    found = _LANGUAGE.search(body, 0, 4096)
    return found[1].decode().lower().replace("_", "-") if found else None
