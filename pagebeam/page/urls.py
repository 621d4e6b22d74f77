"""URLs, resolved as a browser resolves them."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import can_ada

_NO_URL = SimpleNamespace(href="")


def domains_of(host: str | None) -> list[str]:
    """A host and each domain above it.

    >>> domains_of("www.example.org.")
    ['www.example.org', 'example.org', 'org']
    """
    labels = (host or "").rstrip(".").split(".")[-127:]  # no name in the DNS has more
    return [".".join(labels[start:]) for start in range(len(labels))]


class Base:
    """What a page's relative URLs are resolved against: its `<base href>`, else its own URL.

    `url`, `host` and `path` are the page's own, in their normal form.

    >>> Base("https://example.org/a/b", "../c/").resolve(" d e")
    'https://example.org/c/d%20e'
    """

    def __init__(self, url: str | None, base_href: str | None = None) -> None:
        self._base: can_ada.URL | None = None
        self._base = page = self._parse(url)
        if (stated := self._parse(base_href)) and stated.protocol not in ("data:", "javascript:"):
            self._base = stated
        self.url: str | None = page.href if page else None
        self.host: str | None = (page.hostname or None) if page else None
        self.path = page.pathname if page else ""

    def resolve(self, href: str | None) -> str | None:
        """The absolute URL, or None."""
        url = self._parse(href)
        return url.href if url else None

    def resolve_all(self, hrefs: Sequence[str]) -> list[str]:
        """Return the absolute URL of each; empty where there is none."""
        join = can_ada.parse if self._base is None else self._base.__add__
        urls: list[Any] = []
        rest = iter(hrefs)
        while len(urls) < len(hrefs):
            try:
                urls += map(join, rest)  # keeps what came before a failure
            except ValueError:
                urls.append(_NO_URL)
        return [url.href for url in urls]

    def _parse(self, href: str | None) -> can_ada.URL | None:
        if href is None:
            return None
        try:
            return can_ada.parse(href) if self._base is None else self._base + href
        except (ValueError, TypeError):  # the latter for a lone surrogate
            return None
