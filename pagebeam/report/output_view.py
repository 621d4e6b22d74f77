"""The report on a whole output: its counts, its errors, the pages that look wrong, and a sample of the others."""

from collections import Counter
from collections.abc import Mapping
from itertools import zip_longest
from typing import Any

import pyarrow.compute as pc

from pagebeam.errors import PagebeamError
from pagebeam.job.output.folder import Folder
from pagebeam.job.settings.definitions import Settings
from pagebeam.report.page_lists import RANKED_BY, PageLists, Row
from pagebeam.report.rendering import render
from pagebeam.report.rereading import Rereader
from pagebeam.report.row_groups import row_groups
from pagebeam.schemas.tables import ERRORS, PAGES

_COUNTED = ("kind", "host", "language", "charset", "charset_source", "truncated")
_ERRORS_OF_A_REASON = 5
_VIEWS_OF_A_LIST = 3


def output_report(
    folder: Folder, summary: Mapping[str, Any], name: str, command: str, settings: Settings | None
) -> str:
    """Return the report, in which the folder goes by `name`, and `command` starts the call that shows one page.

    `settings` are those of the run, or None if its pages cannot be read again without the user's code or model.
    """
    counts: dict[str, Counter[Any]] = {column: Counter() for column in _COUNTED}
    empty, ranking = 0, PageLists()
    for group, table in row_groups(folder, PAGES, list(dict.fromkeys((*_COUNTED, *RANKED_BY)))):
        for column, counter in counts.items():
            values, times = pc.value_counts(table[column]).flatten()
            counter.update(dict(zip(values.to_pylist(), times.to_pylist(), strict=True)))
        empty += table["content_hash"].null_count
        ranking.add(group, table)
    del counts["host"][None]
    lists, unmatched = ranking.rows(), {}
    if settings:
        rereader = Rereader(folder, settings)
        _add_views(lists, rereader)
        unmatched = rereader.unmatched(lists["sample"])
    defaults = Settings().stated(lambda setting: setting.shapes_rows)
    return render(
        "output.html",
        name=name,
        command=command,
        summary=summary,
        counts=counts,
        empty=empty,
        lists=lists,
        views_of_a_list=_VIEWS_OF_A_LIST,
        unmatched=unmatched,
        errors=_first_errors(folder, summary["errors"]),
        settings={key: value for key, value in summary["settings"].items() if value != defaults.get(key, value)},
    )


def _add_views(lists: Mapping[str, list[Row]], rereader: Rereader) -> None:
    """Give the worst rows, and then the other empty ones, their `view`, or else the reason for `no_view`."""
    worst = zip_longest(*(lists[name][:_VIEWS_OF_A_LIST] for name in ("empty", "least_confident", "shortest")))
    rows = [row for same_rank in worst for row in same_rank if row] + lists["empty"]
    for row in {row["page_id"]: row for row in rows}.values():
        try:
            row["view"] = rereader.view(row)
        except (PagebeamError, OSError) as error:
            row["no_view"] = str(error)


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
