"""Finding a record again by the `source`, `offset` and `length` of its row."""

import os
import re
from contextlib import closing, nullcontext
from dataclasses import replace

from pagebeam.archives import formats
from pagebeam.archives.faults import too_large
from pagebeam.archives.identify import Identified, describe_unknown, identify
from pagebeam.archives.options import DEFAULT_OPTIONS, ReadOptions
from pagebeam.archives.record import Failure, Record, Skip
from pagebeam.archives.span import Span
from pagebeam.archives.unpacking import Unpacker
from pagebeam.limits import MAX_BYTES
from pagebeam.storage.byte_sources import Source, saved
from pagebeam.storage.errors import DamageError, InputError
from pagebeam.storage.files import DEFAULT_STORAGE, Storage
from pagebeam.storage.redaction import is_url, redact


def read_record(
    source: str, offset: int, length: int, *, options: ReadOptions = DEFAULT_OPTIONS, storage: Storage = DEFAULT_STORAGE
) -> Record:
    """Return the record behind a row of `pages` or `errors`, read from its place in the file.

    A record that cannot be decoded, or a damaged stretch, comes back as it is stored, with the `content_type`
    `application/octet-stream`. `source` may be a URL with its credentials put back. Raises `InputError` when the file
    is gone or has changed, and `LimitError` when the stored bytes are past the limit. `options` names a
    table's columns, and `storage` an object store's endpoint and credentials.
    """
    source = os.fspath(source)
    shown, options = redact(source), replace(options, plain_text=True)
    if offset is None or length is None:
        raise InputError(f"a record of {shown} has no offset and length: the file is compressed as one stream")
    # A "!" can also be part of the file's own name, so the longest local path wins, and the shortest URL.
    cuts = [found.start() for found in re.finditer("!", source)] + [len(source)]
    error: OSError | DamageError = FileNotFoundError()
    for cut in cuts if is_url(source) else reversed(cuts):
        try:
            with storage.open_source(_on_disk(source[:cut])) as raw:
                return _find(raw, redact(source[:cut]), source[cut:], int(offset), int(length), options)
        except (OSError, DamageError) as caught:
            error = caught if isinstance(error, FileNotFoundError) else error
    raise InputError(f"cannot read {shown}: {getattr(error, 'strerror', None) or error}")


def _on_disk(path: str) -> str:
    """Undo the escapes in the `source` of a file whose name is not UTF-8."""
    if "\\x" not in path or is_url(path) or os.path.exists(path):
        return path
    return re.sub(r"\\x([89a-f][0-9a-f])", lambda byte: chr(0xDC00 + int(byte[1], 16)), path)


def _find(raw: Source, name: str, inside: str, offset: int, length: int, options: ReadOptions) -> Record:
    found = identify(raw, name, options)
    if inside:
        return _find_in_member(raw, found, name, inside, offset, length, options)
    if not found.format:
        raise InputError(f"cannot read {name}: {describe_unknown(found)}")
    item = None
    if found.format is formats.PARQUET and not found.codec:
        from pagebeam.archives.tables import parquet

        with saved(raw.chunks()) if raw.size is None else nullcontext(raw) as table:
            item = parquet.read_row(table, name, offset, options)
        if isinstance(item, Failure):  # a row has no stored bytes of its own
            raise InputError(f"row {offset} of {name} cannot be read: {item.message}")
    elif offset >= 0 and found.format not in (formats.ZIP, formats.TAR):
        item = next(Unpacker(options).read(raw, found, name, Span(offset, offset + 1)), None)
    if isinstance(item, Failure) and (item.offset, item.length) == (offset, length):
        if length > MAX_BYTES:
            raise too_large(f"the record at offset {offset} of {name}")
        stored = Record(raw.read(offset, length), item.url, content_type="application/octet-stream")
        return replace(stored, record_id=item.record_id, source=name, offset=offset, length=length)
    if isinstance(item, Skip):
        raise InputError(f"the record at offset {offset} of {name} is no page ({item.reason})")
    if isinstance(item, Record) and item.offset == offset and abs((item.length or 0) - length) <= 4:
        return item  # some indexes count the line ends after a record
    raise InputError(f"{name} has no record of {length} bytes at offset {offset}: has the file changed?")


def _find_in_member(
    raw: Source, found: Identified, name: str, inside: str, offset: int, length: int, options: ReadOptions
) -> Record:
    """Find a record in a zip or tar file. `inside` is the rest of its `source`, from the "!" on."""
    from pagebeam.archives import containers, members, rendered_text

    if found.format in (formats.ZIP, formats.TAR) and not found.codec:
        for member in containers.zip_members(raw) if found.format is formats.ZIP else containers.tar_members(raw):
            step = f"!{member.name}"
            if isinstance(member.content, Source) and f"{inside}!".startswith(f"{step}!"):
                record = _find(member.content, name + step, inside.removeprefix(step), offset, length, options)
                if not members.is_wacz(name):
                    return record
                with closing(rendered_text.RenderedTexts(raw)) as texts:
                    return texts.added_to(record)
    raise InputError(f"{name} has no member {inside[1:]!r} that can be read by position")
