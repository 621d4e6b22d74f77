"""The exceptions for an input that cannot be read."""

from pagebeam.errors import PagebeamError


class InputError(PagebeamError):
    """An input, or a record asked for by its place, does not exist or cannot be read."""


class DamageError(PagebeamError):
    """Bytes are not what their format says. `reason` is that of the `errors` row."""

    def __init__(self, message: str, reason: str = "damaged") -> None:
        super().__init__(message)
        self.reason = reason
