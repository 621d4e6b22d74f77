"""Files at http and https URLs, read by range requests that are tried again when the server or the network fails."""

import errno
import random
import re
import tempfile
from collections.abc import Callable
from http import HTTPStatus
from time import sleep
from typing import TypeVar

import requests
import urllib3

from pagebeam import __version__
from pagebeam.storage.byte_sources import CHUNK, Seekable, Source
from pagebeam.storage.read_ahead import Blocks

T = TypeVar("T")

PAUSES = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 30.0)  # seconds before each new try
_REFUSED_TRIES = 4  # a wrong host or port is far likelier than a restart, and should be told soon
_LONGEST_PAUSE = 120
_TIMEOUT = (15, 60)
_PASSING = {408, 429, 500, 502, 503, 504}
_CONTENT_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")


class _TryAgainError(Exception):
    def __init__(self, why: str, wait: float = 0) -> None:
        super().__init__(why)
        self.wait = wait


def stat(url: str) -> tuple[int | None, str | None]:
    """The size and version. It asks by GET, because a signed URL is not signed for HEAD."""
    with requests.Session() as session:
        return _get(session, url, 0, 1, lambda response: (_size(response), _version(response)))


def open_source(url: str) -> Source:
    session = requests.Session()

    def opened(response: requests.Response) -> Source:
        size, version = _size(response), _version(response)
        if response.status_code != HTTPStatus.PARTIAL_CONTENT or size is None:
            with session:
                return _saved(response) if response.status_code == HTTPStatus.OK else _whole(session, url, size)
        response.raw.read()  # so that the connection is used again

        def fetch(at: int, count: int) -> bytes:
            return _get(session, url, at, count, lambda later: _range(later, at, count, size, version))

        return Blocks(size, fetch, session.close)

    return _get(session, url, 0, 1, opened)


def _whole(session: requests.Session, url: str, size: int | None) -> Source:
    return Blocks(0, lambda *_: b"", session.close) if size == 0 else _get(session, url, 0, None, _saved)


def _saved(response: requests.Response) -> Source:
    """A server that knows no ranges sends the whole file, which waits on disk."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    for chunk in response.raw.stream(CHUNK, decode_content=False):
        file.write(chunk)
    return Seekable(file)


def _range(response: requests.Response, at: int, count: int, size: int, version: str | None) -> bytes:
    stated = _CONTENT_RANGE.match(response.headers.get("Content-Range", ""))
    if _size(response) != size or _version(response) != version:
        raise OSError(errno.EIO, "the file changed while it was read")
    if not stated or int(stated[1]) != at:
        raise _TryAgainError("the server sent other bytes than those asked for")
    data: bytes = response.raw.read(count, decode_content=False)
    if not data or len(data) < int(response.headers.get("Content-Length", "").strip() or count):
        raise _TryAgainError("the connection broke")
    return data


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


def _get(session: requests.Session, url: str, at: int, count: int | None, use: Callable[[requests.Response], T]) -> T:
    """What `use` makes of the answer. The errors are worded here, because those of requests quote the URL."""
    headers = {"Accept-Encoding": "identity", "User-Agent": f"pagebeam/{__version__}"}
    if count:
        headers["Range"] = f"bytes={at}-{at + count - 1}"
    for tries, pause in enumerate((*PAUSES, None), 1):
        wait = 0.0
        try:
            with session.get(url, headers=headers, stream=True, timeout=_TIMEOUT) as response:
                _check(response)
                return use(response)
        except _TryAgainError as error:
            why, wait = str(error), error.wait
        except requests.exceptions.SSLError:
            raise OSError(errno.EIO, "the server's certificate is not trusted, or it does not speak TLS") from None
        except (ValueError, requests.TooManyRedirects):
            raise OSError(errno.EINVAL, "the URL is not valid, or its redirects lead nowhere") from None
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            cause = getattr(error.args[0], "reason", None) if error.args else None
            unreached = isinstance(cause, urllib3.exceptions.ConnectTimeoutError)
            why = "the server cannot be reached" if unreached else "the connection broke"
            if unreached and not at and tries >= _REFUSED_TRIES:
                break
        if pause is not None:
            sleep(max(wait, pause * random.uniform(0.5, 1.5)))
    raise OSError(errno.EIO, f"{why} ({tries} tries)")


def _check(response: requests.Response) -> None:
    status = response.status_code
    answer = f"the server answered with status {status}"
    if status in _PASSING:
        after = response.headers.get("Retry-After", "")
        raise _TryAgainError(answer, min(int(after), _LONGEST_PAUSE) if after.isdecimal() else 0)
    if status not in (200, 206, 416):
        raise OSError(
            {401: errno.EACCES, 403: errno.EACCES, 404: errno.ENOENT, 410: errno.ENOENT}.get(status, errno.EIO), answer
        )
