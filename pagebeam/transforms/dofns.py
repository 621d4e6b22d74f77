"""The DoFns. Each takes a `Record` and emits `(record, result)`, or a `Failure` under the tag `errors`."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import apache_beam as beam
from apache_beam.pvalue import TaggedOutput

from pagebeam import html
from pagebeam.archives.record import Failure, Record
from pagebeam.html.document import Document, check_selector
from pagebeam.job.failures import attempt
from pagebeam.job.faults import SettingError
from pagebeam.job.markup import markup_of
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.start import check_parser
from pagebeam.media_types import XHTML
from pagebeam.page.values import Metadata
from pagebeam.transforms.context import in_dask_task
from pagebeam.transforms.counters import count, count_loss
from pagebeam.transforms.extract import ExtractPage
from pagebeam.transforms.process import settle_memory

ERRORS = "errors"


class _OnDocument(beam.DoFn):
    _fragment = False

    def setup(self) -> None:
        _refuse_dask(self)
        settle_memory()

    def process(self, record: Record | Failure) -> Iterator[Any]:
        if isinstance(record, Failure):
            yield TaggedOutput(ERRORS, record)
        elif isinstance(result := attempt("parse", record, self._apply, record), Failure):
            count_loss(result)
            yield TaggedOutput(ERRORS, result)
        else:
            count("pages")
            yield record, result

    def _apply(self, record: Record) -> Any:
        markup, is_xhtml = markup_of(record).text, record.content_type == XHTML
        with Document(markup, url=record.url, fragment=self._fragment, xhtml=is_xhtml) as document:
            return self._result(document)

    def _result(self, document: Document) -> Any:
        raise NotImplementedError


@beam.typehints.with_output_types(tuple[Record, Any])
class ParseHtml(_OnDocument):
    """The tree, as `pagebeam.html.parse` gives it."""

    def __init__(self, *, fragment: bool = False) -> None:
        self._fragment = fragment

    def _result(self, document: Document) -> Any:
        return html.parse(document)


@beam.typehints.with_output_types(tuple[Record, str])
class ExtractText(_OnDocument):
    """The reader's view, as `pagebeam.html.text` gives it."""

    def __init__(self, *, links: bool = False, images: bool = False, selector: str | None = None) -> None:
        if selector is not None:
            check_selector(selector)
        self._links, self._images, self._selector = links, images, selector

    def _result(self, document: Document) -> str:
        return html.text(document, links=self._links, images=self._images, selector=self._selector)


@beam.typehints.with_output_types(tuple[Record, list[Any]])
class Select(_OnDocument):
    """The elements that match a CSS selector, as `pagebeam.html.select` gives them."""

    def __init__(self, css: str) -> None:
        check_selector(css)
        self._css = css

    def _result(self, document: Document) -> list[Any]:
        return html.select(document, self._css)


@beam.typehints.with_input_types(Record | Failure)
@beam.typehints.with_output_types(tuple[Record, Metadata])
class ExtractMetadata(ExtractPage):
    """The `Metadata` that the record's row of `pages` would have. `parser` is a `MetadataParser` of your own."""

    def __init__(self, parser: Any = None) -> None:
        super().__init__(Settings.of({"metadata_parser": parser}))
        check_parser(self.settings)

    def setup(self) -> None:
        _refuse_dask(self)
        super().setup()

    def process(self, record: Any) -> Iterator[Any]:
        for result in super().process(record):
            if isinstance(result, Failure):
                yield TaggedOutput(ERRORS, result)
            else:
                yield record, Metadata(**{item.name: getattr(result.page, item.name) for item in fields(Metadata)})


def _refuse_dask(step: beam.DoFn) -> None:
    if in_dask_task():
        raise SettingError(
            f"{type(step).__name__} has an `errors` output, which Dask's runner mixes into the main one; "
            "use ExtractPages"
        )
