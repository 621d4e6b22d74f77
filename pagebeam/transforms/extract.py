"""`ExtractPages`: records to pages, each parsed once."""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam
from apache_beam.utils.windowed_value import WindowedValue

from pagebeam.archives.record import Failure, Record, Skip
from pagebeam.job.extractor import Drafted, Extractor
from pagebeam.job.settings.definitions import FILTERS, PARSING, Settings
from pagebeam.job.start import check_parser
from pagebeam.page.parser import BATCH_BYTES
from pagebeam.schemas.parsed import Parsed
from pagebeam.transforms.counters import count, count_loss
from pagebeam.transforms.process import settle_memory


class ExtractPages(beam.PTransform):
    """A `Parsed(record, page)` or a `Failure` for each `Record` that the filters want. A `Failure` is passed on.

    The keywords are the job's settings for parsing and filtering. `with` is spelled `extras`.
    """

    def __init__(self, parser: Any = None, **settings: Any) -> None:
        super().__init__()
        self._settings = Settings.of_step("ExtractPages", {"parser": parser, **settings}, (*PARSING, *FILTERS))
        check_parser(self._settings)

    def expand(self, records: beam.PCollection[Record | Failure]) -> beam.PCollection[Parsed | Failure]:
        extract = beam.ParDo(ExtractInBatches(self._settings))
        return records | "Extract" >> extract.with_input_types(Record | Failure).with_output_types(Parsed | Failure)


class ExtractInBatches(beam.DoFn):
    """Holds drafts until they fill a batch or the bundle ends. Each result keeps its record's window and time."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def setup(self) -> None:
        self._extractor = Extractor(self.settings)
        settle_memory()

    def start_bundle(self) -> None:
        self._held: list[WindowedValue] = []
        self._size = 0

    def process(
        self,
        record: Any,
        timestamp: Any = beam.DoFn.TimestampParam,
        window: Any = beam.DoFn.WindowParam,
        pane: Any = beam.DoFn.PaneInfoParam,
    ) -> Iterator[Any]:
        element = WindowedValue(record, timestamp, (window,), pane)
        if isinstance(record, Failure):
            yield self.output(element)
        elif isinstance(drafted := self._extractor.prepare(record), Drafted):
            self._held.append(element.with_value(drafted))
            self._size += drafted.size
            if self._size >= BATCH_BYTES:
                yield from self.finish_bundle()
        else:
            yield from self._counted(element.with_value(drafted))

    def finish_bundle(self) -> Iterator[Any]:
        held, self._held, self._size = self._held, [], 0
        results = self._extractor.finish([element.value for element in held])
        for element, result in zip(held, results, strict=True):
            yield from self._counted(element.with_value(result))

    def output(self, result: WindowedValue) -> Any:
        """What is emitted for a `Parsed` or a `Failure`."""
        return result

    def _counted(self, result: WindowedValue) -> Iterator[Any]:
        if isinstance(result.value, Parsed):
            count("pages")
        else:
            count_loss(result.value)
        if not isinstance(result.value, Skip):
            yield self.output(result)
