"""The choice among what a page declares and what it shows."""

from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from pagebeam.page.kernels.rows import NONE
from pagebeam.page.metadata.authors import declared_names, given_name_first
from pagebeam.page.metadata.bylines import visible_authors, visible_dates
from pagebeam.page.metadata.candidates import END, FAR
from pagebeam.page.metadata.dates import Moment, date_in_url, read_moment
from pagebeam.page.metadata.declared import CITATION_RANK, Declared, plain
from pagebeam.page.metadata.directives import robots_rules
from pagebeam.page.metadata.titles import Site, choose_title, short_start_in
from pagebeam.page.metadata.visible import Visible
from pagebeam.page.scan.scan import Scan
from pagebeam.page.scan.traits import TITLE
from pagebeam.page.urls import Base

_CLOSE = 10  # a distance at which a byline can be nothing but the page's own
_UTC = ("Z", "+00:00", "+0000")
_DOMAINS_OF_ANY_LAND = ("us", "io", "co", "ai", "tv", "me", "fm", "ca", "ph")


class _DeclaredAuthors(NamedTuple):
    is_sure: bool
    names: list[str]


class _DeclaredDates(NamedTuple):
    is_sure: bool
    published: Moment | None
    modified: Moment | None
    month_first: bool | None


def choose_metadata(scan: Scan, headline: int, declared: Declared, base: Base) -> dict[str, Any]:
    """Return the fields of `Metadata` for a judged page, but for its language. `headline` is a block, or NONE."""
    site = Site(declared.site_names, base.host)
    names, dates = _declared_authors(declared, site), _declared_dates(declared, base)
    authors, published, modified = names.names, dates.published, dates.modified
    if not (names.is_sure and dates.is_sure):
        visible = Visible(scan, headline, not names.is_sure, not dates.is_sure)
        if not dates.is_sure:
            published, modified = _dates(declared, dates, visible, base)
        if not names.is_sure:
            authors = _authors(declared, authors, visible, site, bool(published or modified))
    return {
        "canonical_url": _canonical_url(declared, base),
        "title": _title(scan, headline, declared, site) or None,
        "description": declared.description,
        "authors": authors,
        "published": published and published.day,
        "published_at": published and published.at,
        "modified": modified and modified.day,
        "og_type": declared.first("og_type"),
        "site_name": next(iter(declared.site_names), None),
        "robots": list(_robots(tuple(map(plain, declared.values("robots"))))),
    }


def _title(scan: Scan, headline: int, declared: Declared, site: Site) -> str | None:
    if headline == NONE:
        return choose_title(declared.titles, "", False, site)
    block = scan.blocks[headline]
    heading, is_h1 = " ".join(scan.text_of(block).split()), scan.elements[block.holder].within & TITLE != 0
    # An <h1> that holds the short start of a title says it more fully. The long rest is the site's name.
    if is_h1 and (own := next(filter(None, (short_start_in(heading, title) for title in declared.titles)), None)):
        return choose_title([own], heading, True, site)
    return choose_title(declared.titles, heading, is_h1, site)


@lru_cache(64)  # nearly all pages say the same few things
def _robots(values: tuple[str, ...]) -> list[str]:
    return robots_rules(values)


def _canonical_url(declared: Declared, base: Base) -> str | None:
    for href in declared.values("canonical"):
        if (url := href if href == base.url else base.resolve(href)) and url.startswith(("http://", "https://")):
            return url
    return base.url


def _declared_authors(declared: Declared, site: Site) -> _DeclaredAuthors:
    """A person's full name is sure; an account's name or the site's own is not."""
    doubtful: list[str] = []
    for rank, values in groupby(declared.facts.get("author", ()), itemgetter(0)):
        texts = [plain(value) for _, value in values]
        names = declared_names(map(given_name_first, texts) if rank == CITATION_RANK else texts)
        others = [name for name in names if not site.is_named(name)]
        if any(" " in name or not name.isascii() for name in others):
            return _DeclaredAuthors(True, others)
        doubtful = names if others else doubtful or names
        if others:
            break
    return _DeclaredAuthors(False, doubtful)


def _authors(declared: Declared, doubtful: list[str], visible: Visible, site: Site, is_dated: bool) -> list[str]:
    """Return the names of a byline, or else the declared names that are in doubt."""
    byline = visible_authors(visible, (declared.language or "").lower().startswith("en"))
    if byline and doubtful:
        is_site, is_full = site.is_named(doubtful[0]), " " in byline.names[0]
        is_better = is_site or is_full if byline.distance < _CLOSE else is_site and is_full and byline.distance < FAR
        return byline.names if is_better and not site.is_named(byline.names[0]) else doubtful
    if byline and byline.distance < (FAR + 1 if is_dated else _CLOSE):
        return byline.names
    return doubtful or declared_names(
        map(plain, _microdata(declared, "microdata_author", visible.replies_without_author)[:1])
    )


def _microdata(declared: Declared, fact: str, replies: int) -> list[str]:
    """A `<meta>` element has lost its place in the tree. The first is the page's own if the replies cannot have all."""
    values = declared.values(fact)
    return values if len(values) > replies else []


def _first_moment(values: list[str], month_first: bool | None) -> Moment | None:
    for value in values:
        if moment := read_moment(value, month_first):
            return moment
    return None


def _declared_dates(declared: Declared, base: Base) -> _DeclaredDates:
    month_first = _writes_month_first(declared, base.host)
    values = declared.values("published")
    published = _first_moment(values, month_first)
    modified = _first_moment(declared.values("modified"), month_first)
    # A date in words is often that of the site's last build.
    if not published or values[0][:1].isalpha():
        return _DeclaredDates(False, published, modified, month_first)
    published = _in_own_zone(published, base) if values[0].endswith(_UTC) else published
    return _DeclaredDates(True, published, modified, month_first)


def _dates(
    declared: Declared, doubtful: _DeclaredDates, visible: Visible, base: Base
) -> tuple[Moment | None, Moment | None]:
    """Return when the page was published, and when it was modified."""
    _, published, modified, month_first = doubtful
    first, update = visible_dates(visible, month_first)
    modified = modified or (update.moment if update else None)
    if published:
        is_better = first and first.distance < _CLOSE and not published.at
        return first.moment if first and is_better else published, modified

    values = _microdata(declared, "microdata_published", visible.replies_without_date)
    micro = list(filter(None, (read_moment(value, month_first) for value in values)))
    # Replies come later than what they reply to; teasers come in any order.
    if micro and all(micro[0].day <= other.day for other in micro):
        return micro[0], modified
    if first and first.distance < END:
        return first.moment, modified
    if in_url := date_in_url(base.url or ""):
        return Moment(in_url), modified
    ranked = (
        _first_moment(declared.values("dated"), month_first),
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


def _writes_month_first(declared: Declared, host: str | None) -> bool | None:
    """Return whether 3/4/2021 is in March; None where neither the language nor the country's domain tells."""
    language, domain = (declared.language or "").lower().replace("_", "-"), (host or "").rpartition(".")[2]
    if language not in ("", "en", "en-us") or (len(domain) == 2 and domain not in _DOMAINS_OF_ANY_LAND):
        return False
    if declared.titles and len(declared.titles[0].encode()) > 1.5 * len(declared.titles[0]):
        return False  # templates say "en" whatever script the text is in
    return True if language else None
