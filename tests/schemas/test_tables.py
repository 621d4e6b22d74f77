import duckdb
import pandas
import polars
import pyarrow.parquet as pq
import pytest

from pagebeam.schemas.arrow import arrow_schema
from pagebeam.schemas.bigquery import bigquery_schema
from pagebeam.schemas.tables import ON_REQUEST, TABLES, chosen_tables
from tests.job.jobs import ROOT, mixed_inputs, pagebeam, rows, write


@pytest.fixture(scope="module", params=["full", "empty"])
def out(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    inputs = mixed_inputs(folder / "in") if request.param == "full" else write(folder / "in" / "x", b"\0\1").parent
    extras = ",".join(ON_REQUEST)
    assert pagebeam("run", inputs, "-o", folder / "out", f"--with={extras}", "--select=h=h1", "--unit-mb=0.01") == 0
    return folder / "out"


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.name)
def test_duckdb_pandas_and_polars_read_a_table_by_its_folder(out, table):
    folder, names = out / table.name, [column.name for column in table.columns]
    for frame in (
        duckdb.sql(f"SELECT * FROM '{folder}/*.parquet'").df(),
        pandas.read_parquet(folder),
        polars.read_parquet(folder),
    ):
        assert (list(frame.columns), len(frame)) == (names, len(rows(out, table.name)))
    for part in folder.iterdir():
        assert pq.read_schema(part).metadata[b"pagebeam.schema_version"] == b"2"


def test_the_default_tables():
    assert [table.name for table in chosen_tables()] == ["pages", "headings", "links", "messages", "errors", "fetches"]
    assert not {"markdown", "html", "fields"} & set(arrow_schema(chosen_tables()[0]).names)


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.name)
def test_bigquery_has_the_columns_of_arrow(table):
    assert [(field["name"], field["mode"] == "REPEATED") for field in bigquery_schema(table)] == [
        (field.name, field.type.num_fields > 0) for field in arrow_schema(table)
    ]


def reference(table):
    """A table's section of docs/tables.md."""
    types = {"strings": "list of string", "fields": "map of string to list of string", "attachments": "list of struct"}
    types["headers"] = types["attachments"]
    asked = f" Written with `--with {table.name}`." * table.on_request
    lines = [f"## `{table.name}`", "", table.about + asked, "", "| column | type | meaning |", "|---|---|---|"]
    for column in table.columns:
        asked = f" Only with `--with {column.name}`." * column.on_request
        lines.append(f"| `{column.name}` | {types.get(column.type, column.type)} | {column.about}{asked} |")
    return "\n".join(lines) + "\n\n"


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.name)
def test_the_manual_has_each_table_as_declared(table):
    assert reference(table) in (ROOT / "docs/tables.md").read_text(), f"it should hold:\n{reference(table)}"
