"""`pagebeam page`: Show what one page says."""

import argparse
import json
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pagebeam.archives.record import Failure, Record
from pagebeam.cli.flags import add_flags, settings_from
from pagebeam.cli.terminal import show
from pagebeam.errors import PagebeamError
from pagebeam.limits import MAX_BYTES
from pagebeam.page.chunks import chunks_of
from pagebeam.page.options import EXTRAS
from pagebeam.units.faults import SettingError
from pagebeam.units.settings import FILTERS, PARSING, Settings

if TYPE_CHECKING:
    from pagebeam.schemas.parsed import Parsed

_FILTERS_OFF: dict[str, Any] = dict.fromkeys(FILTERS, ())


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="A page, a message or an archive; - for HTML on standard input.")
    parser.add_argument("--url", help="The page's URL, for its links. In an archive, which page to show.")
    parser.add_argument("--format", choices=("json", "text", "markdown"), default="json", help="Default: json.")
    add_flags(parser, (*PARSING, "chunk_size"))


def run(arguments: argparse.Namespace) -> int:
    settings = settings_from(arguments)
    if arguments.format == "markdown":
        settings = replace(settings, extras=("markdown",))
    result = parse_record(one_record(arguments.file, arguments.url), settings)
    if arguments.format != "json":
        show((result.page.markdown if arguments.format == "markdown" else result.page.content) or "")
        return 0
    values = {name: value for name, value in vars(result.page).items() if name not in EXTRAS or value}
    for name in values.keys() & {"headings", "links", "blocks"}:
        values[name] = [row._asdict() for row in values[name]]
    if "chunks" in settings.extras:
        values["chunks"] = [chunk._asdict() for chunk in chunks_of(result.page, settings.chunk_size)]
    show(json.dumps(values, indent=2, ensure_ascii=False, default=lambda day: day.isoformat()))
    return 0


def parse_record(record: Record, settings: Settings) -> "Parsed":
    """A record's page as a job makes it, whatever the filters say."""
    from pagebeam.schemas.parsed import Parsed
    from pagebeam.units.extractor import Extractor

    result = Extractor(replace(settings, **_FILTERS_OFF)).extract(record)
    if not isinstance(result, Parsed):
        raise PagebeamError(f"{record.source or 'standard input'}: {getattr(result, 'message', result.reason)}")
    return result


def one_record(path: str, url: str | None) -> Record:
    """The only page of a file, or the one at a URL."""
    if path == "-":
        return Record(sys.stdin.buffer.read(MAX_BYTES + 1), url)
    from pagebeam.archives.inputs import InputError, list_inputs
    from pagebeam.archives.reading import Reading

    try:
        found = list_inputs([path])
    except InputError as error:
        raise SettingError(str(error)) from None
    if len(found) != 1:
        raise SettingError(f"{path} stands for {len(found)} files, not one; use `pagebeam run`")
    pages: list[Record] = []
    failure = "it holds no page"
    for item in Reading(found[0]):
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
