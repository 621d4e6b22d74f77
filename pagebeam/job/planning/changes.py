"""Which input holds the bytes of which archive: the same, grown, moved, or displaced by other bytes.

This is the quick way to know an archive, and it decides only what the bytes prove. Any other file is read as a new
archive, and takes over the old rows of its records when the run finishes.
"""

from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Mapping, Sequence

from pagebeam.archives.options import ReadOptions
from pagebeam.archives.reading import Reading, splittable
from pagebeam.job.output.edits import Edits
from pagebeam.job.output.tidy import by_archive, by_range
from pagebeam.job.planning.fingerprint import WHOLE, checksum, fingerprint
from pagebeam.job.reading import guarded_items
from pagebeam.job.results import RangeResult
from pagebeam.job.settings.definitions import MB
from pagebeam.storage import maildir
from pagebeam.storage.files import is_url
from pagebeam.storage.listing import InputFile
from pagebeam.storage.redaction import is_http

_MOST_CANDIDATES = 16
_LARGEST_CHECKED_AT_EACH_POLL = 64 * MB

Archive = Sequence[RangeResult]


def follow_changes(
    edits: Edits, listed: Mapping[str, InputFile], options: ReadOptions, waiting: Collection[str], is_poll: bool
) -> None:
    """Bring the results in line with the listed files. Those that are `waiting` are not looked at."""
    unclaimed = {source: file for source, file in listed.items() if source not in waiting}
    absent: list[Archive] = []
    # An archive whose page ids have gone to another cannot go on, as it would make the same ids again.
    given_away = {key for result in edits.results for key in result.inherited if key != result.key}
    archive: Archive
    for archive in sorted(by_archive(edits.results).values(), key=lambda archive: -_latest(archive).run):
        source, latest = archive[0].source, _latest(archive)
        if latest.displaced or source not in listed:
            absent.append(archive)
        elif source in waiting:
            continue
        elif latest.key in given_away:
            displace(edits, archive)
        elif source in unclaimed and _is_unchanged(unclaimed[source], latest):
            del unclaimed[source]
        elif source in unclaimed and _holds(unclaimed[source], archive, is_poll):
            _take_up(edits, archive, unclaimed.pop(source), options)
        else:
            displace(edits, archive)
            absent.append(archive)
    for archive, file in _moves([same for same in absent if same[0].key not in given_away], unclaimed):
        old = archive[0].source
        # Its label has changed; or its new name may tell a format that its bytes did not.
        reads_otherwise = maildir.folder_of(old) != maildir.folder_of(file.source) or archive[0].unknown == [old]
        for result in archive:
            result.displaced = False
            result.read_again |= reads_otherwise
            edits.move(result, file.source)
        _take_up(edits, archive, file, options)
    for archive in absent:
        if archive[0].displaced and not any(result.has_rows for result in archive):
            edits.remove(archive)


def displace(edits: Edits, archive: Archive) -> None:
    """Note that other bytes have an archive's name."""
    for result in archive:
        result.displaced, result.unknown = True, []
        edits.touch(result)


def _latest(archive: Archive) -> RangeResult:
    return max(archive, key=lambda result: (result.digest is not None, result.run, result.size or 0))


def _is_unchanged(file: InputFile, latest: RangeResult) -> bool:
    """A remote file that is listed by its name alone is trusted by that name."""
    return file.size is None or latest.size is None or (file.size, file.version) == (latest.size, latest.version)


def _holds(file: InputFile, archive: Archive, is_poll: bool = False) -> bool:
    """Return whether a file starts with the bytes that an archive's results were read from."""
    latest = _latest(archive)
    if file.size is None or latest.size is None or file.size < latest.size or latest.digest is None:
        return False
    if fingerprint(file, latest.size).digest != latest.digest:
        return False
    read = [result for result in archive if result.covers_range]
    has_grown = file.size > latest.size
    if (file.version and _is_unchanged(file, latest)) or (
        latest.size <= WHOLE and all((r.stopped or 0) <= latest.size for r in read)
    ):
        return True
    if is_http(file.path):
        return False
    if is_url(file.path) or any(result.checksum is None for result in read):
        return has_grown or (latest.migrated and is_url(file.path))  # version 1 noted an object's time, not its ETag
    if is_poll and has_grown and file.size > _LARGEST_CHECKED_AT_EACH_POLL:
        return True
    return all(checksum(file, result.start, result.stopped or 0) == result.checksum for result in read)


def _take_up(edits: Edits, archive: Archive, file: InputFile, options: ReadOptions) -> None:
    """Note the present state of a file that holds an archive. If it has grown, its new end is left to be read."""
    latest = _latest(archive)
    if file.size != latest.size:
        _open_end(edits, archive, file, options)
    head, digest = (latest.head, latest.digest) if file.size == latest.size else fingerprint(file, file.size)
    for result in archive:
        if result.run == latest.run:
            result.size, result.version, result.head, result.digest = file.size, file.version, head, digest
            edits.touch(result)


def _open_end(edits: Edits, archive: Archive, file: InputFile, options: ReadOptions) -> None:
    """The last record before the old end may have been unfinished. Then its range is read again."""
    at_end = [
        result
        for same_range in by_range(archive)
        for result in same_range
        if result.covers_range and not result.growing
        if result.end is None or (result.stopped or 0) >= (result.size or 0)
    ]
    if not at_end:
        return
    old_end = at_end[-1].stopped or 0
    was_whole = old_end > 0 and not any(result.ends_in_damage or result.unknown or result.one_page for result in at_end)
    goes_on = was_whole and splittable(file, options) and _starts_record(file, old_end, options)
    for result in at_end:
        result.growing, result.read_again = goes_on, result.read_again or not goes_on
        edits.touch(result)


def _starts_record(file: InputFile, at: int, options: ReadOptions) -> bool:
    reading = Reading(file, at, at + 1, options=options)
    deque(guarded_items(reading), 0)
    return reading.started == at and not reading.failed


def _moves(absent: Sequence[Archive], new: Mapping[str, InputFile]) -> Iterator[tuple[Archive, InputFile]]:
    """Yield pairs of an archive that is no input under its old name and a new file that starts with its bytes.

    A file can grow and move between two runs: a crawler ends `x.warc.gz.open` and renames it.
    """
    by_digest: dict[object, list[Archive]] = defaultdict(list)
    by_head: dict[object, list[Archive]] = defaultdict(list)
    sizes, taken = set(), set()
    for archive in absent:
        if (latest := _latest(archive)).digest and not any(result.placeless for result in archive):
            by_digest[latest.size, latest.digest].append(archive)
            by_head[latest.head].append(archive)
            sizes.add(latest.size)

    def claim(file: InputFile, candidates: list[Archive]) -> Archive | None:
        while candidates and candidates[-1][0].key in taken:
            candidates.pop()
        for archive in reversed(candidates[-_MOST_CANDIDATES:]):
            if archive[0].key not in taken and _holds(file, archive):
                taken.add(archive[0].key)
                return archive
        return None

    unmatched = []
    for file in new.values() if sizes else ():
        if file.size is None or (is_url(file.path) and file.size not in sizes):
            continue
        head, digest = fingerprint(file, file.size)
        if twin := claim(file, by_digest.get((file.size, digest), [])):
            yield twin, file
        elif head:
            unmatched.append((file, head))
    for file, head in unmatched:
        if len(by_head.get(head, ())) <= _MOST_CANDIDATES and (shorter := claim(file, by_head.get(head, []))):
            yield shorter, file
