"""The choice among what a page states and what it shows."""

from collections.abc import Sequence
from itertools import chain, groupby
from operator import itemgetter
from typing import Any, NamedTuple

from pagebeam.page.chrome.rules import Rules
from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.names import AUTHOR, DATE
from pagebeam.page.layout.ranges import Mask, where
from pagebeam.page.metadata.authors import given_name_first, stated_names
from pagebeam.page.metadata.bylines import shown_authors, shown_dates
from pagebeam.page.metadata.dates import Moment, date_in_url, read_moment
from pagebeam.page.metadata.declared import CITATION_RANK, Stated, plain
from pagebeam.page.metadata.titles import Site, choose_title
from pagebeam.page.metadata.visible import END, FAR, Shown
from pagebeam.page.urls import Base

_CLOSE = 10  # a distance at which a byline can be nothing but the page's own
_UTC = ("Z", "+00:00", "+0000")
_DOMAINS_OF_ANY_LAND = ("us", "io", "co", "ai", "tv", "me", "fm", "ca", "ph")


class _StatedAuthors(NamedTuple):
    is_sure: bool
    names: list[str]


class _StatedDates(NamedTuple):
    is_sure: bool
    published: Moment | None
    modified: Moment | None


def choose_metadata(
    layout: Layout, rules: Rules, content: Mask, stated: Sequence[Stated], bases: Sequence[Base]
) -> list[dict[str, Any]]:
    """The fields of `Metadata` for each page, but for its language."""
    sites = [Site(own.site_names, base.host) for own, base in zip(stated, bases, strict=True)]
    names = list(map(_stated_authors, stated, sites))
    dates = list(map(_stated_dates, stated, bases))
    shown = Shown(layout, rules, content, [not own.is_sure for own in names], [not own.is_sure for own in dates])
    blocks = rules.headlines[rules.headlines >= 0]
    h1s = layout.blocks_in(where(layout.elements.named({"h1"})))[blocks].tolist()
    headlines = dict(zip(layout.page_of[blocks].tolist(), zip(layout.texts(blocks), h1s, strict=True), strict=True))
    pages = []
    for page, (own, base, site) in enumerate(zip(stated, bases, sites, strict=True)):
        headline, is_h1 = headlines.get(page, ("", False))
        is_sure, published, modified = dates[page]
        if not is_sure:
            published, modified = _dates(own, dates[page], shown, page, base)
        is_sure, authors = names[page]
        if not is_sure:
            authors = _authors(own, authors, shown, page, site, bool(published or modified))
        pages.append(
            {
                "canonical_url": _canonical_url(own, base),
                "title": choose_title(own.titles, " ".join(headline.split()), is_h1, site) or None,
                "description": own.description,
                "authors": authors,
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
    if "robots" not in stated.facts:
        return []
    rules = ",".join(map(plain, stated.values("robots"))).lower().replace(";", ",").split(",")
    # Some sites part rules by spaces alone; only a date may hold spaces.
    rules = [rule.strip().replace(": ", ":", 1) for rule in rules]
    parted = [[rule] if rule.startswith("unavailable_after") else rule.split() for rule in rules]
    return list(dict.fromkeys(chain.from_iterable(parted)))


def _stated_authors(stated: Stated, site: Site) -> _StatedAuthors:
    """A person's full name is sure; an account's name or the site's own is not."""
    doubtful: list[str] = []
    for rank, values in groupby(stated.facts.get("author", ()), itemgetter(0)):
        texts = [plain(value) for _, value in values]
        names = stated_names(map(given_name_first, texts) if rank == CITATION_RANK else texts)
        others = [name for name in names if not site.is_named(name)]
        if any(" " in name or not name.isascii() for name in others):
            return _StatedAuthors(True, others)
        doubtful = names if others else doubtful or names
        if others:
            break
    return _StatedAuthors(False, doubtful)


def _authors(stated: Stated, doubtful: list[str], shown: Shown, page: int, site: Site, is_dated: bool) -> list[str]:
    """A byline, then the stated names that are in doubt."""
    byline = shown_authors(shown, page)
    if byline and doubtful:
        is_site, is_full = site.is_named(doubtful[0]), " " in byline.names[0]
        is_better = is_site or is_full if byline.distance < _CLOSE else is_site and is_full and byline.distance < FAR
        return byline.names if is_better and not site.is_named(byline.names[0]) else doubtful
    if byline and byline.distance < (FAR + 1 if is_dated else _CLOSE):
        return byline.names
    return doubtful or stated_names(
        map(plain, _microdata(stated, "microdata_author", shown.bare_replies[AUTHOR][page])[:1])
    )


def _microdata(stated: Stated, fact: str, replies: int) -> list[str]:
    """A `<meta>` element has lost its place in the tree. The first is the page's own if the replies cannot have all."""
    values = stated.values(fact)
    return values if len(values) > replies else []


def _first_moment(values: list[str], month_first: bool | None) -> Moment | None:
    for value in values:
        if moment := read_moment(value, month_first):
            return moment
    return None


def _stated_dates(stated: Stated, base: Base) -> _StatedDates:
    month_first = _writes_month_first(stated, base.host)
    values = stated.values("published")
    published = _first_moment(values, month_first)
    modified = _first_moment(stated.values("modified"), month_first)
    # A date in words is often that of the site's last build.
    if not published or values[0][:1].isalpha():
        return _StatedDates(False, published, modified)
    return _StatedDates(True, _in_own_zone(published, base) if values[0].endswith(_UTC) else published, modified)


def _dates(
    stated: Stated, doubtful: _StatedDates, shown: Shown, page: int, base: Base
) -> tuple[Moment | None, Moment | None]:
    """When the page was published, and when it was modified."""
    _, published, modified = doubtful
    month_first = _writes_month_first(stated, base.host)
    first, update = shown_dates(shown, page, month_first)
    modified = modified or (update.moment if update else None)
    if published:
        is_better = first and first.distance < _CLOSE and not published.at
        return first.moment if first and is_better else published, modified

    in_url = date_in_url(base.url or "")
    values = _microdata(stated, "microdata_published", shown.bare_replies[DATE][page])
    micro = list(filter(None, (read_moment(value, month_first) for value in values)))
    ranked = (
        # Replies come later than what they reply to; teasers come in any order.
        micro[0] if micro and all(micro[0].day <= other.day for other in micro) else None,
        first.moment if first and first.distance < END else None,
        Moment(in_url) if in_url else None,
        _first_moment(stated.values("dated"), month_first),
        first.moment if first else None,
        # A dateline that only says "updated" dates the text as it stands.
        update.moment if update and update.distance < END else None,
    )
    return next(filter(None, ranked), None), modified


def _in_own_zone(moment: Moment, base: Base) -> Moment:
    """Many sites state times in UTC, and have the day of their own zone in the URL."""
    if moment.at and not 10 <= moment.at.hour < 14:
        day = date_in_url(base.url or "")
        if day and (day - moment.day).days == (-1 if moment.at.hour < 12 else 1):
            return Moment(day, moment.at)
    return moment


def _writes_month_first(stated: Stated, host: str | None) -> bool | None:
    """Whether 3/4/2021 is in March; None where neither the language nor the country's domain tells."""
    language, domain = (stated.language or "").lower().replace("_", "-"), (host or "").rpartition(".")[2]
    if language not in ("", "en", "en-us") or (len(domain) == 2 and domain not in _DOMAINS_OF_ANY_LAND):
        return False
    if stated.titles and len(stated.titles[0].encode()) > 1.5 * len(stated.titles[0]):
        return False  # templates say "en" whatever script the text is in
    return True if language else None
