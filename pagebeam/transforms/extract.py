"""`ExtractPages`: records to pages, each parsed once."""

from collections.abc import Iterator
from typing import Any

import apache_beam as beam

from pagebeam.archives.record import Failure, Record
from pagebeam.job.extractor import Extractor
from pagebeam.job.settings.definitions import FILTERS, PARSING, Settings
from pagebeam.job.start import check_parser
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
        extract = beam.ParDo(ExtractPage(self._settings))
        return records | "Extract" >> extract.with_input_types(Record | Failure).with_output_types(Parsed | Failure)


class ExtractPage(beam.DoFn):
    """Emits a `Parsed` or a `Failure` for each record that is not skipped."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def setup(self) -> None:
        self._extractor = Extractor(self.settings)
        settle_memory()

    def process(self, record: Any) -> Iterator[Any]:
        if isinstance(record, Failure):
            yield record
        elif isinstance(result := self._extractor.extract(record), Parsed):
            count("pages")
            yield result
        else:
            count_loss(result)
            if isinstance(result, Failure):
                yield result
