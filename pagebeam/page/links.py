"""The links of a batch of pages, each with its flag and region."""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa

from pagebeam.html.whitespace import collapse
from pagebeam.page.chrome.rules import CONTENT, REGIONS, Rules
from pagebeam.page.layout.arrays import END, booleans, integers, parted, pick, pieces, run_of
from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.elements import unescape
from pagebeam.page.layout.ranges import Ints, Mask, heads, running, where
from pagebeam.page.urls import Base
from pagebeam.page.values import Columns, Link

_REGION_NAMES = parted(run_of(list(REGIONS)))


def read_links(layout: Layout, rules: Rules, content: Mask, ruled: Mask, bases: Sequence[Base]) -> list[Columns[Link]]:
    """The links of each page. `ruled` says on which pages the rules apply.

    A page has more links than all else together, so their columns are Arrow's: a job makes no object for each.
    """
    elements, links = layout.elements, layout.links
    starts, ends = layout.text_ranges(links)
    blocks = layout.ends.searchsorted(starts, "right")
    in_content = np.append(content, False)[blocks]
    textless = where((ends == starts) | (np.append(layout.starts, len(layout.text))[blocks] >= ends))
    ends[textless] = starts[textless]
    in_content[textless] = in_content_at(layout, rules, content, ruled, links[textless])
    regions = pick(_REGION_NAMES, np.where(in_content, CONTENT, rules.regions_at(elements.opens[links])))
    bounds = links.searchsorted(elements.roots)
    texts = labels(layout, links, starts, ends)
    columns = (*_targets(layout, bounds, bases), texts, _relations(layout), booleans(in_content), regions)
    return [Columns(Link, columns, start, end) for start, end in pairwise(bounds.tolist())]


def _targets(layout: Layout, bounds: Ints, bases: Sequence[Base]) -> tuple[pa.Array, ...]:
    """The `href`, `url` and `host` of each link."""
    written, offsets = layout.elements.raw_values(layout.hrefs)
    hrefs, urls, hosts = [], [], []
    for base, (start, end) in zip(bases, pairwise(offsets[bounds].tolist()), strict=True):
        own = unescape(written[start:end].decode())
        own_urls, own_hosts = base.resolve_all(own.split(END)[:-1])
        hrefs.append(own.encode())
        urls.append(run_of(own_urls))
        hosts.append(run_of(own_hosts))
    return parted(b"".join(hrefs)), *(parted(b"".join(runs), empty_is_null=True) for runs in (urls, hosts))


def _relations(layout: Layout) -> pa.Array:
    """The words of each link's `rel`."""
    is_link = np.zeros(len(layout.elements.opens), np.bool_)
    is_link[layout.links] = True
    stated = layout.elements.value_map("rel", is_link)
    words = [rel.lower().split() for rel in stated.values()]
    counts = np.zeros(len(layout.links), np.intp)
    counts[layout.links.searchsorted(list(stated))] = list(map(len, words))
    return pa.ListArray.from_arrays(integers(running(counts).astype(np.int32)), parted(run_of([*chain(*words)])))


def labels(layout: Layout, chosen: Ints, starts: Ints, ends: Ints) -> pa.Array:
    """The text of each chosen element on one line; for one with none, the `alt` of its first image that has one."""
    elements = layout.elements
    empty = where(ends == starts)
    alts = elements.attribute("alt")
    alts = alts.only(elements.named({"img"})[alts.owners] & (alts.ends > alts.starts))
    nearest = alts.owners.searchsorted(chosen[empty])
    inside = np.append(elements.opens[alts.owners], len(elements.tag_starts))[nearest] < elements.closes[chosen[empty]]
    pictured, nearest = empty[inside], nearest[inside]
    others = list(map(collapse, elements.values(alts.only(nearest[heads(nearest)]))))
    which = np.arange(len(chosen))
    which[pictured] = len(chosen) + heads(nearest).cumsum() - 1
    # Text that the user dropped from its sentence is in no block, but still names its link.
    for index in empty[elements.inside(layout.muted)[elements.opens[chosen[empty]]]].tolist():
        if text := elements.written_text(chosen[index]):
            which[index] = len(chosen) + len(others)
            others.append(text)
    own = pieces(layout.one_line, starts, ends, ends > starts)
    return pick(pa.concat_arrays([own, parted(run_of(others), empty_is_null=True)]), which)


def in_content_at(layout: Layout, rules: Rules, content: Mask, ruled: Mask, chosen: Ints) -> Mask:
    """For elements with no text, the flag of the text around them."""
    elements = layout.elements
    tags, pages = elements.opens[chosen], elements.page_of[chosen]
    after = layout.last_tags.searchsorted(tags, "right")
    far = len(elements.tag_starts)
    ahead = np.where(after < layout.pages[pages + 1], np.append(layout.first_tags, 0)[after] - tags, far)
    behind = np.where(after > layout.pages[pages], tags - np.append(layout.last_tags, 0)[after - 1], far)
    # Between blocks, an element takes the flag of the nearer one, unless that has a rule or a selector of its own.
    set_apart = rules.hidden | rules.certain | rules.likely | rules.dropped
    flags, set_apart = np.append(content, False), np.append(set_apart & ~content, True)
    nearer, farther = after - (behind < ahead), after - (behind >= ahead)
    nearer[np.minimum(ahead, behind) == far] = farther[np.maximum(ahead, behind) == far] = -1
    between = np.where(set_apart[nearer], flags[farther] | (nearer == farther), flags[nearer]) | ~ruled[pages]
    between &= ~(ruled[pages] & rules.ruled_out_at(tags))
    kept, dropped = rules.selected_at(tags)
    found: Mask = (np.where(ahead <= 0, flags[nearer], between) | kept) & ~dropped & ~rules.hidden_at(tags)
    return found
