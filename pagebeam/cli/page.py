"""`pagebeam page`: Show what one page says."""

import argparse
import json
from dataclasses import replace

from pagebeam.cli.flags import add_flags, settings_from
from pagebeam.cli.terminal import show
from pagebeam.job.settings.definitions import PARSING, READING
from pagebeam.page.chunks import chunks_of
from pagebeam.page.options import EXTRAS
from pagebeam.report.one_record import one_record, parse_record


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="A page, a message or an archive; - for HTML on standard input.")
    parser.add_argument("--url", help="The page's URL, for its links. In an archive, which page to show.")
    parser.add_argument("--format", choices=("json", "text", "markdown"), default="json", help="Default: json.")
    add_flags(parser, (*PARSING, *READING, "chunk_size"))


def run(arguments: argparse.Namespace) -> int:
    settings = settings_from(arguments)
    if arguments.format == "markdown":
        settings = replace(settings, extras=("markdown",))
    result = parse_record(one_record(arguments.file, arguments.url, settings), settings)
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
