"""From a file, through its layers of compression and packing, to the readers of its records."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from pagebeam.archives import formats
from pagebeam.archives.compression import Members
from pagebeam.archives.faults import failure, too_large
from pagebeam.archives.formats import Format, Kind
from pagebeam.archives.record import Failure, Item, Record, Skip
from pagebeam.archives.span import Span
from pagebeam.archives.web import framing
from pagebeam.errors import LimitError
from pagebeam.limits import MAX_BYTES
from pagebeam.storage import maildir
from pagebeam.storage.byte_sources import Source, Stream
from pagebeam.storage.errors import DamageError

if TYPE_CHECKING:
    from pagebeam.archives.containers import Member

MAX_LAYERS = 4

_WACZ_INDEX = re.compile(r"(?i:\.wacz)!(?:datapackage[\w-]*\.json|(?:indexes|pages|logs)/[^!]*)$")  # what is no record


def unpack(raw: Source, found: Format, name: str, span: Span, unknown: list[str], layers: int = 0) -> Iterator[Item]:
    """The records of a file of a known format. The members that are of none go to `unknown`."""
    if found.dialect and found.codec:
        yield from _to_the_end(framing.read_compressed(raw, found.codec, found.dialect, name, span), raw, name)
    elif found.codec:
        stream = Stream(iter(Members(raw, found.codec)))
        items = _to_the_end(_plain(stream, found, name, Span(), unknown, layers), stream, name)
        yield from _without_places(items)
    else:
        yield from _to_the_end(_plain(raw, found, name, span, unknown, layers), raw, name)


def members(source: Source, found: Format) -> Iterator["Member"]:
    from pagebeam.archives import containers  # tarfile and zipfile are slow to import

    return containers.zip_members(source) if found.kind is Kind.ZIP else containers.tar_members(source)


def _plain(source: Source, found: Format, name: str, span: Span, unknown: list[str], layers: int) -> Iterator[Item]:
    if found.dialect:
        yield from framing.read_plain(source, found.dialect, name, span)
    elif found.kind in (Kind.MBOX, Kind.MESSAGE):
        from pagebeam.archives.mail import reading as mail

        if found.kind is Kind.MBOX:
            yield from mail.read_mbox(source, found.head, name, span)
        else:
            yield mail.read_message(source, found.head, name)
    elif found.kind is Kind.HTML:
        yield _html(source, name)
    elif found.kind is Kind.EMPTY:
        if not source.damage:
            yield Skip("empty")
    elif layers >= MAX_LAYERS:
        raise LimitError(f"archives nest deeper than the limit of {MAX_LAYERS} levels")
    elif found.kind is Kind.COMPRESSED:
        yield from _inner(source, name, unknown, layers + 1)
    else:
        yield from _container(source, found, name, unknown, layers + 1)


def _container(source: Source, found: Format, name: str, unknown: list[str], layers: int) -> Iterator[Item]:
    seen: set[str | None] = set()
    count, last = 0, None
    for member in members(source, found):
        path = name if member.name is None else f"{name}!{member.name}"
        if isinstance(member.content, DamageError):
            # A cut in the last member is the cut in the archive, and has its row already.
            if not (member.content.reason == "cut_short" and isinstance(last, Failure) and last.reason == "cut_short"):
                yield failure(member.content, path)
        elif member.content is None:
            unknown.append(path)
        elif not maildir.is_undelivered(path) and not _WACZ_INDEX.search(path):
            sources = set()
            for last in _inner(member.content, path, unknown, layers):
                if isinstance(last, Record):
                    count += 1
                    sources.add(last.source)
                    if last.source in seen:  # a name can stand twice, and then finds only its first
                        last = replace(last, offset=None, length=None, index=-count)
                yield last
            seen |= sources


def _inner(source: Source, name: str, unknown: list[str], layers: int) -> Iterator[Item]:
    try:
        found = formats.identify(source, name)
    except DamageError as damage:
        yield failure(damage, name)
        return
    if found.kind is not Kind.UNKNOWN:
        yield from unpack(source, found, name, Span(), unknown, layers)
    elif source.damage:
        yield failure(source.damage, name)
    else:
        unknown.append(name)


def _to_the_end(items: Iterator[Item], source: Source, name: str) -> Iterator[Item]:
    """The items, and then a row for what ended them early, unless the last one is that row."""
    last = None
    try:
        for last in items:
            yield last
    except (DamageError, LimitError) as error:
        yield failure(error, name)
    else:
        if source.damage and not (isinstance(last, Failure) and last.reason in ("damaged", "cut_short")):
            yield failure(source.damage, name)


def _without_places(items: Iterator[Item]) -> Iterator[Item]:
    """A position in a decompressed stream is no place in the file."""
    for index, item in enumerate(items):
        if isinstance(item, Record):
            yield replace(item, offset=None, length=None, index=index)
        else:
            yield replace(item, offset=None, length=None) if isinstance(item, Failure) else item


def _html(source: Source, name: str) -> Record:
    if source.read(MAX_BYTES, 1):
        raise too_large("the file")
    body = source.read(0, MAX_BYTES)
    if source.damage:
        raise source.damage
    media_type = "application/xhtml+xml" if name.lower().endswith(".xhtml") else "text/html"
    return Record(body, content_type=media_type, source=name, offset=0, length=len(body))
