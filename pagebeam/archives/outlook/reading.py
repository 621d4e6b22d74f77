"""Whether a file is Outlook's, and its records. The libraries of the extra `outlook` load only when one is read."""

from collections.abc import Iterator

from pagebeam.archives.record import Item
from pagebeam.storage.byte_sources import Source

_STORE_MAGIC = b"!BDN"
_COMPOUND_FILE_MAGIC = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_PROPERTY_STREAM = "__substg1.0_".encode("utf-16-le")


def is_outlook(head: bytes, suffix: str) -> bool:
    """Return whether a file is a PST, OST or `.msg` file. Old Office documents start as a `.msg` file does."""
    if head.startswith(_COMPOUND_FILE_MAGIC):
        return suffix == "msg" or (_PROPERTY_STREAM in head and suffix not in ("doc", "xls", "ppt"))
    return head.startswith(_STORE_MAGIC)


def read_outlook(source: Source, head: bytes, name: str) -> Iterator[Item]:
    """Yield a record, a skip or a failure for each item of a file. `source` must have a size."""
    if head.startswith(_STORE_MAGIC):
        from pagebeam.archives.outlook.pst import read_store

        yield from read_store(source, name)
    else:
        from pagebeam.archives.outlook.msg import read_msg

        yield read_msg(source, name)
