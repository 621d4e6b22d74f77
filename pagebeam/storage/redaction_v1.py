"""The names that outputs of schema version 1 hold for their inputs, which were redacted by other rules."""

import re

from pagebeam.storage.redaction import OPAQUE, SIGNING_FIELD, digest_of, is_http, redact, split_url

_SIGNATURE = re.compile(r"(?:x-amz-|x-goog-|x-oss-)?signature|sig", re.IGNORECASE)
_PASSWORD = re.compile(r".*(?:pass(?:w(?:or)?d)?|pwd?)", re.IGNORECASE)
_SECRET = re.compile(r"token|key|secret|auth|sig|cred|session|jwt|hmac|code|ticket|policy", re.IGNORECASE)


def version_1_name(path: str) -> str:
    """Return the `source` that version 1 stored for an input. It may hold a secret: compare it, and never show it.

    >>> version_1_name("https://ida:pw@example.org/get?t=abc&pass=1&token=abc")
    'https://example.org/get?t=abc&token=redacted-ba7816bf8f01'
    """
    if not is_http(path):
        return redact(path)
    url = split_url(path)
    fields = [field.partition("=") for field in url.query]
    signed = any(_SIGNATURE.fullmatch(name) for name, _, _ in fields)
    kept = [
        name + equals + _hidden(value, name) if equals else _hidden(name, "")
        for name, equals, value in fields
        if not (signed and SIGNING_FIELD.fullmatch(name)) and not _PASSWORD.fullmatch(name)
    ]
    return url.scheme + url.place + ("?" + "&".join(kept) if kept else "")


def _hidden(value: str, name: str) -> str:
    is_secret = _SECRET.search(name) or OPAQUE.fullmatch(value)
    return digest_of(value) if is_secret and not value.startswith("redacted-") else value
