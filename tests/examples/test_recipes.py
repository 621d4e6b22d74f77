"""The queries of the manual give the results that it prints under them."""

import re
import runpy
from pathlib import Path

import duckdb
import pytest

from pagebeam.cli import main

ROOT = Path(__file__).parents[2]
QUERY = re.compile(r"^```sql\n([^`]*)```\n(?:\n```text\n([^`]*)```)?", re.M)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes")
    runpy.run_path(str(ROOT / "examples" / "make_sample.py"))["main"](folder)
    inputs = [str(folder / name) for name in ("crawl.warc.gz", "inbox.mbox")]
    assert main(["run", *inputs, "-o", str(folder / "out"), "--with", "chunks"]) == 0
    return folder


@pytest.mark.parametrize("page", ["recipes.md", "search.md"])
def test_results_are_as_printed(folder, page, monkeypatch):
    monkeypatch.chdir(folder)
    database, queries = duckdb.connect(), QUERY.findall((ROOT / "docs" / page).read_text(encoding="utf-8"))
    assert queries
    for query, printed in queries:
        result = database.sql(query)
        rows = [] if query.startswith("CREATE") else [result.columns, *result.fetchall()]
        assert [list(map(str, row)) for row in rows] == [
            re.split(" {2,}", line) for line in printed.replace("NULL", "None").splitlines()
        ]
