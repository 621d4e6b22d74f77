"""The steps of pagebeam that feed a `WriteTables`, found in the pipeline's graph."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import apache_beam as beam

from pagebeam.job.settings.definitions import Settings
from pagebeam.transforms.extract import ExtractPage
from pagebeam.transforms.read import KeepRecords


class Upstream(NamedTuple):
    """The settings of the reading and parsing steps, and the `origins`, which hold every record before any is dropped.

    The results are `direct` if they come straight from an `ExtractPages`, and `unfiltered` if that also gets its
    records straight from their origin and drops none that has a row in `fetches`.
    """

    readers: list[Settings]
    extractors: list[Settings]
    origins: list[beam.PCollection[Any]]
    direct: bool
    unfiltered: bool

    @classmethod
    def of(cls, results: beam.PCollection[Any]) -> "Upstream":
        """Return what feeds a PCollection."""
        extractors = list(_nearest(results, ExtractPage))
        readers = list(_nearest(results, KeepRecords))
        origins = [step.inputs[0] for step in readers]
        origins += [step.inputs[0] for step in extractors if not any(_nearest(step.inputs[0], KeepRecords))]
        direct = extractors == [results.producer]
        unfiltered = (
            direct
            and readers in ([], [extractors[0].inputs[0].producer])
            and not extractors[0].transform.fn.settings.languages
        )
        return cls(
            [step.transform.fn.settings for step in readers],
            [step.transform.fn.settings for step in extractors],
            list({id(origin): origin for origin in origins}.values()),
            direct,
            unfiltered,
        )


def _nearest(elements: beam.PCollection[Any], kind: type) -> Iterator[Any]:
    """Yield the last application of a DoFn on each way that leads to a PCollection."""
    pending, seen = [elements], set()
    while pending:
        step = pending.pop().producer
        if step is not None and step not in seen:
            seen.add(step)
            if type(getattr(step.transform, "fn", None)) is kind:
                yield step
            else:
                pending += step.inputs
