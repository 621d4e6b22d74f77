"""The names of inputs, as they may be shown and stored."""

import hashlib
import os
import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

# A password may hold an unescaped "/", "?" or "#", and is then told from a port by not being a number.
_URL = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]+://)([^/?#]*@|[^/?#:[]*:(?!\d*+(?:[/?#]|$))[^@]*@)?(.*)", re.DOTALL)
_PATH_PARAMETER = re.compile(r"(?<=;)[^;/=]*=[^;/]*")

# The fields that show a URL to be signed for S3, Cloud Storage, CloudFront, Cloud CDN, OSS or Azure.
_SIGNED_BY = (
    {"x-amz-signature"},
    {"x-goog-signature"},
    {"x-oss-signature"},
    {"sig", "sv"},
    *({"signature", key} for key in ("awsaccesskeyid", "googleaccessid", "ossaccesskeyid", "key-pair-id", "keyname")),
)
# What those services put beside a signature. It changes when a URL is signed again, and never chooses the file.
_SIGNING_FIELD = re.compile(
    r"x-(?:amz|goog|oss)-.*|signature|expires|policy|key-pair-id|keyname|\w*access(?:key)?id|security-token"
    r"|sig|s[vsrtepi]|s[ir][pt]|spr|sdd|ses|sk(?:oid|tid|[tesv])",
    re.IGNORECASE,
)
# The fields that are known to choose a file or its form. Every other value is hidden.
_HARMLESS_FIELD = re.compile(
    r"alt|branch|date|dl|download|export|file(?:_?name)?|format|generation|inline|lang|month|name|page|part|path|raw"
    r"|rev(?:ision)?|segment|type|version(?:_?id)?|year",
    re.IGNORECASE,
)
_HARMLESS_VALUE = re.compile(r"(?:[\w./,+ -]|%2[0CcFf])*")  # no other URL or query lies inside it
_PASSWORD_FIELD = re.compile(r"pass|pw|pin|secret", re.IGNORECASE)
_OPAQUE = re.compile(r"[\w%+=~-]{24,}|eyJ.*")
_DIGEST = re.compile(r"redacted-[0-9a-f]{12}(?:!.*)?")  # in a `source`, a member's name may follow
_PASSWORD_ROUNDS = 20_000
_SECRET_FLAG = re.compile("key|secret|token|password|connection_string")


class UrlParts(NamedTuple):
    """An http(s) URL in parts: `scheme` ends in "://", `place` is the host and path, and `query` its fields."""

    scheme: str
    user: str
    place: str
    query: list[str]


def is_url(path: str) -> bool:
    """Return whether this is a URL of any scheme, and not a local path."""
    return _URL.match(path) is not None


def is_http(path: str) -> bool:
    """Return whether this is an http or https URL."""
    return path[:8].lower().startswith(("http://", "https://"))


def split_url(url: str) -> UrlParts:
    """Return the parts of an http(s) URL, without its password and fragment."""
    found = _URL.match(_as_unicode(url))
    assert found
    place, _, query = found[3].partition("#")[0].partition("?")
    user = (found[2] or "").removesuffix("@").partition(":")[0]
    return UrlParts(found[1], user, place, [field for field in query.split("&") if field])


def redact(path: str) -> str:
    """Return a path or URL without credentials, as valid Unicode. URLs of different files stay different.

    A password and a cloud's signature are dropped, so that a URL that is signed again keeps its name. Any other value
    that is not known to be harmless may be all that tells two files apart, so a digest takes its place.

    >>> redact("https://example.org/a.warc?part=2&X-Amz-Signature=0f&X-Amz-Date=20240101")
    'https://example.org/a.warc?part=2'
    >>> redact("https://example.org/get?t=abc")
    'https://example.org/get?t=redacted-ba7816bf8f01'
    """
    if path.startswith("@") and is_url(path[1:]):  # a remote list
        return "@" + redact(path[1:])
    if not is_http(path):  # in the key of an object, ? and # are characters like any other
        path = _as_unicode(path)
        return found[1] + found[3] if (found := _URL.match(path)) else path
    scheme, user, place, query = split_url(path)
    host = place.partition("/")[0]
    names = {field.partition("=")[0].lower() for field in query}
    if names and any(signs <= names for signs in _SIGNED_BY):
        query = [field for field in query if not _SIGNING_FIELD.fullmatch(field.partition("=")[0])]
    place = _PATH_PARAMETER.sub(lambda parameter: _redact_field(parameter[0], host), place)
    shown_query = "&".join(_redact_field(field, host) for field in query)
    return scheme + (user and _hidden(user) + "@") + place + (shown_query and "?" + shown_query)


def scrubbed(message: str, flags: Iterable[str]) -> str:
    """Return another library's message without the credentials that it may quote from URLs or from Beam's `flags`."""
    words = [word for flag in flags for word in (flag.split("=", 1) if flag.startswith("-") else [flag])]
    for name, value in pairwise(words):
        if name.startswith("-") and _SECRET_FLAG.search(name) and value and not value.startswith("--"):
            message = message.replace(value, "***")
    return re.sub(r"\w+://[^\s'\"]+", lambda url: redact(url[0]), message)


def _digest_of(value: str) -> str:
    """Return what is shown in place of a token."""
    return "redacted-" + hashlib.sha256(value.encode()).hexdigest()[:12]


def _redact_field(field: str, host: str) -> str:
    name, _, value = field.partition("=")
    if _HARMLESS_FIELD.fullmatch(name) and _HARMLESS_VALUE.fullmatch(value) and not _OPAQUE.fullmatch(value):
        return field
    if not value.strip("=") or _OPAQUE.fullmatch(name):  # a bare token, perhaps with the padding of Base64
        return _hidden(field)
    if _PASSWORD_FIELD.search(name) and not _DIGEST.fullmatch(value):
        return f"{name}={_password_digest(value, host)}"
    return f"{name}={_hidden(value)}"


def _hidden(value: str) -> str:
    return value if _DIGEST.fullmatch(value) else _digest_of(value)


@lru_cache(maxsize=1024)
def _password_digest(password: str, host: str) -> str:
    """People choose passwords that can be guessed, so their digest is salted and slow."""
    return _digest_of(hashlib.pbkdf2_hmac("sha256", password.encode(), host.encode(), _PASSWORD_ROUNDS).hex())


def _as_unicode(path: str) -> str:
    return path if path.isascii() else os.fsencode(path).decode("utf-8", "backslashreplace")
