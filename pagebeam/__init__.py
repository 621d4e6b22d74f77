"""Web crawls and mail archives to tables of text, headings and links, each flagged as content or chrome."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pagebeam.errors import CharsetError, LimitError, PagebeamError, SelectorError

if TYPE_CHECKING:
    from pagebeam import fixtures, html
    from pagebeam.archives.lookup import read_record
    from pagebeam.archives.mail.values import Message
    from pagebeam.archives.record import Failure, Record
    from pagebeam.page.compiler import compile_ahead
    from pagebeam.page.parser import DefaultPageParser, parse_page, parse_pages
    from pagebeam.page.plain import PlainTextParser
    from pagebeam.page.ports import MetadataParser, PageParser, StructureParser, TextExtractor
    from pagebeam.page.values import Block, Heading, Image, Link, Metadata, Page

__version__ = "0.1.0"

__all__ = [
    "Block",
    "CharsetError",
    "DefaultPageParser",
    "Failure",
    "Heading",
    "Image",
    "LimitError",
    "Link",
    "Message",
    "Metadata",
    "MetadataParser",
    "Page",
    "PageParser",
    "PagebeamError",
    "PlainTextParser",
    "Record",
    "SelectorError",
    "StructureParser",
    "TextExtractor",
    "compile_ahead",
    "fixtures",
    "html",
    "parse_page",
    "parse_pages",
    "read_record",
]

# Names load on first use, so that `pagebeam --help` pays for neither numpy nor the parser.
_HOMES = {
    "archives.lookup": ("read_record",),
    "archives.mail.values": ("Message",),
    "archives.record": ("Failure", "Record"),
    "page.compiler": ("compile_ahead",),
    "page.parser": ("DefaultPageParser", "parse_page", "parse_pages"),
    "page.plain": ("PlainTextParser",),
    "page.ports": ("MetadataParser", "PageParser", "StructureParser", "TextExtractor"),
    "page.values": ("Block", "Heading", "Image", "Link", "Metadata", "Page"),
}


def __getattr__(name: str) -> Any:
    if name in ("fixtures", "html", "transforms"):
        return import_module(f"pagebeam.{name}")
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = value = getattr(import_module(f"pagebeam.{home}"), name)
            return value
    raise AttributeError(f"module 'pagebeam' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
