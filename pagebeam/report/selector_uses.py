"""How often each of the user's selectors matches on a page."""

from typing import NamedTuple

from pagebeam.archives.record import Record
from pagebeam.html.document import Document
from pagebeam.job.markup import markup_of, media_type_of
from pagebeam.media_types import PLAIN_TEXT, XHTML
from pagebeam.page.fallbacks import without_frames
from pagebeam.page.options import Options
from pagebeam.page.selectors import Selectors
from pagebeam.page.urls import Base


class UserSelector(NamedTuple):
    """A selector of the settings. `setting` is `keep`, `drop` or `select`, and `site` is None for every site."""

    setting: str
    css: str
    site: str | None = None

    def __str__(self) -> str:
        return f"the {self.setting} selector {self.css}" + (f" of {self.site}" if self.site else "")


def count_matches(record: Record, options: Options) -> dict[UserSelector, int]:
    """Return the number of matches of each selector that applies to a record. Plain text has none."""
    selectors = Selectors(options)
    if not selectors.need_whole_page:
        return {}
    document = None if media_type_of(record) == PLAIN_TEXT else document_of(record)
    if document and document.tree.body is None:
        document = without_frames(document)
    counts = {
        UserSelector(setting, css, site): len(document.css(css)) if document else 0
        for site, group in selectors.for_host(Base(record.url).host).items()
        for setting, listed in (("keep", group.keep), ("drop", group.drop))
        for css in listed
    }
    for name, values in selectors.fields(document).items():
        counts[UserSelector("select", options.select[name])] = len(values)
    return counts


def document_of(record: Record) -> Document:
    """Return a record's whole tree, with what it holds for readers without scripts."""
    return Document(markup_of(record).text, xhtml=media_type_of(record) == XHTML, scripting=False)
