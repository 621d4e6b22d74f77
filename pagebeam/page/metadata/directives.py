"""What a page or its HTTP headers tell a crawler: robots rules, the canonical URL, and where a refresh leads."""

import re
from collections.abc import Iterable

from pagebeam.page.urls import Base
from pagebeam.page.values import Link

_DATE_RULE = r"unavailable_after\s*+:\s*+(?:[a-z]{3,9},)?(?:[^,;]|,(?=\s*+\d))*+"  # only a date may hold spaces
_RULES = re.compile(rf"{_DATE_RULE}|max-[\w-]++\s*+:\s*+[^\s,;]*+|[^\s,;:]++(?:\s*+:)?").findall
_AFTER_NAME = re.compile(r"\s*+:\s*+")
_EVERY_CRAWLER = ("*:", "robots:", "all:")
_LINKS = re.compile(r'<([^<>]*+)>((?:[^"<]++|"[^"]*+")*+)').findall
_PARAMETERS = re.compile(r';\s*+([\w*-]++)\s*+=\s*+("[^"]*+"|[^;,]*+)').findall
_REFRESH = re.compile(r"""\s*+[\d.]++[\s;,]++(?:url\s*+=\s*+)?+(?:'([^']*+)|"([^"]*+)|(.*+))""", re.I | re.S).match


def robots_rules(values: Iterable[str]) -> list[str]:
    """Return the rules for all crawlers, in lower case. Those that follow a crawler's name in a value are left out.

    >>> robots_rules(["NoIndex max-snippet: -1 max-image-preview: large", "otherbot: nofollow, noarchive"])
    ['noindex', 'max-snippet:-1', 'max-image-preview:large']
    """
    rules = {}
    for value in values:
        is_for_all = True
        for rule in _RULES(value.lower()):
            if " " in rule:
                rule = _AFTER_NAME.sub(":", rule, 1).strip()
            if rule[-1] == ":" and not rule.startswith(("max-", "unavailable_after")):
                is_for_all = rule in _EVERY_CRAWLER
            elif is_for_all:
                rules[rule] = True
    return list(rules)


def canonical_in(link_headers: Iterable[str], url: str | None) -> str | None:
    """Return the absolute URL that a `Link` header gives as the canonical one of the page at `url`, or None.

    >>> canonical_in(['</a.css>; rel=preload, </tides>; rel="canonical"'], "https://example.org/tides?page=1")
    'https://example.org/tides'
    """
    for value in link_headers:
        for target, rest in _LINKS(value) if "canonical" in value.lower() else ():
            parameters = dict(reversed(_PARAMETERS(rest.lower())))
            if "canonical" in parameters.get("rel", "").strip("\"' ").split() and "anchor" not in parameters:
                return Base(url).resolve(target)
    return None


def refresh_link(values: Iterable[str], base: Base) -> Link | None:
    """Return the link that the first refresh with a target stands for, or None.

    >>> refresh_link(["30", "0; URL='/new'"], Base("https://example.org/old")).url
    'https://example.org/new'
    """
    for found in filter(None, map(_REFRESH, values)):
        if href := "".join(found.groups("")).strip():
            url = base.resolve(href)
            return Link(href, url, Base(url).host, rel=["refresh"], in_content=False, region="other")
    return None
