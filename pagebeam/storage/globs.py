"""Which objects an input stands for. Listings and streams both ask here, so they agree."""

import re
from functools import lru_cache

from pagebeam.storage import maildir
from pagebeam.storage.errors import InputError
from pagebeam.storage.redaction import redact

WILDCARD = re.compile(r"[*?[]")
_TOKEN = re.compile(r"\*\*/?|\[!?[^]/]+]|.", re.DOTALL)
_REGEX_BY_TOKEN = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def fixed_prefix(given: str) -> str:
    """Return the text that every match of an input starts with.

    >>> fixed_prefix("gs://crawls/2024-*/a.warc")
    'gs://crawls/2024-'
    """
    return WILDCARD.split(given, maxsplit=1)[0]


def matches(given: str, path: str) -> bool:
    """Return whether an input stands for the file at `path`: as its name, a glob, or a folder that holds it.

    >>> matches("gs://in/**/*.gz", "gs://in/a.gz"), matches("gs://in/crawl-*", "gs://in/crawl-1/a.gz")
    (True, True)
    >>> matches("gs://in/crawl", "gs://in/crawl-1/a.gz")
    False
    """
    if path.endswith("/"):  # some tools make an empty object for each folder
        return False
    return path == given or (_pattern_of(given).match(path) is not None and not maildir.is_undelivered(path))


@lru_cache(maxsize=256)
def _pattern_of(given: str) -> re.Pattern[str]:
    name = given.rstrip("/")
    as_glob = "".join(map(_translate, _TOKEN.findall(name)))
    try:
        return re.compile(rf"(?:{as_glob}|{re.escape(name)})(?:/|\Z)", re.DOTALL)
    except re.error as error:
        raise InputError(f"{redact(given)!r} is not a glob: {error.msg}") from None


def _translate(token: str) -> str:
    if len(token) > 2 and token[0] == "[":
        members = "-".join(map(re.escape, token[1:-1].removeprefix("!").split("-")))
        return f"[^/{members}]" if token[1] == "!" else f"[{members}]"
    return _REGEX_BY_TOKEN.get(token) or re.escape(token)
