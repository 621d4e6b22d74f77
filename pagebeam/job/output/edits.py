"""Changes to results and to their rows, gathered and then made as one step."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from pagebeam.job.output.journal import Transaction
from pagebeam.job.output.markers import COUNTED_TABLES, Marker, Markers, row_count
from pagebeam.job.results import RangeResult
from pagebeam.schemas.tables import ERRORS, Table


@dataclass
class RowEdit:
    """What is to change in the rows of one result. Rows go by their number among the result's rows of that table.

    The rows of other tables, such as `links`, follow their page.
    """

    dropped: dict[str, set[int]] = field(default_factory=lambda: {table: set() for table in COUNTED_TABLES})
    new_ids: dict[int, str] = field(default_factory=dict)
    old_source: str | None = None
    clear_places: bool = False


class Edits:
    """The changes that wait for `commit`. A result's counts stay as its parts have them until then."""

    def __init__(self, markers: Markers, tables: Sequence[Table]) -> None:
        self.markers = markers
        self.tables = tables
        self._touched: dict[str, Marker] = {}
        self._row_edits: dict[RangeResult, RowEdit] = {}
        self._removed: set[RangeResult] = set()

    @property
    def results(self) -> list[RangeResult]:
        """The results that are not about to be removed."""
        return [result for result in self.markers if result not in self._removed]

    def touch(self, result: RangeResult) -> None:
        """Note that a result's own values have changed."""
        marker = self.markers.of(result)
        self._touched[marker.name] = marker

    def rows(self, result: RangeResult) -> RowEdit:
        """Return the edit of a result's rows, to add to."""
        self.touch(result)
        return self._row_edits.setdefault(result, RowEdit())

    def pending(self, result: RangeResult) -> RowEdit:
        """Return the edit of a result's rows, only to read."""
        return self._row_edits.get(result, _NO_EDIT)

    def rows_left(self, result: RangeResult, table: str) -> int:
        """Return how many rows a result will have in a table."""
        return row_count(result, table) - len(self.pending(result).dropped[table])

    def remove(self, results: Iterable[RangeResult]) -> None:
        """Remove results with all their rows."""
        for result in results:
            self._removed.add(result)
            for table in COUNTED_TABLES:
                self.rows(result).dropped[table].update(range(row_count(result, table)))

    def void(self, results: Iterable[RangeResult]) -> None:
        """Have the ranges of some results read again. Their pages and fetches stay until that has been done."""
        for result in results:
            if not (result.pages or result.fetches):
                self.remove([result])
                continue
            result.void, result.read_again, result.skipped, result.retry, result.unknown = True, False, {}, [], []
            result.ceded_in = 0
            self.rows(result).dropped[ERRORS.name].update(range(result.error_count))

    def move(self, result: RangeResult, source: str) -> None:
        """Give a result and its rows another source."""
        old, result.source = result.source, source
        result.unknown = [source + name.removeprefix(old) for name in result.unknown]
        if old != source and result.has_rows:
            self.rows(result).old_source = self.pending(result).old_source or old
        self.touch(result)

    def commit(self) -> None:
        """Write the changed parts and markers."""
        if not self._touched:
            return
        folder, change = self.markers.folder, Transaction(self.markers.folder)
        for marker in self._touched.values():
            kept = [result for result in marker.results if result not in self._removed]
            if not kept:
                for table in marker.parts:
                    change.delete(folder.part(table, marker.name))
                change.delete(folder.marker(marker.name))
                del self.markers.by_name[marker.name]
                continue
            row_edits = {result: self._row_edits[result] for result in marker.results if result in self._row_edits}
            if row_edits or marker.lost:
                from pagebeam.job.output.rewrite import rewrite_parts  # Arrow is slow to load

                rewrite_parts(change, folder, self.tables, marker, row_edits)
            marker.results, marker.lost = kept, []
            change.write(folder.marker(marker.name), marker.to_json())
        change.commit()
        folder.keep_readable(self.tables)
        self.markers.is_indexed = False
        self._touched, self._row_edits, self._removed = {}, {}, set()


_NO_EDIT = RowEdit()
