"""GET requests that are tried again when the server or the network fails.

urllib3's own retries end when the headers have come, and give all statuses one budget. Here one loop also covers a
body that breaks off, and each kind of trouble has its own patience.
"""

import errno
import random
from collections import Counter
from collections.abc import Callable
from http import HTTPStatus
from time import sleep
from typing import NamedTuple, TypeVar

import requests
import urllib3

from pagebeam import __version__
from pagebeam.storage.redaction import split_url

T = TypeVar("T")


class Patience(NamedTuple):
    """How often one kind of trouble is tried: at a host that has not yet answered well, and at one that has."""

    new_host: int
    known_host: int


BUSY = Patience(40, 300)  # Common Crawl answers most requests with 503 when it is busy, and asks to keep trying
FORBIDDEN = Patience(3, 24)  # its rate limiter answers 403, but at a new host a wrong credential is likelier
UNREACHABLE = Patience(4, 24)  # at a new host, a wrong name or port is likelier than a restart
BROKEN = Patience(9, 24)
_PATIENCE_BY_STATUS = {403: FORBIDDEN, 429: BUSY, 503: BUSY, **dict.fromkeys((408, 500, 502, 504), BROKEN)}
_ERRNO_BY_STATUS = {401: errno.EACCES, 403: errno.EACCES, 404: errno.ENOENT, 410: errno.ENOENT}

_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 2.0  # seconds
_LONGEST_RETRY_AFTER, _LONGEST_WAIT = 120, 900
_CONNECT_AND_READ_TIMEOUTS = (15, 60)
_known_hosts: set[str] = set()


class TryAgainError(Exception):
    """A request failed in a way that may pass. The server may have asked for a `wait` of some seconds."""

    def __init__(self, why: str, patience: Patience = BROKEN, wait: float = 0, code: int = errno.EIO) -> None:
        super().__init__(why)
        self.patience, self.wait, self.code = patience, wait, code


def get(session: requests.Session, url: str, byte_range: str | None) -> requests.Response:
    """Make one request, and return its answer with the body unread. Call it inside `patiently`."""
    headers = {"Accept-Encoding": "identity", "User-Agent": f"pagebeam/{__version__}"}
    if byte_range:
        headers["Range"] = f"bytes={byte_range}"
    response = session.get(url, headers=headers, stream=True, timeout=_CONNECT_AND_READ_TIMEOUTS)
    status = response.status_code
    if status in (HTTPStatus.OK, HTTPStatus.PARTIAL_CONTENT, HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE):
        _known_hosts.add(_host_of(url))
        return response
    response.close()
    why, code = f"the server answered with status {status}", _ERRNO_BY_STATUS.get(status, errno.EIO)
    if status not in _PATIENCE_BY_STATUS:
        raise OSError(code, why)
    after = response.headers.get("Retry-After", "")
    wait = min(int(after), _LONGEST_RETRY_AFTER) if after.isdecimal() else 0
    raise TryAgainError(why, _PATIENCE_BY_STATUS[status], wait, code)


def patiently(url: str, attempt: Callable[[], T]) -> T:
    """Return the result of the first attempt that succeeds, or raise an OSError that says why none did."""
    tries: Counter[Patience] = Counter()
    pause, waited = _FIRST_PAUSE, 0.0
    while True:
        try:
            return attempt()
        except TryAgainError as error:
            trouble = error
        except (requests.RequestException, urllib3.exceptions.HTTPError, ValueError) as error:
            trouble = _trouble_of(error)
        patience = trouble.patience
        tries[patience] += 1
        allowed = patience.known_host if _host_of(url) in _known_hosts else patience.new_host
        if tries[patience] >= allowed or waited > _LONGEST_WAIT:
            raise OSError(trouble.code, f"{trouble} ({tries.total()} tries)")
        sleep(wait := max(trouble.wait, pause * random.uniform(0.5, 1.5)))
        pause, waited = min(2 * pause, _LONGEST_PAUSE), waited + wait


def _trouble_of(error: Exception) -> TryAgainError:
    """Put a library's error in words of our own, because its words quote the URL. Raise one that will not pass."""
    if isinstance(error, requests.exceptions.SSLError):
        raise OSError(errno.EIO, "the server's certificate is not trusted, or it does not speak TLS") from None
    if isinstance(error, ValueError | requests.TooManyRedirects):
        raise OSError(errno.EINVAL, "the URL is not valid, or its redirects lead nowhere") from None
    cause = getattr(error.args[0], "reason", None) if error.args else None
    if isinstance(cause, urllib3.exceptions.ConnectTimeoutError):
        return TryAgainError("the server cannot be reached", UNREACHABLE)
    return TryAgainError("the connection broke")


def _host_of(url: str) -> str:
    return split_url(url).place.partition("/")[0]
