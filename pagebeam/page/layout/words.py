"""Words as numbers. Text is cut into words at camel case and at all but ASCII letters, and case is then ignored."""

from typing import NamedTuple

import numpy as np

from pagebeam.page.layout.keys import PADDING, Keys, load
from pagebeam.page.layout.ranges import Bytes, Ints, cut, running, where

_LONGEST_NAME = 200
_BY_LENGTH = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64) & np.uint64(0x1F1F1F1F1F1F1F1F)


class Words(NamedTuple):
    """Words as keys, with the index of the element or the text that each belongs to."""

    owners: Ints
    keys: Keys


def find_words(data: Bytes, starts: Ints, ends: Ints) -> tuple[Words, Ints]:
    """The words of the given ranges, each of which stands after a byte that is no letter; and where they start."""
    # The bytes after the last range serve as padding: `load` reads them and the keys mask them off.
    starts, ends = np.append(starts - 1, len(data) - len(PADDING)), np.append(ends, len(data))
    text, offsets = cut(data, starts, np.minimum(ends, starts + _LONGEST_NAME))
    lower, upper = text - np.uint8(97) < 26, text - np.uint8(65) < 26
    letter = lower | upper
    joined = letter[1:] & letter[:-1] & ~(upper[1:] & lower[:-1])
    firsts, lasts = where(letter[1:] ^ joined) + 1, where(letter[:-1] ^ joined)
    sizes = lasts - firsts + 1
    # A key has five bits of each of the first eight letters; the last letter and the length stand for the others.
    keys = load(text, firsts) & _BY_LENGTH.take(sizes, mode="clip")
    keys += (((text[lasts] & 31) + (sizes << 5)) << 45).view(np.uint64)
    owners = np.arange(len(starts) - 1).repeat(np.diff(firsts.searchsorted(offsets[:-1])))
    return Words(owners, keys), firsts + (starts - offsets[:-1]).take(owners)


def words_of(texts: list[str]) -> Words:
    """The words of each text."""
    encoded = [b" " + text.encode(errors="replace") for text in texts]
    bounds = running(np.array([len(text) for text in encoded], np.intp))
    return find_words(np.frombuffer(b"".join((*encoded, PADDING)), np.uint8), bounds[:-1] + 1, bounds[1:])[0]
