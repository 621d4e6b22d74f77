"""The input files of a job."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from pagebeam.job.faults import SettingError
from pagebeam.job.output.folder import Folder
from pagebeam.job.settings.definitions import Settings
from pagebeam.storage import files
from pagebeam.storage.listing import InputError, InputFile, list_each, list_inputs

_MOST_QUESTIONS = 1000


def find_inputs(settings: Settings, missing_ok: bool = False) -> dict[str, InputFile]:
    """Return the files by their `source`, without the job's own output. A missing input is a `SettingError`."""
    try:
        found = list_inputs(
            settings.inputs, base_url=settings.base_url, missing_ok=missing_ok, storage=settings.storage
        )
    except InputError as error:
        raise SettingError(str(error)) from None
    folder = Folder.of(settings) if settings.out else None
    listed = {file.source: file for file in found if not (folder and folder.owns(file.path))}
    # A folder that an earlier run read may have been emptied since. Else an empty one is a mistake.
    if not (listed or missing_ok or (folder and not settings.overwrite and folder.marker_names())):
        raise SettingError(f"no file is in {', '.join(map(files.redact, settings.inputs))}")

    # A size tells that a file has changed, and where to split it. A long list is not worth a question for each line.
    typed = set(settings.inputs)
    unsized = [file for file in listed.values() if file.size is None and (settings.unit_mb or file.path in typed)]
    if 0 < len(unsized) <= _MOST_QUESTIONS:
        with ThreadPoolExecutor(16) as pool:
            listed.update(
                (file.source, file)
                for file in pool.map(lambda f: _sized(f, f.path in typed and not missing_ok), unsized)
            )
    return listed


def unmatched_input(settings: Settings) -> str | None:
    """Return the first input or line of a list that stands for no file, such as the folder of an unmounted disk."""
    folder = Folder.of(settings)
    for given in settings.inputs:
        for name, found in list_each(given, settings.base_url, settings.storage):
            if all(folder.owns(file.path) for file in found):
                return files.redact(name)
    return None


def _sized(file: InputFile, must_exist: bool) -> InputFile:
    try:
        _, size, version = file.storage.stat(file.path)
    except OSError as error:
        if must_exist and isinstance(error, FileNotFoundError):
            raise SettingError(f"no such file: {file.source}") from None
        return file  # reading it will fail, and say why
    return replace(file, size=size, version=version)
