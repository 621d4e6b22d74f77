"""A remote file as a source: few requests for reading through it, small ones for looking into it."""

from collections import deque
from collections.abc import Callable

from pagebeam.storage.byte_sources import CHUNK, Source

_SMALLEST, _LARGEST = CHUNK // 4, 8 * CHUNK


class Blocks(Source):
    """`fetch(at, count)` gives those bytes, or the first of them. The blocks grow while the reading goes forward."""

    size: int

    def __init__(self, size: int, fetch: Callable[[int, int], bytes], close: Callable[[], None]) -> None:
        self.size, self._fetch, self._close = size, fetch, close
        self._held: deque[tuple[int, bytes]] = deque(maxlen=4)
        self._step, self._next = _SMALLEST, 0

    def read(self, at: int, count: int) -> bytes:
        parts, stop = [], min(at + count, self.size)
        while 0 <= at < stop:
            for start, block in self._held:
                if start <= at < start + len(block):
                    parts.append(block[at - start : stop - start])
                    at += len(parts[-1])
                    break
            else:
                self._load(at)
        return b"".join(parts)

    def _load(self, at: int) -> None:
        ahead = 0 <= at - self._next <= self._step
        start = self._next if ahead else at
        self._step = min(2 * self._step, _LARGEST) if ahead and self._held else _SMALLEST
        count = min(at - start + self._step, self.size - start)
        block = self._fetch(start, count)
        if not block:
            raise OSError("the file became shorter while it was read")
        self._next = start + len(block)
        self._held.appendleft((start, block))

    def close(self) -> None:
        self._close()
