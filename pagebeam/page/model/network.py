"""The network, written once for two kinds of arithmetic: the product's whole numbers, and PyTorch's in training."""

from typing import Any, NamedTuple, Protocol

from pagebeam.page.model import graph

Values = Any  # some numbers for each leaf, or for each group

ROUNDS = 2
KINDS = ("article", "manual", "thread", "product", "list")


class Arithmetic(Protocol):
    """What the network needs done. An `edge` is a row of the matrix in `graph`; a `span` is the first of a pair."""

    def layer(self, name: str, *inputs: Values, onto: Values = None) -> Values:
        """Return a linear map of the inputs, then max(x, 0), added `onto` other values. The name gives its width."""

    def judge(self, name: str, *inputs: Values) -> Values:
        """Return a linear map of the inputs, then the logistic function. Training has labels for these."""

    def take(self, values: Values, edge: int) -> Values:
        """Return the values at the other end of each such edge."""

    def mean(self, values: Values, span: int) -> Values:
        """Return the mean of the leaves' values over each such span, in which a long leaf weighs more."""

    def mean_of_alike(self, values: Values) -> Values:
        """Return for each leaf the mean of the values of all leaves in like places, such as the posts of a thread."""

    def share(self, chances: Values, span: int) -> Values:
        """Return the share of the page's expected content that lies in each such span."""

    def inherited(self, values: Values) -> Values:
        """Return a quarter of the sum of each group's values and those of all groups around it."""


class Answers(NamedTuple):
    """Probabilities: of each of the `KINDS`, for each group its page's; and of being content, for each leaf."""

    kinds: Values
    content: Values


def answers(do: Arithmetic, leaf_inputs: Values, group_inputs: Values) -> Answers:
    """Run the network.

    In a round, each leaf says something, and each group hears the mean of what its leaves say. The groups then judge
    what kind of page this is, and which of them is its main element. Each leaf hears that from the groups around it,
    and hears from its neighbours, its heading, the leaves up to the headline, and the leaves in like places. The second
    round is also told where the first found the content.
    """
    leaves, groups = do.layer("leaf", leaf_inputs), do.layer("group", group_inputs)
    content = kinds = None
    for turn in range(ROUNDS):
        said = do.layer(f"say{turn}", leaves)
        to_groups = [do.mean(said, graph.OWN), do.take(said, graph.OWN), do.take(said, graph.LAST_BEFORE)]
        to_groups.append(do.take(do.layer(f"say_group{turn}", groups), graph.PARENT))
        to_leaves = [do.take(said, edge) for edge in (graph.PREVIOUS, graph.NEXT, graph.HEADING)]
        to_leaves += [do.mean(said, graph.WINDOW), do.mean_of_alike(said) if turn else do.mean(said, graph.TO_HEADLINE)]
        if turn:
            to_leaves += [do.share(content, graph.EARLIER), do.mean_of_alike(content)]
            to_groups += [do.share(content, graph.OWN), do.share(content, graph.BEFORE), kinds]
        groups = do.layer(f"group{turn}", groups, *to_groups, onto=groups)
        kinds = do.take(do.judge(f"kind{turn}", groups), graph.PAGE)
        in_main = do.inherited(do.judge(f"main{turn}", groups))
        around = do.inherited(do.layer(f"say_down{turn}", groups))
        heard = do.take(do.layer(f"tell{turn}", groups, around, kinds, in_main), graph.HOME)
        leaves = do.layer(f"leaf{turn}", leaves, heard, *to_leaves, onto=leaves)
        content = do.judge(f"content{turn}", leaves)
    return Answers(kinds, content)
