"""One record, picked from a file and parsed without a job, for `page` and `inspect`."""

import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pagebeam.archives.record import Failure, Record
from pagebeam.errors import PagebeamError
from pagebeam.job.faults import SettingError
from pagebeam.job.settings.definitions import FILTERS, Settings
from pagebeam.limits import MAX_BYTES

if TYPE_CHECKING:
    from pagebeam.schemas.parsed import Parsed

_FILTERS_OFF: dict[str, Any] = dict.fromkeys(FILTERS, ())


def parse_record(record: Record, settings: Settings) -> "Parsed":
    """Return a record's page as a job makes it, whatever the filters say."""
    from pagebeam.job.extractor import Extractor
    from pagebeam.schemas.parsed import Parsed

    result = Extractor(replace(settings, **_FILTERS_OFF)).extract(record)
    if not isinstance(result, Parsed):
        raise PagebeamError(f"{record.source or 'standard input'}: {getattr(result, 'message', result.reason)}")
    return result


def one_record(path: str, url: str | None, settings: Settings) -> Record:
    """Return the only page of a file, or the one at a URL."""
    if path == "-":
        return Record(sys.stdin.buffer.read(MAX_BYTES + 1), url)
    from pagebeam.archives.reading import Reading
    from pagebeam.storage.listing import InputError, list_inputs

    try:
        found = list_inputs([path], storage=settings.storage)
    except InputError as error:
        raise SettingError(str(error)) from None
    if len(found) != 1:
        raise SettingError(f"{path} stands for {len(found)} files, not one; use `pagebeam run`")
    pages: list[Record] = []
    failure = "it holds no page"
    for item in Reading(found[0], options=settings.read_options):
        if isinstance(item, Failure):
            failure = item.message
        elif isinstance(item, Record):
            if url and item.url == url:
                return item
            pages[1:] = [item]
            if len(pages) > 1 and not url:
                raise SettingError(f"{found[0].source} holds several pages: pick one with --url, or use `pagebeam run`")
    if len(pages) == 1:
        return replace(pages[0], url=url or pages[0].url)
    raise PagebeamError(f"{found[0].source}: {f'no page has the URL {url}' if pages else failure}")
