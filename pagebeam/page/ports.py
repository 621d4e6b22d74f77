"""The ports: what a parser of one's own must offer. Each is given a page's decoded markup and its URL."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from pagebeam.page.values import Block, Heading, Link, Metadata, Page


class Structure(NamedTuple):
    """A page's outline and links, and its blocks if the parser knows them."""

    headings: Sequence[Heading] = ()
    links: Sequence[Link] = ()
    blocks: Sequence[Block] = ()


@runtime_checkable
class StructureParser(Protocol):
    """Gives a page its `headings`, `links` and `blocks`."""

    def parse_structure(self, body: str, url: str | None = None) -> Structure: ...


@runtime_checkable
class TextExtractor(Protocol):
    """Gives a page its `content`."""

    def extract_text(self, body: str, url: str | None = None) -> str | None: ...


@runtime_checkable
class MetadataParser(Protocol):
    """Gives a page its metadata."""

    def parse_metadata(self, body: str, url: str | None = None) -> Metadata: ...


@runtime_checkable
class PageParser(Protocol):
    """Gives the whole page."""

    def parse(self, body: str, url: str | None = None) -> Page: ...
