import numpy as np
import pytest

from pagebeam import Record
from training import calibration
from training.corpus import Labelled, read_corpus
from training.examples import examples_of
from training.scores import content_scores

TEXT = "High water is at noon, and low water comes some six hours later."


@pytest.mark.parametrize("body", ["", "<div></div><div><div></div></div>", "<div>" * 2000, "<frameset></frameset>"])
def test_no_page_stops_the_training(body):
    pages = [
        Labelled("set", Record(markup, f"https://{name}.example/"), {"text": TEXT})
        for name, markup in (("odd", body), ("plain", f"<div>Home</div><div><p>{TEXT}</div>"))
    ]
    assert [page[0].site for page in examples_of(pages)] == ["plain"]


def test_scores(labelled):
    pages = read_corpus(labelled)[:2]
    scores = content_scores(pages, {"urn:0": pages[0].truth["text"], "urn:1": None})
    assert scores == {"invented": 0.5, "invented: whole": 0.5, "invented: shingles": pytest.approx(2 / 3)}


def test_calibration_finds_the_coefficients_that_made_the_labels():
    random = np.random.default_rng(0)
    measures = np.column_stack((np.ones(5000), random.normal(size=5000)))
    is_good = random.random(5000) < calibration.chances_of(measures, np.array([1.0, 2.0]))
    np.testing.assert_allclose(calibration.fit_logistic(measures, is_good), [1, 2], atol=0.15)
    chances = calibration.out_of_fold(measures, is_good, np.arange(5000) % 5)
    assert calibration.calibration_error(chances, is_good) < 0.02
    assert calibration.found_in_lowest_quarter(chances, is_good) > 0.5
