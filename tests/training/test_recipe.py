"""These need the `train` extra, which `make test` leaves out."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from pagebeam import parse_page
from training.batches import joined
from training.corpus import read_corpus
from training.examples import examples_of

pytest.importorskip("torch")


def test_the_product_scores_as_pytorch_does(labelled, tmp_path):
    from training.fitting import fit

    corpus = read_corpus(labelled)
    pages = examples_of(corpus)
    learner = fit(pages, seed=0, width=24, epochs=3, dropout=0)
    expected = learner(joined([page[0].features for page in pages], learner.vocabulary)).content[-1].sigmoid()
    np.savez(tmp_path / "weights.npz", **learner.arrays())
    options = {"weights": str(tmp_path / "weights.npz"), "extras": ["blocks"]}
    scores = [
        block.score for page in corpus for block in parse_page(page.record.body, page.record.url, **options).blocks
    ]
    np.testing.assert_allclose(scores, expected.detach().numpy()[:, 0], atol=0.02)


def test_own_labels_give_weights_that_follow_them(labelled, tmp_path):
    files = tmp_path / "first", tmp_path / "second"
    for file in files:
        command = [sys.executable, "-m", "training", "build", labelled, "-o", file]
        subprocess.run(command, check=True, cwd=Path(__file__).parents[2])
    with np.load(files[0]) as first, np.load(files[1]) as second:
        assert all(np.array_equal(first[name], second[name]) for name in first)
    for page in read_corpus(labelled)[:4]:
        assert parse_page(page.record.body, weights=str(files[0])).content.split() == page.truth["text"].split()
