"""The start of a job: all that can refuse it, before anything in the output is touched."""

from collections.abc import Iterator
from contextlib import contextmanager

from pagebeam.job.faults import SettingError, reason_of
from pagebeam.job.output.folder import Folder
from pagebeam.job.output.lock import locked
from pagebeam.job.settings.definitions import Settings
from pagebeam.storage import files


def check_parser(settings: Settings) -> None:
    """Refuse a selector that does not parse, or a parser or model that does not load."""
    if any((settings.plugins, settings.weights, settings.select, settings.keep, settings.drop, settings.sites)):
        from pagebeam.job.extractor import Extractor

        Extractor(settings)


@contextmanager
def opened(settings: Settings, writer: str = "a job") -> Iterator[Folder]:
    """The output folder, locked and claimed for these settings and this kind of writer."""
    if settings.out.lower().startswith(("http://", "https://")):
        raise SettingError(f"cannot write to {files.redact(settings.out)}: http(s) is for inputs only")
    folder = Folder(settings.out)
    with locked(folder):
        try:
            folder.claim({"writer": writer, **settings.stated(lambda item: item.shapes_rows)}, settings.overwrite)
        except OSError as error:
            raise SettingError(f"cannot write to {folder}: {reason_of(error)}") from None
        yield folder
