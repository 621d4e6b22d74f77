"""A `.msg` file: a compound file with a stream for each property ([MS-OXMSG]). Attached files are never read."""

import re
import struct
from typing import Any

import compressed_rtf
import olefile

from pagebeam.archives.faults import too_large
from pagebeam.archives.outlook.message import outlook_record
from pagebeam.archives.outlook.properties import WANTED, Id, Properties, StoredFile, StoredMessage
from pagebeam.archives.record import Record, Skip
from pagebeam.limits import MAX_BYTES
from pagebeam.storage.byte_sources import Source, SourceFile
from pagebeam.storage.errors import DamageError

_MAX_DEPTH = 60  # a message that is attached deeper is listed, but not opened
_VALUE_STREAM = re.compile(r"__substg1\.0_([0-9a-f]{4})([0-9a-f]{4})")
_TABLE_STREAM = "__properties_version1.0"
_FILE_DATA, _ATTACHED_MESSAGE = "__substg1.0_37010102", "__substg1.0_3701000d"
_TABLE_ROW = struct.Struct("<HH4x8s")  # type, id, flags and value
_IN_TABLE = (0x03, 0x40)  # the types of numbers and times
# The bytes before the rows of a table, by what the table describes.
_TOP_HEADER, _ATTACHED_HEADER, _PART_HEADER = 32, 24, 8
# olefile checks little, so damage shows as whatever its parsing then runs into.
_DAMAGE = (OSError, ValueError, LookupError, ArithmeticError, AttributeError, RecursionError, struct.error)


def read_msg(source: Source, name: str) -> Record | Skip:
    """Return the file's record. Raises `DamageError` or `LimitError`."""
    try:
        with olefile.OleFileIO(SourceFile(source)) as file:
            if _TABLE_STREAM not in file.root.kids_dict:
                raise DamageError("this is an Office document or a damaged file, and holds no Outlook message")
            item = _Reader(file).message(file.root, [])
    except _DAMAGE as error:
        raise DamageError(f"the Outlook message cannot be read: {error}") from error
    return outlook_record(item, name, length=source.size)


class _Reader:
    """A storage is olefile's directory entry, and its `path` the names that lead to it."""

    def __init__(self, file: Any) -> None:
        self._file, self._budget = file, MAX_BYTES

    def message(self, storage: Any, path: list[str]) -> StoredMessage:
        item = StoredMessage(self._properties(storage, path, _ATTACHED_HEADER if path else _TOP_HEADER))
        if Id.RTF in item.properties and not item.properties.data(Id.HTML):
            item.rtf = _decompressed_rtf(item.properties)
        for name, child in sorted(storage.kids_dict.items()):
            if name.startswith("__recip_version1.0_"):
                item.recipients.append(self._properties(child, [*path, name], _PART_HEADER))
            elif name.startswith("__attach_version1.0_"):
                item.files.append(self._attachment(child, [*path, name]))
        return item

    def _attachment(self, storage: Any, path: list[str]) -> StoredFile:
        data, inner = storage.kids_dict.get(_FILE_DATA), storage.kids_dict.get(_ATTACHED_MESSAGE)
        file = StoredFile(self._properties(storage, path, _PART_HEADER), data.size if data else None)
        if inner and _TABLE_STREAM in inner.kids_dict and len(path) < 2 * _MAX_DEPTH:
            file.message = self.message(inner, [*path, _ATTACHED_MESSAGE])
        return file

    def _properties(self, storage: Any, path: list[str], header: int) -> Properties:
        properties = Properties()
        for name, child in storage.kids_dict.items():
            if name == _TABLE_STREAM:
                rows = self._stream(child, path)[header:]
                for kind, key, value in _TABLE_ROW.iter_unpack(rows[: len(rows) - len(rows) % _TABLE_ROW.size]):
                    if kind in _IN_TABLE:
                        properties[key] = kind, value
            elif (tag := _VALUE_STREAM.fullmatch(name)) and int(tag[1], 16) in WANTED:
                properties[int(tag[1], 16)] = int(tag[2], 16), self._stream(child, path)
        return properties

    def _stream(self, entry: Any, path: list[str]) -> bytes:
        self._budget -= entry.size
        if self._budget < 0:
            raise too_large("the message's text")
        data: bytes = self._file.openstream([*path, entry.name]).read()
        if len(data) < entry.size:
            raise DamageError("the file ends inside the Outlook message", "cut_short")
        return data


def _decompressed_rtf(properties: Properties) -> bytes:
    """Return the RTF body, or nothing if it is damaged and there is a plain body to go by."""
    data = properties.data(Id.RTF)
    if int.from_bytes(data[4:8], "little") > MAX_BYTES:
        raise too_large("the message's text")
    try:
        return bytes(compressed_rtf.decompress(data)) if data else b""
    except Exception as error:  # the library raises nothing narrower
        if properties.data(Id.BODY):
            return b""
        raise DamageError(f"the message's RTF body cannot be read: {error}") from error
