"""The start of a job: all that can refuse it comes before anything in the output is touched."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from pagebeam.job.faults import JobError, SettingError, reason_of
from pagebeam.job.output.folder import Folder
from pagebeam.job.output.journal import complete_journal
from pagebeam.job.output.lock import locked
from pagebeam.job.settings.definitions import Settings
from pagebeam.schemas.tables import SCHEMA_VERSION, TABLES
from pagebeam.storage import files
from pagebeam.storage.redaction import is_http

JOB = "a job"
_MIGRATING = "migrating"


def check_parser(settings: Settings) -> None:
    """Refuse a selector that does not parse, or a parser or model that does not load."""
    if any((settings.plugins, settings.weights, settings.select, settings.keep, settings.drop, settings.sites)):
        from pagebeam.job.extractor import Extractor

        Extractor(settings)


def fixed_settings(settings: Settings, writer: str) -> dict[str, Any]:
    """Return what `settings.json` holds: all that must stay the same for every run into one output."""
    return {"schema_version": SCHEMA_VERSION, "writer": writer, **settings.stated(lambda item: item.shapes_rows)}


@contextmanager
def held(settings: Settings) -> Iterator[Folder]:
    """Lock the output folder, and complete a change to it that was cut short."""
    if is_http(settings.out):
        raise SettingError(f"cannot write to {files.redact(settings.out)}: http(s) is for inputs only")
    folder = Folder.of(settings)
    with locked(folder):
        with _refusing(folder):
            if folder.has_foreign_summary():
                raise SettingError(
                    f"{folder} has a summary.json that pagebeam did not write; choose another output folder"
                )
            with suppress(*[JobError] * settings.overwrite):  # a damaged journal must not stand in the way
                complete_journal(folder)
            folder.storage.delete([folder.journal] * settings.overwrite)
            folder.clear_staged()
        yield folder


@contextmanager
def opened(settings: Settings, writer: str = JOB) -> Iterator[Folder]:
    """Lock the output folder, and claim it for these settings and this kind of writer. An old one is migrated."""
    with held(settings) as folder:
        with _refusing(folder):
            if settings.overwrite:
                folder.clear()
            _claim(folder, settings, writer)
        yield folder


@contextmanager
def _refusing(folder: Folder) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SettingError(f"cannot write to {folder}: {reason_of(error)}") from None


def _claim(folder: Folder, settings: Settings, writer: str) -> None:
    wanted, found = fixed_settings(settings, writer), folder.read(folder.settings)
    if found is None:
        if any(folder.part_names(table.name) for table in TABLES):
            raise SettingError(f"{folder} already holds tables; use --overwrite to replace them")
        folder.write(folder.settings, wanted, indent=2)
        return
    is_version_1 = found.get("schema_version") == "1"
    compared = _as_version_1(wanted, found) if is_version_1 else wanted
    defaults = Settings().stated(lambda item: item.shapes_rows)  # for the settings that version 1 lacked
    if changes := [
        f"{key} was {json.dumps(old)}" for key, old in (defaults | found).items() if compared.get(key, old) != old
    ]:
        raise SettingError(
            f"{folder} was made with other settings ({'; '.join(changes)}); use --overwrite to start again"
        )
    if is_version_1 or found.get(_MIGRATING):
        from pagebeam.job.output.migration import migrate  # Arrow is slow to load

        folder.write(folder.settings, {**wanted, _MIGRATING: True}, indent=2)
        folder.storage.delete(folder.summary)
        migrate(folder, settings.tables, has_markers=writer == JOB)
        folder.write(folder.settings, wanted, indent=2)


def _as_version_1(wanted: dict[str, Any], found: dict[str, Any]) -> dict[str, Any]:
    """Return the settings as version 1 would have stated them. The run that migrates may name other weights."""
    return {
        **wanted,
        "schema_version": "1",
        "weights": found.get("weights"),
        "with": [name for name in wanted["with"] if name != "fields"],
        "without": [name for name in wanted["without"] if name != "fetches"],
    }
