"""The records in the members of a zip, WACZ or tar file."""

import re
from collections.abc import Iterator
from contextlib import closing

from pagebeam.archives import containers
from pagebeam.archives.faults import failure
from pagebeam.archives.opened import Opened
from pagebeam.archives.record import Failure, Item, Record, without_place
from pagebeam.archives.rendered_text import RenderedTexts
from pagebeam.storage import maildir
from pagebeam.storage.errors import DamageError

_WACZ_INDEX = re.compile(r"datapackage[\w-]*\.json|(?:indexes|pages|logs)/.*")  # the members that hold no record


def read_zip(file: Opened) -> Iterator[Item]:
    """Yield the items of each member of a zip file. The pages of a WACZ get their rendered text."""
    members = containers.zip_members(file.source)
    if not is_wacz(file.name):
        yield from _read_members(file, members)
        return
    with closing(RenderedTexts(file.source)) as texts:
        for item in _read_members(file, (member for member in members if not _WACZ_INDEX.fullmatch(member.name or ""))):
            yield texts.added_to(item) if isinstance(item, Record) else item


def is_wacz(name: str) -> bool:
    """Return whether a zip file is named as a WACZ."""
    return re.search(r"\.wacz(?:[?&][^!]*)?$", name, re.IGNORECASE) is not None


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
        elif not maildir.is_undelivered(path):
            sources = set()
            for last in file.read_inner(member.content, path):
                if isinstance(last, Record):
                    count += 1
                    sources.add(last.source)
                    if last.source in seen:  # a name can stand twice, and a lookup then finds only the first
                        last = without_place(last, -count)
                yield last
            seen |= sources
