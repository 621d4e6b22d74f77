"""The settings that decide what the readers take for a page."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadOptions:
    """The columns of a Parquet or JSON Lines file that fill a record's body, `url` and `record_id`.

    With `plain_text`, `text/plain` and `text/markdown` responses are pages too. `text_resources` extends that to
    `resource` records, which hold what a crawler wrote itself.
    """

    html_column: str = "html"
    url_column: str = "url"
    id_column: str | None = None
    plain_text: bool = False
    text_resources: bool = False


DEFAULT_OPTIONS = ReadOptions()
