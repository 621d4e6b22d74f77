"""The queries of the manual give the results that it prints under them."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from pagebeam.cli import main

ROOT = Path(__file__).parents[2]
STEP = re.compile(r"^```(sh|sql)\n([^`]*)```\n(?:\n```text\n([^`]*)```)?", re.M)


@pytest.mark.parametrize("page", ["recipes.md", "search.md"])
def test_results_are_as_printed(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("examples", "configs"):
        Path(folder).symlink_to(ROOT / folder)
    database, steps = duckdb.connect(), STEP.findall((ROOT / "docs" / page).read_text(encoding="utf-8"))
    assert any(printed for *_, printed in steps)
    for language, code, printed in steps:
        if language == "sql":
            result = database.execute(code)
            rows = (
                []
                if code.startswith(("CREATE", "COPY"))
                else [[column[0] for column in result.description], *result.fetchall()]
            )
            assert [list(map(str, row)) for row in rows] == [
                re.split(" {2,}", line) for line in printed.replace("NULL", "None").splitlines()
            ]
            continue
        for program, *arguments in map(shlex.split, code.splitlines()):
            if program == "pagebeam":
                assert main(arguments) == 0
            elif "examples/make_sample.py" in arguments:
                subprocess.run([sys.executable, *arguments], check=True)


@pytest.mark.parametrize("view", ["HOLDINGS", "REDIRECTS"])
def test_the_search_example_uses_the_recipe(view):
    query = runpy.run_path(str(ROOT / "examples" / "search.py"))[view]
    assert f"```sql{query}```" in (ROOT / "docs" / "recipes.md").read_text(encoding="utf-8")
