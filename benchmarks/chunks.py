"""What `--with chunks` adds to the CPU time from record to Parquet: `python benchmarks/chunks.py ARCHIVE...`."""

import sys
import tempfile
from functools import partial

from timing import cpu_seconds, print_table

from pagebeam import compile_ahead
from pagebeam.archives.reading import Reading
from pagebeam.archives.record import Record
from pagebeam.job.extractor import Extractor
from pagebeam.job.output.parts import Parts
from pagebeam.job.settings.definitions import Settings
from pagebeam.schemas.parsed import Parsed
from pagebeam.storage.listing import list_inputs

MOST_PAGES = 1200


def parse(records: list[Record]) -> list[Parsed]:
    return [item for item in map(Extractor(Settings()).extract, records) if isinstance(item, Parsed)]


def write(pages: list[Parsed], settings: Settings) -> None:
    with tempfile.TemporaryDirectory() as scratch, Parts(scratch, settings.tables, settings.chunk_size) as parts:
        for parsed in pages:
            parts.add_page(f"{id(parsed):032x}", *parsed)
            if parts.is_full:
                parts.flush()
        parts.close()


def main(inputs: list[str]) -> None:
    compile_ahead()
    records = [item for file in list_inputs(inputs) for item in Reading(file) if isinstance(item, Record)]
    records = records[:: len(records) // MOST_PAGES + 1]
    pages = parse(records)
    parsing, plain, chunked = cpu_seconds(
        {
            "parse": partial(parse, records),
            "write": partial(write, pages, Settings()),
            "write with chunks": partial(write, pages, Settings(extras=("chunks",))),
        }
    ).values()
    each = [1000 * seconds / len(records) for seconds in (parsing + plain, chunked - plain)]
    header = ("pages", "ms a page", "more with chunks", "share")
    print_table(header, [(len(records), *each, f"{each[1] / each[0]:.1%}")])


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
