"""Validators of settings. Each takes a value as a flag, TOML or Python gives it."""

import json
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from pagebeam.job.settings.plugins import plugin_name


def _as_json(value: Any) -> Any:
    return json.loads(json.dumps(value))


@dataclass(frozen=True)
class Validator:
    """`check` gives the value in its one form or raises `ValueError`; `state` gives it as `summary.json` shows it.

    `flag` is the argparse action of the setting's flag, or None when it has none.
    """

    check: Callable[[Any], Any]
    flag: str | None = "store"
    state: Callable[[Any], Any] = _as_json


def listed(names: Iterable[str]) -> str:
    """Return names for a line of help."""
    return ", ".join(f"`{name}`" for name in names)


def one_of(choices: Sequence[str]) -> Validator:
    """Return the validator of one word out of a few."""

    def check(value: Any) -> str:
        if (word := _text(value).lower()) not in choices:
            raise ValueError(f"{value!r} is not one of {', '.join(choices)}")
        return word

    return Validator(check)


def some_of(choices: Sequence[str]) -> Validator:
    """Any words out of a few."""
    return _words(one_of(choices).check)


def _text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise ValueError(f"needs text, not {value!r}")
    return value


def _path(value: Any) -> str:
    return os.path.expanduser(_text(os.fspath(value) if isinstance(value, os.PathLike) else value))


def _file(value: Any) -> str:
    if not os.path.isfile(path := _path(value)):
        raise ValueError(f"no such file: {path!r}")
    return os.path.abspath(path)


def _file_digest(path: str | None) -> str | None:
    """A file shapes the rows by its bytes, and not by where it lies."""
    return path and f"sha256:{sha256(Path(path).read_bytes()).hexdigest()}"


def _each(check: Callable[[Any], str]) -> Callable[[Any], tuple[str, ...]]:
    def check_each(value: Any) -> tuple[str, ...]:
        is_many = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
        return tuple(map(check, value if is_many else [value]))

    return check_each


def _words(check: Callable[[str], str]) -> Validator:
    """Return the validator of a set of words: a list, or text with commas."""
    return Validator(
        lambda value: tuple(sorted(set(map(check, " ".join(_each(_text)(value)).replace(",", " ").split())))), "append"
    )


def _number(convert: type, wanted: str, fits: Callable[[float], bool]) -> Validator:
    def check(value: Any) -> Any:
        try:
            number = convert(str(value))
        except ValueError:
            number = math.nan
        if not (number < math.inf and fits(number)):
            raise ValueError(f"needs {wanted}, not {value!r}")
        return number

    return Validator(check)


def _switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"needs true or false, not {value!r}")
    return value


def _pattern(value: Any) -> str:
    try:
        return re.compile(_text(value)).pattern
    except re.error as error:
        raise ValueError(f"{value!r} is not a regular expression: {error}") from None


def _host(value: str) -> str:
    name = value.removeprefix("*").strip(".")
    if not re.fullmatch(r"[^\s/:*?#@]+|\[[\da-fA-F:.]+\]", name):
        raise ValueError(f"{value!r} is not a host name such as example.org")
    from pagebeam.page.urls import Base

    return Base(f"http://{name}/").host or name


def _language(value: str) -> str:
    if not re.fullmatch("[a-zA-Z]{2,3}", value):
        raise ValueError(f"{value!r} is not an ISO 639 code such as en")
    return value.lower()


def _selectors(value: Any) -> dict[str, str]:
    if isinstance(value, Mapping):
        return {_text(name): _text(css) for name, css in value.items()}
    selectors = {}
    for pair in _each(_text)(value):
        if not (found := re.fullmatch(r"\s*([^=\[\s]+)\s*=(.+)", pair, re.DOTALL)):
            raise ValueError(f"{pair!r} is not NAME=CSS")
        if found[1] in selectors:
            raise ValueError(f"the name {found[1]!r} is given twice")
        selectors[found[1]] = found[2].strip()
    return selectors


def _sites(value: Any) -> dict[str, dict[str, tuple[str, ...]]]:
    if not isinstance(value, Mapping) or not all(isinstance(site, Mapping) for site in value.values()):
        raise ValueError('needs a table for each host, such as [sites."example.org"]')
    for host, site in value.items():
        for key in site.keys() - {"keep", "drop"}:
            raise ValueError(f'unknown setting {key!r} for {host!r}; write [sites."example.org"] with keep and drop')
    return {_host(host): {key: _each(_text)(css) for key, css in site.items()} for host, site in value.items()}


def _import_path(value: Any) -> Any:
    if isinstance(value, str | int | float | list | dict) and not re.fullmatch(r"[\w.]+[:.][\w.]+", str(value)):
        raise ValueError(f"{value!r} is not an import path such as my_module:MyParser")
    return value


def _redacted(value: Any) -> Any:
    from pagebeam.storage.files import redact

    return [redact(path) for path in value] if isinstance(value, tuple) else value and redact(value)


def flag_names(flags: Iterable[str]) -> list[str]:
    """Return Beam's options without their values, which can be credentials."""
    return [found[0] for flag in flags if (found := re.match(r"--?[A-Za-z][\w-]*(?==|$)", flag))]


TEXT = Validator(_text)
TEXTS = Validator(_each(_text), "append")
PATH = Validator(_path, state=_redacted)
FILE = Validator(_file, state=_file_digest)
PATHS = Validator(_each(_path), None, _redacted)
SWITCH = Validator(_switch, "store_true")
COUNT = _number(int, "a whole number above 0", lambda number: number > 0)
WHOLE = _number(int, "a whole number of 0 or more", lambda number: number >= 0)
AMOUNT = _number(float, "a number above 0", lambda number: number > 0)
ALLOWANCE = _number(float, "a number of 0 or more", lambda number: number >= 0)
SHARE = _number(float, "a number between 0 and 1", lambda number: 0 < number < 1)
PATTERNS = Validator(_each(_pattern), "append")
HOSTS = _words(_host)
LANGUAGES = _words(_language)
SELECTORS = Validator(_selectors, "append")
SITES = Validator(_sites, None)
IMPORT = Validator(_import_path, state=plugin_name)
BEAM_FLAGS = Validator(_each(_text), None, flag_names)
