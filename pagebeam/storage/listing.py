"""From what the user named (files, folders, globs, URLs and @lists) to a list of files."""

import glob
import gzip
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from stat import S_ISDIR, S_ISREG
from urllib.parse import unquote, urlsplit

from pagebeam.storage import globs, maildir
from pagebeam.storage.byte_sources import Source
from pagebeam.storage.errors import InputError
from pagebeam.storage.files import DEFAULT_STORAGE, Entry, Storage
from pagebeam.storage.globs import WILDCARD
from pagebeam.storage.redaction import is_http, is_url, redact

__all__ = ["InputError", "InputFile", "NoMatchError", "list_each", "list_inputs"]


class NoMatchError(InputError):
    """An input stands for no file."""


@dataclass(frozen=True, slots=True, repr=False)
class InputFile:
    """One file to read. `path` is absolute, or a URL that may hold credentials: show and store `source`.

    `size` and `version` are None for a remote file that was listed by name. `named` is false for a file that was
    found in a folder or by a glob.
    """

    path: str
    size: int | None = None
    version: str | None = None
    named: bool = True
    storage: Storage = field(default=DEFAULT_STORAGE, compare=False)

    def open(self) -> Source:
        """Open the file to read by position."""
        return self.storage.open_source(self.path)

    @property
    def source(self) -> str:
        return redact(self.path)

    @property
    def unreached(self) -> bool:
        """Whether the listing found only a name: a dangling link, or a closed folder."""
        return self.version == ""

    def __repr__(self) -> str:
        return f"InputFile({self.source!r}, {self.size}, {self.version!r}, {self.named})"


def list_inputs(
    inputs: Iterable[str], *, base_url: str | None = None, missing_ok: bool = False, storage: Storage = DEFAULT_STORAGE
) -> list[InputFile]:
    """Return the files that the inputs stand for, each once, in the order of the inputs and then of their names.

    `base_url` goes before the relative lines of an @list. With `missing_ok`, an input that stands for no file yet is
    no error.
    """
    lister, forgiven = _Lister(storage), (NoMatchError,) if missing_ok else ()
    for given in map(os.fspath, inputs):
        try:
            if not given:
                raise InputError("an input is an empty string")
            for name, listed_in in _names(given, base_url, storage):
                with suppress(*forgiven):
                    lister.add(name, listed_in)
        except forgiven:
            continue
        except OSError as error:
            raise InputError(f"cannot read {_shown(given.removeprefix('@'))}: {error.strerror or error}") from None
    return list(lister.found.values())


def list_each(given: str, base_url: str | None, storage: Storage) -> Iterator[tuple[str, list[InputFile]]]:
    """Yield an input, or each line of an @list, with the files that it stands for. One that fails is the last."""
    name = given
    try:
        for name, listed_in in _names(given, base_url, storage):
            (lister := _Lister(storage)).add(name, listed_in)
            yield name, list(lister.found.values())
    except (InputError, OSError):
        yield name, []


def _names(given: str, base_url: str | None, storage: Storage) -> list[tuple[str, str | None]]:
    """Return the names that an input holds, each with the list that it is a line of."""
    if given.startswith("@") and not os.path.lexists(given):
        return [(_locate(line, given[1:], base_url), given[1:]) for line in _lines(given[1:], storage)]
    return [(given, None)]


class _Lister:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self.found: dict[str, InputFile] = {}
        self._searched: set[str] = set()

    def add(self, name: str, listed_in: str | None = None) -> None:
        if name.startswith("file://"):
            name = unquote(urlsplit(name).path)
        if is_http(name):
            self._keep(redact(name), InputFile(name))
        elif is_url(name):
            self._add_remote(name, ask=listed_in is None)
        elif os.path.lexists(name := os.path.expanduser(name)):
            self._add_local(name, named=True)
        elif WILDCARD.search(name):
            matches = sorted(_glob(name))
            if not matches:
                raise NoMatchError(f"no file matches {_shown(name)}")
            for match in matches:
                self._add_local(match, named=False)
        else:
            where = f" (listed in {_shown(listed_in)})" if listed_in else ""
            raise NoMatchError(f"no such file or folder: {_shown(name)}{where}")

    def _keep(self, identity: str, file: InputFile) -> None:
        if (known := self.found.get(identity)) is None or (file.named and not known.named):
            self.found[identity] = file

    def _add_local(self, name: str, named: bool) -> None:
        real = os.path.realpath(name)
        path = real if ".." in name.split(os.sep) else os.path.abspath(name)
        if named:
            mode = os.stat(path).st_mode
            if not S_ISREG(mode) and not S_ISDIR(mode):
                raise InputError(f"{_shown(name)} is a pipe or a device: save its bytes to a file first")
        elif maildir.is_tmp(path) or maildir.is_tmp(os.path.dirname(path)):
            return
        pending = [(path, real, named)]
        while pending:
            path, real, named = pending.pop()
            try:
                status = os.stat(path)
                if not S_ISDIR(status.st_mode):
                    self._keep(real, InputFile(path, status.st_size, str(status.st_mtime_ns), named))
                elif real not in self._searched:
                    self._searched.add(real)
                    pending += sorted(_children(path, real), reverse=True)
            except OSError as error:  # a dangling link or a closed folder: reading it will fail, and say why
                if os.path.islink(path) or not isinstance(error, FileNotFoundError):
                    self._keep(real, InputFile(path, 0, "", named))

    def _add_remote(self, url: str, ask: bool) -> None:
        """Add the objects that a URL stands for. Without `ask`, only a glob or a name that ends in "/" is looked up."""
        storage = self._storage
        if WILDCARD.search(url):
            entries, complaint = storage.list_prefix(globs.fixed_prefix(url)), "no file matches"
        elif url.endswith("/") or (ask and url.count("/") == 2):
            entries, complaint = storage.list_files(url), "no file is under"
        else:
            try:
                self._keep(url, InputFile(*(storage.stat(url) if ask else Entry(url, None, None)), True, storage))
                return
            except FileNotFoundError:
                entries, complaint = storage.list_files(url), "no such file or folder:"
        if not (entries := [entry for entry in entries if globs.matches(url, entry.path)]):
            raise NoMatchError(f"{complaint} {_shown(url)}")
        for entry in entries:
            self._keep(entry.path, InputFile(*entry, False, storage))


def _children(folder: str, real: str) -> Iterator[tuple[str, str, bool]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if not (entry.name == "tmp" and maildir.is_tmp(entry.path)):
                target = os.path.realpath(entry.path) if entry.is_symlink() else os.path.join(real, entry.name)
                yield entry.path, target, False


def _glob(pattern: str) -> Iterator[str]:
    """Yield the matches as a shell does, whose `**` follows no link: that of `glob` never ends where links loop."""
    before, deep, after = pattern.replace(os.sep, "/").partition("**/")
    if not deep or before[-1:] not in ("", "/"):
        yield from glob.iglob(pattern)
        return
    for top in glob.iglob(before or "."):
        for folder, _, _ in os.walk(top):
            yield from _glob(os.path.join(glob.escape(folder), after))


def _lines(path: str, storage: Storage) -> list[str]:
    data = storage.read_bytes(os.path.expanduser(path))
    try:
        text = (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).decode("utf-8-sig")
    except (UnicodeError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"the list {_shown(path)} is not UTF-8 text, plain or gzip: {error}") from None
    if "\0" in text:
        raise InputError(f"the list {_shown(path)} is not UTF-8 text, plain or gzip: it holds NUL bytes")
    lines = [line for line in map(str.strip, re.split("[\r\n]", text)) if line and not line.startswith("#")]
    if not lines:
        raise NoMatchError(f"the list {_shown(path)} names no input")
    return [line[1:-1] if line[0] == line[-1] == '"' else line for line in lines]  # as Windows copies a path


def _locate(line: str, list_path: str, base_url: str | None) -> str:
    """Return the input that a line names: under the base URL, else in the working folder, else beside the list."""
    if is_url(line):
        return line
    if base_url:
        base, mark, query = base_url.partition("?")
        return f"{base.rstrip('/')}/{line.lstrip('/')}{mark}{query}"
    if is_url(list_path):
        raise InputError(f"the list {_shown(list_path)} holds paths such as {_shown(line)}: give their base URL")
    beside = os.path.join(os.path.dirname(list_path), line)
    return beside if not _exists(line) and _exists(beside) else line


def _exists(name: str) -> bool:
    return os.path.lexists(name) or any(_glob(name))


def _shown(name: str) -> str:
    return repr(redact(name))
