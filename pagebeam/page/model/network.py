"""The network, written once for two kinds of arithmetic: numpy's in the product, and PyTorch's in training."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from pagebeam.page.layout.ranges import Ints, running
from pagebeam.page.model.outline import Tree

Rows = Any  # a matrix with a row for each block or each group

ROUNDS = 2
_WINDOW = 4


class Arithmetic(Protocol):
    """What the network needs done. A layer's name starts with its role, which gives its width."""

    def layer(self, name: str, *inputs: Rows) -> Rows:
        """A linear map of the inputs side by side, then max(x, 0)."""

    def chance(self, name: str, *inputs: Rows) -> Rows:
        """A linear map to one column, then the logistic function."""

    def take(self, rows: Rows, which: Ints) -> Rows:
        """The rows at the given places."""

    def totals(self, rows: Rows, weights: Ints | None = None) -> Rows:
        """The weighted sum before each row, and then of all."""

    def mean(self, sums: Rows, weights: Ints) -> Rows:
        """Differences of totals, each over its weight."""

    def share(self, part: Rows, whole: Rows) -> Rows:
        """One difference of totals of chances over another, which may be zero."""


def chances(do: Arithmetic, block_inputs: Sequence[Rows], group_inputs: Sequence[Rows], tree: Tree) -> list[Rows]:
    """Each block's probability of being content, after each round. The last is the model's answer.

    In a round, each block says something; each group hears the mean of what its blocks say; and each block hears
    from the groups around it, from its neighbours, its heading, and the blocks between it and the headline. Later
    rounds are also told where the earlier ones found the content.
    """
    order = np.arange(len(tree.lengths))
    starts, ends = tree.firsts[tree.roots], tree.lasts[tree.roots]
    previous, following = np.maximum(order - 1, starts), np.minimum(order + 1, ends - 1)
    window = np.maximum(order - _WINDOW, starts), np.minimum(order + _WINDOW + 1, ends)
    from_headline = np.minimum(order, tree.headlines), np.maximum(order, tree.headlines) + 1
    weights = np.sqrt(np.minimum(tree.lengths, 1000)).astype(np.intp)
    weight_before = running(weights)
    # The groups around a group are those that have begun, less those that have ended.
    by_end = tree.lasts.argsort(kind="stable")
    ended = tree.lasts[by_end].searchsorted(tree.firsts, "right")

    def between(totals: Rows, firsts: Ints, lasts: Ints) -> Rows:
        return do.take(totals, lasts) - do.take(totals, firsts)

    def mean(totals: Rows, firsts: Ints, lasts: Ints) -> Rows:
        return do.mean(between(totals, firsts, lasts), weight_before[lasts] - weight_before[firsts])

    blocks, groups = do.layer("block", *block_inputs), do.layer("group", *group_inputs)
    found: list[Rows] = []
    for turn in range(ROUNDS):
        said = do.layer(f"say{turn}", blocks)
        totals = do.totals(said, weights)
        to_groups = [mean(totals, tree.firsts, tree.lasts), do.take(said, tree.firsts)]
        to_groups += [do.take(said, previous[tree.firsts]), do.take(do.layer(f"say_group{turn}", groups), tree.parents)]
        to_blocks = [do.take(said, other) for other in (previous, following, tree.headings)]
        to_blocks += [mean(totals, *window), mean(totals, *from_headline)]
        if found:
            mass = do.totals(found[-1], tree.lengths)
            whole = between(mass, starts, ends)
            to_blocks.append(do.share(between(mass, starts, order), whole))
            whole = do.take(whole, tree.firsts)
            to_groups.append(do.share(between(mass, tree.firsts, tree.lasts), whole))
            to_groups.append(do.share(between(mass, starts[tree.firsts], tree.firsts), whole))
        groups = groups + do.layer(f"group{turn}", groups, *to_groups)
        told = do.layer(f"say_down{turn}", groups)
        around = do.mean(do.totals(told)[1:] - do.take(do.totals(do.take(told, by_end)), ended), np.array([4]))
        heard = do.take(do.layer(f"tell{turn}", groups, around), tree.homes)
        blocks = blocks + do.layer(f"block{turn}", blocks, heard, *to_blocks)
        found.append(do.chance(f"verdict{turn}", blocks))
    return found
