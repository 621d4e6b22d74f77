"""Filling a template. Every value is escaped, and only web addresses become links."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

import pagebeam
from pagebeam.storage.redaction import is_http


def render(template: str, **values: Any) -> str:
    """Return one HTML document that needs no other file."""
    environment = Environment(
        loader=PackageLoader("pagebeam.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number="{:,}".format, percent=_percent)
    environment.tests["web_address"] = lambda url: isinstance(url, str) and is_http(url)
    return environment.get_template(template).render(values, version=pagebeam.__version__)


def _percent(part: float, whole: float) -> str:
    """Return a share that is rounded neither to nothing nor to all.

    >>> _percent(1, 3), _percent(1, 1000), _percent(999, 1000), _percent(0, 0)
    ('33%', '<1%', '>99%', '0%')
    """
    share = part / (whole or 1)
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
