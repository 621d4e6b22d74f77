"""Beam steps for pipelines of your own, batch or streaming."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pagebeam.schemas.parsed import Parsed
    from pagebeam.transforms.archives import ExtractArchives
    from pagebeam.transforms.dofns import ExtractMetadata, ExtractText, ParseHtml, Select
    from pagebeam.transforms.extract import ExtractPages
    from pagebeam.transforms.read import ReadAllRecords, ReadRecords
    from pagebeam.transforms.write import WriteTables

__all__ = [
    "ExtractArchives",
    "ExtractMetadata",
    "ExtractPages",
    "ExtractText",
    "ParseHtml",
    "Parsed",
    "ReadAllRecords",
    "ReadRecords",
    "Select",
    "WriteTables",
]

# Names load on first use: the command's own pipeline needs no parser in the process that drives it.
_HOMES = {
    "archives": ("ExtractArchives",),
    "dofns": ("ExtractMetadata", "ExtractText", "ParseHtml", "Select"),
    "extract": ("ExtractPages", "Parsed"),
    "read": ("ReadAllRecords", "ReadRecords"),
    "write": ("WriteTables",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
