"""What became of the files that an output was made from: the same, grown, changed, moved or gone."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from pagebeam.archives.reading import splittable
from pagebeam.job.planning.fingerprint import WHOLE, fingerprint
from pagebeam.job.unit import Receipt
from pagebeam.storage import files, maildir
from pagebeam.storage.listing import InputFile

_MOST_CANDIDATES = 16


def follow_moves(listed: Mapping[str, InputFile], read: dict[str, list[Receipt]]) -> None:
    """Give the receipts of each file that has moved, or is now reached by way of a link, its new path.

    One that took the place of another file is read again as that file, and its old rows go.
    """
    gone = {source: _latest(receipts) for source, receipts in read.items() if source not in listed}
    if not gone:
        return
    new = {s: file for s, file in listed.items() if s not in read or _differs(file, _latest(read[s]))}
    linked = dict(_links(gone, new))
    for old, source in linked.items():
        del gone[old], new[source]
    for old, source in [*linked.items(), *(_moves(gone, new) if gone else ())]:
        if source in read:
            for receipt in read[old]:
                receipt.stale = True
            continue
        read[source] = read.pop(old)
        for receipt in read[source]:
            receipt.key, receipt.was, receipt.source = receipt.key or old, old, source
            # Its label has changed; or its new name may tell a format that its bytes did not.
            receipt.stale = maildir.folder_of(old) != maildir.folder_of(source) or receipt.unknown == [old]


def mark_changes(file: InputFile, receipts: Sequence[Receipt], appending: bool) -> None:
    """Set `stale` on the receipts whose rows the file no longer gives.

    When `appending`, a file that only grew keeps the rows before its old end.
    """
    latest = _latest(receipts)
    if file.size is None or latest.size is None or not _differs(file, latest):
        return
    if file.size == latest.size <= WHOLE and _starts_with(file, latest):
        for receipt in receipts:
            receipt.version, receipt.was = file.version, receipt.was or receipt.source
        return
    stale = not (appending and file.size > latest.size and _starts_with(file, latest) and splittable(file))
    for receipt in receipts:
        # The last record before the old end may have been unfinished.
        at_end = receipt.end is None or (receipt.stopped or 0) >= (receipt.size or 0)
        stale = stale or (at_end and not receipt.growing)
        receipt.stale = receipt.stale or stale


def _latest(receipts: Sequence[Receipt]) -> Receipt:
    return max(receipts, key=lambda receipt: receipt.size or 0)


def _differs(file: InputFile, receipt: Receipt) -> bool:
    return (file.size, file.version) != (receipt.size, receipt.version)


def _starts_with(file: InputFile, receipt: Receipt) -> bool:
    return receipt.digest is not None and fingerprint(file.path, receipt.size).digest == receipt.digest


def _links(gone: Iterable[str], new: Mapping[str, InputFile]) -> Iterator[tuple[str, str]]:
    """Pairs of a path that is no longer listed and a new one that leads to the very same file."""
    still_there = {inode: old for old in gone if (inode := _inode(old))}
    for source, file in new.items():
        if still_there and (inode := _inode(file.path)) and inode in still_there:
            yield still_there.pop(inode), source


def _inode(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:  # so for a URL too
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else None


def _moves(gone: Mapping[str, Receipt], new: Mapping[str, InputFile]) -> Iterator[tuple[str, str]]:
    """Pairs of a path that has lost its bytes and a new file that starts with them.

    A file can grow and move between two looks: a crawler ends `x.warc.gz.open` and renames it.
    """
    by_digest: dict[object, dict[str, Receipt]] = defaultdict(dict)
    by_head: dict[object, dict[str, Receipt]] = defaultdict(dict)
    by_stem: dict[object, dict[str, Receipt]] = defaultdict(dict)
    for old, receipt in gone.items():
        if receipt.digest:
            by_digest[receipt.size, receipt.digest][old] = by_head[receipt.head][old] = receipt
            by_stem[os.path.splitext(old)[0]][old] = receipt
    sizes = {receipt.size for receipt in gone.values()}

    def take(old: str) -> bool:
        receipt = gone[old]
        for index in (
            by_digest[receipt.size, receipt.digest],
            by_head[receipt.head],
            by_stem[os.path.splitext(old)[0]],
        ):
            del index[old]
        return _has_left(old, receipt)

    unmatched = []
    for source, file in new.items():
        if file.size is None or (file.size not in sizes and files.is_url(file.path)):
            continue
        head, digest = fingerprint(file.path, file.size)
        twins = by_digest.get((file.size, digest), {})
        while twins:
            if take(old := next(iter(twins))):
                yield old, source
                break
        else:
            unmatched.append((source, file, head))
    for source, file, head in unmatched:
        alike = by_head.get(head, {})
        candidates = by_stem.get(source, {}) | (alike if len(alike) <= _MOST_CANDIDATES else {})
        for old, receipt in candidates.items():
            if 0 < (receipt.size or 0) < (file.size or 0) and _starts_with(file, receipt) and take(old):
                yield old, source
                break


def _has_left(path: str, receipt: Receipt) -> bool:
    """Whether the bytes that were read are gone from a path, which may hold another file by now."""
    try:
        files.stat(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return fingerprint(path, receipt.size).digest not in (None, receipt.digest)
