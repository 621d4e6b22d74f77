"""The report on a whole output: its counts, its errors and a sample of its pages."""

import heapq
import shlex
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

import pyarrow.compute as pc

from pagebeam.job.output.folder import Folder
from pagebeam.job.settings.definitions import Settings
from pagebeam.report.rendering import render
from pagebeam.report.row_groups import Group, row_groups
from pagebeam.schemas.tables import ERRORS, PAGES

_COUNTED = ("kind", "host", "language", "charset", "charset_source", "truncated")
_SHOWN = ("page_id", "kind", "url", "source", "title", "authors", "published", "language", "content")
_SAMPLE_SIZE = 24
_EXCERPT = 1500
_ERRORS_OF_A_REASON = 5


def output_report(folder: Folder, summary: Mapping[str, Any], name: str) -> str:
    """Return the report, in which the folder goes by `name`."""
    counts: dict[str, Counter[Any]] = {column: Counter() for column in _COUNTED}
    empty = 0
    # Page ids are digests, so the lowest are a fair sample, and the same one each time.
    lowest: list[tuple[str, Group, int]] = []
    for group, table in row_groups(folder, PAGES, (*_COUNTED, "page_id", "content_hash")):
        for column, counter in counts.items():
            values, times = pc.value_counts(table[column]).flatten()
            counter.update(dict(zip(values.to_pylist(), times.to_pylist(), strict=True)))
        empty += table["content_hash"].null_count
        places = pc.bottom_k_unstable(table["page_id"], _SAMPLE_SIZE).to_pylist()
        lowest = heapq.nsmallest(_SAMPLE_SIZE, lowest + [(table["page_id"][at].as_py(), group, at) for at in places])
    del counts["host"][None]
    defaults = Settings().stated(lambda setting: setting.shapes_rows)
    return render(
        "output.html",
        name=name,
        command=f"pagebeam inspect {shlex.quote(name)}",
        summary=summary,
        counts=counts,
        empty=empty,
        sample=_sample(lowest),
        errors=_first_errors(folder, summary["errors"]),
        settings={key: value for key, value in summary["settings"].items() if value != defaults.get(key, value)},
    )


def _sample(chosen: list[tuple[str, Group, int]]) -> list[dict[str, Any]]:
    places = defaultdict(list)
    for _, group, place in chosen:
        places[group].append(place)
    rows = [
        {**row, "size": len(row["content"] or ""), "content": (row["content"] or "")[:_EXCERPT]}
        for group in places
        for row in group.rows(places[group], _SHOWN)
    ]
    return sorted(rows, key=lambda row: (row["url"] is None, row["url"] or "", str(row["published"]), row["page_id"]))


def _first_errors(folder: Folder, counts: Mapping[str, int]) -> list[dict[str, Any]]:
    wanted = {reason: min(count, _ERRORS_OF_A_REASON) for reason, count in counts.items()}
    rows = []
    for _, table in row_groups(folder, ERRORS, [column.name for column in ERRORS.columns]):
        for reason in wanted:
            found = table.filter(pc.equal(table["reason"], reason)).slice(0, wanted[reason]).to_pylist()
            wanted[reason] -= len(found)
            rows += found
        if not any(wanted.values()):
            break
    return sorted(rows, key=lambda row: row["reason"])
