"""What can go wrong with an input."""

from pagebeam.archives.record import Failure
from pagebeam.errors import LimitError
from pagebeam.limits import MAX_BYTES
from pagebeam.storage.errors import DamageError


def too_large(what: str) -> LimitError:
    """Return the error for something that is past the limit on size."""
    return LimitError(f"{what} is larger than the limit of {MAX_BYTES >> 20} MiB")


def failure(
    error: DamageError | LimitError,
    source: str,
    offset: int | None = None,
    length: int | None = None,
    record_id: str | None = None,
    url: str | None = None,
) -> Failure:
    """Return the row of the `errors` table for an error in reading."""
    reason = error.reason if isinstance(error, DamageError) else "limit"
    return Failure(
        stage="read",
        reason=reason,
        message=str(error),
        source=source,
        offset=offset,
        length=length,
        record_id=record_id,
        url=url,
    )
