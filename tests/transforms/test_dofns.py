import apache_beam as beam
import pytest
from apache_beam.testing.util import assert_that, equal_to

from pagebeam import Failure, Record, SelectorError
from pagebeam.transforms import ExtractMetadata, ExtractText, ParseHtml, ReadRecords, Select
from tests.transforms.pipelines import batch, counters, stream

BODY = b"<title>Caf\xe9</title><p class=x><a href=/a>\xe9</a>"
GOOD = Record(BODY, "https://example.org/", "latin1")
DEEP = Record(b"<div>" * 3000 + b"x", "https://example.org/deep")
EARLIER = Failure(stage="read", reason="damaged", message="from the step before")
LINK = {"tag": "a", "attrs": {"href": "/a"}, "children": ["é"]}


def stamp(pair, time=beam.DoFn.TimestampParam, window=beam.DoFn.WindowParam):
    return (*pair, int(time), int(window.start))


@pytest.mark.parametrize(
    ("step", "part", "wanted"),
    [
        (ParseHtml(), lambda tree: tree["children"][1]["children"][0]["children"], [LINK]),
        (ParseHtml(fragment=True), lambda nodes: [node["tag"] for node in nodes], ["title", "p"]),
        (ExtractText(), str, "é"),
        (ExtractText(links=True, selector=".x"), str, "é (/a)"),
        (Select("p > a"), list, [LINK]),
        (ExtractMetadata(), lambda found: (found.title, found.canonical_url), ("Café", "https://example.org/")),
        (ExtractMetadata("tests.job.traps:Traps"), lambda found: (found.title, found.canonical_url), ("Café", None)),
    ],
)
def test_a_result_keeps_its_window_and_a_failure_goes_to_errors(step, part, wanted):
    with batch() as pipeline:
        results = (
            pipeline
            | beam.Create([(GOOD, 5), (GOOD, 25), (DEEP, 35), (EARLIER, 45)])
            | beam.MapTuple(beam.window.TimestampedValue)
            | beam.WindowInto(beam.window.FixedWindows(10))
            | beam.ParDo(step).with_outputs("errors", main="good")
        )
        good = results.good | beam.MapTuple(lambda record, result: (record, part(result))) | beam.Map(stamp)
        errors = results.errors | beam.Map(lambda failure: (failure.reason, failure.url)) | "Stamp" >> beam.Map(stamp)
        assert_that(good, equal_to([(GOOD, wanted, 5, 0), (GOOD, wanted, 25, 20)]))
        assert_that(errors, equal_to([("limit", DEEP.url, 35, 30), ("damaged", None, 45, 40)]), label="Errors")
    assert counters(pipeline) == {"pages": 2, "errors": 1, "errors_limit": 1}


def test_plain_text_is_no_markup():
    record = Record("Use <b> &amp;\n  more", content_type="text/plain")
    with batch() as pipeline:
        assert_that(pipeline | beam.Create([record]) | beam.ParDo(ExtractText()), equal_to([(record, record.body)]))


def test_a_wrong_selector_is_refused_when_the_pipeline_is_built():
    for build in (lambda: Select("p["), lambda: ExtractText(selector="p[")):
        with pytest.raises(SelectorError):
            build()


def test_paths_are_no_records():
    with pytest.raises(beam.typehints.TypeCheckError):
        batch() | beam.Create(["page.html"]) | beam.ParDo(ExtractText())


@pytest.mark.parametrize("step", [ParseHtml(), ExtractText(), Select("a"), ExtractMetadata()], ids=type)
@pytest.mark.parametrize("flags", [(), ("--runtime_type_check",), ("--streaming",)], ids=str)
def test_every_result_passes_type_checks_and_a_shuffle(step, flags):
    with stream() if "--streaming" in flags else batch(*flags) as pipeline:
        results = pipeline | beam.Create([GOOD]) | beam.ParDo(step) | beam.Reshuffle()
        assert_that(results | beam.Keys(), equal_to([GOOD]))


@pytest.mark.parametrize("step", [ExtractText(), ExtractMetadata()], ids=type)
def test_each_takes_what_read_records_emits(step, tmp_path):
    (tmp_path / "a.html").write_bytes(BODY)
    with batch() as pipeline:
        results = pipeline | ReadRecords(tmp_path) | beam.ParDo(step).with_outputs("errors", main="good")
        assert_that(results.good | beam.Reshuffle() | beam.MapTuple(lambda record, _: record.body), equal_to([BODY]))
