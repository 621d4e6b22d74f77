"""Dealing items out to a runner's workers, and gathering what they give."""

import pickle
import zlib
from collections.abc import Iterable, Sequence
from typing import Any

import apache_beam as beam

from pagebeam.transforms.context import on_dask


class Distribute(beam.PTransform):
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


def _unpack(packed: bytes) -> Iterable[tuple[int, Any]]:
    return enumerate(pickle.loads(zlib.decompress(packed)))


def _values(group: tuple[int, Iterable[Any]]) -> Iterable[Any]:
    return group[1]
