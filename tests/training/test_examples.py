import numpy as np
import pytest
from pagebeam.page.batch import Batch

from pagebeam.page.model.scoring import load_model
from pagebeam.page.options import Options
from training.corpus import read_corpus
from training.examples import examples_of, joined
from training.scores import content_scores


def test_joined_pages_are_what_the_product_makes_of_a_batch(labelled):
    pages = read_corpus(labelled)[:5]
    features = joined([examples[0].features for examples in examples_of(pages)])
    batch = Batch([page.draft() for page in pages], Options(), load_model())
    np.testing.assert_array_equal(load_model().score(features), batch.scores)


def test_scores(labelled):
    pages = read_corpus(labelled)[:2]
    scores = content_scores(pages, {"urn:0": pages[0].truth["text"], "urn:1": None})
    assert scores == {"invented": 0.5, "invented: shingles": pytest.approx(2 / 3)}
