"""The choice among what a page states and what it shows."""

from collections.abc import Sequence
from typing import Any

from pagebeam.page.chrome.rules import Rules
from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.ranges import Mask
from pagebeam.page.metadata.stated import Stated
from pagebeam.page.urls import Base


def choose_metadata(
    layout: Layout, rules: Rules, content: Mask, stated: Sequence[Stated], bases: Sequence[Base]
) -> list[dict[str, Any]]:
    """The fields of `Metadata` for each page, but for its language."""
    return [{"title": next(iter(page.titles), None), "description": page.description} for page in stated]
