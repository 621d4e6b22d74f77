"""`pagebeam inspect`: Write an HTML report on an output folder, or on what was kept of one page."""

import argparse
import os
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from pagebeam.archives.record import Record
from pagebeam.cli.flags import add_flags, flag_of, settings_from
from pagebeam.cli.page import add_choice, choice_from, warn_of_unmatched
from pagebeam.cli.terminal import tell
from pagebeam.errors import PagebeamError
from pagebeam.job.faults import SettingError
from pagebeam.job.output.folder import Folder
from pagebeam.job.settings.config import read_config
from pagebeam.job.settings.definitions import PARSING, PORTS, READING, Settings
from pagebeam.report.destination import check_destination
from pagebeam.report.one_record import one_record
from pagebeam.storage import files
from pagebeam.storage.redaction import is_http

_PAGE_SETTINGS = tuple(name for name in (*PARSING, *READING) if name not in ("extras", "plain_links", *PORTS))


def declare(parser: argparse.ArgumentParser) -> None:
    """Add the sub-command's arguments."""
    parser.add_argument("target", metavar="OUT|FILE", help="An output folder; or a page, a message or an archive.")
    parser.add_argument("-o", dest="report", metavar="REPORT.html", required=True, help="The file to write.")
    add_choice(parser)
    add_flags(parser, (*_PAGE_SETTINGS, *PORTS))


def run(arguments: argparse.Namespace) -> int:
    """Write the report, and return the exit status."""
    target, path = arguments.target, arguments.report
    folder = Folder(target, settings_from(arguments).storage)
    with _failing_to("write", path):
        check_destination(path, target, folder)
    with _failing_to("read", target):
        summary = _summary(target, folder)
        report = _of_file(arguments) if summary is None else _of_output(arguments, folder, summary)
    with _failing_to("write", path):
        folder.storage.put_bytes(report.encode(errors="backslashreplace"), path)
    tell(f"The report is in {files.redact(path)}")
    return 0


@contextmanager
def _failing_to(action: str, path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PagebeamError(f"cannot {action} {files.redact(path)}: {error.strerror or error}") from None


def _summary(target: str, folder: Folder) -> dict[str, Any] | None:
    """Return the summary of an output folder, or None for anything that may be a file."""
    if is_http(target) or not (files.is_url(target) or os.path.isdir(target)):
        return None
    summary = folder.read(folder.summary)
    if isinstance(summary, dict) and "pagebeam" in summary.get("versions", ()):
        return summary
    if folder.read(folder.settings) is not None:
        raise SettingError(f"{folder} has no summary.json yet: its run is still going, or was stopped before its end")
    if folder.remote:
        return None
    raise SettingError(f"{target} has no summary.json of pagebeam's: name the output of a finished run, or one file")


def _of_file(arguments: argparse.Namespace) -> str:
    settings = settings_from(arguments)
    return _of_page(arguments, [one_record(arguments.target, choice_from(arguments), settings)], settings)


def _of_output(arguments: argparse.Namespace, folder: Folder, summary: dict[str, Any]) -> str:
    from pagebeam.report.output_view import output_report
    from pagebeam.report.tracing import find_row, records_of

    choice, stated = choice_from(arguments), summary["settings"]
    if choice.number is not None:
        raise SettingError("--number picks a page of one file; in an output, use --url or --id")
    needed = _flags_to_repeat(arguments, stated)
    if not choice.is_made:
        if any(vars(arguments).get(name) for name in PARSING):
            raise SettingError("settings apply to one page: pick it with --url or --id")
        settings = None if needed else _settings_of_run(arguments, stated)
        command = shlex.join([*_call(arguments), *needed])
        return output_report(folder, summary, files.redact(arguments.target), command, settings)
    if needed:
        raise SettingError(f"the output was made with code or a model of your own; to use it, add {shlex.join(needed)}")
    settings = _settings_of_run(arguments, stated)
    row = find_row(folder, choice)
    return _of_page(arguments, records_of(row, folder.storage, settings.read_options), settings, row["content"] or "")


def _of_page(
    arguments: argparse.Namespace, records: Iterable[Record], settings: Settings, stored: str | None = None
) -> str:
    from pagebeam.report.page_view import view_of
    from pagebeam.report.rendering import render

    view = view_of(records, settings, stored)
    warn_of_unmatched(view.matches)
    return render("page.html", view=view)


def _call(arguments: argparse.Namespace) -> list[str]:
    """Return the words with which a command for a page of the same output starts."""
    config = ["-c", arguments.config] if arguments.config else []
    return ["pagebeam", "inspect", files.redact(arguments.target), *config]


def _replaces_run(arguments: argparse.Namespace) -> bool:
    """Return whether a config stands for the run's settings. One that only says how to reach a store does not."""
    return bool(arguments.config) and read_config(arguments.config).keys() != {"beam"}


def _flags_to_repeat(arguments: argparse.Namespace, stated: dict[str, Any]) -> list[str]:
    """Return the flags that the user has yet to give before a page can be read as its run read it.

    An output may come from anyone, so code that its summary names is never imported. Of a model it has only a digest.
    """
    missing = [name for name in (*PORTS, "weights") if stated.get(name) and not getattr(arguments, name)]
    if _replaces_run(arguments):
        return []
    return [word for name in missing for word in (flag_of(name), "FILE" if name == "weights" else str(stated[name]))]


def _settings_of_run(arguments: argparse.Namespace, stated: dict[str, Any]) -> Settings:
    """Return the settings that made the output, or else a config's, with the flags laid over them."""
    if _replaces_run(arguments):
        return settings_from(arguments)
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    values = {**vars(arguments), **{name: stated.get(name) for name in _PAGE_SETTINGS}, **given}
    return settings_from(argparse.Namespace(**values))
