"""The numbers that describe each block and each group. Training and the product both read pages through this."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pagebeam.page.chrome.rules import Rules
from pagebeam.page.draft import Draft
from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.keys import Keys, hashed
from pagebeam.page.layout.ranges import Floats, Ints, Mask, heads, running, sums, where
from pagebeam.page.layout.shapes import Shapes
from pagebeam.page.layout.words import Words
from pagebeam.page.model.lettering import read_lettering
from pagebeam.page.model.outline import Outline, Tree
from pagebeam.page.model.tokens import TAG_KEYS, read_tokens

_PARAGRAPH = 80  # letters outside links
_LEAD = 40  # bytes of the description that are looked for


class Features(NamedTuple):
    """A row for each block and each group, the words of their bags, and how they hang together."""

    blocks: Floats
    groups: Floats
    words: Words
    tree: Tree


def describe(layout: Layout, shapes: Shapes, rules: Rules, drafts: Sequence[Draft], seen: Mask) -> Features:
    """Describe the `seen` blocks, of which there is at least one. This is long and flat because it is a list."""
    outline = Outline(layout, seen)
    elements, blocks, page_of = layout.elements, outline.blocks, outline.page_of
    lettering = read_lettering(layout.text, layout.starts[blocks], layout.ends[blocks])
    lengths, levels, likely = lettering.lengths, shapes.levels[blocks], rules.likely[blocks]
    tree = outline.tree(lengths, levels > 0, rules.headlines)
    order, starts, ends = np.arange(len(blocks)), tree.firsts[tree.roots], tree.lasts[tree.roots]
    headline, has_headline = tree.headlines, (rules.headlines >= 0)[page_of]
    lead = _leads(layout, outline, drafts)[page_of]

    prose = lengths * layout.prose[blocks] // layout.sizes[blocks]
    long_prose = prose * ((prose >= _PARAGRAPH) & ~likely)
    before, long_before = running(prose), running(long_prose)
    all_prose, all_long = before[ends] - before[starts] + 1, long_before[ends] - long_before[starts] + 1

    first_tags, last_tags = layout.first_tags[blocks], layout.last_tags[blocks]
    last_gaps = np.where(order > starts, np.roll(last_tags, 1), elements.opens[elements.roots[page_of]])
    next_gaps = np.where(order + 1 < ends, np.roll(first_tags, -1), last_tags)
    images, links = (_before_tag(layout, chosen) for chosen in (where(elements.named({"img"})), layout.links))
    tag_paths, name_paths = _paths(layout)
    depths = outline.nesting.levels
    copies, is_first_copy, _ = _alike(lettering.prints, page_of, prose)
    same_tags, _, same_tags_prose = _alike(tag_paths[first_tags], page_of, long_prose)
    same_names, _, same_names_prose = _alike(name_paths[first_tags], page_of, prose)

    block_counts = (
        *(lengths, prose, copies - 1, same_tags, same_names, same_names_prose // same_names),
        *(links[last_tags] - links[first_tags], last_tags - first_tags, images[last_tags] - images[first_tags]),
        *(first_tags - last_gaps, next_gaps - last_tags, images[first_tags] - images[last_gaps]),
        *(np.maximum(order - headline, 0), np.maximum(headline - order, 0), ends - order - 1),
        abs(before[order] - before[headline]) // 50,
        (blocks - np.roll(blocks, 1) - 1) * (order > starts),
        depths[tree.homes],
    )
    block_shares = (
        *(lettering.shares * 4).clip(0, 2),
        *(prose / lengths, np.minimum(lengths, 600) / 300, lettering.ends_sentence, ~is_first_copy, likely),
        *(lettering.trails_off, layout.in_link[layout.tags[blocks]]),
        *(levels > 0, levels == 1, shapes.rows[blocks] >= 0, shapes.items[blocks] >= 0, layout.is_code[blocks]),
        *((order == headline) & has_headline, (order < headline), order == lead, order < lead, has_headline),
        *((order - starts) / (ends - starts), (long_before[order] - long_before[starts]) / all_long),
        *(prose / all_prose, same_tags_prose / all_long, same_names_prose / all_prose),
    )

    firsts, lasts, parents = tree.firsts, tree.lasts, tree.parents
    opens, closes = elements.opens[outline.outermost], elements.closes[outline.outermost]
    size, own, own_long = sums(lengths, firsts, lasts), before[lasts] - before[firsts], sums(long_prose, firsts, lasts)
    groups, count, mine = len(firsts), lasts - firsts, headline[firsts]
    direct = np.bincount(tree.homes, long_prose, groups)
    kin, _, kin_prose = _alike(name_paths[opens], page_of[firsts], own)
    group_counts = (
        *(size // 20, count, own // count, depths, kin - 1, np.bincount(parents, minlength=groups)),
        *(np.bincount(tree.homes, minlength=groups), sums(levels > 0, firsts, lasts), (closes - opens) // count),
        *(links[closes] - links[opens], images[closes] - images[opens], sums(long_prose > 0, firsts, lasts)),
        *(np.maximum(firsts - mine, 0), np.maximum(mine - lasts + 1, 0)),
        layout.lasts[outline.outermost] - layout.firsts[outline.outermost] - count,
    )
    group_shares = (
        *(own / size, own / all_prose[firsts], own_long / all_long[firsts], own / (own[parents] + 1), own_long / size),
        *(
            direct / all_long[firsts],
            direct / size,
            np.minimum(kin_prose / all_prose[firsts], 1),
            own / (kin_prose + 1),
        ),
        (long_before[firsts] - long_before[starts[firsts]]) / all_long[firsts],
        (firsts <= mine) & (mine < lasts) & has_headline[firsts],
        (firsts <= lead[firsts]) & (lead[firsts] < lasts),
        sums(copies > 1, firsts, lasts) / count,
        depths == 0,
    )
    words = read_tokens(layout, outline, lettering.tails, drafts)
    return Features(_rows(block_counts, block_shares), _rows(group_counts, group_shares), words, tree)


def _rows(counts: Sequence[Any], shares: Sequence[Any]) -> Floats:
    """Counts go on a logarithmic scale."""
    columns = np.array((*counts, *shares), np.float32)
    logged = columns[: len(counts)]
    logged += 1
    np.log(logged, out=logged)
    logged *= 0.4
    return columns.T


def _before_tag(layout: Layout, chosen: Ints) -> Ints:
    """How many of the chosen elements open before each tag."""
    opens = layout.elements.opens[chosen]
    return np.arange(len(opens) + 1).repeat(np.diff(opens, prepend=-1, append=len(layout.elements.tag_starts)))


def _paths(layout: Layout) -> list[Keys]:
    """For each tag, numbers that stand for the tags, and for the tags and names, of all elements open after it."""
    elements = layout.elements
    tags = hashed(TAG_KEYS, 40)[elements.codes] * (2 * elements.depths + 1)
    paths = []
    for numbers in (tags, tags + layout.names.prints):
        steps = np.zeros(len(elements.tag_starts), np.intp)
        steps[elements.opens] = numbers
        steps[elements.closes] -= numbers
        paths.append(steps.cumsum().view(np.uint64))
    return paths


def _alike(keys: Keys, page_of: Ints, weights: Ints) -> tuple[Ints, Mask, Ints]:
    """Among the entries of a page that share a key: how many they are, which is the first, and their whole weight."""
    # Page, key and place in one number, as sorting numbers is much faster than sorting by them.
    packed = np.sort(page_of << 50 | hashed(keys, 26) << 24 | np.arange(len(keys)))
    order, is_first = packed & (1 << 24) - 1, heads(packed >> 24)
    classes, firsts = np.empty_like(order), np.zeros(len(keys), np.bool_)
    classes[order], firsts[order] = is_first.cumsum(), is_first
    return np.bincount(classes)[classes], firsts, np.bincount(classes, weights).astype(np.intp)[classes]


def _leads(layout: Layout, outline: Outline, drafts: Sequence[Draft]) -> Ints:
    """For each page, the block in which its description starts, or -1."""
    text, starts = layout.text.tobytes(), layout.starts[outline.blocks]
    bounds = np.append(layout.open_places[layout.elements.roots[:-1]], len(text)).tolist()
    leads = [(draft.stated.description or "").encode(errors="ignore")[:_LEAD] for draft in drafts]
    found = np.array(
        [text.find(lead, *bounds[p : p + 2]) if len(lead) == _LEAD else -1 for p, lead in enumerate(leads)]
    )
    blocks = starts.searchsorted(found, "right") - 1
    return np.where(blocks >= outline.pages[:-1], blocks, -1)
