"""Authors and dates, read off the visible page."""

import re
from functools import cache
from typing import NamedTuple

from pagebeam.page.metadata.authors import LABEL, NAME_LIKE_LABEL, byline_names
from pagebeam.page.metadata.candidates import FAR
from pagebeam.page.metadata.dates import Moment, find_dates, read_moment
from pagebeam.page.metadata.visible import Visible

# What stands before a date or a name and changes its meaning.
_UPDATED = (
    r"updat|modif|edited|revis|reviewed|aktualis|geändert|änderung|bearbeitet|\bstand\b|à jour|actualiz|atualiz"
    r"|aggiorn|bijgewerkt|ppdater|обновл|更新"
)
_OTHER_DATE = (
    r"joined|since|until|expire|deadline|deliver|registered|last post|closing date|\b(?:born|seit|bis)\b"
    r"|^next |version $"
)
_OTHER_CREDIT = r"review|edited|check|photo|foto|image|bild|illustr|credit|translat|sponsor|powered|design|last |sold"
_EDIT_NOTE = r"(?i)(?:last |zuletzt )?(?:edited|modified|bearbeitet|modifié|editad[ao]|изменён)\b"
# The text is given a line break to start with, as a search is quickest for a pattern that opens with a set.
_BYLINE = rf"[\n\d|•·,–—/-](?:\s?|(?<=\d)\s?[ap]m\s|posted\s(?:in|on)\s[^.]{{1,60}}?\s|来源\S{{1,20}}\s){LABEL}"
# Longer text is dated only by an opening such as "Oslo, DATE –" or "This entry was posted on DATE". NUL is the date.
_DATELINE = (
    r"^(?:[^\0.]{2,30}[,(]\s?)?\0\s?[–—:/)-]|^[^\0.]{0,30}\0\s?[\n|]"
    r"|(?:[Pp]osted|[Pp]ublished|[Vv]eröffentlicht|Beitrag wurde)[^.]{0,22}\0"
)
_LONGEST_DATELINE = 120
_ONE_WORD, _UNNAMED = 6, 3  # handicaps: of a name that is one word, and of a line that no class vouches for
_EDITOR = 20  # the handicap of a name under a note such as "edited 5 May"

_compiled = cache(re.compile)


class Byline(NamedTuple):
    """Names on the page."""

    distance: int
    names: list[str]


class Dated(NamedTuple):
    """A date on the page."""

    distance: int
    moment: Moment


def visible_authors(visible: Visible, is_english: bool) -> Byline | None:
    """Return the nearest byline, or None."""
    best, least = None, FAR + _ONE_WORD + _EDITOR + 1
    for distance, element, block in visible.author_elements:
        if distance >= least:
            break
        if _compiled(_OTHER_CREDIT).search(visible.before(element, block)[-24:].lower()):
            continue
        pieces = visible.element_pieces(element)
        labelled = _after_label(pieces, is_english)
        if names := labelled or byline_names(pieces, handles=True):
            if distance < FAR and names[0] in (more := _with_others(visible, block, names[0])):
                names = more
            is_editor = not labelled and bool(_compiled(_EDIT_NOTE).match(visible.note_above(block)))
            if (cost := distance + _ONE_WORD * (" " not in names[0]) + _EDITOR * is_editor) < least:
                best, least = Byline(distance, names), cost
    for distance, _, block in visible.author_lines:
        if distance + _UNNAMED >= least:
            break
        if _compiled(_BYLINE, re.I).search("\n" + visible.line(block)):
            names = _after_label(visible.line_pieces(block, 1), is_english)
            if names and (cost := distance + _UNNAMED + _ONE_WORD // 2 * (" " not in names[0])) < least:
                best, least = Byline(distance, names), cost
    return best


def _with_others(visible: Visible, block: int, name: str) -> list[str]:
    """Return the names that a line lists from this one on."""
    if len(visible.line(block).partition(name)[2]) < 6:
        return []
    pieces = visible.line_pieces(block)
    return byline_names(pieces[pieces.index(name) :], handles=True) if name in pieces else []


def _after_label(pieces: list[str], is_english: bool) -> list[str]:
    if is_english and pieces and _compiled(NAME_LIKE_LABEL).match(pieces[0]):
        return []
    text = "\n" + "\n".join(pieces)
    for label in _compiled(_BYLINE, re.I).finditer(text, 0, 160):
        if not _compiled(_OTHER_CREDIT).search(text[max(label.start() - 16, 0) : label.end()].lower()):
            # A bare "by" that opens the line may be a sentence's; after other words it can name an account.
            handles = label.start() > 0 or len(label[0].split()) > 1
            return byline_names(text[label.end() :].strip().split("\n"), handles)
    return []


def visible_dates(visible: Visible, month_first: bool | None) -> tuple[Dated | None, Dated | None]:
    """Return the nearest date of publication, and the nearest date of an update."""
    nearest: list[Dated | None] = [None, None]

    def offer(distance: int, moment: Moment, label: str) -> None:
        label = label.lower()
        if not _compiled(_OTHER_DATE).search(label):
            is_update = bool(_compiled(_UPDATED).search(label)) and "publish" not in label[-16:]
            if (held := nearest[is_update]) is None or distance < held.distance:
                nearest[is_update] = Dated(distance, moment)

    elements = visible.date_elements
    for distance, element, block in elements:
        if nearest[0]:
            break
        value = visible.machine_date(element)
        # Far from the headline, a date is the page's only if it is marked for machines and has no rival.
        if distance == FAR and value is None:
            continue
        if distance == FAR and len({(visible.machine_date(row[1]) or "")[:10] for row in elements} - {""}) > 1:
            break
        text = " ".join(visible.element_pieces(element))[:_LONGEST_DATELINE]
        moment = read_moment(value, month_first) if value else None
        day, start, _ = next(find_dates(text, month_first), (None, len(text), 0))
        if day and (not moment or abs((moment.day - day).days) == 1):  # the text is in the page's own zone
            moment = Moment(day, moment.at if moment else None)
        if moment:
            label = f"{visible.before(element, block)} {text[:start]}"[-30:]
            offer(distance, moment, f"{label} {visible.itemprop(element)}")
    for distance, _, block in visible.date_lines:
        if nearest[0] and distance > nearest[0].distance + 2:
            break
        text, after = visible.line(block), 0
        for day, start, end in find_dates(text, month_first):
            label = text[max(after, start - 30) : start] if start else visible.label(block)
            if len(text) < _LONGEST_DATELINE or _compiled(_DATELINE).search(f"{text[:start]}\0{text[end : end + 24]}"):
                offer(distance + _UNNAMED + len(text) // 20, Moment(day), label)
            after = end
    return nearest[0], nearest[1]
