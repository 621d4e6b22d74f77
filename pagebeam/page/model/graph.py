"""The page as the model sees it: its blocks, the groups that elements make of them, and how these hang together.

The model sees the blocks that are neither hidden nor chrome by a tag or a role, and calls them *leaves*. A *group* is
a run of two or more leaves that an element holds. Group 0 is the whole page, and outer groups come first.
"""

import math

from pagebeam.page.kernels.registry import helper, kernel
from pagebeam.page.kernels.rows import NONE, IntMatrix, Rows, row
from pagebeam.page.scan.keys import KEY_MASK, first_slot
from pagebeam.page.scan.tables import Block, Element
from pagebeam.page.scan.traits import COMMON, IMAGE, LINK

# The rows of the matrix of edges. For each leaf: two measures, four other leaves, its group, and three spans of leaves.
LENGTH, WEIGHT, PREVIOUS, NEXT, HEADING, FIRST_ALIKE, HOME = range(7)
WINDOW, WINDOW_END, TO_HEADLINE, TO_HEADLINE_END, EARLIER, EARLIER_END = range(7, 13)
# For each group: the span of its leaves, that of the leaves before it, the last of these, and two groups around it.
OWN, OWN_END, BEFORE, BEFORE_END, LAST_BEFORE, PARENT, PAGE = range(13, 20)
EDGES = 20

_WINDOW = 4  # leaves on each side
_LONGEST_WEIGHED = 1000


@row
class Leaf:
    """A block that the model sees. One more row follows the last, for the sums."""

    block: int
    home: int  # its innermost group
    length: int  # about how many letters English would take
    prose: int  # of those, the ones outside links
    long_prose: int  # the same, if it is a paragraph that no class speaks against
    text_hash: int
    copies: int  # leaves with the same text, itself included
    is_first_copy: bool
    first_alike: int  # the first leaf in a like place: under the same tags, in an element of the same name
    # Sums over the leaves before it.
    length_before: int
    prose_before: int
    long_prose_before: int
    paragraphs_before: int
    headings_before: int
    copies_before: int


@row
class Group:
    """The leaves from `first` to `end`, and the outermost element that holds just these."""

    element: int
    first: int
    end: int
    parent: int
    depth: int
    children: int
    own_leaves: int  # those in none of its children
    own_long_prose: int


@row
class Position:
    """Where an element stands for the model. One more row follows the last, for the sums."""

    first_leaf: int
    leaves: int
    group: int  # its own, or the innermost around it
    tag_path: int  # equal for elements under the same tags
    name_path: int  # equal for elements under the same tags and names
    links_before: int
    images_before: int


@kernel
def find_groups(
    elements: Rows[Element], blocks: Rows[Block], positions: Rows[Position], leaves: Rows[Leaf], groups: Rows[Group]
) -> tuple[int, int]:
    """Mark the blocks that the model sees, fill the three tables, and return the numbers of leaves and of groups."""
    leaf_count = 0
    for index, block in enumerate(blocks):
        block.is_scored, block.leaves_before = not (block.is_hidden or block.is_certain), leaf_count
        if block.is_scored:
            leaves[leaf_count].block = index
            leaf_count += 1

    group_count = 0
    for index, element in enumerate(elements):
        own, outer, following = positions[index], positions[element.parent], positions[index + 1]
        own.first_leaf = leaves_before(blocks, element.first_block, leaf_count)
        own.leaves = leaves_before(blocks, element.end_block, leaf_count) - own.first_leaf
        own.group = outer.group
        if index == 0 or 1 < own.leaves < outer.leaves:
            group = groups[group_count]
            group.element, group.first, group.end = index, own.first_leaf, own.first_leaf + own.leaves
            group.parent, group.depth = outer.group, groups[outer.group].depth + (index > 0)
            groups[outer.group].children += 1
            own.group = group_count
            group_count += 1
        step = (1 + first_slot(model_tag(element), 1 << 36)) * (2 * element.depth + 1)
        own.tag_path = outer.tag_path + step & KEY_MASK
        own.name_path = outer.name_path + step + element.name_hash & KEY_MASK
        following.links_before = own.links_before + (element.traits & LINK != 0)
        following.images_before = own.images_before + (element.traits & IMAGE != 0)

    for index in range(leaf_count):
        leaves[index].home = positions[blocks[leaves[index].block].holder].group
    return leaf_count, group_count


@helper
def model_tag(element: Element) -> int:
    """Return the key of an element's tag. To the model, all rare tags are one, and their names are like classes."""
    return element.tag if element.traits & COMMON else 1


@helper
def leaves_before(blocks: Rows[Block], block: int, leaf_count: int) -> int:
    """Return how many leaves stand before a block, which may be the one past the last."""
    return blocks[block].leaves_before if block < len(blocks) else leaf_count


@helper
def headline_leaf(blocks: Rows[Block], headline: int, leaf_count: int) -> int:
    """Return the leaf that is the headline or follows it. On a page with no headline, that is the first."""
    return 0 if headline == NONE else min(blocks[headline].leaves_before, leaf_count - 1)


@kernel
def connect(blocks: Rows[Block], leaves: Rows[Leaf], groups: Rows[Group], headline: int, edges: IntMatrix) -> None:
    """Fill the matrix of edges, along which the network passes its messages."""
    count = len(leaves) - 1
    top, heading = headline_leaf(blocks, headline, count), 0
    for index in range(count):
        leaf = leaves[index]
        heading = index if blocks[leaf.block].level else heading
        edges[LENGTH, index], edges[WEIGHT, index] = leaf.length, int(math.sqrt(min(leaf.length, _LONGEST_WEIGHED)))
        edges[PREVIOUS, index], edges[NEXT, index] = max(index - 1, 0), min(index + 1, count - 1)
        edges[HEADING, index], edges[HOME, index] = heading, leaf.home
        edges[WINDOW, index], edges[WINDOW_END, index] = max(index - _WINDOW, 0), min(index + _WINDOW + 1, count)
        edges[TO_HEADLINE, index], edges[TO_HEADLINE_END, index] = min(index, top), max(index, top) + 1
        edges[EARLIER_END, index], edges[FIRST_ALIKE, index] = index, leaf.first_alike
    for index, group in enumerate(groups):
        edges[OWN, index], edges[OWN_END, index], edges[BEFORE_END, index] = group.first, group.end, group.first
        edges[LAST_BEFORE, index], edges[PARENT, index] = max(group.first - 1, 0), group.parent
