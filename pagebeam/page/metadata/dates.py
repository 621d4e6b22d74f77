"""Dates as machines and people write them."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from pagebeam.time_zones import ZONE_MINUTES

# English, German, French, Spanish, Portuguese, Italian, Dutch, the Nordic languages, Polish, Czech, Romanian, Turkish,
# Indonesian, Finnish, Hungarian, Russian, Ukrainian, Greek, Arabic and Hindi, in the forms that a date takes.
_MONTHS = (
    """january jan januar jänner janvier janv enero ene janeiro gennaio gen januari stycznia styczeń sty ledna ianuarie
    ocak tammikuuta január января январь янв січня ιανουαρίου ιαν يناير जनवरी""",
    """february feb februar février fevrier févr fév febrero fevereiro fev febbraio februari lutego luty lut února
    februarie şubat helmikuuta február февраля февраль фев лютого φεβρουαρίου φεβ فبراير फरवरी फ़रवरी""",
    """march mar märz maerz mär mrz mars marzo março maart mrt marts marca marzec března martie mart maret maaliskuuta
    március марта март мар березня μαρτίου μαρ مارس मार्च""",
    """april apr avril avr abril abr aprile kwietnia kwiecień kwi dubna aprilie nisan huhtikuuta április апреля апрель
    апр квітня απριλίου απρ أبريل ابريل अप्रैल""",
    "may mai mayo maio maggio mag mei maj maja května mayıs toukokuuta május мая май травня μαΐου μαϊου μαίου مايو मई",
    """june jun juni juin junio junho giugno giu czerwca czerwiec cze června iunie haziran kesäkuuta június июня июнь
    июн червня ιουνίου ιουν يونيو जून""",
    """july jul juli juillet juil julio julho luglio lug lipca lipiec lip července iulie temmuz heinäkuuta július июля
    июль июл липня ιουλίου ιουλ يوليو जुलाई""",
    """august aug août aout agosto ago augustus augusti sierpnia sierpień sie srpna ağustos agustus elokuuta augusztus
    августа август авг серпня αυγούστου αυγ أغسطس अगस्त""",
    """september sep sept septembre septiembre setembro set settembre września wrzesień wrz září septembrie eylül
    syyskuuta szeptember сентября сентябрь сен сент вересня σεπτεμβρίου σεπ سبتمبر सितंबर सितम्बर""",
    """october oct oktober okt octobre octubre outubro out ottobre ott października październik paź října octombrie
    ekim lokakuuta október октября октябрь окт жовтня οκτωβρίου οκτ أكتوبر अक्टूबर""",
    """november nov novembre noviembre novembro listopada listopad lis listopadu noiembrie kasım marraskuuta ноября
    ноябрь ноя нояб листопада νοεμβρίου νοε نوفمبر नवंबर नवम्बर""",
    """december dec dezember dez décembre decembre déc diciembre dic dezembro dicembre desember des grudnia grudzień gru
    prosince decembrie aralık joulukuuta декабря декабрь дек грудня δεκεμβρίου δεκ ديسمبر दिसंबर दिसम्बर""",
)
MONTH_NUMBERS = {name: number for number, names in enumerate(_MONTHS, 1) for name in names.split()}
MONTH_NUMBERS |= {name.upper().lower(): number for name, number in MONTH_NUMBERS.items()}  # Turkish loses its ı so
# Dates outside these are the defaults of empty fields. So is the epoch, in any zone.
_FIRST_YEAR, _LAST_YEAR = 1900, 2099
_EPOCH = (date(1969, 12, 31), date(1970, 1, 1))
_LONGEST, _LONGEST_DAY_AND_MONTH = 300, 30

_WORD = r"[^\s\d.,:;/|()-]{2,12}"
_FORMS = rf"""(?x)(?=\d)(?<!\d)(?:
    (?P<y1>\d{{4}}) (?:\s?[-/.年년]\s?|\s(?=[A-Z])) (?P<m1>\d\d?|{_WORD}) \s?[-/.月월\s]\s? (?P<d1>\d\d?)
  | (?<!\d\.) (?P<d2>\d\d?) (?P<mark>[-/.]) \s? (?P<m2>\d\d?) (?P=mark) \s? (?P<y2>\d{{4}}|\d\d(?![.:]\d))
  | (?P<d3>\d\d?) (?:st|nd|rd|th|er|º)?+ [-./,\s]{{0,3}} (?:de\s|of\s)? (?P<m3>{_WORD}) [-./,\s]{{0,3}}
        (?:del?\s)? (?P<y3>\d{{4}})
  | (?P<d4>\d\d?) (?:st|nd|rd|th)? (?:[.,\s]{{1,3}}|\s\d\d:[\d:]{{2,5}}\s(?:\w{{3,4}}\s)?) (?P<y4>\d{{4}})
)(?!\d)"""
_SIGN_OF_A_DATE = r"\d(?:\d{3}|[-/.]\s?\d\d?[-/.])"  # much quicker to look for than the forms
_TIME = (
    r"(?i)[\sT,]{1,3}(\d\d?):(\d\d)(?::(\d\d))?(?:\.\d+)?\s?([ap]m)?\s?(?:(?:gmt|utc)?([-+])(\d\d):?(\d\d)?|([a-z]+))"
)
_IN_URL = r"[-/_]((?:19|20)\d\d)(?:/(\d\d?|[a-z]{3})/(\d\d?)/|[-/_]?(\d\d)[-/_]?(\d\d)(?![\da-zA-Z]))"

_compiled = cache(re.compile)  # on first use: most pages need none of these patterns


class Moment(NamedTuple):
    """A day in the page's own zone, and the time in UTC where the page gave both a time and a zone."""

    day: date
    at: datetime | None = None


def read_moment(value: str, month_first: bool | None = None) -> Moment | None:
    """Return the first date in a value that is meant to be one.

    >>> read_moment("Thu, 04 Mar 2021 23:30:00 -0500")
    Moment(day=datetime.date(2021, 3, 4), at=datetime.datetime(2021, 3, 5, 4, 30, tzinfo=datetime.timezone.utc))
    """
    value = value[:_LONGEST].strip()
    if len(value) in (10, 13) and value.isascii() and value.isdecimal() and value[0] == "1":
        at = datetime.fromtimestamp(int(value[:10]), UTC)
        return Moment(at.date(), at)
    try:
        stamp = datetime.fromisoformat(value)
    except ValueError:
        for day, _, end in find_dates(value, month_first):
            return Moment(day, _time_on(day, value[end:]))
        return None
    if not _is_plausible(stamp.date()):
        return None
    return Moment(stamp.date(), stamp.astimezone(UTC) if stamp.tzinfo else None)


def find_dates(text: str, month_first: bool | None = None) -> Iterator[tuple[date, int, int]]:
    """Yield each whole date in a short text, with its start and end. `month_first` decides 3/4/2021; None skips it."""
    if not (sign := _compiled(_SIGN_OF_A_DATE).search(text)):
        return
    for match in _compiled(_FORMS).finditer(text, max(sign.start() - _LONGEST_DAY_AND_MONTH, 0)):
        start = match.start()
        if match["y1"]:
            year, month, day = match.group("y1", "m1", "d1")
        elif match["y3"]:
            year, month, day = match.group("y3", "m3", "d3")
        elif match["y4"]:
            before = text[max(start - 16, 0) : start].rstrip(" .,\n\xa0")
            year, month, day = match["y4"], "".join(takewhile(str.isalpha, reversed(before)))[::-1], match["d4"]
            start = max(start - 16, 0) + len(before) - len(month)
        else:
            year, month, day = match.group("y2", "m2", "d2")
            if len(year) == 2:
                if len(month + day) < 4 and match["mark"] != "/":  # a version or a section
                    continue
                year = ("19" if int(year) > 69 else "20") + year
            if int(month) > 12 or (month_first and match["mark"] != "." and int(day) <= 12):
                month, day = day, month
            elif month_first is None and match["mark"] != "." and int(month) != int(day) <= 12:
                continue
        if found := _day(year, month, day):
            yield found, start, match.end()


def date_in_url(url: str) -> date | None:
    """Return the whole date in a URL's path.

    >>> date_in_url("https://example.org/2021/03/04/ferry"), date_in_url("https://example.org/2021/03/ferry")
    (datetime.date(2021, 3, 4), None)
    """
    match = _compiled(_IN_URL).search(url.partition("?")[0])
    return _day(*filter(None, match.groups())) if match else None


def _day(year: str, month: str, day: str) -> date | None:
    try:
        found = date(int(year), int(month) if month.isdecimal() else MONTH_NUMBERS.get(month.lower(), 0), int(day))
    except ValueError:
        return None
    return found if _is_plausible(found) else None


def _is_plausible(day: date) -> bool:
    return _FIRST_YEAR < day.year < _LAST_YEAR and day not in _EPOCH


def _time_on(day: date, text: str) -> datetime | None:
    if not (match := _compiled(_TIME).match(text)):
        return None
    hour, minute, second, half, sign, zone_hours, zone_minutes, zone = match.groups("")
    if not sign and zone.lower() not in ZONE_MINUTES:
        return None
    offset = int(sign + "1") * (int(zone_hours) * 60 + int(zone_minutes or 0)) if sign else ZONE_MINUTES[zone.lower()]
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    try:
        return datetime.combine(day, time(hours, int(minute), int(second or 0)), UTC) - timedelta(minutes=offset)
    except ValueError:
        return None
