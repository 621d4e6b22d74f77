"""`pagebeam inspect`: Write an HTML report on an output folder, or on what was kept of one page."""

import argparse
import os
from typing import Any

from pagebeam.cli.flags import add_flags, flag_of, settings_from
from pagebeam.cli.terminal import tell
from pagebeam.errors import PagebeamError
from pagebeam.job.faults import SettingError
from pagebeam.job.output.folder import Folder
from pagebeam.job.settings.definitions import PARSING, PORTS, READING, Settings
from pagebeam.report.one_record import one_record
from pagebeam.storage import files
from pagebeam.storage.redaction import is_http

_PAGE_SETTINGS = tuple(name for name in (*PARSING, *READING) if name not in ("extras", *PORTS))


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="OUT|FILE", help="An output folder; or a page, a message or an archive.")
    parser.add_argument("-o", dest="report", metavar="REPORT.html", required=True, help="The file to write.")
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--url", help="In an output or an archive, which page to show. For a lone page, its URL.")
    which.add_argument("--id", metavar="PAGE_ID", help="In an output, which page or message to show.")
    add_flags(parser, (*_PAGE_SETTINGS, *PORTS))


def run(arguments: argparse.Namespace) -> int:
    target, path = arguments.target, arguments.report
    if os.path.realpath(target) == os.path.realpath(path) or Folder(target).owns(path):
        raise SettingError(f"the report would replace {files.redact(path)}; give -o another name")
    folder = Folder(target, settings_from(arguments).storage)
    try:
        summary = _summary(target, folder)
        report = _of_file(arguments) if summary is None else _of_output(arguments, folder, summary)
    except OSError as error:
        raise PagebeamError(f"cannot read {files.redact(target)}: {error.strerror or error}") from None
    try:
        folder.storage.put_bytes(report.encode(errors="backslashreplace"), path)
    except OSError as error:
        raise PagebeamError(f"cannot write {files.redact(path)}: {error.strerror or error}") from None
    tell(f"The report is in {files.redact(path)}")
    return 0


def _summary(target: str, folder: Folder) -> dict[str, Any] | None:
    """Return the summary of an output folder, or None for a file."""
    if is_http(target) or not (files.is_url(target) or os.path.isdir(target)):
        return None
    summary = folder.read(folder.summary)
    if isinstance(summary, dict) and "pagebeam" in summary.get("versions", ()):
        return summary
    if folder.remote:
        return None
    raise SettingError(f"{target} has no summary.json of pagebeam's: name the output of a finished run, or one file")


def _of_file(arguments: argparse.Namespace) -> str:
    if arguments.id:
        raise SettingError("--id picks a page of an output folder; in an archive, use --url")
    settings = settings_from(arguments)
    record = one_record(arguments.target, arguments.url, settings)
    from pagebeam.report.page_view import page_report

    return page_report([record], settings)


def _of_output(arguments: argparse.Namespace, folder: Folder, summary: dict[str, Any]) -> str:
    from pagebeam.report.output_view import output_report
    from pagebeam.report.page_view import page_report
    from pagebeam.report.tracing import find_row, records_of

    if not (arguments.url or arguments.id):
        if any(vars(arguments).get(name) for name in PARSING):
            raise SettingError("settings apply to one page: pick it with --url or --id")
        return output_report(folder, summary, files.redact(arguments.target))
    settings = _settings_of_run(arguments, summary["settings"])
    row = find_row(folder, arguments.url, arguments.id)
    return page_report(records_of(row, folder.storage, settings.read_options), settings, row["content"] or "")


def _settings_of_run(arguments: argparse.Namespace, stated: dict[str, Any]) -> Settings:
    """Return the settings that made the output, or else a config's, with the flags laid over them."""
    if arguments.config:
        return settings_from(arguments)
    for name in PORTS:
        # An output may come from anyone, so code that its summary names is never imported.
        if stated.get(name) and not getattr(arguments, name):
            raise SettingError(
                f"the output was made with code of your own; to run it, add {flag_of(name)} {stated[name]}"
            )
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    values = {**vars(arguments), **{name: stated.get(name) for name in _PAGE_SETTINGS}, **given}
    return settings_from(argparse.Namespace(**values))
