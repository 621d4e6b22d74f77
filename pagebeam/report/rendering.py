"""Filling a template. Every value is escaped, and only web addresses become links."""

import re
import shlex
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

import pagebeam
from pagebeam.storage.redaction import is_http

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_DATE = re.compile(r"(?<!\d)(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}(?:[T ]\d\d:\d\d(?::\d\d)?)?)(?!\d)", re.ASCII)


def render(template: str, **values: Any) -> str:
    """Return one HTML document that needs no other file."""
    environment = Environment(
        loader=PackageLoader("pagebeam.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number="{:,}".format, percent=_percent, prose=_prose, decimals=_decimals)
    environment.filters.update(shell_word=shlex.quote)
    environment.tests["web_address"] = lambda url: isinstance(url, str) and is_http(url)
    return environment.get_template(template).render(values, version=pagebeam.__version__)


def _percent(part: float, whole: float) -> str:
    """Return a share that is rounded neither to nothing nor to all.

    >>> _percent(1, 3), _percent(1, 1000), _percent(999, 1000), _percent(0, 0)
    ('33%', '<1%', '>99%', '0%')
    """
    share = part / (whole or 1)
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _prose(text: object) -> Markup:
    """Return escaped text whose dates keep their order. After Arabic letters, a browser shows 2024-03-04 as 04-03-2024.

    >>> print(_prose("\\u0641\\u064a 2024-03-04 <")[3:])
    <bdi dir="ltr">2024-03-04</bdi> &lt;
    """
    pieces = _DATE.split(str(text)) if _RIGHT_TO_LEFT.search(str(text)) else [str(text)]
    isolated = Markup('<bdi dir="ltr">{}</bdi>')
    return Markup().join(isolated.format(piece) if place % 2 else piece for place, piece in enumerate(pieces))


def _decimals(number: float, other: float | None = None) -> str:
    """Return a number with two decimals, or with three where it takes them to tell it from the other.

    >>> _decimals(0.291, 0.5), _decimals(0.291, 0.294)
    ('0.29', '0.291')
    """
    looks_equal = other is not None and number != other and f"{number:.2f}" == f"{other:.2f}"
    return f"{number:.{3 if looks_equal else 2}f}"
