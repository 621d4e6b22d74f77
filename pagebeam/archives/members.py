"""The records in the members of a zip, WACZ or tar file."""

import re
from collections.abc import Iterator

from pagebeam.archives import containers
from pagebeam.archives.faults import failure
from pagebeam.archives.opened import Opened
from pagebeam.archives.record import Failure, Item, Record, without_place
from pagebeam.storage import maildir
from pagebeam.storage.errors import DamageError

_WACZ_INDEX = re.compile(r"(?i:\.wacz)!(?:datapackage[\w-]*\.json|(?:indexes|pages|logs)/[^!]*)$")  # holds no record


def read_zip(file: Opened) -> Iterator[Item]:
    """Return the items of each member of a zip file."""
    return _read_members(file, containers.zip_members(file.source))


def read_tar(file: Opened) -> Iterator[Item]:
    """Return the items of each member of a tar file."""
    return _read_members(file, containers.tar_members(file.source))


def _read_members(file: Opened, members: Iterator[containers.Member]) -> Iterator[Item]:
    seen: set[str | None] = set()
    count, last = 0, None
    for member in members:
        path = file.name if member.name is None else f"{file.name}!{member.name}"
        if isinstance(member.content, DamageError):
            # A cut in the last member is the cut in the archive, and has its row already.
            if not (member.content.reason == "cut_short" and isinstance(last, Failure) and last.reason == "cut_short"):
                yield failure(member.content, path)
        elif member.content is None:
            file.unknown.append(path)
        elif not maildir.is_undelivered(path) and not _WACZ_INDEX.search(path):
            sources = set()
            for last in file.read_inner(member.content, path):
                if isinstance(last, Record):
                    count += 1
                    sources.add(last.source)
                    if last.source in seen:  # a name can stand twice, and a lookup then finds only the first
                        last = without_place(last, -count)
                yield last
            seen |= sources
