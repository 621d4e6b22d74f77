"""Why a page has no content."""

from pagebeam.archives.record import Record
from pagebeam.job.markup import media_type_of
from pagebeam.media_types import PLAIN_TEXT
from pagebeam.page.scan.attributes import DROP
from pagebeam.page.scan.scan import Scan
from pagebeam.page.values import Page
from pagebeam.report.selector_uses import document_of

# What a page without text may have in its place. The first that matches is the reason.
_IN_PLACE_OF_TEXT = {
    "meta[http-equiv=refresh i][content*=url i]": "It only redirects to another page.",
    "frame": "Its text is in frames, which are pages of their own.",
    "script:not([type*=json i])": "It has no text, so its scripts probably build it. Crawl it with a browser.",
    "iframe, embed, object": "It only embeds another document.",
    "img, svg, video, audio, canvas": "It has images or other media, but no text.",
}


def why_empty(record: Record, page: Page, scan: Scan | None) -> str:
    """Return the likely reason in a sentence or two. `scan` is None if a parser of the user's read the page."""
    if scan is None:
        return "Your parser gave no content."
    if any(block.reason == "drop selector" for block in page.blocks):
        return "A drop selector takes all of its text that is not chrome."
    if record.message and page.blocks:
        return "All of its text is quoted, a signature or a footer."
    if record.message and record.message.attachments:
        return "It has attachments, but no text."
    if record.truncated:
        return "Its body was cut short before any content."
    if page.blocks:
        regions = ", ".join(dict.fromkeys(block.region for block in page.blocks))
        return f"All of its text is chrome ({regions}). If the page shows more in a browser, a script adds that."
    if len(scan.blocks):
        return "All of its text is hidden. A keep selector on the hidden element shows it."
    if scan.elements[0].source_size and scan.elements[0].holds_flags & DROP:
        return "A drop selector takes all of its text."
    if media_type_of(record) != PLAIN_TEXT:
        document = document_of(record)
        for css, reason in _IN_PLACE_OF_TEXT.items():
            if document.css(css):
                return reason
    return "It has no text that a reader can see."
