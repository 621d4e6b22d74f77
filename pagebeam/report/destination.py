"""Where a report may be written: to a new file, or over an older report, and never over anything else."""

import os

from pagebeam.job.faults import SettingError
from pagebeam.job.output.folder import Folder
from pagebeam.storage.redaction import is_http, redact

_END_OF_TITLE = " · pagebeam</title>".encode()
_HEAD = 8192  # bytes at the start of a report that hold its title


def check_destination(path: str, target: str, folder: Folder) -> None:
    """Raise `SettingError` if a report on `target`, which may be the output `folder`, must not be written to `path`."""
    if os.path.realpath(target) == os.path.realpath(path) or folder.owns(path):
        raise SettingError(f"the report would replace {redact(path)}; give -o another name")
    if is_http(path):
        return
    try:
        with folder.storage.open_source(path) as file:
            head = file.read(0, _HEAD)
    except FileNotFoundError:
        return
    if head and _END_OF_TITLE not in head:
        raise SettingError(f"the report would replace {redact(path)}, which is no report; give -o another name")
