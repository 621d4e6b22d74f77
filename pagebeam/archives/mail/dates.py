"""The Date header, in the standard's form and in the others that mail programs have written."""

import re
from datetime import UTC, datetime, timedelta, timezone

from pagebeam.time_zones import ZONE_MINUTES

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*+\.?"
_TIME = re.compile(r"(?<![\d+-])(\d\d?)[:.](\d\d?)(?:[:.](\d\d?)(?:\.\d++)?)?(?![.\d])\s*+(?:([ap])\.?m\b)?")
_DAYS = (
    re.compile(rf"(?<!\d)(?P<day>\d\d?)[\s.-]*+{_MONTH}[\s,-]*+(?P<year>\d{{2,4}})\b"),
    re.compile(rf"\b{_MONTH}\s*+(?P<day>\d\d?)(?:st|nd|rd|th)?\b.*?(?<![\d+-])(?P<year>\d{{4}}|\d\d)\b"),
    re.compile(r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)"),
    re.compile(r"\b(?P<day>\d\d?(?=\.)|1[3-9]|[23]\d)[./](?P<month>\d\d?)[./](?P<year>\d{4})"),
    re.compile(r"\b(?P<month>\d\d?)/(?P<day>1[3-9]|[23]\d)/(?P<year>\d{4})"),
)
_OFFSET = re.compile(r"([+-])(\d\d?):?(\d\d)?(?!\d)")
_ZONE = re.compile(r"\b[a-z]{3,4}\b")


def parse_date(text: str) -> datetime | None:
    """Return the time in its own zone, or in UTC if it names none. An ambiguous day such as 01/02/2024 gives None.

    >>> parse_date("Tue, 2 Mar 21 11:30 PM PST").isoformat()
    '2021-03-02T23:30:00-08:00'
    """
    text = text[:120].lower()
    time = _TIME.search(text)
    after = text[time.end() :] if time else ""
    rest = f"{text[: time.start()]} {after}" if time else text
    day = next(filter(None, (pattern.search(rest) for pattern in _DAYS)), None)
    if not day:
        return None
    year, month = int(day["year"]), int(day["month"]) if day["month"].isdigit() else _MONTHS.index(day["month"]) + 1
    year += 2000 if year < 50 else 1900 if year < 200 else 0  # RFC 5322, 4.3
    hour, minute, second = (int(number or 0) for number in time.groups()[:3]) if time else (0, 0, 0)
    if time and time[4]:
        hour = hour % 12 + 12 * (time[4] == "p")
    try:
        moment = datetime(year, month, int(day["day"]), hour, minute, min(second, 59), tzinfo=_zone(after))
    except ValueError:
        return None
    return moment if 1900 <= year < 9999 else None


def _zone(text: str) -> timezone:
    if offset := _OFFSET.search(text):
        minutes = int(offset[2]) * 60 + int(offset[3] or 0)
        return timezone(timedelta(minutes=minutes if offset[1] == "+" else -minutes)) if minutes < 24 * 60 else UTC
    known = (ZONE_MINUTES[name] for name in _ZONE.findall(text) if name in ZONE_MINUTES)
    return timezone(timedelta(minutes=next(known, 0)))
