"""The links of a batch of pages, each with its flag and region."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import cast

import numpy as np

from pagebeam.html.whitespace import collapse
from pagebeam.page.chrome.rules import CONTENT, REGIONS, Rules
from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.elements import unescape
from pagebeam.page.layout.ranges import Ints, Mask, heads, strings, where
from pagebeam.page.urls import Base
from pagebeam.page.values import Columns, Link

_REGION_NAMES = np.array(REGIONS, object)
_TAG = re.compile(rb"<[^>]*>")


def read_links(layout: Layout, rules: Rules, content: Mask, ruled: Mask, bases: Sequence[Base]) -> list[Columns[Link]]:
    """The links of each page. `ruled` says on which pages the rules apply."""
    elements, links = layout.elements, layout.links
    hrefs = elements.values(layout.hrefs)
    starts, ends = layout.text_ranges(links)
    blocks = layout.ends.searchsorted(starts, "right")
    in_content = np.append(content, False)[blocks]
    textless = where((ends == starts) | (np.append(layout.starts, len(layout.text))[blocks] >= ends))
    ends[textless] = starts[textless]
    in_content[textless] = in_content_at(layout, rules, content, ruled, links[textless])
    regions = _REGION_NAMES[np.where(in_content, CONTENT, rules.regions_at(elements.opens[links]))].tolist()
    flags = in_content.tolist()

    texts = labels(layout, links, starts, ends)
    rels: list[Sequence[str]] = [[] for _ in hrefs]
    is_link = np.zeros(len(elements.opens), np.bool_)
    is_link[links] = True
    stated = elements.value_map("rel", is_link)
    for link, rel in zip(links.searchsorted(list(stated)).tolist(), stated.values(), strict=True):
        rels[link] = rel.lower().split()

    found = []
    for base, (start, end) in zip(bases, pairwise(links.searchsorted(elements.roots).tolist()), strict=True):
        own = slice(start, end)
        urls, hosts = base.resolve_all(hrefs[own])
        found.append(Columns(Link, hrefs[own], urls, hosts, texts[own], rels[own], flags[own], regions[own]))
    return found


def labels(layout: Layout, chosen: Ints, starts: Ints, ends: Ints) -> list[str | None]:
    """The text of each chosen element on one line; for one with none, the `alt` of its first image that has one."""
    elements = layout.elements
    texts = cast(list[str | None], strings(layout.one_line, starts, ends))
    empty = where(ends == starts)
    for index in empty.tolist():
        texts[index] = None
    alts = elements.attribute("alt")
    alts = alts.only(elements.named({"img"})[alts.owners] & (alts.ends > alts.starts))
    nearest = alts.owners.searchsorted(chosen[empty])
    inside = np.append(elements.opens[alts.owners], len(elements.tag_starts))[nearest] < elements.closes[chosen[empty]]
    pictured, nearest = empty[inside], nearest[inside]
    values = elements.values(alts.only(nearest[heads(nearest)]))
    for index, value in zip(pictured.tolist(), (heads(nearest).cumsum() - 1).tolist(), strict=True):
        texts[index] = collapse(values[value]) or None
    # Text that the user dropped from its sentence is in no block, but still names its link.
    for index in empty[elements.inside(layout.muted)[elements.opens[chosen[empty]]]].tolist():
        start, end = elements.tag_ends[[elements.opens[chosen[index]], elements.closes[chosen[index]]]]
        texts[index] = collapse(unescape(_TAG.sub(b"", elements.markup[start:end]).decode())) or texts[index]
    return texts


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
