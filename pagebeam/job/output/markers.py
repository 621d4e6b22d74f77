"""The completion markers, which say what an output holds.

A marker is written after its parts, so parts without one are leftovers. `index.json` is a copy of all markers in one
file, so that a job of 100,000 units resumes with one listing and one read.
"""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from pagebeam.job.output.folder import Folder
from pagebeam.job.output.journal import complete_journal
from pagebeam.job.results import RangeResult
from pagebeam.job.unit import Unit, name_of
from pagebeam.schemas.tables import ERRORS, FETCHES, PAGES

_PARALLEL_READS = 32


@dataclass(eq=False)
class Marker:
    """One attempt at a unit: its results, and the tables in which it has a part.

    `lost` names the tables whose part has been removed from outside. It is found anew by each run.
    """

    name: str
    results: list[RangeResult]
    parts: list[str]
    lost: list[str] = field(default_factory=list)

    @property
    def unit(self) -> str:
        """The name of the unit. That of an attempt that met trouble goes on after a dot."""
        return self.name.partition(".")[0]

    def to_json(self) -> dict[str, Any]:
        """Return the content of the marker's file."""
        return {"parts": self.parts, "results": [result.to_json() for result in self.results]}

    def first_rows(self, table: str) -> Iterator[tuple[RangeResult, int]]:
        """Yield each result with the number of its first row in the part of `pages`, `fetches` or `errors`."""
        first = 0
        for result in self.results:
            yield result, first
            first += row_count(result, table)


COUNTED_TABLES = (PAGES.name, FETCHES.name, ERRORS.name)


def row_count(result: RangeResult, table: str) -> int:
    """Return the number of a result's rows in one of the `COUNTED_TABLES`."""
    return result.pages if table == PAGES.name else result.fetches if table == FETCHES.name else result.error_count


def publish(folder: Folder, unit: Unit, parts: Mapping[str, str], results: Sequence[RangeResult]) -> None:
    """Move an attempt's parts into the tables, then write its marker.

    Attempts without trouble give the same rows, and share the unit's name. Any other gets a name of its own, so that
    it cannot overwrite a good one; `tidy` later keeps the best.
    """
    if folder.read(folder.marker(unit.name)) is not None:
        return
    marker = Marker(unit.name, list(results), sorted(parts))
    if any(result.failure or result.retry for result in results):
        marker.name += "." + name_of(marker.to_json())[:8]
    for table, local in parts.items():
        folder.storage.put_file(local, folder.part(table, marker.name))
    folder.write(folder.marker(marker.name), marker.to_json())


def read_markers(folder: Folder, names: Sequence[str]) -> dict[str, Any]:
    """Return the content of some markers' files, by name."""
    paths = map(folder.marker, names)
    with ThreadPoolExecutor(_PARALLEL_READS) as pool:
        return dict(zip(names, (pool.map if folder.remote else map)(folder.read, paths), strict=True))


class Markers:
    """All markers of an output. Iterating gives their results."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        complete_journal(folder)
        names = set(folder.marker_names())
        index = folder.read(folder.index) or {}
        self.is_indexed = index.keys() == names
        if index.keys() - names:
            folder.storage.delete(folder.index)  # a marker was removed by hand, and may come back with other content
        index |= read_markers(folder, sorted(names - index.keys()))
        self.by_name: dict[str, Marker] = {}
        self._marker_of: dict[RangeResult, Marker] = {}
        self._present = folder.parts_by_table()
        for name in sorted(names):
            self.add(Marker(name, [RangeResult(**values) for values in index[name]["results"]], index[name]["parts"]))
            self._note_lost_parts(self.by_name[name])

    def __iter__(self) -> Iterator[RangeResult]:
        return (result for marker in self.by_name.values() for result in marker.results)

    def add(self, marker: Marker) -> None:
        """Take in a marker that is in the folder."""
        self.by_name[marker.name] = marker
        self._marker_of.update(dict.fromkeys(marker.results, marker))

    def of(self, result: RangeResult) -> Marker:
        """Return the marker that holds a result."""
        return self._marker_of[result]

    def sweep(self) -> None:
        """Remove staged files, and the parts of units that ended before their marker. No unit may be running."""
        leftovers = ((table, name) for table, names in self._present.items() for name in names - self.by_name.keys())
        staged = self.folder.storage.list_files(self.folder.staged) if self.folder.remote else []
        paths = [*(self.folder.part(*leftover) for leftover in leftovers), *(entry.path for entry in staged)]
        self.folder.storage.delete(paths)

    def save_index(self) -> None:
        """Copy the markers into one file. One that lacks a part is left out, since the part may come back."""
        if not self.is_indexed:
            whole = {name: marker.to_json() for name, marker in self.by_name.items() if not marker.lost}
            self.folder.write(self.folder.index, whole)
            self.is_indexed = True

    def _note_lost_parts(self, marker: Marker) -> None:
        marker.lost = [table for table in marker.parts if marker.name not in self._present[table]]
        if marker.lost:
            marker.parts = [table for table in marker.parts if table not in marker.lost]
            for result in marker.results:
                result.void = True
                result.pages *= PAGES.name not in marker.lost
                result.fetches *= FETCHES.name not in marker.lost
                result.errors = {} if ERRORS.name in marker.lost else result.errors
