"""The network, written once for two kinds of arithmetic: the product's whole numbers, and PyTorch's in training."""

from typing import Any, Protocol

from pagebeam.page.model import graph

Values = Any  # some numbers for each leaf, or for each group

ROUNDS = 2


class Arithmetic(Protocol):
    """What the network needs done. An `edge` is a row of the matrix in `graph`; a `span` is the first of a pair."""

    def layer(self, name: str, *inputs: Values, onto: Values = None) -> Values:
        """Return a linear map of the inputs, then max(x, 0), added `onto` other values. The name gives its width."""

    def chance(self, name: str, *inputs: Values) -> Values:
        """Return a linear map of the inputs to one number, then the logistic function."""

    def take(self, values: Values, edge: int) -> Values:
        """Return the values at the other end of each such edge."""

    def mean(self, values: Values, span: int) -> Values:
        """Return the mean of the leaves' values over each such span, in which a long leaf weighs more."""

    def share(self, chances: Values, span: int) -> Values:
        """Return the share of the page's expected content that lies in each such span."""

    def inherited(self, values: Values) -> Values:
        """Return a quarter of the sum of each group's values and those of all groups around it."""


def chances(do: Arithmetic, leaf_inputs: Values, group_inputs: Values) -> list[Values]:
    """Return each leaf's probability of being content, after each round. The last is the model's answer.

    In a round, each leaf says something; each group hears the mean of what its leaves say; and each leaf hears from
    the groups around it, from its neighbours, its heading, and the leaves between it and the headline. Later rounds
    are also told where the earlier ones found the content.
    """
    leaves, groups = do.layer("block", leaf_inputs), do.layer("group", group_inputs)
    found: list[Values] = []
    for turn in range(ROUNDS):
        said = do.layer(f"say{turn}", leaves)
        to_groups = [do.mean(said, graph.OWN), do.take(said, graph.OWN), do.take(said, graph.LAST_BEFORE)]
        to_groups.append(do.take(do.layer(f"say_group{turn}", groups), graph.PARENT))
        to_leaves = [do.take(said, edge) for edge in (graph.PREVIOUS, graph.NEXT, graph.HEADING)]
        to_leaves += [do.mean(said, span) for span in (graph.WINDOW, graph.TO_HEADLINE)]
        if found:
            to_leaves.append(do.share(found[-1], graph.EARLIER))
            to_groups += [do.share(found[-1], span) for span in (graph.OWN, graph.BEFORE)]
        groups = do.layer(f"group{turn}", groups, *to_groups, onto=groups)
        around = do.inherited(do.layer(f"say_down{turn}", groups))
        heard = do.take(do.layer(f"tell{turn}", groups, around), graph.HOME)
        leaves = do.layer(f"block{turn}", leaves, heard, *to_leaves, onto=leaves)
        found.append(do.chance(f"verdict{turn}", leaves))
    return found
