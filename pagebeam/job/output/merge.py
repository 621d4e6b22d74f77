"""Merging the small parts that `watch` leaves, so that their number grows only with the logarithm of the rows."""

import math
from collections import defaultdict
from collections.abc import Sequence

from pagebeam.job.output.journal import Transaction
from pagebeam.job.output.markers import Marker, Markers
from pagebeam.job.settings.definitions import MB
from pagebeam.job.unit import FILE_WEIGHT, name_of
from pagebeam.schemas.tables import Table

_MERGED_AT_ONCE = 8
_LARGE = 32 * MB  # of input


def merge_small_parts(markers: Markers, tables: Sequence[Table]) -> None:
    """Merge markers of a like size whenever there are eight, so that each row is written only a few times."""
    while True:
        tiers = defaultdict(list)
        for marker in markers.by_name.values():
            # Rows that wait to be taken over may share their page ids with others.
            if (weight := _weight(marker)) < _LARGE and not any(result.void for result in marker.results):
                tiers[int(math.log(weight / FILE_WEIGHT, _MERGED_AT_ONCE))].append(marker)
        full = [tier for tier in tiers.values() if len(tier) >= _MERGED_AT_ONCE]
        if not full:
            return
        for tier in full:
            for start in range(0, len(tier) - _MERGED_AT_ONCE + 1, _MERGED_AT_ONCE):
                _merge(markers, tables, tier[start : start + _MERGED_AT_ONCE])


def _weight(marker: Marker) -> int:
    return sum(max(0, (result.stopped or 0) - result.start) + FILE_WEIGHT for result in marker.results)


def _merge(markers: Markers, tables: Sequence[Table], small: Sequence[Marker]) -> None:
    from pagebeam.job.output.stored import read_batches, replace_part  # Arrow is slow to load

    folder, change = markers.folder, Transaction(markers.folder)
    results = [result for marker in small for result in marker.results]
    merged = Marker(name_of([marker.name for marker in small]), results, [])
    for table in tables:
        names = [marker.name for marker in small if table.name in marker.parts]
        rows = (batch for name in names for batch in read_batches(folder, table.name, name))
        if names and replace_part(change, folder, table, merged.name, rows):
            merged.parts.append(table.name)
        for name in names:
            change.delete(folder.part(table.name, name))
    change.write(folder.marker(merged.name), merged.to_json())
    for marker in small:
        change.delete(folder.marker(marker.name))
        del markers.by_name[marker.name]
    change.commit()
    markers.add(merged)
    markers.is_indexed = False
