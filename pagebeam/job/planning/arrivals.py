"""Files that arrive one by one, with no driver to plan for them. Each is a unit, named by its path alone."""

import os
from dataclasses import replace

from pagebeam.job.faults import SettingError
from pagebeam.job.output.folder import Folder
from pagebeam.job.output.markers import Ledger, withdraw
from pagebeam.job.planning.inputs import find_inputs
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.unit import Piece, Unit, from_json
from pagebeam.storage import files
from pagebeam.storage.listing import InputFile


def open_for_arrivals(settings: Settings) -> None:
    """Refuse an output in which a file's rows could be under another name than its own unit's."""
    folder = Folder(settings.out)
    if settings.limit:
        raise SettingError("`limit` needs a list of inputs, not a stream of them")
    for name, receipts in Ledger(folder, settings.tables).markers.items():
        if not name.startswith(_unit(InputFile(receipts[0].source)).name):
            raise SettingError(f"{folder} holds split, batched or moved files, and cannot take a stream of files")
    files.delete((folder.index, folder.summary))
    folder.keep_readable(settings.tables)


def files_of(settings: Settings, given: str) -> list[InputFile]:
    """The files of an input. One that cannot be listed stands for itself: reading it will fail, and say why."""
    try:
        return list(find_inputs(replace(settings, inputs=(given,), out="")).values())
    except SettingError:
        return [] if os.path.isdir(given) else [InputFile(given if files.is_url(given) else os.path.abspath(given))]


def unit_for(settings: Settings, file: InputFile) -> Unit | None:
    """The unit of a file; None when its rows are there already. Those of an earlier version are removed."""
    folder = Folder(settings.out)
    if folder.owns(file.path):
        return None
    unit = _unit(file)
    if marker := folder.read(folder.marker(unit.name)):
        [receipt] = from_json(marker)
        if file.size is None or (receipt.size, receipt.version) == (file.size, file.version):
            return None
    withdraw(folder, settings.tables, unit.name)
    if marker:
        folder.keep_readable(settings.tables)
    return unit


def _unit(file: InputFile) -> Unit:
    return Unit((Piece(file, file.source),))
