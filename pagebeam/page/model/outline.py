"""The blocks that the model sees, and the tree of elements over them."""

from typing import NamedTuple

import numpy as np

from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.ranges import Ints, Mask, Nesting, heads, running, where


class Tree(NamedTuple):
    """A *group* is a run of blocks that an element holds: two or more, or a whole page's. Outer groups come first.

    For each group: the blocks from `firsts` to `lasts`, and the group around it (for a page's, itself).
    For each block: its `length`, its innermost group (`homes`), its page's group (`roots`), the last heading up to it
    and its page's headline. The last two fall back on the page's first block.
    """

    firsts: Ints
    lasts: Ints
    parents: Ints
    lengths: Ints
    homes: Ints
    roots: Ints
    headings: Ints
    headlines: Ints


class Outline:
    """Numbers the `seen` blocks of a layout from 0, and sorts its elements by what they hold of them.

    `holders` are the elements of groups, and `group_of` their groups; `outermost` has the first for each group.
    `wrappers` hold just one block, `wrapped`.
    """

    def __init__(self, layout: Layout, seen: Mask) -> None:
        elements = layout.elements
        self.blocks, self.ranks = where(seen), running(seen)
        self.page_of = layout.page_of[self.blocks]
        self.pages = self.ranks[layout.pages]
        firsts, lasts = self.ranks[layout.firsts], self.ranks[layout.lasts]
        counts = lasts - firsts
        counts[elements.roots[:-1]] *= 2
        self.holders, self.wrappers = where(counts > 1), where(counts == 1)
        self.wrapped = firsts[self.wrappers]
        is_new = heads(firsts[self.holders]) | heads(lasts[self.holders])
        self.group_of, self.outermost = is_new.cumsum() - 1, self.holders[is_new]
        self.firsts, self.lasts = firsts[self.outermost], lasts[self.outermost]
        self.nesting = Nesting(self.firsts, self.lasts)

    def tree(self, lengths: Ints, is_heading: Mask, headlines: Ints) -> Tree:
        """`headlines` has a block of the layout, or -1, for each page."""
        order, starts = np.arange(len(self.blocks)), self.pages[self.page_of]
        parents = self.nesting.parents()
        roots = where(parents < 0)
        parents[roots] = roots
        headlines = np.clip(self.ranks[np.maximum(headlines, 0)], self.pages[:-1], self.pages[1:] - 1)
        return Tree(
            self.firsts,
            self.lasts,
            parents,
            lengths,
            self.nesting.innermost(order),
            roots.repeat(self.lasts[roots] - self.firsts[roots]),
            np.maximum.accumulate(np.where(is_heading, order, starts)),
            headlines[self.page_of],
        )
