"""A remote file as a source: few requests for reading through it, small ones for looking into it."""

import errno
from collections import deque
from collections.abc import Callable

from pagebeam.storage.byte_sources import CHUNK, Source

FIRST_BLOCK = CHUNK // 4
_LARGEST_BLOCK = 16 * CHUNK
_GROWTH = 4
_BLOCKS_HELD = 3


def changed_error() -> OSError:
    """Return the error for a remote file that is no longer the one that was opened."""
    return OSError(errno.EIO, "the file changed while it was read")


class Blocks(Source):
    """A file of `size` bytes, which start with `first`. Its blocks grow while the reading goes forward.

    `fetch(at, count)` returns those bytes, or the first of them.
    """

    size: int

    def __init__(
        self, size: int, first: bytes, fetch: Callable[[int, int], bytes], close: Callable[[], None] = lambda: None
    ) -> None:
        self.size, self._fetch, self._close = size, fetch, close
        self._held = deque([(0, first)], maxlen=_BLOCKS_HELD)
        self._step, self._next = FIRST_BLOCK, len(first)

    def read(self, at: int, count: int) -> bytes:
        parts, stop = [], min(at + count, self.size)
        self.last_read = min(at, self.size)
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
        goes_forward = 0 <= at - self._next <= self._step
        start = self._next if goes_forward else at
        self._step = min(_GROWTH * self._step, _LARGEST_BLOCK) if goes_forward and start else FIRST_BLOCK
        block = self._fetch(start, min(self._step, self.size - start))
        if not block:
            raise changed_error()
        self._next = start + len(block)
        self._held.appendleft((start, block))

    def close(self) -> None:
        self._held.clear()
        self._close()
