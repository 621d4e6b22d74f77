"""What the reader of a format is given."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from pagebeam.archives.options import ReadOptions
from pagebeam.archives.record import Item
from pagebeam.archives.span import Span
from pagebeam.storage.byte_sources import Source


@dataclass(frozen=True, slots=True)
class Sample:
    """What a format is recognised by: a file's first bytes once decompressed, its name, and its lower-case suffix.

    `source` is for a format that has to look further. It must not release any of it.
    """

    source: Source
    head: bytes
    name: str
    suffix: str
    options: ReadOptions


@dataclass(frozen=True, slots=True)
class Opened:
    """A file, or a member of one, whose format is known. `source` gives its bytes, decompressed.

    `name` is the `source` of its records. A format that holds other files reads each with `read_inner`, and adds the
    names of those that it passes over to `unknown`.
    """

    source: Source
    name: str
    head: bytes
    span: Span
    options: ReadOptions
    unknown: list[str]
    read_inner: Callable[[Source, str], Iterator[Item]]
