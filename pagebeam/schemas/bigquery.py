"""A table's BigQuery schema, in the JSON form that `bq load` and `bq mk` take."""

from typing import Any

from pagebeam.schemas.tables import Table


def _field(name: str, kind: str, mode: str = "NULLABLE") -> dict[str, str]:
    return {"name": name, "type": kind, "mode": mode}


_TYPES: dict[str, dict[str, Any]] = {
    "string": {"type": "STRING"},
    "strings": {"type": "STRING", "mode": "REPEATED"},
    "int32": {"type": "INTEGER"},
    "int64": {"type": "INTEGER"},
    "float": {"type": "FLOAT"},
    "bool": {"type": "BOOLEAN"},
    "date": {"type": "DATE"},
    "timestamp": {"type": "TIMESTAMP"},
    "fields": {
        "type": "RECORD",
        "mode": "REPEATED",
        "fields": [_field("key", "STRING", "REQUIRED"), _field("value", "STRING", "REPEATED")],
    },
    "headers": {"type": "RECORD", "mode": "REPEATED", "fields": [_field("name", "STRING"), _field("value", "STRING")]},
    "attachments": {
        "type": "RECORD",
        "mode": "REPEATED",
        "fields": [_field("name", "STRING"), _field("media_type", "STRING"), _field("size", "INTEGER")],
    },
}


def bigquery_schema(table: Table) -> list[dict[str, Any]]:
    """Return the fields of a BigQuery table that holds this one."""
    return [{"name": c.name, "mode": "NULLABLE", **_TYPES[c.type], "description": c.about} for c in table.columns]
