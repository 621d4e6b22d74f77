"""Changing several files of an output as one step, whenever the process is killed.

New files are first staged in `_pagebeam/tmp/`. Then the journal is written, which says where each goes and what is
removed. From that moment the change counts, and whoever next opens the output completes it.
"""

import uuid
from contextlib import suppress
from typing import Any

from pagebeam.job.faults import JobError
from pagebeam.job.output.folder import Folder
from pagebeam.storage import files


class Transaction:
    """A change in the making. Paths are stored relative to the folder, which may be copied in mid-change."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._moves: dict[str, str] = {}
        self._writes: dict[str, Any] = {}
        self._deletes: list[str] = []

    def put(self, local: str, path: str) -> None:
        """Stage a finished local file that is to become `path`."""
        staged = files.join(self._folder.staged, uuid.uuid4().hex)
        self._folder.storage.put_file(local, staged)
        self.move(staged, path)

    def move(self, staged: str, path: str) -> None:
        """Note that a staged file is to become `path`."""
        self._moves[self._folder.relative(path)] = self._folder.relative(staged)

    def write(self, path: str, value: Any) -> None:
        """Note the new content of a JSON file."""
        self._writes[self._folder.relative(path)] = value

    def delete(self, path: str) -> None:
        """Note a file that is to go."""
        self._deletes.append(self._folder.relative(path))

    def commit(self) -> None:
        """Make the change."""
        if self._moves or self._writes or self._deletes:
            journal = {"moves": self._moves, "writes": self._writes, "deletes": self._deletes}
            self._folder.write(self._folder.journal, journal)
            _apply(self._folder, **journal)  # type: ignore[arg-type]
            self._moves, self._writes, self._deletes = {}, {}, []


def complete_journal(folder: Folder) -> None:
    """Complete a change that was cut short, if there is one."""
    if journal := folder.read(folder.journal):
        names = (*journal["moves"], *journal["moves"].values(), *journal["writes"], *journal["deletes"])
        if any(".." in name or not folder.owns(folder.join(*name.split("/"))) for name in names):
            raise JobError(f"{files.redact(folder.journal)} names a file that is not pagebeam's")
        _apply(folder, **journal)


def publish_staged(folder: Folder, staged: str, path: str) -> None:
    """Move a staged file into its place. It does nothing if that has been done."""
    with suppress(FileNotFoundError):
        if folder.remote:
            folder.storage.put_bytes(folder.storage.read_bytes(staged), path)
            folder.storage.delete(staged)
        else:
            folder.storage.put_file(staged, path)


def _apply(folder: Folder, moves: dict[str, str], writes: dict[str, Any], deletes: list[str]) -> None:
    """Every step here can be done twice."""

    def path_of(name: str) -> str:
        return folder.join(*name.split("/"))

    folder.storage.delete(folder.index)
    for name, staged in moves.items():
        publish_staged(folder, path_of(staged), path_of(name))
    for name, value in writes.items():
        folder.write(path_of(name), value)
    folder.storage.delete([path_of(name) for name in deletes if name not in moves and name not in writes])
    folder.storage.delete(folder.journal)
