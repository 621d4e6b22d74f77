"""Every command and snippet of the manual, run in the order of its page beside a fresh sample."""

import doctest
import re
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from pagebeam.job.settings.config import read_config
from pagebeam.job.settings.definitions import Settings

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^(`{3,})(\w*)\n(.*?)^\1$", re.M | re.S)
# `console` is for commands that install, need a cloud or a corpus, or never end; the others are output.
SHOWN_ONLY = {"console", "text", "json"}


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, f"{command[-1]}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_snippets_run(page, tmp_path, monkeypatch):
    for folder in ("examples", "configs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    run(sys.executable, "examples/make_sample.py", "sample")
    names, database = {"__name__": "__main__"}, duckdb.connect()
    for _, language, code in FENCE.findall(page.read_text(encoding="utf-8")):
        if language == "sh":
            run("bash", "-euo", "pipefail", "-c", code)
        elif language == "python":
            exec(code, names)
        elif language == "pycon":
            session = doctest.DocTestParser().get_doctest(code, names, page.name, None, 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
            assert runner.run(session, clear_globs=False).failed == 0
            names = session.globs
        elif language == "sql":
            database.execute(code).fetchall()
        elif language == "toml":
            Path("snippet.toml").write_text(code, encoding="utf-8")
            Settings.of(read_config("snippet.toml"))
        else:
            assert language in SHOWN_ONLY, code


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
