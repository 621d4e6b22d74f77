"""The steps of the supervised job. Only descriptions of units cross a shuffle."""

import pickle
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import apache_beam as beam

from pagebeam.transforms.context import on_dask
from pagebeam.transforms.counters import count
from pagebeam.units.finishing import finish
from pagebeam.units.planning import Plan
from pagebeam.units.settings import Settings
from pagebeam.units.supervisor import Supervisor
from pagebeam.units.unit import Unit


class Deal(beam.PTransform):
    """Some items, spread over the workers in turn and in order."""

    def __init__(self, items: Sequence[Any]) -> None:
        super().__init__()
        self._items = items

    def expand(self, begin: beam.pvalue.PBegin) -> beam.PCollection[Any]:
        if on_dask(begin.pipeline):
            return begin | beam.Create(self._items)
        # One packed element keeps the job graph small; numbered keys spread better than Reshuffle's random ones.
        packed = zlib.compress(pickle.dumps(self._items), 1)
        return (
            begin
            | beam.Create([packed], reshuffle=False)
            | beam.FlatMap(_unpack).with_output_types(tuple[int, Any])
            | beam.GroupByKey()
            | beam.FlatMap(_values).with_output_types(Any)
        )


class Gather(beam.PTransform):
    """All elements as one list, which comes when the last of them is made, and comes also when there is none."""

    def expand(self, elements: beam.PCollection[Any]) -> beam.PCollection[list[Any]]:
        seed = elements.pipeline | beam.Create([(0, None)], reshuffle=False)
        keyed = elements | beam.WindowInto(beam.window.GlobalWindows()) | beam.Map(lambda element: (0, element))
        both = (seed, keyed) | beam.Flatten() | beam.Map(lambda pair: pair).with_output_types(tuple[int, Any])
        return both | beam.GroupByKey() | beam.Map(lambda group: [item for item in group[1] if item is not None])


class ExtractUnit(beam.DoFn):
    """Hands each unit to a supervised worker process, and emits its name once it is published."""

    def __init__(self, settings: Settings, job: str) -> None:
        self._settings = replace(settings, inputs=())
        self._job = job

    def process(self, unit: Unit) -> Iterator[str]:
        receipts = Supervisor.of(self._settings, self._job).run(unit).receipts
        count("units")
        count("pages", sum(receipt.pages for receipt in receipts))
        count("skipped", sum(sum(receipt.skipped.values()) for receipt in receipts))
        count("errors", sum(sum(receipt.errors.values()) for receipt in receipts))
        yield unit.name


class Finish(beam.DoFn):
    """Mends the seams between ranges, writes `summary.json` and emits it."""

    def __init__(self, settings: Settings, job: str, plan: Plan) -> None:
        self._settings = settings
        self._job = job
        self._plan = replace(plan, units=())

    def process(self, _: list[Any]) -> Iterator[dict[str, Any]]:
        supervisor = Supervisor.of(self._settings, self._job)
        try:
            summary = finish(self._settings, self._plan, supervisor.run)
        finally:
            supervisor.close()
        yield summary


def _unpack(packed: bytes) -> Iterable[tuple[int, Any]]:
    return enumerate(pickle.loads(zlib.decompress(packed)))


def _values(group: tuple[int, Iterable[Any]]) -> Iterable[Any]:
    return group[1]
