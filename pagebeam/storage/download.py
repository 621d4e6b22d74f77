"""Files at http and https URLs. Reading through one takes a single request, which is taken up again where it broke."""

import re
from functools import partial
from http import HTTPStatus

import requests

from pagebeam.storage.byte_sources import CHUNK, Source, saved
from pagebeam.storage.http_requests import TryAgainError, get, patiently
from pagebeam.storage.read_ahead import Blocks, changed_error

_CONTENT_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")


def stat(url: str) -> tuple[int | None, str | None]:
    """Return the size and version of a file. It asks by GET, because a signed URL is not signed for HEAD."""
    with requests.Session() as session, patiently(url, lambda: get(session, url, "0-0")) as response:
        return _size(response), _version(response)


def open_source(url: str) -> Source:
    """Open a file to read by position."""
    download = _Download(url)
    try:
        return patiently(url, download.open)
    except BaseException:
        download.close()
        raise


class _Download:
    """The bytes of one URL. An answer stays open for as long as the reader asks for the bytes that come next in it."""

    def __init__(self, url: str) -> None:
        self._url, self._session = url, requests.Session()
        self._answer: requests.Response | None = None
        self._at = 0  # where the bytes that were last received end
        self._identity: tuple[int | None, str | None] = (None, None)
        self._copy: Source | None = None  # the whole file on disk, from a server that knows no ranges

    def open(self) -> Source:
        """Make the first request, and return the file as a source."""
        answer = get(self._session, self._url, "0-")
        size, _ = self._identity = _size(answer), _version(answer)
        if size is not None:
            self._answer = answer
            return Blocks(size, b"", self._fetch, self.close)
        if answer.status_code != HTTPStatus.OK:
            answer.close()
            answer = get(self._session, self._url, None)
        with self._session:
            copy = _saved(answer)
        copy.may_be_incomplete = _size(answer) is None and not answer.raw.chunked
        return copy

    def close(self) -> None:
        """Give up the connections, and any copy on disk."""
        self._drop_answer()
        self._session.close()
        if self._copy:
            self._copy.close()

    def _fetch(self, at: int, count: int) -> bytes:
        """Return `count` bytes. Each piece that arrives renews the patience, so only a standstill ends a download."""
        pieces, stop = [], at + count
        while at < stop:
            pieces.append(patiently(self._url, partial(self._piece, at, stop)))
            at += len(pieces[-1])
        return b"".join(pieces)

    def _piece(self, at: int, stop: int) -> bytes:
        """Return at least one byte from `at` on."""
        data = b""
        if self._answer is not None and at == self._at:
            data = self._receive(stop)
        if not data and not self._copy:
            # A jump may be only a look at one place, which does not need all the rest of the file.
            self._ask(at, f"{at}-" if at == self._at else f"{at}-{stop - 1}")
            data = b"" if self._copy else self._receive(stop)
        if self._copy:
            data = self._copy.read(at, stop - at)
        if not data:
            raise TryAgainError("the connection broke")
        return data

    def _ask(self, at: int, byte_range: str) -> None:
        self._drop_answer()
        answer = get(self._session, self._url, byte_range)
        stated = _CONTENT_RANGE.match(answer.headers.get("Content-Range", ""))
        if (_size(answer), _version(answer)) != self._identity:
            answer.close()
            raise changed_error()
        if answer.status_code == HTTPStatus.OK:
            self._copy = _saved(answer)
        elif stated and int(stated[1]) == at:
            self._answer, self._at = answer, at
        else:
            answer.close()
            raise TryAgainError("the server sent other bytes than those asked for")

    def _receive(self, stop: int) -> bytes:
        """Return the next bytes of the open answer. One that has ended or broken is dropped."""
        assert self._answer is not None
        answer, self._answer = self._answer, None
        data: bytes = answer.raw.read(min(stop - self._at, CHUNK), decode_content=False)  # an error closes it
        if data:
            self._answer = answer
        self._at += len(data)
        return data

    def _drop_answer(self) -> None:
        if self._answer is not None:
            self._answer.close()
            self._answer = None


def _saved(response: requests.Response) -> Source:
    with response:
        return saved(response.raw.stream(CHUNK, decode_content=False))


def _size(response: requests.Response) -> int | None:
    if response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
        return 0
    if response.status_code == HTTPStatus.PARTIAL_CONTENT:
        stated = _CONTENT_RANGE.match(response.headers.get("Content-Range", ""))
        return int(stated[2]) if stated else None
    length = response.headers.get("Content-Length", "")
    return int(length) if length.isdecimal() else None


def _version(response: requests.Response) -> str | None:
    return response.headers.get("ETag") or response.headers.get("Last-Modified")
