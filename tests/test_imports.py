"""The package's layers, and what each way in may load."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PACKAGE = ROOT / "pagebeam"
LAYERS = [
    "charsets",
    "html",
    "page",
    "storage",
    "archives",
    "schemas",
    "job",
    "transforms",
    "pipelines",
    "report",
    "cli",
]
MODULES = sorted(path.relative_to(PACKAGE) for layer in LAYERS for path in (PACKAGE / layer).rglob("*.py"))


def imports(module):
    for node in ast.walk(ast.parse((PACKAGE / module).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{module} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layers_used(layer):
    names = (name.split(".") for module in MODULES if module.parts[0] == layer for name in imports(module))
    return {part for name in names if name[0] == "pagebeam" for part in name[1:2]} & set(LAYERS) - {layer}


def loaded_by(program):
    program += "\nimport sys; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", program], check=True, capture_output=True, text=True)
    return set(done.stdout.splitlines()[-1].split())


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_up_the_list(layer):
    assert layers_used(layer) <= set(LAYERS[: LAYERS.index(layer)])


def test_architecture_page_lists_the_layers_in_order():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8").partition("## Layers")[2].partition("##")[0]
    assert re.findall(r"^\| `(\w+)` \|", page, re.M) == LAYERS


def test_archives_know_nothing_of_trees():
    used = {name for module in MODULES if module.parts[0] == "archives" for name in imports(module)}
    assert not {name for name in used if name.startswith(("selectolax", "pagebeam.page", "pagebeam.html.document"))}


def test_beam_stays_in_its_layers():
    users = {module for module in MODULES if any(name.startswith("apache_beam") for name in imports(module))}
    assert {str(module) for module in users if module.parts[0] not in ("transforms", "pipelines")} == {
        str(Path("storage/object_stores/beam.py"))
    }


def test_bare_import_is_light_and_whole():
    assert not loaded_by("import pagebeam") & {"numpy", "pyarrow", "selectolax", "apache_beam"}
    program = "import pagebeam; pagebeam.html.text(pagebeam.fixtures.article_html()); from pagebeam import *"
    assert "apache_beam" not in loaded_by(program)


def test_one_page_loads_neither_beam_nor_a_learning_library(tmp_path):
    page = tmp_path / "page.html"
    page.write_text("<h1>Tides</h1><p>High water is at noon.")
    loaded = loaded_by(f"from pagebeam.cli import main; main(['page', {str(page)!r}])")
    assert "pagebeam.page.model.scoring" in loaded
    assert not loaded & {"apache_beam", "torch", "pandas"}
