"""What an output folder holds, by its markers.

The markers are the truth. `index.json` is a copy of them in one file, so that a job of 100,000 units resumes with one
listing and one read. An amendment is first written to `journal.json`, so that one that is cut short is completed.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from pagebeam.job.output.folder import Folder
from pagebeam.job.unit import Receipt, Unit, from_json, to_json
from pagebeam.schemas.tables import Table
from pagebeam.storage import files

_OPEN = ".open"


def publish(folder: Folder, unit: Unit, parts: Mapping[str, str], receipts: Sequence[Receipt]) -> None:
    """Move a unit's parts into the tables, then write its marker, whose name tells if a later run must do it again."""
    for table, local in parts.items():
        files.put_file(local, folder.part(table, unit.name))
    receipts[0].parts = sorted(parts)
    is_open = all(receipt.trial or receipt.failure for receipt in receipts)
    folder.write(folder.marker(unit.name + _OPEN * is_open), to_json(receipts))


def withdraw(folder: Folder, tables: Sequence[Table], unit: str) -> None:
    """Remove a unit's marker, then its parts."""
    files.delete((folder.marker(unit), folder.marker(unit + _OPEN)))
    files.delete(folder.part(table.name, unit) for table in tables)


class Ledger:
    """The receipts of each marker. Markers that `name_suffices` for are left `unread`, unless the index has them."""

    def __init__(self, folder: Folder, tables: Sequence[Table], name_suffices: Collection[str] = ()) -> None:
        self._folder = folder
        self._tables = tables
        if journal := folder.read(folder.journal):
            self._apply({name: from_json(marker) for name, marker in journal.items()})
        names = set(folder.marker_names())
        index = folder.read(folder.index) or {}
        self._indexed = index.keys() == names
        if index.keys() - names:
            files.delete(folder.index)  # a marker was removed by hand, and will come back with other content
        self.unread = {name for name in names if name not in index and name in name_suffices}
        loose = sorted(names - index.keys() - self.unread)
        with ThreadPoolExecutor(32) as pool:
            paths = map(folder.marker, loose)
            read = pool.map(folder.read, paths) if folder.remote else map(folder.read, paths)
            index.update(zip(loose, read, strict=True))
        self.markers = {name: from_json(index[name]) for name in sorted(names - self.unread)}

    def __iter__(self) -> Iterator[Receipt]:
        return (receipt for receipts in self.markers.values() for receipt in receipts)

    def by_source(self) -> dict[str, list[Receipt]]:
        """The receipts of each file, in the order of their ranges."""
        grouped = defaultdict(list)
        for receipt in sorted(self, key=lambda receipt: receipt.start):
            grouped[receipt.source].append(receipt)
        return dict(grouped)

    def amend(self) -> None:
        """Bring markers and parts in line with the receipts that were set `stale` or given a `was`."""
        changed = {name: marker for name, marker in self.markers.items() if any(r.stale or r.was for r in marker)}
        if changed:
            self._indexed = False
            self._folder.write(self._folder.journal, {name: to_json(marker) for name, marker in changed.items()})
            self._apply(changed)
            self.markers = {name: marker for name, marker in self.markers.items() if marker}

    def sweep(self) -> list[list[Receipt]]:
        """Remove the parts of units that were cut short before their marker. Gives the markers that lack a part."""
        present = self._folder.units_by_table()
        finished = {name.removesuffix(_OPEN) for name in (*self.markers, *self.unread)}
        files.delete(self._folder.part(table, unit) for table, units in present.items() for unit in units - finished)
        return [
            receipts
            for name, receipts in self.markers.items()
            if any(name.removesuffix(_OPEN) not in present[table] for table in receipts[0].parts)
        ]

    def save_index(self) -> None:
        """Copy the markers into one file."""
        if not self._indexed:
            self._folder.write(self._folder.index, {name: to_json(marker) for name, marker in self.markers.items()})

    def _apply(self, changed: Mapping[str, list[Receipt]]) -> None:
        """Every step here can be done twice."""
        from pagebeam.job.output.rewrite import rewrite_parts

        folder = self._folder
        files.delete(folder.index)
        for name, receipts in changed.items():
            unit = name.removesuffix(_OPEN)
            if all(receipt.stale for receipt in receipts):
                withdraw(folder, self._tables, unit)
                receipts.clear()
                continue
            emptied = rewrite_parts(folder, self._tables, unit, receipts)
            parts = [table for table in receipts[0].parts if table not in emptied]
            receipts[:] = [receipt for receipt in receipts if not receipt.stale]
            receipts[0].parts = parts
            for receipt in receipts:
                receipt.was = None
            folder.write(folder.marker(name), to_json(receipts))
        folder.keep_readable(self._tables)
        files.delete(folder.journal)
