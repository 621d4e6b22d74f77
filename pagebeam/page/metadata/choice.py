"""The choice among what a page states and what it shows."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from pagebeam.page.chrome.rules import Rules
from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.ranges import Mask
from pagebeam.page.metadata.authors import stated_names
from pagebeam.page.metadata.bylines import shown_authors, shown_dates
from pagebeam.page.metadata.dates import Moment, date_in_url, read_moment
from pagebeam.page.metadata.shown import END, FAR, Shown
from pagebeam.page.metadata.stated import Stated, plain
from pagebeam.page.metadata.titles import Site, choose_title
from pagebeam.page.urls import Base


def choose_metadata(
    layout: Layout, rules: Rules, content: Mask, stated: Sequence[Stated], bases: Sequence[Base]
) -> list[dict[str, Any]]:
    """The fields of `Metadata` for each page, but for its language."""
    shown = Shown(layout, rules, content)
    blocks = rules.headlines[rules.headlines >= 0]
    h1s = layout.blocks_in(layout.elements.named({"h1"}).nonzero()[0])[blocks].tolist()
    headlines = dict(zip(layout.page_of[blocks].tolist(), zip(layout.texts(blocks), h1s, strict=True), strict=True))
    pages = []
    for page, (own, base) in enumerate(zip(stated, bases, strict=True)):
        site = Site(own.site_names, base.host)
        headline, is_h1 = headlines.get(page, ("", False))
        published, modified = _dates(own, shown, page, base)
        pages.append(
            {
                "canonical_url": _canonical_url(own, base),
                "title": choose_title(own.titles, " ".join(headline.split()), is_h1, site),
                "description": own.description,
                "authors": _authors(own, shown, page, site),
                "published": published and published.day,
                "published_at": published and published.at,
                "modified": modified and modified.day,
                "og_type": own.first("og_type"),
                "site_name": next(iter(own.site_names), None),
                "robots": _robots(own),
            }
        )
    return pages


def _canonical_url(stated: Stated, base: Base) -> str | None:
    for href in stated.values("canonical"):
        if (url := base.resolve(href)) and url.startswith(("http://", "https://")):
            return url
    return base.url


def _robots(stated: Stated) -> list[str]:
    rules = ",".join(stated.values("robots")).lower().replace(": ", ":").replace(",", " ").replace(";", " ")
    return list(dict.fromkeys(rules.split()))


def _authors(stated: Stated, shown: Shown, page: int, site: Site) -> list[str]:
    fallback: list[str] = []
    for _, values in groupby(stated.facts.get("author", ()), itemgetter(0)):
        names = stated_names([plain(value) for _, value in values])
        if people := [name for name in names if not site.is_named(name)]:
            return people
        fallback = fallback or names
    distance, names = shown_authors(shown, page)
    if distance < FAR:
        return names
    if not shown.other_items[page] and (micro := stated_names(map(plain, stated.values("microdata_author")[:1]))):
        return micro
    return fallback or names


def _first_moment(values: list[str], month_first: bool | None) -> Moment | None:
    for value in values:
        if moment := read_moment(value, month_first):
            return moment
    return None


def _dates(stated: Stated, shown: Shown, page: int, base: Base) -> tuple[Moment | None, Moment | None]:
    language = (stated.language or "").lower()
    month_first = language in ("en-us", "en") if language else None
    published = _first_moment(stated.values("published"), month_first)
    modified = _first_moment(stated.values("modified") + stated.values("microdata_modified"), month_first)
    if published:
        return published, modified
    dates = shown_dates(shown, page, month_first)
    modified = modified or next((d.moment for d in dates if d.is_update and d.distance < FAR), None)
    published = (
        next((d.moment for d in dates if not d.is_update and d.distance < END), None)
        or _first_moment(stated.values("microdata_published"), month_first)
        or ((day := date_in_url(base.url or "")) and Moment(day))
        or _first_moment(stated.values("dated"), month_first)
        or next((d.moment for d in dates if not d.is_update and d.distance < FAR), None)
    )
    return published or None, modified
