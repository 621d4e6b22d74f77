"""The text that a crawler's browser showed for each page, as a WACZ stores it beside the responses."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from pagebeam.archives.containers import zip_members
from pagebeam.archives.identify import identify
from pagebeam.archives.options import ReadOptions
from pagebeam.archives.record import Record
from pagebeam.archives.span import Span
from pagebeam.archives.tables import json_lines
from pagebeam.archives.unpacking import Unpacker
from pagebeam.errors import LimitError
from pagebeam.storage.byte_sources import Source
from pagebeam.storage.errors import DamageError

_PAGE_LIST = re.compile(r"pages/[^/]+\.jsonl")
_TEXT_ARCHIVE = re.compile(r"archive/text[^/]*\.warc(?:\.gz)?")  # Browsertrix keeps its text records apart
_TEXT_URN = re.compile(r"urn:text(?:Final)?:")

_Capture = tuple[str, datetime | None, str]  # a page's URL, when it was seen, and its text


class RenderedTexts:
    """The texts of one WACZ, in a temporary database that moves to disk as it grows. Close it after use."""

    def __init__(self, wacz: Source) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE texts (url, seconds, text)")
        self._database.execute("CREATE INDEX by_url ON texts (url)")
        rows = ((url.partition("#")[0], _seconds(when), text) for url, when, text in _captures(wacz) if text.strip())
        self._database.executemany("INSERT INTO texts VALUES (?, ?, ?)", rows)

    def added_to(self, record: Record) -> Record:
        """Return the record with the text of its URL that is nearest in time, if there is one."""
        query = "SELECT text FROM texts WHERE url = ? ORDER BY abs(seconds - ?), rowid DESC LIMIT 1"
        found = self._database.execute(query, (record.url, _seconds(record.fetched_at))).fetchone()
        return replace(record, rendered_text=found[0]) if found else record

    def close(self) -> None:
        """Remove the database."""
        self._database.close()


def _captures(wacz: Source) -> Iterator[_Capture]:
    """Yield the texts in the page lists and text records. Damage there costs no record, so it is passed over."""
    if wacz.size is None:  # a WACZ inside a compressed stream cannot be read twice
        return
    for name, content in zip_members(wacz):
        if name and isinstance(content, Source):
            if _PAGE_LIST.fullmatch(name):
                yield from _listed(content)
            elif _TEXT_ARCHIVE.fullmatch(name):
                with suppress(DamageError):
                    yield from _archived(content, name)


def _listed(page_list: Source) -> Iterator[_Capture]:
    for line in json_lines.lines(page_list, 0):
        with suppress(DamageError, LimitError):
            page = json_lines.parse(line)
            if isinstance(page.get("url"), str) and isinstance(page.get("text"), str):
                yield page["url"], _time_of(page.get("ts")), page["text"]


def _archived(warc: Source, name: str) -> Iterator[_Capture]:
    options = ReadOptions(plain_text=True, text_resources=True)
    if (found := identify(warc, name, options)).dialect:
        for item in Unpacker(options).read(warc, found, name, Span()):
            if isinstance(item, Record) and isinstance(item.body, bytes) and (urn := _TEXT_URN.match(item.url or "")):
                yield urn.string[urn.end() :], item.fetched_at, item.body.decode("utf-8", "replace")


def _time_of(written: object) -> datetime | None:
    try:
        return datetime.fromisoformat(str(written))
    except ValueError:
        return None


def _seconds(when: datetime | None) -> float:
    return when.replace(tzinfo=when.tzinfo or UTC).timestamp() if when else 0
