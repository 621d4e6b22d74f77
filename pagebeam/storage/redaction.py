"""The names of inputs, as they may be shown and stored."""

import hashlib
import os
import re
from collections.abc import Iterable
from itertools import pairwise

# A password may hold an unescaped "/", "?" or "#", and is then told from a port by not being a number.
_URL = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]+://)(?:[^/?#]*@|[^/?#:[]*:(?!\d*+(?:[/?#]|$))[^@]*@)?(.*)", re.DOTALL)
_SIGNATURE = re.compile(r"(?:x-amz-|x-goog-|x-oss-)?signature|sig", re.IGNORECASE)
# What S3, Cloud Storage, CloudFront, OSS and Azure put beside a signature. It changes when a URL is signed again.
_SIGNING = re.compile(
    r"x-(?:amz|goog|oss)-.*|signature|expires|policy|key-pair-id|keyname|\w*access(?:key)?id|security-token"
    r"|sig|s[vsrtepi]|s[ir][pt]|spr|sdd|ses|sk(?:oid|tid|[tesv])",
    re.IGNORECASE,
)
_PASSWORD = re.compile(r".*(?:pass(?:w(?:or)?d)?|pwd?)", re.IGNORECASE)
_SECRET = re.compile(r"token|key|secret|auth|sig|cred|session|jwt|hmac|code|ticket|policy", re.IGNORECASE)
_SECRET_FLAG = re.compile("key|secret|token|password|connection_string")
_OPAQUE = re.compile(r"[\w%+=~-]{24,}|eyJ.*")


def is_url(path: str) -> bool:
    return _URL.match(path) is not None


def is_http(path: str) -> bool:
    return path[:8].lower().startswith(("http://", "https://"))


def redact(path: str) -> str:
    """A path or URL without credentials, as valid Unicode.

    A signature goes, so that a URL signed again is the same source. A token may be all that tells two files apart,
    so a digest takes its place.

    >>> redact("https://ida:secret@example.org/a.warc?part=2&X-Amz-Signature=0f&X-Amz-Date=20240101")
    'https://example.org/a.warc?part=2'
    >>> redact("https://example.org/get?token=abc")
    'https://example.org/get?token=redacted-ba7816bf8f01'
    """
    if path.startswith("@") and is_url(path[1:]):  # a remote list
        return "@" + redact(path[1:])
    if not path.isascii():
        path = os.fsencode(path).decode("utf-8", "backslashreplace")
    if not (url := _URL.match(path)):
        return path
    if not is_http(path):  # in the key of an object, ? and # are characters like any other
        return url[1] + url[2]
    place, _, query = url[2].partition("#")[0].partition("?")
    fields = [field.partition("=") for field in query.split("&") if field]
    signed = any(_SIGNATURE.fullmatch(name) for name, _, _ in fields)
    kept = [
        name + equals + _hidden(value, name) if equals else _hidden(name, "")
        for name, equals, value in fields
        if not (signed and _SIGNING.fullmatch(name)) and not _PASSWORD.fullmatch(name)
    ]
    return url[1] + place + ("?" + "&".join(kept) if kept else "")


def scrubbed(message: str, flags: Iterable[str]) -> str:
    """Another library's message, without the credentials that it may quote from URLs or from Beam's `flags`."""
    words = [word for flag in flags for word in (flag.split("=", 1) if flag.startswith("-") else [flag])]
    for name, value in pairwise(words):
        if name.startswith("-") and _SECRET_FLAG.search(name) and value and not value.startswith("--"):
            message = message.replace(value, "***")
    return re.sub(r"\w+://[^\s'\"]+", lambda url: redact(url[0]), message)


def _hidden(value: str, name: str) -> str:
    if value.startswith("redacted-") or not (_SECRET.search(name) or _OPAQUE.fullmatch(value)):
        return value
    return "redacted-" + hashlib.sha256(value.encode()).hexdigest()[:12]
