"""What `--with chunks` adds to the CPU time from record to Parquet: `python benchmarks/chunks.py ARCHIVE...`."""

import sys
import tempfile
from functools import partial

from timing import cpu_seconds, print_table

from pagebeam.archives.reading import Reading
from pagebeam.archives.record import Record
from pagebeam.job.extractor import Drafted, Extractor
from pagebeam.job.output.parts import Parts
from pagebeam.job.settings.definitions import Settings
from pagebeam.schemas.parsed import Parsed
from pagebeam.storage.listing import list_inputs

MOST_PAGES, BATCH = 1200, 40


def parse(records: list[Record]) -> list[list[Parsed]]:
    extractor, batches = Extractor(Settings()), []
    for start in range(0, len(records), BATCH):
        drafts = [item for item in map(extractor.prepare, records[start : start + BATCH]) if isinstance(item, Drafted)]
        batches.append([item for item in extractor.finish(drafts) if isinstance(item, Parsed)])
    return batches


def write(batches: list[list[Parsed]], settings: Settings) -> None:
    with tempfile.TemporaryDirectory() as scratch, Parts(scratch) as parts:
        for batch in batches:
            parts.add_pages(settings, [f"{id(page):032x}" for page in batch], batch)
        parts.close()


def main(inputs: list[str]) -> None:
    records = [item for file in list_inputs(inputs) for item in Reading(file) if isinstance(item, Record)]
    records = records[:: len(records) // MOST_PAGES + 1]
    batches = parse(records)
    parsing, plain, chunked = cpu_seconds(
        {
            "parse": partial(parse, records),
            "write": partial(write, batches, Settings()),
            "write with chunks": partial(write, batches, Settings(extras=("chunks",))),
        }
    ).values()
    each = [1000 * seconds / len(records) for seconds in (parsing + plain, chunked - plain)]
    header = ("pages", "ms a page", "more with chunks", "share")
    print_table(header, [(len(records), *each, f"{each[1] / each[0]:.1%}")])


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
