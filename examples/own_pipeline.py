"""A Beam pipeline with a filter of your own between pagebeam's steps: `python examples/own_pipeline.py INPUT OUT`."""

import sys

import apache_beam as beam

from pagebeam import Failure
from pagebeam.transforms import ExtractPages, Parsed, ReadRecords, WriteTables


def is_wanted(result: Parsed | Failure) -> bool:
    """Pages that state their date. A failure must pass too, or the `errors` table would not have it."""
    return isinstance(result, Failure) or result.page.published is not None


def main(inputs: str, out: str) -> None:
    with beam.Pipeline("FnApiRunner") as pipeline:  # the default runner would download a program first
        _ = (
            pipeline
            | ReadRecords(inputs)
            | ExtractPages(extras=["markdown"])
            | beam.Filter(is_wanted)
            | WriteTables(out, overwrite=True)
        )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
