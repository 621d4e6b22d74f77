"""What each block's text is made of, in measures that mean the same in every script."""

from typing import NamedTuple

import numpy as np

from pagebeam.page.layout.keys import Keys, key_of, load
from pagebeam.page.layout.ranges import Bytes, Floats, Ints, Mask, cut

_SAMPLE = 128  # bytes of each block; each count must fit in one byte
_CLASSES = (
    range(0xC2, 0xE0),  # the first of two bytes: Cyrillic, Greek, Arabic, accents
    range(0xE3, 0xEE),  # the first of three: Chinese, Japanese, Korean
    b" ",
    range(ord("A"), ord("Z") + 1),
    b"0123456789",
    b",;\xef",  # the last starts the full-width punctuation
    b".!?",
    b"|/:()[]@$%*+=_\n\xe2",
)
_COUNTERS = np.zeros((256, len(_CLASSES)), np.uint8)
for _lane, _members in enumerate(_CLASSES):
    _COUNTERS[list(_members), _lane] = 1
_ONE_BYTE_STOPS = np.array([byte in b".!?" for byte in range(256)])
_WIDE_STOPS = [key_of(stop.encode()) for stop in "。！？।"]
_ELLIPSES = np.array([key_of(end.encode()[-3:]) for end in ("...", "…", "..]", "…]", "»»", "→", " >>")], np.uint64)


class Lettering(NamedTuple):
    """`lengths` is about how many letters English would take. `shares` are of spaces, capitals, digits and three kinds
    of punctuation. `tails` are the last eight bytes, and `prints` are equal for equal text.
    """

    lengths: Ints
    shares: Floats
    ends_sentence: Mask
    trails_off: Mask
    tails: Keys
    prints: Keys


def read_lettering(text: Bytes, starts: Ints, ends: Ints) -> Lettering:
    """The lettering of the given ranges, none of which is empty."""
    sample, offsets = cut(text, starts, np.minimum(ends, starts + _SAMPLE))
    # Eight counters lie side by side in one number, so that one sum counts all classes.
    packed = np.add.reduceat(_COUNTERS.view(np.uint64).ravel().take(sample), offsets[:-1])
    counts = packed.view(np.uint8).reshape(-1, len(_CLASSES)).T.astype(np.float32)
    sampled = np.diff(offsets).astype(np.float32)
    letters = np.maximum(sampled - counts[0], 1)
    counts[2] += counts[1] / 2
    sizes = ends - starts
    # A short text's tail must not reach into the text before it, which may be another page's.
    spare = (8 * np.maximum(8 - sizes, 0)).astype(np.uint64)
    tails = load(text, np.maximum(ends - 8, starts)) << spare
    last_three = tails >> np.uint64(40)
    ends_sentence = _ONE_BYTE_STOPS[text[ends - 1]]
    for stop in _WIDE_STOPS:
        ends_sentence |= last_three == stop
    trails_off = np.isin(last_three, _ELLIPSES)
    prints = tails * np.uint64(31) + packed + sizes.astype(np.uint64) + (load(text, starts) << spare)
    return Lettering(
        np.ceil(sizes * letters / sampled).astype(np.intp),
        counts[2:] / letters,
        ends_sentence,
        trails_off,
        tails,
        prints,
    )
