"""The columns of the tables that have many rows for a page, such as `links`."""

from collections.abc import Mapping, Sequence
from itertools import chain, groupby
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pagebeam.page.columns import END, Choices, Columns, Numbers, Texts, WordLists, run_of
from pagebeam.schemas.arrow import array, arrow_schema
from pagebeam.schemas.tables import Table


def numbered_columns(
    table: Table, ids: Sequence[str], row: type[NamedTuple], pages: Sequence[Sequence[Any]]
) -> Mapping[str, Any]:
    """Return the table's columns, from the rows of each page; nothing if there are none."""
    counts = np.array([len(rows) for rows in pages], np.int32)
    if not counts.any():
        return {}
    starts = np.cumsum(counts, dtype=np.int32) - counts
    columns: dict[str, Any] = {
        "page_id": pa.array(ids, pa.string()).take(np.repeat(np.arange(len(ids)), counts)),
        "position": np.arange(counts.sum(), dtype=np.int32) - np.repeat(starts, counts),
    }
    # The default parser gives columns, and a user's own gives rows.
    stretches: list[list[Any]] = [list(stretch) for _, stretch in groupby(filter(None, pages), type)]
    for field in list(arrow_schema(table))[len(columns) :]:
        place = row._fields.index(field.name)
        parts = (
            _joined([rows.columns[place] for rows in stretch])
            if isinstance(stretch[0], Columns)
            else [getattr(item, field.name) for item in chain.from_iterable(stretch)]
            for stretch in stretches
        )
        columns[field.name] = pa.concat_arrays([array(part, field.type) for part in parts])
    return columns


def _joined(columns: Sequence[Any]) -> pa.Array:
    """Return one column of several pages as one array."""
    first = columns[0]
    if isinstance(first, Texts):
        return _strings(b"".join([column.run for column in columns]), first.may_be_empty)
    if isinstance(first, WordLists):
        distinct = pc.dictionary_encode(_strings(b"".join([column.run for column in columns]), may_be_empty=True))
        lists = WordLists(run_of(distinct.dictionary.to_pylist())).tolist()
        return pa.array(lists, pa.list_(pa.string())).take(distinct.indices)
    if isinstance(first, Choices):
        return pa.array(first.names).take(np.concatenate([column.codes for column in columns]))
    if isinstance(first, Numbers):
        values = np.concatenate([column.values for column in columns])
        return pa.array(values, mask=values < 0)
    return pa.array(np.concatenate(columns))


def _strings(run: bytes, may_be_empty: bool) -> pa.Array:
    """Return the texts of a run: every other value of an array in which each `END` is a value too."""
    ends = (np.frombuffer(run, np.uint8) == ord(END)).nonzero()[0]
    edges = np.zeros(2 * len(ends) + 1, np.int64)
    edges[1::2], edges[2::2] = ends, ends + 1
    with_ends = pa.Array.from_buffers(pa.large_binary(), 2 * len(ends), [None, pa.py_buffer(edges), pa.py_buffer(run)])
    texts = with_ends.take(
        pa.array(np.arange(0, 2 * len(ends), 2), mask=None if may_be_empty else edges[:-1:2] == ends)
    )
    return texts.cast(pa.string())  # this checks that they are UTF-8
