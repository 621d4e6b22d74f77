"""Labelled pages: a folder of sets, each a folder of WARC files and a `truth.jsonl` (plain or gzip) beside them."""

import gzip
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pagebeam import Record
from pagebeam.archives.reading import Reading
from pagebeam.storage.listing import list_inputs

LOTS = 30
_SECOND_LEVELS = {"co", "com", "org", "net", "gov", "ac", "edu", "or", "ne"}
_NAMES_OF_KINDS = {
    "article": "article news snippets readability popular magic_article recipes",
    "manual": "manual manuals documentation",
    "thread": "thread forum forums magic_forum",
    "product": "product prices",
    "list": "list listing collection",
}
_KINDS = {name: kind for kind, names in _NAMES_OF_KINDS.items() for name in names.split()}


@dataclass(frozen=True)
class Labelled:
    """A page and its truth: `text`, or the passages that it must be `with` and `without`."""

    set: str
    record: Record
    truth: dict[str, Any]

    @property
    def site(self) -> str:
        """The name that a site keeps across its subdomains and countries."""
        *labels, _ = ["", *(urlsplit(self.record.url or "").hostname or str(self.record.record_id)).split(".")]
        return labels[-2] if len(labels) > 2 and labels[-1] in _SECOND_LEVELS else labels[-1]

    @property
    def lot(self) -> int:
        """One of `LOTS`, by site. Folds are made of whole lots."""
        return zlib.crc32(self.site.encode()) % LOTS

    @property
    def kind(self) -> str | None:
        """One of the model's kinds of page, where the truth's `group` or the name of the set tells it."""
        return _KINDS.get(str(self.truth.get("group", "")).lower()) or _KINDS.get(self.set)


def read_corpus(folder: Path) -> list[Labelled]:
    """Every labelled page of every set under the folder."""
    pages = [page for truth in sorted(folder.rglob("truth.jsonl*")) for page in _read_set(truth)]
    if not pages:
        raise SystemExit(f"no labelled pages in {folder}: each set needs WARC files and a truth.jsonl beside them")
    return pages


def _read_set(path: Path) -> Iterator[Labelled]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
        truths = {truth["record_id"].strip("<>"): truth for truth in map(json.loads, filter(str.strip, lines))}
    for file in list_inputs([str(path.parent)]):
        for record in Reading(file):
            if isinstance(record, Record) and record.record_id in truths:
                yield Labelled(path.parent.name, record, truths[record.record_id])
