"""The pages that a report on an output lists: the empty, the shortest, the least confident, and a sample."""

import heapq
from collections import defaultdict
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pagebeam.page.views.word_count import count_words
from pagebeam.report.row_groups import Group
from pagebeam.report.tracing import TRACED

RANKED_BY = ("page_id", "kind", "content_hash", "words", "confidence")

_SHOWN = (*TRACED, "page_id", "kind", "title", "authors", "published", "language", "words", "confidence")
_LENGTHS = {"empty": 20, "shortest": 10, "least_confident": 10, "sample": 24}

Row = dict[str, Any]


class PageLists:
    """Keeps the first pages of each list while the row groups go by.

    Page ids are digests, so the lowest are a fair sample, and the same one each time. They also settle ties. A short
    or empty message is often what its sender wrote, so web pages come first in those two lists.
    """

    def __init__(self) -> None:
        self._first: dict[str, list[tuple[tuple[Any, ...], Group, int]]] = {name: [] for name in _LENGTHS}

    def add(self, group: Group, table: pa.Table) -> None:
        """Rank the rows of a group, of which `table` has the columns `RANKED_BY`."""
        is_empty = pc.is_null(table["content_hash"])
        table = table.append_column("place", pa.array(np.arange(len(table))))
        table = table.append_column("is_mail", pc.equal(table["kind"], "mail"))
        with_content = table.filter(pc.invert(is_empty))
        self._rank("empty", group, table.filter(is_empty), "is_mail")
        self._rank("shortest", group, _with_words(group, with_content), "is_mail", "words")
        self._rank("least_confident", group, with_content.filter(pc.is_valid(with_content["confidence"])), "confidence")
        self._rank("sample", group, table)

    def rows(self) -> dict[str, list[Row]]:
        """Return the rows of each list in its order. A page that is in two lists is one object."""
        places = defaultdict(set)
        for ranked in self._first.values():
            for _, group, place in ranked:
                places[group].add(place)
        rows = {
            (group, place): {**row, "words": row["words"] or count_words(row["content"])}
            for group, chosen in places.items()
            for place, row in zip(sorted(chosen), group.rows(sorted(chosen), _SHOWN), strict=True)
        }
        lists = {name: [rows[group, place] for _, group, place in ranked] for name, ranked in self._first.items()}
        lists["sample"].sort(key=lambda row: (row["url"] is None, row["url"] or "", str(row["published"])))
        return lists

    def _rank(self, name: str, group: Group, table: pa.Table, *columns: str) -> None:
        keys = [*columns, "page_id"]
        found = [
            (tuple(row[key] for key in keys), group, row["place"])
            for row in _lowest(table, keys, _LENGTHS[name]).to_pylist()
        ]
        self._first[name] = heapq.nsmallest(_LENGTHS[name], self._first[name] + found)


def _lowest(table: pa.Table, keys: list[str], count: int) -> pa.Table:
    return table.take(pc.sort_indices(table, [(key, "ascending") for key in keys])[:count])


def _with_words(group: Group, table: pa.Table) -> pa.Table:
    """Return rows that all have `words`. Those of schema version 1 lack it, and their shortest are counted here."""
    if not table["words"].null_count:
        return table
    contents = group.read(["content"])["content"]
    table = table.append_column("size", pc.binary_length(contents).take(table["place"]))
    table = _lowest(table, ["is_mail", "size", "page_id"], _LENGTHS["shortest"])
    words = [count_words(contents[place].as_py()) for place in table["place"].to_pylist()]
    return table.drop_columns("words").append_column("words", pa.array(words))
