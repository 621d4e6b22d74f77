"""The one place where any exception becomes a `Failure`, so that no record can end a job."""

from collections.abc import Callable
from typing import TypeVar

from pagebeam.archives.record import Failure, Record
from pagebeam.errors import CharsetError, LimitError, PagebeamError

_REASONS: dict[type, str] = {LimitError: "limit", CharsetError: "charset", MemoryError: "memory"}
_LONGEST_MESSAGE = 1000

T = TypeVar("T")


def attempt(stage: str, record: Record | None, action: Callable[..., T], *arguments: object) -> T | Failure:
    """Return what the action returns, or its exception as the failure of a record."""
    try:
        return action(*arguments)
    except Exception as error:  # noqa: BLE001
        message = str(error) if isinstance(error, PagebeamError) else f"{type(error).__name__}: {error}"
        return failure_of(record, stage, _REASONS.get(type(error), "exception"), message[:_LONGEST_MESSAGE])


def failure_of(record: Record | None, stage: str, reason: str, message: str) -> Failure:
    """Return a failure that says where its record is."""
    place = {name: getattr(record, name, None) for name in ("source", "offset", "length", "record_id", "url", "fetch")}
    return Failure(stage=stage, reason=reason, message=message, **place)
