"""Every table opens in Hugging Face `datasets`, and fits its BigQuery schema under the documented load."""

import importlib
import re

import duckdb
import pyarrow.parquet as pq
import pytest

from pagebeam.schemas.bigquery import bigquery_schema
from pagebeam.schemas.tables import ON_REQUEST, TABLES
from tests.job.jobs import ROOT, mixed_inputs, page, pagebeam, record, rows, write

EACH_TABLE = pytest.mark.parametrize("table", TABLES, ids=lambda table: table.name)
LOAD = re.search(r"^bq load [^`]*", (ROOT / "docs" / "recipes.md").read_text(encoding="utf-8"), re.M)[0].split()
BIGQUERY_TYPES = {  # by Parquet's physical and converted type
    ("BOOLEAN", None): "BOOLEAN",
    ("INT32", None): "INTEGER",
    ("INT32", "DATE"): "DATE",
    ("INT64", None): "INTEGER",
    ("INT64", "TIMESTAMP_MICROS"): "TIMESTAMP",
    ("FLOAT", None): "FLOAT",
    ("BYTE_ARRAY", "UTF8"): "STRING",
}


def run(folder, *flags):
    inputs = mixed_inputs(folder / "in")
    more = '<img src=/a.png alt=Quay><script type=application/ld+json>{"@type": "Article"}</script>'
    write(inputs / "rich.warc", record("rich", page("rich", more)))
    extras = ",".join(name for name in ON_REQUEST if name != "fields")
    assert pagebeam("run", inputs, "-o", folder / "out", f"--with={extras}", "--unit-mb=0.01", *flags) == 0
    return folder / "out"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return run(tmp_path_factory.mktemp("plain"))


@pytest.fixture(scope="module")
def selected(tmp_path_factory):
    return run(tmp_path_factory.mktemp("selected"), "--select=h=h1")


@pytest.fixture(scope="module")
def datasets(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:  # `datasets` reads these when it is imported
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("HF_HOME", str(tmp_path_factory.mktemp("cache")))
        yield importlib.import_module("datasets")


@EACH_TABLE
def test_datasets_gives_every_row(out, datasets, table):
    loaded = datasets.load_dataset("parquet", data_files=f"{out}/{table.name}/*.parquet", split="train")
    assert list(loaded) == rows(out, table.name) != []


def test_datasets_reads_around_the_fields_of_selectors(selected, datasets):
    loaded = datasets.Dataset(pq.read_table(selected / "pages").drop_columns("fields"))
    assert [row["title"] for row in loaded] == [row["title"] for row in rows(selected)]


def loaded_field(nodes):
    """Return what BigQuery makes of the next node of a Parquet schema, which is listed depth first."""
    name, physical, converted, repetition, children = next(nodes)
    field = {"name": name, "mode": {"OPTIONAL": "NULLABLE"}.get(repetition, repetition)}
    if not children:
        return field | {"type": BIGQUERY_TYPES[physical, converted]}
    inner = [loaded_field(nodes) for _ in range(children)]
    if converted == "LIST" and "--parquet_enable_list_inference" in LOAD:
        [element] = inner[0]["fields"]
        assert element["mode"] != "REPEATED", "BigQuery has no list of lists"
        return element | {"name": name, "mode": "REPEATED"}
    if converted == "MAP" and "--parquet_map_target_type=ARRAY_OF_STRUCT" in LOAD:
        return inner[0] | {"name": name}
    return field | {"type": "RECORD", "fields": inner}


@EACH_TABLE
def test_the_documented_load_fits(selected, table):
    declared = bigquery_schema(table)
    assert all(len(field.pop("description")) <= 1024 for field in declared)
    for part in (selected / table.name).iterdir():
        query = "SELECT name, type, converted_type, repetition_type, num_children FROM parquet_schema(?)"
        assert loaded_field(iter(duckdb.execute(query, [str(part)]).fetchall()))["fields"] == declared
    lists = [value for row in rows(selected, table.name) for value in row.values() if isinstance(value, list)]
    assert not any(None in value for value in lists), "BigQuery has no null in a list"
