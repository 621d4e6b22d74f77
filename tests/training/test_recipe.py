"""These need the `train` extra, which `make test` leaves out."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from pagebeam import parse_page
from pagebeam.page.model.scoring import Model
from training.corpus import read_corpus
from training.examples import examples_of, joined

pytest.importorskip("torch")


def test_numpy_scores_as_pytorch_does(labelled):
    from training.fitting import fit

    pages = examples_of(read_corpus(labelled))
    learner, features = fit(pages, seed=0, width=16, epochs=3, dropout=0), joined([page[0].features for page in pages])
    expected = learner(features)[-1].sigmoid().detach().numpy()
    np.testing.assert_allclose(Model(learner.arrays()).score(features), expected, atol=0.02)


def test_own_labels_give_weights_that_follow_them(labelled, tmp_path):
    files = tmp_path / "first", tmp_path / "second"
    for file in files:
        command = [sys.executable, "-m", "training", "build", labelled, "-o", file]
        subprocess.run(command, check=True, cwd=Path(__file__).parents[2])
    with np.load(files[0]) as first, np.load(files[1]) as second:
        assert all(np.array_equal(first[name], second[name]) for name in first)
    for page in read_corpus(labelled)[:4]:
        assert parse_page(page.record.body, weights=str(files[0])).content.split() == page.truth["text"].split()
