"""The headings of a batch of pages, each with its flag, anchor and place in the content."""

from itertools import pairwise

import numpy as np

from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.ranges import Ints, Mask, heads, where
from pagebeam.page.layout.shapes import heading_levels
from pagebeam.page.links import labels
from pagebeam.page.values import Columns, Heading


def read_headings(layout: Layout, content: Mask, offsets: Ints) -> list[Columns[Heading]]:
    """The headings of each page. One that is only an image takes its `alt`; one with nothing to show is left out."""
    elements, headings = layout.elements, layout.headings
    has_block = layout.lasts[headings] > layout.firsts[headings]
    starts, ends = layout.text_ranges(headings)
    # A heading inside code, or inside another heading, is only a part of its block.
    around = layout.ends.searchsorted(starts, "right")
    is_part = (ends > starts) & (np.append(layout.starts, len(layout.text))[around] <= starts)
    blocks = np.where(has_block, layout.firsts[headings], np.where(is_part, around, -1))
    # A heading that was never closed is its first block; one that only wraps another heading is that one.
    ends[has_block] = layout.ends[blocks[has_block]]
    distinct = heads(starts[::-1])[::-1] | (ends == starts)
    headings, blocks = headings[distinct], blocks[distinct]
    texts = labels(layout, headings, starts[distinct], ends[distinct]).to_pylist()
    shown = where(np.fromiter(map(bool, texts), np.bool_, len(texts)))
    headings, blocks = headings[shown], blocks[shown]
    columns = (
        heading_levels(layout, headings).tolist(),
        list(filter(None, texts)),
        np.append(content, False)[blocks].tolist(),
        _anchors(layout, headings),
        [offset if offset >= 0 else None for offset in np.append(offsets, -1)[blocks].tolist()],
    )
    bounds = headings.searchsorted(elements.roots).tolist()
    return [Columns(Heading, columns, start, end) for start, end in pairwise(bounds)]


def _anchors(layout: Layout, headings: Ints) -> list[str | None]:
    """The heading's own id, else the first inside it, else that of a section or an `<a>` with no text before it."""
    elements = layout.elements
    ids, names = elements.attribute("id"), elements.attribute("name")
    names = names.only(elements.named({"a"})[names.owners])
    anchors: list[str | None] = [None] * len(headings)
    may_lead = elements.named({"section", "a", "span"}) & ~elements.inside(layout.headings)[elements.opens]
    for attribute, leading in ((names, True), (ids, True), (names, False), (ids, False)):
        attribute = attribute.only(attribute.ends > attribute.starts)
        if not len(attribute.owners):
            continue
        nearest = attribute.owners.searchsorted(headings) - leading
        owners = attribute.owners[nearest.clip(0, len(attribute.owners) - 1)]
        if leading:
            fits = (owners < headings) & may_lead[owners] & (elements.page_of[owners] == elements.page_of[headings])
            fits &= layout.open_places[headings] - layout.open_places[owners] <= 1
        else:
            fits = (owners >= headings) & (elements.opens[owners] < elements.closes[headings])
        fits[fits] = heads(nearest[fits])
        for index, value in zip(where(fits).tolist(), elements.values(attribute.only(nearest[fits])), strict=True):
            anchors[index] = value
    return anchors
