"""From a page's true text to a label for each block."""

import re
from collections import Counter, defaultdict
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy as np

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W{_UNSPACED}]+")
_RUN = 4


class Labels(NamedTuple):
    """For each block: the share of it that is content, or NaN if that is not known, and its number of words.

    `wanted` is the number of words in the true text, or 0 where there are only passages.
    """

    shares: np.ndarray
    words: np.ndarray
    wanted: int


def words_of(text: str) -> list[str]:
    """Lower-case words. In scripts without spaces, each character is one."""
    return _WORD.findall(text.lower())


def label(texts: list[str], truth: dict[str, Any]) -> Labels:
    """Label the blocks of one page."""
    blocks = [words_of(text) for text in texts]
    sizes = np.array([len(words) for words in blocks], np.float32)
    if "text" not in truth:
        return Labels(_by_passages(texts, truth), sizes, 0)
    return Labels(_by_text(blocks, truth["text"]), sizes, len(words_of(truth["text"])))


def runs_of(words: list[str]) -> list[tuple[str, ...]]:
    """Each run of four words."""
    return list(zip(*(words[start:] for start in range(_RUN)), strict=False))


def _by_text(blocks: list[list[str]], text: str) -> np.ndarray:
    """The share of each block's words that lie in a run of words of the true text."""
    true_words, page_words = words_of(text), list(chain.from_iterable(blocks))
    true_runs, true_lines = Counter(runs_of(true_words)), Counter(tuple(words_of(line)) for line in text.split("\n"))
    covered = np.zeros(len(page_words))
    for start, run in enumerate(runs_of(page_words)):
        if run in true_runs:
            covered[start : start + _RUN] = 1
    bounds = pairwise(accumulate(map(len, blocks), initial=0))
    shares = np.array([covered[start:end].mean() if end > start else np.nan for start, end in bounds], np.float32)
    shares[[bool(words) and tuple(words) in true_lines for words in blocks]] = 1

    # Of text that the page repeats more often than the truth does, the copies among other content are the true ones.
    sizes = np.sqrt([len(words) for words in blocks])
    company = np.convolve(np.nan_to_num(2 * shares - 1) * sizes, [1, 2, 3, 0, 3, 2, 1])[3:-3]
    copies = defaultdict(list)
    for block, words in enumerate(blocks):
        if shares[block] > 0:
            copies[tuple(words)].append(block)
    flat = f" {'  '.join(true_words)} "
    for words, found in copies.items():
        if len(found) > 1:
            true_copies = max(flat.count(f" {'  '.join(words)} "), 1)
            shares[sorted(found, key=lambda block: -company[block])[true_copies:]] = 0
    return shares


def _by_passages(texts: list[str], truth: dict[str, Any]) -> np.ndarray:
    """Only blocks that hold a listed passage have a label. Of several that hold a wanted one, the longest has it."""
    flat = [" ".join(text.split()) for text in texts]
    shares = np.full(len(texts), np.nan, np.float32)
    for share, key in ((0, "without"), (1, "with")):
        for passage in (" ".join(passage.split()) for passage in truth.get(key, ())):
            found = [block for block, text in enumerate(flat) if passage in text]
            shares[sorted(found, key=lambda block: len(flat[block]))[-1:] if share else found] = share
    return shares
