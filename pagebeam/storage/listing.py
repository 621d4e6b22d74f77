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

from pagebeam.storage import maildir
from pagebeam.storage.byte_sources import Source
from pagebeam.storage.errors import InputError
from pagebeam.storage.files import DEFAULT_STORAGE, Entry, Storage
from pagebeam.storage.redaction import is_http, is_url, redact

__all__ = ["InputError", "InputFile", "NoMatchError", "list_inputs"]

_WILDCARD = re.compile(r"[*?[]")
_GLOB_TOKEN = re.compile(r"\*\*/?|\[!?[^]/]+]|.", re.DOTALL)
_GLOB_REGEX = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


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
    """The files that the inputs stand for, each once, in the order of the inputs and then of their names.

    `base_url` goes before the relative lines of an @list. With `missing_ok`, an input that stands for no file yet is
    no error.
    """
    lister, forgiven = _Lister(storage), (NoMatchError,) if missing_ok else ()
    for given in map(os.fspath, inputs):
        try:
            if not given:
                raise InputError("an input is an empty string")
            if given.startswith("@") and not os.path.lexists(given):
                for line in _lines(given[1:], storage):
                    with suppress(*forgiven):
                        lister.add(_locate(line, given[1:], base_url), listed_in=given[1:])
            else:
                lister.add(given)
        except forgiven:
            continue
        except OSError as error:
            raise InputError(f"cannot read {_shown(given.removeprefix('@'))}: {error.strerror or error}") from None
    return list(lister.found.values())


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
        elif _WILDCARD.search(name):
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
        """Without `ask`, only a glob or a name that ends in "/" costs a request."""
        if wildcard := _WILDCARD.search(url):
            pattern = _glob_regex(url.rstrip("/"))
            entries = [
                e for e in self._storage.list_prefix(url[: wildcard.start()]) if e.path == url or pattern.match(e.path)
            ]
            if not entries:
                raise NoMatchError(f"no file matches {_shown(url)}")
        elif url.endswith("/") or (ask and url.count("/") == 2):
            if not (entries := self._storage.list_files(url)):
                raise NoMatchError(f"no file is under {_shown(url)}")
        else:
            try:
                entry = self._storage.stat(url) if ask else Entry(url, None, None)
                self._keep(url, InputFile(*entry, storage=self._storage))
                return
            except FileNotFoundError:
                if not (entries := self._storage.list_files(url)):
                    raise NoMatchError(f"no such file or folder: {_shown(url)}") from None
        for entry in entries:
            if not (entry.path.endswith("/") or maildir.is_undelivered(entry.path)):
                self._keep(entry.path, InputFile(*entry, named=False, storage=self._storage))


def _children(folder: str, real: str) -> Iterator[tuple[str, str, bool]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if not (entry.name == "tmp" and maildir.is_tmp(entry.path)):
                target = os.path.realpath(entry.path) if entry.is_symlink() else os.path.join(real, entry.name)
                yield entry.path, target, False


def _glob(pattern: str) -> Iterator[str]:
    """Matches as in a shell, whose `**` follows no link to a folder: `glob`'s own never ends where links loop."""
    before, deep, after = pattern.replace(os.sep, "/").partition("**/")
    if not deep or before[-1:] not in ("", "/"):
        yield from glob.iglob(pattern)
        return
    for top in glob.iglob(before or "."):
        for folder, _, _ in os.walk(top):
            yield from _glob(os.path.join(glob.escape(folder), after))


def _glob_regex(pattern: str) -> re.Pattern[str]:
    """A pattern for the URLs that a glob matches, and for those under them."""

    def translate(token: str) -> str:
        if len(token) > 2 and token[0] == "[":
            members = "-".join(map(re.escape, token[1:-1].removeprefix("!").split("-")))
            return f"[^{members}]" if token[1] == "!" else f"[{members}]"
        return _GLOB_REGEX.get(token) or re.escape(token)

    try:
        return re.compile("".join(map(translate, _GLOB_TOKEN.findall(pattern))) + "(?:/|$)")
    except re.error as error:
        raise InputError(f"{_shown(pattern)} is not a glob: {error.msg}") from None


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
    """A relative line is under the base URL; without one, in the working folder or else beside the list."""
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
