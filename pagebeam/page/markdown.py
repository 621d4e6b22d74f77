"""A page's content as Markdown, with absolute links."""

from itertools import pairwise

import numpy as np

from pagebeam.html.lexbor import build_tree, top_level
from pagebeam.html.markdown.walk import render_markdown
from pagebeam.html.tags import CELLS
from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.ranges import Mask, covered, cut, running, sums, where
from pagebeam.page.urls import Base


def content_markup(layout: Layout, content: Mask, kept_images: Mask) -> list[bytes]:
    """Each page's markup without its chrome. `kept_images` has an entry for each `<img>`."""
    elements = layout.elements
    count = len(elements.tag_starts)
    keeps_text = covered(layout.first_tags[content], layout.last_tags[content], count)
    keeps_text &= ~elements.inside(layout.muted) & ~layout.controls
    images = where(elements.named({"img"}))
    matters = keeps_text.copy()
    matters[elements.opens[images[kept_images]]] = True
    stays = sums(matters, elements.opens, elements.closes + 1) > 0
    stays[images], stays[layout.muted], stays[elements.roots[:-1]] = kept_images, False, True
    # A cell goes only with its row, or the columns would shift.
    gone = elements.inside(where(~stays & ~elements.named(CELLS)))
    keeps_tag = ~gone & ~np.append(False, gone[:-1])
    keeps_tag[elements.opens[~stays & (elements.opens == elements.closes)]] = False

    starts = np.where(keeps_tag, elements.tag_starts, elements.tag_ends)
    ends = np.where(keeps_text, np.append(elements.tag_starts[1:], 0), elements.tag_ends)
    markup = bytearray(cut(_unhidden(layout), starts, ends)[0])
    bounds = running(ends - starts)[np.append(elements.opens[elements.roots[:-1]], count)].tolist()
    return [bytes(markup[start:end]) for start, end in pairwise(bounds)]


def _unhidden(layout: Layout) -> np.ndarray:
    """The markup with `hidden` and `style` misspelt: what is still in it is to be shown."""
    data = layout.elements.data.copy()
    for name in ("hidden", "style"):
        data[layout.elements.attribute(name).starts - 3] = ord("_")
    return data


def to_markdown(markup: bytes, base: Base) -> str | None:
    """The Markdown of one page's `content_markup`."""
    return render_markdown(top_level(build_tree(markup)), resolve=base.resolve) or None
