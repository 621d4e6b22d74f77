import numpy as np

from training.labels import label

TEXTS = [
    "Home",
    "Tides",
    "High water comes at noon today",
    "Low water comes at six and the rest is an advertisement",
    "|",
]


def test_a_block_is_labelled_by_the_share_of_it_in_the_true_text():
    labels = label(TEXTS, {"text": "Tides\n\nHigh water comes at noon today.\nLow water comes at six."})
    np.testing.assert_allclose(labels.shares, [0, 1, 1, 5 / 11, np.nan])
    assert (labels.words.tolist(), labels.wanted) == ([1, 1, 6, 11, 0], 12)


def test_of_two_copies_the_one_among_content_is_true():
    texts = ["Tides", "Home", "About", "Contact us", "Tides", "High water comes at noon today"]
    assert label(texts, {"text": "Tides\nHigh water comes at noon today"}).shares.tolist() == [0, 0, 0, 0, 1, 1]


def test_passages_label_only_their_own_blocks():
    labels = label(TEXTS, {"with": ["at  noon"], "without": ["Home"]})
    np.testing.assert_array_equal(labels.shares, [0, np.nan, 1, np.nan, np.nan])
