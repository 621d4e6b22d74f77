"""What the rows of a page are made from."""

from typing import NamedTuple

from pagebeam.archives.record import Record
from pagebeam.page.values import Page


class Parsed(NamedTuple):
    """A record and the page that was read from it."""

    record: Record
    page: Page
