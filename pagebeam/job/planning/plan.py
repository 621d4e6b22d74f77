"""From the inputs and what an output already holds, to the units that are missing."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

from pagebeam.archives.reading import splittable
from pagebeam.job.output.folder import Folder
from pagebeam.job.output.markers import Ledger
from pagebeam.job.planning.changes import follow_moves, mark_changes
from pagebeam.job.planning.split import missing, units_of
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.unit import Piece, Receipt, Unit
from pagebeam.storage.listing import InputFile


@dataclass(frozen=True)
class Plan:
    """The units to run; the files that are read in several ranges; the files whose rows outlive them."""

    units: Sequence[Unit] = ()
    split: Mapping[str, InputFile] = field(default_factory=dict)
    gone: Collection[str] = ()


@dataclass(frozen=True)
class Look:
    """What `watch` knows: the files that changed since its last look, and whether failed files get another try."""

    unsettled: Collection[str]
    retry: bool


def plan(settings: Settings, listed: Mapping[str, InputFile], look: Look | None = None) -> Plan:
    """Remove from the output what no longer holds, and give the work that is left."""
    folder = Folder(settings.out)
    # A remote file that is listed by name alone is one unit, and the name of a marker tells that it is finished.
    by_name = {Unit((Piece(file, source),)).name: source for source, file in listed.items() if file.size is None}
    ledger = Ledger(folder, settings.tables, by_name)
    unsettled = look.unsettled if look else ()
    left_alone = {by_name[name] for name in ledger.unread} | {s for s in unsettled if not splittable(listed[s])}

    read = ledger.by_source()
    # A link that has come to lead nowhere, as to a disk that is not mounted, is a file that is gone.
    unreached = {s for s, receipts in read.items() if s in listed and listed[s].unreached and not receipts[0].failure}
    listed = {source: file for source, file in listed.items() if source not in unreached}
    follow_moves(listed, read)
    for source, receipts in read.items():
        if source in listed and source not in left_alone:
            mark_changes(listed[source], receipts, appending=look is not None)
        for receipt in receipts:
            receipt.stale = receipt.stale or _is_void(receipt, listed.get(source), look)
    for receipts in ledger.sweep():
        if all(receipt.source in listed for receipt in receipts):  # or what is left could not be made again
            for receipt in receipts:
                receipt.stale = True
    keys = {source: receipts[0].key or source for source, receipts in read.items()}
    ledger.amend()

    read, taken = ledger.by_source(), set(keys.values())
    pieces: list[Piece] = []
    for source, file in listed.items():
        if source not in left_alone:
            key = keys.get(source) or next(key for key in _keys(source) if key not in taken)
            pieces += missing(Piece(file, key, growing=source in unsettled), read.get(source, ()))
    units = units_of(pieces, settings, listed.values())
    ranged = {piece.file.source for unit in units for piece in unit.pieces if piece.start}
    ranged.update(receipt.source for receipt in ledger if receipt.start)
    return Plan(units, {s: listed[s] for s in ranged if s in listed}, frozenset(read.keys() - listed.keys()))


def fresh_plan(settings: Settings, listed: Mapping[str, InputFile]) -> Plan:
    """The plan for an empty output, made without a look at the real one."""
    return Plan(units_of([Piece(file, source) for source, file in listed.items()], settings, listed.values()))


def _is_void(receipt: Receipt, file: InputFile | None, look: Look | None) -> bool:
    """Whether a piece does not count as done."""
    if receipt.failure:
        return (look is None or look.retry) if file else not receipt.pages
    if file and file.named and receipt.unknown == [receipt.source]:  # passed over in its folder, but now asked for
        return True
    return receipt.trial or (receipt.growing and (receipt.stopped or 0) <= receipt.start)


def _keys(source: str) -> Iterator[str]:
    """A file's path; or, when a file that moved away still has its page ids from there, that path with a number."""
    yield source
    yield from (f"{source}\0{number}" for number in count(2))
