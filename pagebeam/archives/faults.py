"""What can go wrong with an input."""

from pagebeam.errors import LimitError, PagebeamError
from pagebeam.limits import MAX_BYTES


class InputError(PagebeamError):
    """An input, or a record asked for by its place, does not exist or cannot be read."""


class DamageError(PagebeamError):
    """Bytes are not what their format says. `reason` is that of the `errors` row."""

    def __init__(self, message: str, reason: str = "damaged") -> None:
        super().__init__(message)
        self.reason = reason


def too_large(what: str) -> LimitError:
    return LimitError(f"{what} is larger than the limit of {MAX_BYTES >> 20} MiB")


def reason_of(error: DamageError | LimitError) -> str:
    return error.reason if isinstance(error, DamageError) else "limit"
