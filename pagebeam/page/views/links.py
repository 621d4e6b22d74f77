"""A page's links, each with its verdict and its region."""

from typing import NamedTuple

import numpy as np

from pagebeam.page.chrome.textless import is_among_content
from pagebeam.page.chrome.zones import CONTENT, REGIONS
from pagebeam.page.columns import END, Choices, Columns, Texts, WordLists, run_of
from pagebeam.page.kernels.registry import kernel
from pagebeam.page.kernels.rows import Buffer, Ints, Rows, buffer
from pagebeam.page.scan.attributes import HREF, REL, value_of
from pagebeam.page.scan.scan import Scan
from pagebeam.page.scan.tables import Attribute, Block, Element, Token
from pagebeam.page.scan.text import append_decoded
from pagebeam.page.scan.traits import LINK
from pagebeam.page.urls import Base
from pagebeam.page.values import Link
from pagebeam.page.views.labels import append_line, append_stand_in, block_at


class Links(NamedTuple):
    """A page's links as rows; and each one's element, absolute URL (or "") and region."""

    rows: Columns[Link]
    elements: Ints
    urls: list[str]
    regions: Ints


def read_links(scan: Scan, base: Base, rules_apply: bool) -> Links:
    """Return the links of a judged page."""
    links = (scan.elements.array["traits"] & LINK).nonzero()[0]
    regions = np.empty(len(links), np.int64)
    room = len(scan.markup) + len(links)
    hrefs, labels, rels = buffer(room), buffer(room + len(scan.text)), buffer(room)
    tables = scan.elements, scan.tokens, scan.attributes, scan.blocks
    sizes = _write_links(scan.markup, scan.text, *tables, links, rules_apply, hrefs, labels, rels, regions)
    written = hrefs[: sizes[0]].tobytes()
    urls, hosts = base.resolve_all(written.decode().split(END)[:-1])
    columns = (
        Texts(written, may_be_empty=True),
        Texts(run_of(urls)),
        Texts(run_of(hosts)),
        Texts(labels[: sizes[1]].tobytes()),
        WordLists(rels[: sizes[2]].tobytes()),
        regions == CONTENT,
        Choices(regions, REGIONS),
    )
    return Links(Columns(Link, len(links), columns), links, urls, regions)


@kernel
def _write_links(
    markup: bytes,
    text: bytes,
    elements: Rows[Element],
    tokens: Rows[Token],
    attributes: Rows[Attribute],
    blocks: Rows[Block],
    links: Ints,
    rules_apply: bool,
    hrefs: Buffer,
    labels: Buffer,
    rels: Buffer,
    regions: Ints,
) -> tuple[int, int, int]:
    """Write the three runs of texts and the regions, and return the sizes of the runs."""
    href_size = label_size = rel_size = 0
    for number, index in enumerate(links):
        link = elements[index]
        start, end = value_of(attributes, link.first_attribute, link.end_attribute, HREF)
        href_size = append_decoded(hrefs, href_size, markup, start, end)
        start, end = value_of(attributes, link.first_attribute, link.end_attribute, REL)
        rel_size = append_decoded(rels, rel_size, markup, start, end)

        block = block_at(link, blocks)
        if link.text_end > link.text_start and block < len(blocks) and blocks[block].start < link.text_end:
            end = link.text_end
            if number + 1 < len(links):  # a table can put one link inside another
                end = max(min(end, elements[links[number + 1]].text_start), link.text_start)
            label_size = append_line(labels, label_size, text, link.text_start, end)
            in_content = blocks[block].in_content
        else:
            label_size = append_stand_in(labels, label_size, markup, elements, tokens, attributes, index, LINK)
            in_content = is_among_content(link, tokens, blocks, rules_apply)
        regions[number] = CONTENT if in_content else link.region
        hrefs[href_size] = labels[label_size] = rels[rel_size] = 0
        href_size, label_size, rel_size = href_size + 1, label_size + 1, rel_size + 1
    return href_size, label_size, rel_size
