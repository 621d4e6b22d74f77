"""A PST or OST file, read through libpff one item at a time."""

from collections.abc import Iterator
from typing import Any

import pypff

from pagebeam.archives.faults import failure, too_large
from pagebeam.archives.outlook.message import is_mail, outlook_record
from pagebeam.archives.outlook.properties import WANTED, Id, Properties, StoredFile, StoredMessage
from pagebeam.archives.record import Failure, Item, Skip
from pagebeam.errors import LimitError
from pagebeam.limits import MAX_BYTES
from pagebeam.storage.byte_sources import Source, SourceFile
from pagebeam.storage.errors import DamageError

_NODE_TYPE, _SEARCH_FOLDER = 0x1F, 3  # the low bits of an identifier ([MS-PST] 2.2.2.1)
_BY_VALUE = 1  # the way of attaching a file itself
_DAMAGE = (OSError, ValueError, MemoryError, SystemError)  # what pypff raises


def read_store(source: Source, name: str) -> Iterator[Item]:
    """Yield the items of every folder. A folder or an item that cannot be read is one failure."""
    store = pypff.file()
    try:
        store.open_file_object(SourceFile(source))
        root = store.root_folder
        settings = store.message_store
        top_folder = int.from_bytes(_properties(settings).data(Id.TOP_FOLDER)[-4:], "little") if settings else 0
    except _DAMAGE as error:
        raise DamageError(f"the Outlook store cannot be opened: {_cause(error)}") from error
    if root is None:
        raise DamageError("the Outlook store has no folders")
    try:
        yield from _walk(root, top_folder, name)
    finally:
        store.close()


def _walk(root: Any, top_folder: int, name: str) -> Iterator[Item]:
    """Yield the items below the root. Paths start below `top_folder`, as they do in Outlook's window."""
    seen = set()
    waiting: list[tuple[Any, int | None, str]] = [(root, None, "")]  # a parent, a child's number, the parent's path
    while waiting:
        parent, number, path = waiting.pop()
        try:
            folder = parent if number is None else parent.get_sub_folder(number)
            if folder.identifier in seen or folder.identifier & _NODE_TYPE == _SEARCH_FOLDER:
                continue  # a search folder only lists the items of others
            seen.add(folder.identifier)
            is_top = folder.identifier == top_folder or folder.name == "IPM_SUBTREE"
            path = "" if is_top else f"{path}/{folder.name or ''}".strip("/")
            label = path or folder.name
        except _DAMAGE as error:
            yield _failure(f"a folder in {path or 'the store'!r}", error, name)
            continue
        try:
            waiting += [(folder, child, path) for child in reversed(range(folder.number_of_sub_folders))]
        except _DAMAGE as error:
            yield _failure(f"the list of folders in {label!r}", error, name)
        try:
            count = folder.number_of_sub_messages
        except _DAMAGE as error:
            yield _failure(f"the list of items in {label!r}", error, name)
        else:
            yield from (_item(folder, number, label, name) for number in range(count))


def _item(folder: Any, number: int, label: str | None, name: str) -> Item:
    try:
        message = folder.get_sub_message(number)
        item = StoredMessage(_properties(message))
        if not is_mail(item.properties):
            return Skip("record_type")
        if item.properties.data(Id.RTF) and not item.properties.data(Id.HTML):
            item.rtf = message.rtf_body or b""
        if max(len(item.rtf), *(len(data) for _, data in item.properties.values()), 0) > MAX_BYTES:
            raise too_large(f"the text of item {number + 1} of {label!r}")
        if recipients := message.recipients:
            item.recipients = [_properties(recipients, row) for row in range(recipients.number_of_record_sets)]
        item.files = [_attachment(message.get_attachment(at)) for at in range(message.number_of_attachments)]
        return outlook_record(item, name, folder=label, index=message.identifier)
    except LimitError as error:
        return failure(error, name)
    except _DAMAGE as error:
        return _failure(f"item {number + 1} of {label!r}", error, name)


def _attachment(attachment: Any) -> StoredFile:
    properties = _properties(attachment)
    return StoredFile(properties, attachment.size if properties.number(Id.ATTACH_METHOD) == _BY_VALUE else None)


def _properties(item: Any, row: int = 0) -> Properties:
    entries = item.get_record_set(row).entries
    return Properties({e.entry_type: (e.value_type, e.data or b"") for e in entries if e.entry_type in WANTED})


def _failure(what: str, error: Exception, name: str) -> Failure:
    return failure(DamageError(f"{what} cannot be read: {_cause(error)}"), name)


def _cause(error: Exception) -> str:
    """Return the first two causes in libpff's message, without the names of its functions."""
    return "; ".join(step.partition(": ")[2] or step for step in str(error).split(". ")[:2])
