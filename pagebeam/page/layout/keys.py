"""Short names as 64-bit numbers, so that numpy can look up thousands of them in one step."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from pagebeam.page.layout.ranges import Bytes, Ints

Keys = NDArray[np.uint64]

PADDING = bytes(8)  # follows all data that keys are read from
_LETTER_BITS = np.uint64(0x4040404040404040)
_GOLDEN = 0x9E3779B97F4A7C15


def load(data: Bytes, places: Ints) -> Keys:
    """The eight bytes from each place, the first lowest."""
    windows: Keys = np.ndarray((len(data) - 7,), "<u8", data, strides=(1,))
    return windows[places]


def through_first_non_letter(keys: Keys) -> Keys:
    """Each key, without what follows its first byte that is no letter."""
    stops = ~keys & _LETTER_BITS
    return keys & (((stops & -stops) << np.uint64(2)) - np.uint64(1))


def key_of(name: bytes) -> int:
    """What `load` gives for a name, with nothing after it."""
    return int.from_bytes(name[:8], "little")


def hashed(keys: Keys, bits: int, seed: int = 0) -> Ints:
    """A number below `2 ** bits` for each key."""
    return ((keys * np.uint64(_GOLDEN * (2 * seed + 1) % 2**64)) >> np.uint64(64 - bits)).view(np.int64)


class KeyTable:
    """A constant map from keys to numbers, which gives 0 for any other key."""

    _BITS = 12

    def __init__(self, values: Mapping[int, int]) -> None:
        keys = np.array(list(values), np.uint64)
        self._seed = next(s for s in range(1 << 16) if len(set(hashed(keys, self._BITS, s).tolist())) == len(keys))
        slots = hashed(keys, self._BITS, self._seed)
        self._keys, self._values = np.zeros(1 << self._BITS, np.uint64), np.zeros(1 << self._BITS, np.intp)
        self._keys[slots], self._values[slots] = keys, list(values.values())

    def __getitem__(self, keys: Keys) -> Ints:
        slots = hashed(keys, self._BITS, self._seed)
        return np.where(self._keys.take(slots) == keys, self._values[slots], 0)
