"""From the values in a row to a record."""

import errno
from collections.abc import Collection, Iterable

from pagebeam.archives.faults import failure, too_large
from pagebeam.archives.options import DEFAULT_OPTIONS, ReadOptions
from pagebeam.archives.record import Item, Record, Skip
from pagebeam.limits import MAX_BYTES
from pagebeam.media_types import HTML
from pagebeam.storage.errors import DamageError

_NAMES_SHOWN = 12


def find_column(wanted: str | None, names: Collection[str]) -> str | None:
    """Return the name under which a table has a column: as it was asked for, or else in another letter case."""
    if wanted is None or wanted in names:
        return wanted
    return next((name for name in names if name.lower() == wanted.lower()), None)


def columns_of(options: ReadOptions, names: Collection[str]) -> list[str | None]:
    """Return a table's names for the HTML, URL and id columns, with None for one that it lacks."""
    return [find_column(wanted, names) for wanted in (options.html_column, options.url_column, options.id_column)]


def required_columns(options: ReadOptions) -> list[str]:
    """Return the HTML column and the others that the user named. A table may lack the default URL column."""
    url_column = None if options.url_column == DEFAULT_OPTIONS.url_column else options.url_column
    return [name for name in (options.html_column, url_column, options.id_column) if name]


def check_columns(options: ReadOptions, names: Collection[str]) -> None:
    """Fail the input if it lacks a column that the user named, so that a slip of the pen gives no table of nulls."""
    for wanted in required_columns(options):
        if not find_column(wanted, names):
            raise OSError(errno.EINVAL, f"it has {describe_missing(wanted, names)}")


def describe_missing(wanted: str, names: Iterable[str]) -> str:
    """Return words for a missing column, with the columns that there are."""
    shown = [repr(name[:40]) for name in names]
    return f"no column {wanted!r}, only {', '.join(shown[:_NAMES_SHOWN])}{' and more' * (len(shown) > _NAMES_SHOWN)}"


def row_item(html: object, url: object, row_id: object, source: str, offset: int, length: int) -> Item:
    """Return the record in a row. A row without HTML is a skip, and one that holds something else is a failure."""
    if _is_null(html) or html in ("", b""):
        return Skip("empty")
    url, row_id = _as_text(url), _as_text(row_id)
    if not isinstance(html, str | bytes):
        damage = DamageError(f"the row's HTML is not text or bytes, but of the type {type(html).__name__}")
        return failure(damage, source, offset, length, row_id, url)
    if len(html) > MAX_BYTES:
        return failure(too_large("the row's HTML"), source, offset, length, row_id, url)
    return Record(html, url, content_type=HTML, record_id=row_id, source=source, offset=offset, length=length)


def _is_null(value: object) -> bool:
    """pandas writes NaN for a missing value, and NaN is the one value that differs from itself."""
    return value is None or (isinstance(value, float) and value != value)


def _as_text(value: object) -> str | None:
    if _is_null(value):
        return None
    return (value.decode("utf-8", "backslashreplace") if isinstance(value, bytes) else str(value)).strip() or None
