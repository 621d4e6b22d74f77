"""An output folder: where each thing is in it, and which of its files are pagebeam's."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from pagebeam.job.faults import JobError
from pagebeam.job.unit import NAME_PATTERN
from pagebeam.schemas.tables import TABLES, Table
from pagebeam.storage import files
from pagebeam.storage.files import DEFAULT_STORAGE, Storage

if TYPE_CHECKING:
    from pagebeam.job.settings.definitions import Settings

_STATE = "_pagebeam"
_SUMMARY = "summary.json"
EMPTY = "empty"
_NAME = rf"{NAME_PATTERN}(?:\.[0-9a-f]{{8}}|\.open)?"
_MARKER = re.compile(rf"({_NAME})\.json")
_PART = re.compile(rf"part-({_NAME}|{EMPTY})\.parquet")


class State(NamedTuple):
    """How far the last finish came.

    The results up to `settled_run` have their page ids for good, and those up to `threaded_run` their thread ids.
    `compared` names the retired readings that have been matched with all of those results.
    """

    settled_run: int = 0
    threaded_run: int = -1
    compared: Sequence[str] = ()


class Folder:
    """A local or remote output folder."""

    def __init__(self, out: str, storage: Storage = DEFAULT_STORAGE) -> None:
        self.storage = storage
        self.remote = files.is_url(out)
        self.root = out.rstrip("/") if self.remote else os.path.abspath(out)
        self.summary = self.join(_SUMMARY)
        self.private = self.join(_STATE)
        self.markers = self.join(_STATE, "done")
        self.staged = self.join(_STATE, "tmp")
        self.index = self.join(_STATE, "index.json")
        self.journal = self.join(_STATE, "commit.json")
        self.version_1_journal = self.join(_STATE, "journal.json")
        self.settings = self.join(_STATE, "settings.json")
        self._state = self.join(_STATE, "state.json")
        self._claims = self.join(_STATE, "names")

    @classmethod
    def of(cls, settings: "Settings") -> "Folder":
        """Return the output folder of a job."""
        return cls(settings.out, settings.storage)

    def __str__(self) -> str:
        return files.redact(self.root)

    def join(self, *names: str) -> str:
        """Return a path in the folder."""
        return files.join(self.root, *names)

    def relative(self, path: str) -> str:
        """Return a path of the folder without the folder's own, with `/` between its names."""
        return path.removeprefix(self.root).replace(os.sep, "/").lstrip("/")

    def claim_on(self, name: str) -> str:
        """Return the path of the file in which a stream notes the first version of an input."""
        return files.join(self._claims, name)

    def part(self, table: str, unit: str) -> str:
        """Return the path of a unit's part of a table."""
        return self.join(table, f"part-{unit}.parquet")

    def marker(self, name: str) -> str:
        """Return the path of a marker."""
        return self.join(_STATE, "done", f"{name}.json")

    def marker_names(self) -> list[str]:
        """Return the names of the markers, from one listing."""
        names = (_MARKER.fullmatch(name) for name in self._names(self.markers))
        return [found[1] for found in names if found]

    def part_names(self, table: str) -> set[str]:
        """Return the names of a table's parts."""
        return {found[1] for name in self._names(self.join(table)) if (found := _PART.fullmatch(name))}

    def owns(self, path: str) -> bool:
        """Return whether a path is one that pagebeam writes, also by way of a link to the folder or to one above it."""
        name = os.path.basename(path)
        is_part = bool(_PART.fullmatch(name))
        if not (is_part or name == _SUMMARY or _STATE in path):
            return False
        real = self if self.remote else Folder(os.path.realpath(self.root))
        if not files.is_url(path):
            path = os.path.join(os.path.realpath(os.path.dirname(path)), name)
        return path == real.summary or path.startswith(real.join("") if is_part else real.join(_STATE, ""))

    def scratch(self) -> tempfile.TemporaryDirectory[str]:
        """Return a local folder for parts that are not finished, from which a rename or an upload publishes them."""
        if not self.remote:
            os.makedirs(self.staged, exist_ok=True)
        return tempfile.TemporaryDirectory(
            prefix="pagebeam-", dir=None if self.remote else self.staged, ignore_cleanup_errors=True
        )

    def read(self, path: str) -> Any:
        """Return the content of a JSON file of the folder, or None if there is no such file."""
        try:
            return json.loads(self.storage.read_bytes(path))
        except FileNotFoundError:
            return None
        except ValueError:
            raise JobError(f"{files.redact(path)} is damaged; use --overwrite to start again") from None

    def write(self, path: str, value: Any, indent: int | None = None) -> None:
        """Write a JSON file, whole or not at all."""
        self.storage.put_bytes(f"{json.dumps(value, indent=indent)}\n".encode(), path, scratch=self.staged)

    def read_state(self) -> State:
        """Return how far the last finish came."""
        return State(**self.read(self._state) or {})

    def write_state(self, state: State) -> None:
        """Note how far a finish has come."""
        self.write(self._state, state._asdict())

    def check_claim(self) -> None:
        """Stop a job whose folder was removed under it: its lock and its settings went too."""
        if self.read(self.settings) is None:
            raise JobError(f"{self} was removed while the job ran")

    def keep_readable(self, tables: Iterable[Table]) -> None:
        """Give a table without rows an empty part, so that a query finds its columns; take it from one with rows."""
        for table in tables:
            units = self.part_names(table.name)
            if not units:
                from pagebeam.schemas.arrow import parquet_writer  # slow to load, and a finished job needs none

                with self.scratch() as scratch:
                    parquet_writer(table, local := os.path.join(scratch, "file")).close()
                    self.storage.put_file(local, self.part(table.name, EMPTY))
            elif EMPTY in units and len(units) > 1:
                self.storage.delete(self.part(table.name, EMPTY))

    def parts_by_table(self) -> dict[str, set[str]]:
        """Return, for every table, the names of its parts that have rows."""
        return {table.name: self.part_names(table.name) - {EMPTY} for table in TABLES}

    def has_foreign_summary(self) -> bool:
        """Return whether the folder has a `summary.json` that is not pagebeam's."""
        try:
            return b'"pagebeam"' not in self.storage.read_bytes(self.summary)
        except FileNotFoundError:
            return False

    def contents(self) -> list[str]:
        """Return the paths of the tables and of all that describes them, but for the settings.

        Removed in this order, they never leave a marker without its parts.
        """
        return [
            *(self.summary, self.version_1_journal, self.index, self._state),
            *map(self.claim_on, self._names(self._claims)),
            *map(self.marker, self.marker_names()),
            *(self.part(table.name, name) for table in TABLES for name in self.part_names(table.name)),
        ]

    def clear(self) -> None:
        """Remove all that pagebeam wrote."""
        self.storage.delete(self.contents())
        self.remove_empty_tables()
        self.storage.delete(self.settings)

    def remove_empty_tables(self) -> None:
        """Remove the local folders of tables that have no file."""
        for table in () if self.remote else TABLES:
            if os.path.isdir(path := self.join(table.name)) and not os.listdir(path):
                os.rmdir(path)

    def clear_staged(self) -> None:
        """Remove the files that a killed job was making. On a store, a stream that still runs may own them."""
        if not self.remote:
            shutil.rmtree(self.staged, ignore_errors=True)

    def _names(self, folder: str) -> list[str]:
        if self.remote:
            return [entry.path[len(folder) + 1 :] for entry in self.storage.list_files(folder)]
        return os.listdir(folder) if os.path.isdir(folder) else []
