"""A page's own name, without its site's."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

LONGEST_TITLE = 400
_LONGEST_HEADLINE = 200
_STEM = 6  # words that start with the same letters count as one, however they are inflected

words_in = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]|\w+").findall
# Each branch starts with a plain character, which lets the search skip all others.
_split = re.compile(
    r"( (?:[-|–—·»«:•/~›‹>]{1,3} |[|｜] ?)|\| ?|｜ ?|: |：|-(?<=[^\0-\u2fff]-)[-_]?|_(?<=[^\0-\u2fff]_)[-_]?)"
).split
_split_at_bars = re.compile(r"[|｜]| [»«] ").split
_NOT_LETTERS = re.compile(r"[\W_]+")
# Titles of front pages, and those that an editor or a template starts with.
_EMPTY_TITLES = frozenset(
    {"home", "homepage", "startseite", "accueil", "inicio", "index", "blog"}
    | {"untitled", "untitled document", "untitled page", "unbenanntes dokument", "document", "new page 1", "react app"}
)


@lru_cache(1024)
def _key(name: str) -> str:
    """Return a name as its host might spell it.

    >>> _key("The Grüne Ecke"), _key("gruene-ecke")
    ('gruneecke', 'gruneecke')
    """
    key = unicodedata.normalize("NFKD", name.casefold()).replace("&", "and").replace(" ", "").replace(".", "")
    key = (key if key.isalnum() else _NOT_LETTERS.sub("", key)).removeprefix("the").removeprefix("www")
    return key.replace("ae", "a").replace("oe", "o").replace("ue", "u")


class Site:
    """The names that a site goes by: those it states, and its host's.

    >>> Site([], "www.estuarypost.example").strip("Ferry is back - at last | The Estuary Post")
    'Ferry is back - at last'
    """

    def __init__(self, names: Sequence[str], host: str | None) -> None:
        self._names, self._host = names, host
        self._known: tuple[set[str], int] | None = None  # made on first use: a title of one part needs none

    def is_named(self, name: str) -> bool:
        """Return whether this is one of the site's names."""
        if self._known is None:
            self._known = _site_keys(tuple([name[:100] for name in self._names]), (self._host or "")[-100:])
        keys, too_long = self._known
        return len(name) < too_long and _key(name) in keys

    def strip(self, title: str) -> str:
        """Return the title without the site's name at its start, and without the name and all after it later on."""
        pieces = _split(title)
        if len(pieces) == 1:
            return title
        start = 2 if pieces[1] != ": " and self.is_named(pieces[0]) else 0
        for end in range(start + 2, len(pieces), 2):
            if (
                ": " not in pieces[end - 1 : end + 2] or (end + 1 == len(pieces) and len(title) > 4 * len(pieces[end]))
            ) and (self.is_named(pieces[end]) or self.is_named("".join(pieces[end:]))):
                return "".join(pieces[start : end - 1]).strip() or title
        return "".join(pieces[start:]).strip() or title


@lru_cache(256)
def _site_keys(names: tuple[str, ...], host: str) -> tuple[set[str], int]:
    """Return a site's keys, and a length that no way of writing one of them reaches."""
    labels = host.removeprefix("www.").split(".")
    parts = [_split(name, 1)[0] for name in names]
    keys = set(map(_key, {*names, *parts, *labels[:-1], ".".join(labels), ".".join(labels[-2:])})) - {""}
    return keys, min(2 * max(map(len, ("", *keys))) + 8, 100)


def site_names(declared: Sequence[str], titles: Sequence[str]) -> list[str]:
    """Return the declared names of a site. Of one that is a page's whole title, the name is the last part."""
    names = [_split(name)[-1] if name in titles and name != titles[0] else name for name in declared]
    return [name for name in names if name and "://" not in name]


def short_start_in(heading: str, title: str) -> str | None:
    """Return the first of a title's two parts, if it is much the shorter and the heading has it among other words.

    >>> short_start_in("The Module mod_pump", "mod_pump - Pump Server Version 2")
    'mod_pump'
    """
    if len(pieces := _split(title)) != 3 or pieces[1] == ": ":
        return None
    start, _, rest = pieces
    is_extended = f" {start.lower()} " in f" {heading.lower()} " and not heading.lower().startswith(start.lower())
    return start if is_extended and 2 * len(start) < len(rest) else None


def choose_title(declared: Sequence[str], headline: str, is_h1: bool, site: Site) -> str | None:
    """Return the headline if a declared title bears it out or says nothing; else the most trusted declared title."""
    if headline in declared and not site.is_named(headline):
        return site.strip(headline)
    titles = [site.strip(title) for title in declared]
    own = [title for title in titles if not site.is_named(title) and title.lower() not in _EMPTY_TITLES]
    headline = "" if site.is_named(headline) else site.strip(headline)
    if not own:
        return headline or next(iter(titles), None)
    if not headline:
        return _without_labels(own[0])
    for title in own:
        # What a headline has before the title, or sets apart without the title's dash, is a kicker or a badge.
        if headline.endswith(title) and 2 * len(title) > len(headline) and title.count(" ") > 4:
            return title
        kicker, rest = (pieces := _split(title, 1))[0], pieces[-1]
        if headline in (kicker + rest, f"{kicker} {rest}") and len(rest) > len(kicker):
            return rest
        if 2 * len(rest) > len(headline) and kicker not in headline and _split(headline, 1)[2:] == [rest]:
            return rest  # each has a kicker of its own
    return headline if _bears_out(own, headline, is_h1) else _without_labels(own[0])


def _bears_out(titles: list[str], headline: str, is_h1: bool) -> bool:
    if not is_h1:
        return any(headline in _split(title) and 2 * len(headline) > len(title) for title in titles)
    declared, lower = " ".join(titles).lower(), headline.lower()
    shown = {word[:_STEM] for word in words_in(lower)}
    common = len(shown & {word[:_STEM] for word in words_in(declared)})
    if len(shown) == 1 and lower in (name := _split(titles[0].lower())[0]) and 1 < len(name.split()) <= 3:
        return False  # it only shortens a name that is short already
    if len(shown) <= 2 and 3 * len(headline) < len(titles[0]):  # a section's name, unless the title opens with it
        return declared.startswith(lower)
    if common == len(shown) or titles[0].lower() in lower:
        return common > 0 and len(headline) <= _LONGEST_HEADLINE
    return len(headline) <= _LONGEST_HEADLINE and (common > 1 if len(shown) > 7 else 3 < len(shown) <= 2 * common)


def _without_labels(title: str) -> str:
    """What follows a bar is a section, a slogan or a site that did not state its name; so is a short tail."""
    parts = [part.strip() for part in _split_at_bars(title)]
    longest = max(parts, key=len)
    # A trail such as "Site » Archive » Page" starts with the site.
    title = parts[0] if 2 * len(parts[0]) >= len(longest) and title.count(" » ") < 2 else longest
    *head, last = _split(title)
    if (
        head
        and head[-1] not in (": ", "：")
        and last.count(" ") < 3
        and 2 * len(last) < len(title)
        and not last[:1].islower()
        and not (last[:1].isdigit() and head[-2][-1:].isdigit())  # a score or a range
    ):
        return "".join(head[:-1])
    return title
