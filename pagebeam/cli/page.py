"""`pagebeam page`: Show what one page says."""

import argparse
import json
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from pagebeam.cli.flags import add_flags, settings_from
from pagebeam.cli.terminal import show, tell
from pagebeam.job.settings.definitions import PARSING, READING
from pagebeam.page.chunks import chunks_of
from pagebeam.page.options import EXTRAS
from pagebeam.report.one_record import Choice, one_record, parse_record

if TYPE_CHECKING:
    from pagebeam.report.selector_uses import UserSelector


def declare(parser: argparse.ArgumentParser) -> None:
    """Add the sub-command's arguments."""
    parser.add_argument("file", metavar="FILE", help="A page, a message or an archive; - for HTML on standard input.")
    add_choice(parser)
    parser.add_argument("--format", choices=("json", "text", "markdown"), default="json", help="Default: json.")
    add_flags(parser, (*PARSING, *READING, "chunk_size"))


def add_choice(parser: argparse.ArgumentParser) -> None:
    """Add the flags that pick one page of many."""
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--url", help="Which page to show. For a lone page, the URL that its links start from.")
    which.add_argument("--id", help="Which page to show: a Message-ID, a WARC-Record-ID, or an output's page_id.")
    which.add_argument("--number", type=int, metavar="N", help="Which page or message of a file to show, from 1.")


def choice_from(arguments: argparse.Namespace) -> Choice:
    """Return the page that the flags pick."""
    return Choice(arguments.url, arguments.id, arguments.number)


def warn_of_unmatched(matches: Mapping["UserSelector", int]) -> None:
    """Name each selector that has no match."""
    for selector, count in matches.items():
        if not count:
            tell(f"pagebeam: {selector} matches nothing on this page")


def run(arguments: argparse.Namespace) -> int:
    """Print the page, and return the exit status."""
    from pagebeam.report.selector_uses import count_matches

    settings = settings_from(arguments)
    if arguments.format == "markdown":
        settings = replace(settings, extras=("markdown",))
    result = parse_record(one_record(arguments.file, choice_from(arguments), settings), settings)
    warn_of_unmatched(count_matches(result.record, settings.options))
    if arguments.format != "json":
        show((result.page.markdown if arguments.format == "markdown" else result.page.content) or "")
        return 0
    values = {name: value for name, value in vars(result.page).items() if name not in EXTRAS or value}
    del values["spans"]
    for name in values.keys() & {"headings", "links", "blocks", "images"}:
        values[name] = [row._asdict() for row in values[name]]
    if "chunks" in settings.extras:
        values["chunks"] = [chunk._asdict() for chunk in chunks_of(result.page, settings.chunk_size)]
    show(json.dumps(values, indent=2, ensure_ascii=False, default=lambda day: day.isoformat()))
    return 0
