"""One record, picked from a file and parsed without a job, for `page` and `inspect`."""

import sys
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from pagebeam.archives.record import Failure, Item, Record, Skip
from pagebeam.errors import PagebeamError
from pagebeam.job.faults import SettingError
from pagebeam.job.settings.definitions import FILTERS, SETTINGS, Settings
from pagebeam.limits import MAX_BYTES

if TYPE_CHECKING:
    from pagebeam.page.analysis import Analysis
    from pagebeam.schemas.parsed import Parsed

_FILTERS_OFF: dict[str, Any] = {name: SETTINGS[name].default for name in FILTERS}


class Choice(NamedTuple):
    """Which record the user wants. `number` counts a file's pages and messages from 1."""

    url: str | None = None
    id: str | None = None
    number: int | None = None

    def __str__(self) -> str:
        return f"the URL {self.url}" if self.url else f"the id {self.id}" if self.id else f"the number {self.number}"

    @property
    def is_made(self) -> bool:
        """Whether the user has picked anything."""
        return bool(self.url or self.id) or self.number is not None

    @property
    def record_id(self) -> str | None:
        """The id as the tables have it, without the brackets of a header."""
        return self.id and self.id.strip().removeprefix("<").removesuffix(">")

    @property
    def urls(self) -> list[str]:
        """The URL as it was given, and then in its normal form without the fragment that an address bar may add."""
        from pagebeam.page.urls import Base

        return list(dict.fromkeys((self.url, Base(self.url.partition("#")[0]).url or self.url))) if self.url else []


def parse_record(
    record: Record, settings: Settings, on_analysis: "Callable[[Analysis], None] | None" = None
) -> "Parsed":
    """Return a record's page as a job makes it, whatever the filters say."""
    from pagebeam.job.extractor import Extractor
    from pagebeam.schemas.parsed import Parsed

    result = Extractor(replace(settings, **_FILTERS_OFF), on_analysis).extract(record)
    if not isinstance(result, Parsed):
        raise PagebeamError(f"{record.source or 'standard input'}: {getattr(result, 'message', result.reason)}")
    return result


def one_record(path: str, choice: Choice, settings: Settings) -> Record:
    """Return the chosen page of a file, or its only one. A lone page that was not crawled takes the chosen URL."""
    if path == "-":
        return Record(sys.stdin.buffer.read(MAX_BYTES + 1), choice.url)
    from pagebeam.archives.reading import Reading
    from pagebeam.storage.listing import InputError, list_inputs

    try:
        found = list_inputs([path], storage=settings.storage)
    except InputError as error:
        raise SettingError(str(error)) from None
    if len(found) != 1:
        raise SettingError(
            f"{path} stands for {len(found)} files: name one of them, or the output of a finished `pagebeam run`"
        )
    source, urls = found[0].source, choice.urls
    last, count, why_none, why_not_chosen = None, 0, "it holds no page", None
    for item in Reading(found[0], options=settings.read_options):
        is_named = _url_of(item) in urls or (bool(choice.id) and getattr(item, "record_id", None) == choice.record_id)
        if isinstance(item, Record):
            last, count = item, count + 1
            if is_named or count == choice.number:
                return item
            if count > 1 and not choice.is_made:
                kind, flag = ("messages", "--id MESSAGE-ID") if item.message else ("pages", "--url URL")
                raise SettingError(
                    f"{source} holds several {kind}: pick one with {flag} or --number N, or use `pagebeam run`"
                )
        elif is_named:
            why_not_chosen = f"the record with {choice} {_why_no_page(item)}"
        elif isinstance(item, Failure):
            why_none = item.message
    if why_not_chosen or last is None:
        raise PagebeamError(f"{source}: {why_not_chosen or why_none}")
    if not choice.is_made or (count == 1 and choice.url and not last.fetch):
        return replace(last, url=choice.url or last.url)
    raise PagebeamError(f"{source}: no {'message' if last.message else 'page'} has {choice}; it holds {count:,}")


def fetch_outcome(record_type: str, status: int | None, content_type: str | None, location: str | None) -> str:
    """Return what a crawler got in place of a page.

    >>> fetch_outcome("response", 301, None, "https://example.org/")
    'a response with status 301, which redirects to https://example.org/'
    """
    details = [f"status {status}"] * bool(status) + [f"type {content_type}"] * bool(content_type)
    with_details = f" with {' and '.join(details)}" if details else ""
    return f"a {record_type}{with_details}" + (f", which redirects to {location}" if location else "")


def _url_of(item: Item) -> str | None:
    return item.fetch and item.fetch.url if isinstance(item, Skip) else item.url


def _why_no_page(item: Skip | Failure) -> str:
    if isinstance(item, Failure):
        return f"is an error ({item.reason}): {item.message}"
    fetch = item.fetch
    outcome = fetch and fetch_outcome(fetch.record_type, fetch.status, fetch.content_type, fetch.location)
    return f"is skipped ({item.reason}): it is {outcome}"
