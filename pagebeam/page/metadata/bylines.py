"""Authors and dates, read off the visible page."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from pagebeam.page.layout.names import AUTHOR, DATE
from pagebeam.page.metadata.authors import LABEL, byline_names, stated_names
from pagebeam.page.metadata.dates import Moment, find_dates, read_moment
from pagebeam.page.metadata.shown import END, FAR, Shown

_UPDATED = r"updat|modif|edited|revis|reviewed|aktualis|geändert|änderung|\bstand\b|à jour|actualiz|atualiz|aggiorn|обновл|更新"
_OTHER_DATE = r"joined|since|until|expire|deadline|born|deliver|registered|\bseit\b|\bbis\b"
_OTHER_CREDIT = r"(?i)review|edited|check|photo|foto|image|bild|illustr|credit|translat|sponsor|powered|design|last "
_BYLINE = rf"(?i)(?:^|[\d|•·,–—/-]\s?|\n|\b[ap]m\s){LABEL}"
_compiled = cache(re.compile)


class Dated(NamedTuple):
    """A date on the page."""

    distance: int
    moment: Moment
    is_update: bool


def shown_authors(shown: Shown, page: int) -> tuple[int, list[str]]:
    """The names in the nearest byline, and its distance."""
    best: tuple[int, list[str]] = (FAR + 1, [])
    hints = shown.hints(page, AUTHOR)
    for distance, element, block, itemprop in hints:
        if _compiled(_OTHER_CREDIT).search(shown.before(element, block)[-24:]):
            continue
        if names := byline_names(shown.element_pieces(element), True):
            if distance < FAR:
                line = byline_names(shown.line_pieces(block, page, 0), True)
                names = line if names[0] in line else names
            best = (distance, names)
            break
    for distance, block, line in shown.lines(page):
        if distance + 3 >= best[0]:
            break
        if _compiled(_BYLINE).search(line.decode()):
            text = "\n".join(shown.line_pieces(block, page, 1))
            for label in _compiled(_BYLINE).finditer(text, 0, len(line) + 10):
                if _compiled(_OTHER_CREDIT).search(text[max(label.start() - 16, 0) : label.end()]):
                    continue
                if names := byline_names(text[label.end() :].strip().split("\n"), False):
                    return distance, names
    return best


def shown_dates(shown: Shown, page: int, month_first: bool | None) -> list[Dated]:
    """The dates near the headline and the text's ends, and those that microdata names, the best first."""
    found = []
    for distance, element, block, itemprop in shown.hints(page, DATE):
        value = shown.values.get(element)
        moment = read_moment(value, month_first) if value else None
        label = shown.before(element, block)
        text = " ".join(shown.element_pieces(element))[:200]
        for day, start, _ in find_dates(text, month_first):
            label = f"{label} {text[:start]}"
            if not moment or abs((moment.day - day).days) == 1:
                moment = Moment(day, moment and moment.at)
            break
        if moment:
            label = label.lower()[-30:]
            if "datepublished" in itemprop and distance < FAR:
                distance = -1
            if not _compiled(_OTHER_DATE).search(label):
                is_update = "modified" in itemprop if "date" in itemprop else bool(_compiled(_UPDATED).search(label))
                found.append(Dated(distance, moment, is_update))
    for distance, _, line in shown.lines(page):
        text, after = line.decode(), 0
        for day, start, end in find_dates(text, month_first):
            label, after = text[max(after, start - 30) : start].lower(), end
            if len(text) < 120 and not _compiled(_OTHER_DATE).search(label):
                found.append(
                    Dated(distance + 3 + len(text) // 20, Moment(day), bool(_compiled(_UPDATED).search(label)))
                )
    return sorted(found, key=lambda dated: dated.distance)
