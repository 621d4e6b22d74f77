"""From the inputs and what an output already holds, to the units that are missing."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import count

from pagebeam.archives.reading import splittable
from pagebeam.job.output.edits import Edits
from pagebeam.job.output.folder import Folder
from pagebeam.job.output.markers import Markers
from pagebeam.job.output.tidy import by_archive, by_range, tidy
from pagebeam.job.planning.changes import follow_changes
from pagebeam.job.planning.fingerprint import fingerprint
from pagebeam.job.planning.inputs import unmatched_input
from pagebeam.job.planning.split import batched, missing, unit_size
from pagebeam.job.planning.tokens import Twins
from pagebeam.job.results import RangeResult
from pagebeam.job.settings.definitions import MB, Settings
from pagebeam.job.unit import FileRange, Unit
from pagebeam.storage.files import Storage
from pagebeam.storage.listing import InputFile
from pagebeam.storage.redaction import is_http

# The launcher does not know how large a cluster will grow, so its units are cut for a large one.
CLUSTER_WORKERS = 256
_MOST_TRIES = 3


@dataclass(frozen=True)
class Plan:
    """The units of a run, and what its finish needs to know.

    `files` has, by key, the files of which the finish may have to read a range. `gone` has the sources that the output
    knows and the inputs lack. `keeps_gone` is why `prune` may remove nothing. A pass of `watch` `is_poll`.
    """

    units: Sequence[Unit] = ()
    run: int = 0
    files: Mapping[str, InputFile] = field(default_factory=dict)
    gone: Collection[str] = ()
    keeps_gone: str | None = None
    is_poll: bool = False

    def is_input(self, result: RangeResult) -> bool:
        """Return whether a result is of an archive that is among the run's inputs."""
        return not result.displaced and result.source not in self.gone

    def using(self, storage: Storage) -> "Plan":
        """Return the plan with its files reached through another storage, such as that of a cluster's workers."""

        def rebound(item: FileRange) -> FileRange:
            return item._replace(file=replace(item.file, storage=storage))

        units = [replace(unit, ranges=tuple(map(rebound, unit.ranges))) for unit in self.units]
        files = {key: replace(file, storage=storage) for key, file in self.files.items()}
        return replace(self, units=units, files=files)


@dataclass(frozen=True)
class Poll:
    """What `watch` knows: the files that changed since its last poll, and whether what failed gets another try."""

    unsettled: Collection[str]
    retry: bool


def plan(settings: Settings, listed: Mapping[str, InputFile], workers: int, poll: Poll | None = None) -> Plan:
    """Bring the output's markers in line with the listed files, and return the work that is left."""
    folder, options = Folder.of(settings), settings.read_options
    markers = Markers(folder)
    markers.sweep()
    run = 1 + max([folder.read_state().settled_run, *(result.run for result in markers)])
    edits = Edits(markers, settings.tables)
    tidy(edits)

    retries, unsettled = poll is None or poll.retry, poll.unsettled if poll else ()
    waiting = {source for source in unsettled if not splittable(listed[source], options)}
    for result in markers:
        if result.failure and not retries and not _has_changed(listed.get(result.source), result):
            waiting.add(result.source)
        elif result.failure or result.same_as or (result.growing and result.covered_to == result.start):
            edits.remove([result])
    # A link that has come to lead nowhere, as to a disk that is not mounted, is a file that is gone.
    known = {result.source for result in edits.results}
    unreached = [source for source, file in listed.items() if file.unreached]
    listed = {source: file for source, file in listed.items() if not (file.unreached and source in known - waiting)}
    follow_changes(edits, listed, options, waiting, poll is not None)
    for archive in by_archive(edits.results).values():
        if not archive[0].displaced and archive[0].source in listed and archive[0].source not in waiting:
            _void_what_is_read_again(edits, archive, listed[archive[0].source])
    edits.commit()
    markers.save_index()

    archives = {same[0].source: same for same in by_archive(markers).values() if not same[0].displaced}
    taken = keys_in_use(markers)
    urls = {r.source for r in markers if r.pages and not r.one_page and is_http(r.source)}
    twins = Twins(same for source, same in archives.items() if source not in listed)
    ranges: list[FileRange] = []
    for source, file in listed.items():
        if source not in waiting:
            archive = archives.get(source, [])
            key = archive[0].key if archive else next(key for key in _keys(source) if key not in taken)
            whole = FileRange(file, key, growing=source in unsettled, was_archive=source in urls)
            is_new_name = not archive and file.size is None and not settings.limit
            ranges += missing(whole._replace(twins=twins.of(source)) if is_new_name else whole, archive)
            if retries and not settings.limit:
                ranges += _retries(file, archive, settings.limits)
    units = _units(settings, ranges, listed.values(), workers, run)
    files = {item.key: item.file for unit in units for item in unit.ranges if item.start or item.twins}
    files |= {r.key: listed[r.source] for r in markers if r.start and r.source in listed and not r.displaced}
    keeps_gone = _why_nothing_is_pruned(settings, unreached, unsettled) if settings.prune else None
    return Plan(units, run, files, archives.keys() - listed.keys(), keeps_gone, is_poll=poll is not None)


def fresh_plan(settings: Settings, listed: Mapping[str, InputFile], workers: int) -> Plan:
    """Return the plan for an empty output, without a look at the real one."""
    ranges = [FileRange(file, source) for source, file in listed.items()]
    return Plan(_units(settings, ranges, listed.values(), workers, 1), 1)


def keys_in_use(results: Iterable[RangeResult]) -> set[str]:
    """Return the keys from which any page id in the output was made."""
    return {key for result in results for key in (result.key, *result.inherited)}


def _has_changed(file: InputFile | None, result: RangeResult) -> bool:
    return file is None or (file.size, file.version) != (result.size, result.version)


def _void_what_is_read_again(edits: Edits, archive: Sequence[RangeResult], file: InputFile) -> None:
    """A range is read again as a whole, also where several results share it."""
    starts = {
        result.start
        for result in archive
        if result.trial or result.read_again or edits.markers.of(result).lost
        if not result.void or edits.markers.of(result).lost
    }
    if file.named and archive[0].unknown == [archive[0].source]:  # passed over in its folder, but now asked for
        starts.add(0)
    still_counted = (result for result in archive if result.void and (result.errors or result.skipped))
    emptied = (result for result in archive if result.void and not result.has_rows)
    edits.void({*(result for result in archive if result.start in starts), *still_counted, *emptied})


def _retries(file: InputFile, archive: Sequence[RangeResult], limits: Sequence[float]) -> Iterator[FileRange]:
    """Yield the records that failed for a passing reason. After three runs they wait for a higher limit."""
    for same_range in by_range(archive) if any(result.retry for result in archive) else ():
        for result in same_range:
            has_more_room = any(now > then for now, then in zip(limits, result.limits, strict=False))
            if result.retry and (has_more_room or result.tries < _MOST_TRIES):
                tries = 0 if has_more_room else result.tries
                where = result.start, result.end, result.first
                yield FileRange(file, result.key, *where, retry=tuple(result.retry), tries=tries)


def _units(
    settings: Settings, ranges: Sequence[FileRange], inputs: Iterable[InputFile], workers: int, run: int
) -> list[Unit]:
    """Return the units, the heaviest first. A trial is one unit, which is read in order."""
    if not ranges:
        return []
    if settings.limit:
        batches = [list(ranges)]
    else:
        total = sum(FileRange(file, "").weight for file in inputs)
        size = math.ceil(settings.unit_mb * MB) if settings.unit_mb else unit_size(total, workers)
        batches = batched(ranges, size, settings.read_options, split_remote=bool(settings.unit_mb))
    digest_of = cache(lambda file: fingerprint(file, file.size).digest)

    def pinned(item: FileRange) -> FileRange:
        """A part of a file must be read from the same bytes as its other parts."""
        return item if item.is_whole else item._replace(digest=digest_of(item.file))

    units = [Unit(tuple(map(pinned, batch)), run, settings.limit) for batch in batches]
    return sorted(units, key=lambda unit: -unit.weight)


def _why_nothing_is_pruned(settings: Settings, unreached: Sequence[str], unsettled: Collection[str]) -> str | None:
    if settings.limit:
        return "a run with --limit is a trial"
    if unsettled:
        return "a file is still being written"
    if lacking := unreached[0] if unreached else unmatched_input(settings):
        return f"{lacking} matched nothing"
    return None


def _keys(source: str) -> Iterator[str]:
    """Yield a file's path; then, for when another archive has its page ids from there, that path with a number."""
    yield source
    yield from (f"{source}\0{number}" for number in count(2))
