"""Files that arrive one by one in a stream, with no driver to plan for them. Each version of a file is a unit.

Units are planned anywhere and at any time. `settle_arrivals` then does what the end of a run does, and must run in
one place at a time.
"""

import os
import time
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace

from pagebeam.job.faults import SettingError
from pagebeam.job.finish import clear_displaced_places
from pagebeam.job.output.edits import Edits
from pagebeam.job.output.folder import Folder
from pagebeam.job.output.markers import Markers
from pagebeam.job.output.takeover import Takeover
from pagebeam.job.output.tidy import by_archive, tidy
from pagebeam.job.planning.changes import displace
from pagebeam.job.planning.inputs import find_inputs
from pagebeam.job.planning.plan import keys_in_use
from pagebeam.job.planning.split import is_all_read
from pagebeam.job.results import RangeResult
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.unit import FileRange, Unit, name_of
from pagebeam.storage import files, globs
from pagebeam.storage.listing import InputError, InputFile
from pagebeam.storage.redaction import is_http

_SHORT = 14  # hex digits of a name that is only compared
_GIVEN_AWAY = "given away"  # the claim on a key whose page ids another archive has taken over


@dataclass(frozen=True)
class KnownFiles:
    """What an output held when a stream started: short names of its finished files, and of its keys."""

    finished: frozenset[str] = frozenset()
    keys: frozenset[str] = frozenset()


def open_for_arrivals(settings: Settings) -> KnownFiles:
    """Ready an output for a stream, and return what it holds."""
    if settings.limit or settings.prune:
        raise SettingError("`limit` and `prune` need a list of inputs, not a stream of them")
    folder = Folder.of(settings)
    markers = Markers(folder)
    markers.sweep()
    settle_arrivals(settings, ())
    folder.storage.delete(folder.summary)
    folder.keep_readable(settings.tables)
    finished = (
        _version_name(result.source, result.size, result.version)
        for archive in by_archive(markers).values()
        if is_all_read(archive) and not any(result.displaced or result.read_again for result in archive)
        for result in archive
    )
    return KnownFiles(frozenset(finished), frozenset(name_of(key)[:_SHORT] for key in keys_in_use(markers)))


def files_of(settings: Settings, given: str) -> list[InputFile]:
    """Return the files of an input. One that cannot be listed stands for itself: reading it will fail, and say why."""
    try:
        return list(find_inputs(replace(settings, inputs=(given,), out="")).values())
    except SettingError:
        path = given if files.is_url(given) else os.path.abspath(given)
        return [] if os.path.isdir(given) else [InputFile(path, storage=settings.storage)]


def unit_for(settings: Settings, known: KnownFiles, file: InputFile) -> Unit | None:
    """Return the unit of a file, or None when its rows are there already."""
    folder, version = Folder.of(settings), _version_name(file.source, file.size, file.version)
    if folder.owns(file.path) or version in known.finished:
        return None
    # Page ids follow from the path alone only for the first version of it that the output meets.
    claim = folder.claim_on(name_of(file.source))
    if name_of(file.source)[:_SHORT] in known.keys:
        first_version = None
    elif (first_version := folder.read(claim)) is None:
        folder.write(claim, first_version := version)
    key = file.source if first_version == version else f"{file.source}\0{version}"
    while name_of(key)[:_SHORT] in known.keys or folder.read(folder.claim_on(name_of(key))) == _GIVEN_AWAY:
        key += "\0again"
    unit = Unit((FileRange(file, key),), time.time_ns() // 1000, given_name=name_of(key, version))
    return None if folder.read(folder.marker(unit.name)) else unit


def settle_arrivals(settings: Settings, names: Collection[str]) -> None:
    """Let the published units, and above all the named ones, take over the rows of the files that they replace."""
    folder = Folder.of(settings)
    markers, state = Markers(folder), folder.read_state()
    edits = Edits(markers, settings.tables)
    tidy(edits)
    new = {r for r in markers if r.run > state.settled_run or markers.of(r).unit in names}
    archives = by_archive(markers)
    by_source = defaultdict(list)
    for archive in archives.values():
        if not archive[0].displaced:
            by_source[archive[0].source].append(archive)
    for same_name in by_source.values():
        *older, _ = sorted(same_name, key=lambda same: (any(not r.failure for r in same), max(r.run for r in same)))
        for archive in older:
            displace(edits, archive)
            edits.remove(result for result in archive if result.failure)
    edits.remove(result for result in edits.results if _is_listed_now(result, new))
    edits.commit()

    hashes = {value for result in new for value in result.sample}
    alike = {result.source for result in markers if not result.displaced and not hashes.isdisjoint(result.sample)}
    gone = {source for source in alike if _has_gone(settings, source)} if len(alike) > 1 else set()

    def is_input(result: RangeResult) -> bool:
        return not result.displaced and result.source not in gone

    compared = Takeover(edits, is_input, new.__contains__, state.compared).run(is_poll=True)
    for key in {key for result in new for key in result.inherited if key != result.key}:
        folder.write(folder.claim_on(name_of(key)), _GIVEN_AWAY)
    clear_displaced_places(edits)
    folder.write_state(state._replace(settled_run=max([state.settled_run, *(r.run for r in new)]), compared=compared))
    markers.save_index()


def _is_listed_now(result: RangeResult, new: Collection[RangeResult]) -> bool:
    """Return whether a result is the failure to list a folder or a glob, of which a file has been read since."""
    if not result.failure or result.size is not None or is_http(result.source):
        return False
    others = (later.source for later in new if later.run > result.run and later.source != result.source)
    try:
        return any(globs.matches(result.source, source) for source in others)
    except InputError:  # a name with brackets that is no glob
        return False


def _version_name(source: str, size: int | None, version: object) -> str:
    return name_of(source, size, version)[:_SHORT]


def _has_gone(settings: Settings, source: str) -> bool:
    """An http(s) source lacks the credentials to ask with, and its new name may differ in nothing else."""
    try:
        return is_http(source) or not settings.storage.stat(source)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
