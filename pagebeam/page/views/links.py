"""A page's links, each with its verdict and its region."""

from typing import NamedTuple

import numpy as np

from pagebeam.page.chrome.textless import is_among_content
from pagebeam.page.chrome.zones import CONTENT, REGIONS
from pagebeam.page.columns import END, Choices, Columns, Texts, WordLists, run_of
from pagebeam.page.kernels.builtins import append, find_byte
from pagebeam.page.kernels.registry import kernel
from pagebeam.page.kernels.rows import NONE, Buffer, Ints, Rows, buffer
from pagebeam.page.scan.attributes import HREF, REL, value_of
from pagebeam.page.scan.scan import Scan
from pagebeam.page.scan.syntax import QUESTION, SLASH
from pagebeam.page.scan.tables import Attribute, Block, Element, Token
from pagebeam.page.scan.text import append_decoded
from pagebeam.page.scan.traits import LINK
from pagebeam.page.urls import Base
from pagebeam.page.values import Link
from pagebeam.page.views.labels import append_line, append_stand_in, block_at

_COLON, _AT, _HASH, _BRACKET = b":@#]"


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
    hrefs, labels, rels = buffer(scan.room), buffer(2 * scan.room + len(scan.text)), buffer(scan.room)
    tables = scan.elements, scan.tokens, scan.attributes, scan.blocks
    sizes = _write_links(scan.markup, scan.text, *tables, links, rules_apply, hrefs, labels, rels, regions)
    written = hrefs[: sizes[0]].tobytes()
    urls = base.resolve_all(written.decode().split(END)[:-1])
    absolute = run_of(urls)
    hosts = buffer(len(absolute))
    columns = (
        Texts(written, may_be_empty=True),
        Texts(absolute),
        Texts(hosts[: _write_hosts(absolute, hosts)].tobytes()),
        Texts(labels[: sizes[1]].tobytes()),
        WordLists(rels[: sizes[2]].tobytes()),
        regions == CONTENT,
        Choices(regions, REGIONS),
    )
    return Links(Columns(Link, len(links), columns), links, urls, regions)


@kernel
def _write_hosts(urls: bytes, hosts: Buffer) -> int:
    """Write the host of each URL in a run, and return the size. The URLs are in their normal form."""
    size = start = 0
    while start < len(urls):
        end = find_byte(urls, 0, start)
        host = host_end = find_byte(urls, _COLON, start) + len("://") if end > start else end
        if host <= end and end > start and urls[host - 2] == urls[host - 1] == SLASH:
            port = NONE
            while host_end < end and urls[host_end] != SLASH and urls[host_end] != QUESTION and urls[host_end] != _HASH:
                byte, host_end = urls[host_end], host_end + 1
                host = host_end if byte == _AT else host
                port = host_end - 1 if byte == _COLON else NONE if byte == _AT or byte == _BRACKET else port
            size = append(hosts, size, urls, host, host_end if port == NONE else port)
        hosts[size] = 0
        size, start = size + 1, end + 1
    return size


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
