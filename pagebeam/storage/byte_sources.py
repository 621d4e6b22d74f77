"""Bytes by position: the one view that every reader has of a file, a member of one, or a decompressed stream."""

import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import IO, Self

from pagebeam.limits import MAX_BYTES
from pagebeam.storage.errors import DamageError

CHUNK = 1 << 20
LOOKAHEAD = 1 << 14  # no pattern that is searched for matches more than this
_HISTORY = MAX_BYTES + 4 * CHUNK


class Source:
    """Bytes that are read by position. `size` is None for a stream, which can be read again only from `earliest` on.

    A source that is a whole file keeps in `last_read` where its last read began, as a measure of progress.
    `may_be_incomplete` marks a download whose server gave no length, so that a dropped connection looks like its end.
    """

    size: int | None = None
    last_read = 0
    may_be_incomplete = False

    @property
    def damage(self) -> DamageError | None:
        """What ends the bytes before their proper end, once a read has come that far."""
        return None

    @property
    def extent(self) -> int:
        """The size or, of a stream, as much of it as is known."""
        return self.size or 0

    @property
    def earliest(self) -> int:
        return 0

    def read(self, at: int, count: int) -> bytes:
        """Return `count` bytes from position `at`. There are fewer only at the end."""
        raise NotImplementedError

    def release(self, before: int) -> None:
        """Promise not to read before this position again."""

    def close(self) -> None:
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def chunks(self, at: int = 0) -> Iterator[bytes]:
        """Yield all bytes from `at` on, and release them."""
        while chunk := self.read(at, CHUNK):
            yield chunk
            at += len(chunk)
            self.release(at)

    def search(self, pattern: re.Pattern[bytes], at: int) -> tuple[int, bool]:
        """Return the position of the next match, or of the end, and whether there is a match."""
        at, step = max(at, self.earliest), LOOKAHEAD
        while True:
            data = self.read(at, step + LOOKAHEAD)
            last = len(data) < step + LOOKAHEAD
            if (match := pattern.search(data)) and (last or match.start() < step):
                return at + match.start(), True
            if last:
                return at + len(data), False
            at, step = at + step, min(2 * step, CHUNK)


class Seekable(Source):
    """An open file, as far as it reached when it was handed over."""

    size: int

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.size = file.seek(0, 2)

    def read(self, at: int, count: int) -> bytes:
        if not 0 <= at < self.size:
            return b""
        self.last_read = self._file.seek(at)
        return self._file.read(min(count, self.size - at))

    def close(self) -> None:
        self._file.close()


def saved(chunks: Iterable[bytes]) -> Seekable:
    """Write bytes that come only once to a temporary file, and return it. Closing it removes it."""
    import tempfile

    file = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        file.writelines(chunks)
    except BaseException:
        file.close()
        raise
    return Seekable(file)


class SourceFile(io.RawIOBase):
    """A source with a size, as the file object that other libraries read."""

    def __init__(self, source: Source) -> None:
        self._source, self._at = source, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = max(0, offset + (0, self._at, self._source.size or 0)[whence])
        return self._at

    def read(self, size: int = -1) -> bytes:
        data = self._source.read(self._at, self._source.extent if size < 0 else size)
        self._at += len(data)
        return data


class Slice(Source):
    """A stretch of another source."""

    def __init__(self, whole: Source, start: int, length: int) -> None:
        self._whole, self._start, self._length = whole, start, length
        self.size = None if whole.size is None else max(0, min(length, whole.size - start))
        self._cut = False

    @property
    def damage(self) -> DamageError | None:
        return (
            self._whole.damage or DamageError("the archive ends inside this member", "cut_short") if self._cut else None
        )

    @property
    def extent(self) -> int:
        return self._length

    @property
    def earliest(self) -> int:
        return max(0, self._whole.earliest - self._start)

    def read(self, at: int, count: int) -> bytes:
        if (count := min(count, self._length - at)) <= 0:
            return b""
        data = self._whole.read(self._start + at, count)
        self._cut |= len(data) < count
        return data

    def release(self, before: int) -> None:
        self._whole.release(self._start + before)


class ReturnsAsNewlines(Slice):
    """Text whose lines end in CR, as if they ended in LF."""

    def __init__(self, whole: Source) -> None:
        super().__init__(whole, 0, 1 << 62)

    @property
    def damage(self) -> DamageError | None:
        return self._whole.damage

    @property
    def extent(self) -> int:
        return self._whole.extent

    def read(self, at: int, count: int) -> bytes:
        return super().read(at, count).replace(b"\r", b"\n")


class Stream(Source):
    """Chunks that come once, in order. It keeps what is not released, up to a little more than the largest record.

    Damage ends a stream as its end would, and is then in `damage`: so all that came before it can be read.
    """

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._held: deque[bytes] = deque()
        self._start = self.reached = 0
        self._damage: DamageError | None = None

    @property
    def damage(self) -> DamageError | None:
        return self._damage

    @property
    def extent(self) -> int:
        return self.reached

    @property
    def earliest(self) -> int:
        return self._start

    def read(self, at: int, count: int) -> bytes:
        if at < self._start:
            raise DamageError("cannot go back that far in a compressed stream")
        stop = at + count
        if self.reached < stop:
            self._fill(at, stop)
        if self._held and (within := at - self.reached + len(self._held[-1])) >= 0:
            return self._held[-1][within : within + count]
        parts, end = [], self.reached
        for chunk in reversed(self._held):
            if end <= at:
                break
            end -= len(chunk)
            if end < stop:
                parts.append(memoryview(chunk)[max(0, at - end) : stop - end])
        return b"".join(reversed(parts))

    def release(self, before: int) -> None:
        while self._held and self._start + len(self._held[0]) <= before:
            self._start += len(self._held.popleft())

    def _fill(self, at: int, stop: int) -> None:
        try:
            for chunk in self._chunks:
                self.reached += len(chunk)
                if self._held and len(self._held[-1]) + len(chunk) < LOOKAHEAD:  # few chunks keep `read` quick
                    chunk = self._held.pop() + chunk
                self._held.append(chunk)
                if self.reached - self._start > _HISTORY:
                    self.release(min(at, self.reached - _HISTORY))
                if self.reached >= stop:
                    break
        except DamageError as damage:
            self._damage = damage
