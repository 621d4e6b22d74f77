"""The columns of the tables that have many rows for a page, such as `links`."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from pagebeam.page.values import Columns
from pagebeam.schemas.arrow import array, arrow_schema
from pagebeam.schemas.tables import Table


def numbered_columns(
    table: Table, ids: Sequence[str], row: type[NamedTuple], pages: Sequence[Sequence[Any]]
) -> Mapping[str, Any]:
    """The columns of a table with many rows for a page, from the rows of each page."""
    counts = np.array([len(rows) for rows in pages], np.int32)
    if not counts.any():
        return {}
    starts = np.cumsum(counts, dtype=np.int32) - counts
    columns: dict[str, Any] = {
        "page_id": pa.array(ids, pa.string()).take(np.repeat(np.arange(len(ids)), counts)),
        "position": np.arange(counts.sum(), dtype=np.int32) - np.repeat(starts, counts),
    }
    stretches = _stretches(pages)
    for field in list(arrow_schema(table))[len(columns) :]:
        place = row._fields.index(field.name)
        parts = (
            rows.columns[place][rows.start : rows.end]
            if isinstance(rows, Columns)
            else [getattr(item, field.name) for item in rows]
            for rows in stretches
        )
        columns[field.name] = pa.concat_arrays([array(part, field.type) for part in parts])
    return columns


def _stretches(pages: Sequence[Sequence[Any]]) -> list[Any]:
    """The rows of the pages in as few pieces as can be: pages of one batch lie end to end in the same columns."""
    found: list[Any] = [[]]
    for rows in pages:
        last = found[-1]
        if isinstance(rows, Columns):
            follows = isinstance(last, Columns) and last.columns is rows.columns and last.end == rows.start
            found.append(Columns(rows.row, rows.columns, found.pop().start if follows else rows.start, rows.end))
        elif isinstance(last, Columns):
            found.append(list(rows))
        else:
            last += rows
    return found
