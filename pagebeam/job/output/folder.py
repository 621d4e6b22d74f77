"""An output folder: where each thing is in it, and which of its files are pagebeam's."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from typing import Any

from pagebeam.job.faults import JobError, SettingError
from pagebeam.job.unit import NAME_PATTERN
from pagebeam.schemas.tables import SCHEMA_VERSION, TABLES, Table
from pagebeam.storage import files

_STATE = "_pagebeam"
_SUMMARY = "summary.json"
EMPTY = "empty"
_MARKER = re.compile(rf"({NAME_PATTERN}(?:\.open)?)\.json")
_PART = re.compile(rf"part-({NAME_PATTERN}|{EMPTY})\.parquet")


class Folder:
    """A local or remote output folder."""

    def __init__(self, out: str) -> None:
        self.remote = files.is_url(out)
        self.root = out.rstrip("/") if self.remote else os.path.abspath(out)
        self.summary = self.join(_SUMMARY)
        self.state = self.join(_STATE)
        self.markers = self.join(_STATE, "done")
        self.staged = self.join(_STATE, "tmp")
        self.index = self.join(_STATE, "index.json")
        self.journal = self.join(_STATE, "journal.json")
        self._settings = self.join(_STATE, "settings.json")

    def __str__(self) -> str:
        return files.redact(self.root)

    def join(self, *names: str) -> str:
        """A path in the folder."""
        return files.join(self.root, *names)

    def part(self, table: str, unit: str) -> str:
        """The path of a unit's part of a table."""
        return self.join(table, f"part-{unit}.parquet")

    def marker(self, name: str) -> str:
        """The path of a marker."""
        return self.join(_STATE, "done", f"{name}.json")

    def marker_names(self) -> list[str]:
        """The markers, from one listing."""
        names = (_MARKER.fullmatch(name) for name in _names(self.markers))
        return [found[1] for found in names if found]

    def units_in(self, table: str) -> set[str]:
        """The units that have a part in a table."""
        return {found[1] for name in _names(self.join(table)) if (found := _PART.fullmatch(name))}

    def owns(self, path: str) -> bool:
        """Whether a path is one that pagebeam writes, also by way of a link to the folder or to one above it."""
        name = os.path.basename(path)
        is_part = bool(_PART.fullmatch(name))
        if not (is_part or name == _SUMMARY or _STATE in path):
            return False
        real = self if self.remote else Folder(os.path.realpath(self.root))
        if not files.is_url(path):
            path = os.path.join(os.path.realpath(os.path.dirname(path)), name)
        return path == real.summary or path.startswith(real.join("") if is_part else real.join(_STATE, ""))

    def scratch(self) -> tempfile.TemporaryDirectory[str]:
        """A local folder for parts that are not finished, from which a rename or an upload publishes them."""
        if not self.remote:
            os.makedirs(self.staged, exist_ok=True)
        return tempfile.TemporaryDirectory(
            prefix="pagebeam-", dir=None if self.remote else self.staged, ignore_cleanup_errors=True
        )

    def read(self, path: str) -> Any:
        """A JSON file of the folder, or None."""
        try:
            return json.loads(files.read_bytes(path))
        except FileNotFoundError:
            return None
        except ValueError:
            raise JobError(f"{files.redact(path)} is damaged; use --overwrite to start again") from None

    def write(self, path: str, value: Any, indent: int | None = None) -> None:
        """Write a JSON file, whole or not at all."""
        files.put_bytes(f"{json.dumps(value, indent=indent)}\n".encode(), path, scratch=self.staged)

    def claim(self, settings: Mapping[str, Any], overwrite: bool) -> None:
        """Make the folder one of a job with these settings, or refuse it."""
        wanted = {"schema_version": SCHEMA_VERSION, **settings}
        if self._has_foreign_summary():
            raise SettingError(f"{self} has a summary.json that pagebeam did not write; choose another output folder")
        if overwrite:
            self._clear()
        found = self.read(self._settings)
        if found is None:
            if any(self.units_in(table.name) for table in TABLES):
                raise SettingError(f"{self} already holds tables; use --overwrite to replace them")
            self.write(self._settings, wanted, indent=2)
        elif changes := [f"{key} was {json.dumps(old)}" for key, old in found.items() if wanted.get(key) != old]:
            raise SettingError(
                f"{self} was made with other settings ({'; '.join(changes)}); use --overwrite to start again"
            )
        if not self.remote:
            shutil.rmtree(self.staged, ignore_errors=True)

    def check_claim(self) -> None:
        """Stop a job whose folder was removed under it: its lock and its settings went too."""
        if self.read(self._settings) is None:
            raise JobError(f"{self} was removed while the job ran")

    def keep_readable(self, tables: Iterable[Table]) -> None:
        """Give a table without rows an empty part, so that a query finds its columns; take it from one with rows."""
        for table in tables:
            units = self.units_in(table.name)
            if not units:
                from pagebeam.schemas.arrow import parquet_writer  # slow to load, and a finished job needs none

                with self.scratch() as scratch:
                    parquet_writer(table, local := os.path.join(scratch, "file")).close()
                    files.put_file(local, self.part(table.name, EMPTY))
            elif EMPTY in units and len(units) > 1:
                files.delete(self.part(table.name, EMPTY))

    def units_by_table(self) -> dict[str, set[str]]:
        """For every table, the units that gave it rows."""
        return {table.name: self.units_in(table.name) - {EMPTY} for table in TABLES}

    def _has_foreign_summary(self) -> bool:
        try:
            return b'"pagebeam"' not in files.read_bytes(self.summary)
        except FileNotFoundError:
            return False

    def _clear(self) -> None:
        # In this order, a run that is killed here leaves no marker without its parts, and no parts without settings.
        files.delete((self.summary, self.journal, self.index, *map(self.marker, self.marker_names())))
        for table in TABLES:
            files.delete(self.part(table.name, unit) for unit in self.units_in(table.name))
            if not self.remote and os.path.isdir(path := self.join(table.name)) and not os.listdir(path):
                os.rmdir(path)
        files.delete(self._settings)


def _names(folder: str) -> list[str]:
    if files.is_url(folder):
        return [entry.path[len(folder) + 1 :] for entry in files.list_files(folder)]
    return os.listdir(folder) if os.path.isdir(folder) else []
