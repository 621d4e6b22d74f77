"""The numbers that describe each leaf and each group. Training and the product both read pages through this.

A feature is a row of a matrix that has a column for each leaf or group. Its values are whole numbers of `1 / ONE`.
"""

import numpy as np

from pagebeam.page.chrome.zones import IN_COMMENT, IN_LANDMARK, IN_PRICE
from pagebeam.page.kernels.builtins import nearest_whole
from pagebeam.page.kernels.registry import helper, kernel
from pagebeam.page.kernels.rows import NONE, Ints, Matrix, Rows, row
from pagebeam.page.model.graph import Group, Leaf, Position, headline_leaf
from pagebeam.page.model.text_stats import IDEOGRAPHS, OTHER, SPACES, count_classes, read_ending, shows_price
from pagebeam.page.scan.attributes import PRICE
from pagebeam.page.scan.keys import first_slot
from pagebeam.page.scan.tables import START, Block, Container, Element, Token
from pagebeam.page.scan.traits import CONTROL, DEFINITION, LINK, PREFORMATTED, TERM

ONE = 64
LEAF_FEATURES, GROUP_FEATURES = 55, 31

_PARAGRAPH = 80  # letters outside links
_LOG_SCALE = 0.4 * ONE
_LOGARITHMS = np.rint(np.log1p(np.arange(2048)) * _LOG_SCALE).astype(np.int64)
_TEXT_FEATURES = OTHER - SPACES + 2
# Kinds of likeness, which share one table.
_SAME_TEXT, _SAME_TAGS, _SAME_NAMES, _SAME_GROUP_NAMES, _SAME_PLACE = range(5)


@row
class Alike:
    """A slot of a hash table: the leaves or groups that have one key, and the sum of a measure of theirs."""

    key: int
    count: int
    total: int


@helper
def _alike(table: Rows[Alike], kind: int, key: int) -> int:
    """Return the slot of those that are alike in one way."""
    key = 8 * key + kind + 1
    slot = first_slot(key, len(table))
    while table[slot].key != key and table[slot].key != 0:
        slot = slot + 1 & len(table) - 1
    table[slot].key = key
    return slot


@helper
def _count_alike(table: Rows[Alike], kind: int, key: int, measure: int) -> int:
    alike = table[_alike(table, kind, key)]
    alike.count, alike.total = alike.count + 1, alike.total + measure
    return alike.count


@helper
def _logarithm(count: int) -> float:
    """Return a count on a logarithmic scale that ends, so that a huge page looks like a large one."""
    return float(_LOGARITHMS[min(count, len(_LOGARITHMS) - 1)])


@helper
def _context(block: Block, elements: Rows[Element], tokens: Rows[Token]) -> int:
    """Return the element that is open where a block starts."""
    boundary = tokens[block.start_token]
    element = elements[boundary.element]
    return boundary.element if boundary.kind == START and element.end_token > block.start_token + 1 else element.parent


@kernel
def measure_leaves(
    text: bytes,
    elements: Rows[Element],
    tokens: Rows[Token],
    blocks: Rows[Block],
    positions: Rows[Position],
    leaves: Rows[Leaf],
    groups: Rows[Group],
    alike: Rows[Alike],
    counts: Ints,
    features: Matrix,
) -> None:
    """Write the features of each leaf's own text, and make the sums and counts that the other features need."""
    for index in range(len(leaves) - 1):
        leaf, block = leaves[index], blocks[leaves[index].block]
        letters, leaf.length, leaf.text_hash = count_classes(text, block.start, block.end, counts)
        for feature in range(OTHER - SPACES):
            count = counts[SPACES + feature] + (counts[IDEOGRAPHS] / 2 if feature == 0 else 0.0)
            features[feature, index] = nearest_whole(min(4 * count / letters, 2.0) * ONE)
        ends_sentence, trails_off = read_ending(text, block.start, block.end)
        features[_TEXT_FEATURES - 2, index], features[_TEXT_FEATURES - 1, index] = ONE * ends_sentence, ONE * trails_off

        leaf.prose = leaf.length * block.prose // block.size
        leaf.long_prose = leaf.prose if leaf.prose >= _PARAGRAPH and not block.is_likely else 0
        groups[leaf.home].own_leaves += 1
        groups[leaf.home].own_long_prose += leaf.long_prose
        block.shows_price = shows_price(text, block.start, block.end)
        around = _context(block, elements, tokens)
        context = positions[around]
        same_place = alike[_alike(alike, _SAME_PLACE, context.tag_path + elements[around].name_hash)]
        leaf.first_alike = same_place.total = same_place.total if same_place.count else index
        same_place.count += 1
        block.first_alike = leaves[leaf.first_alike].block
        leaf.is_first_copy = _count_alike(alike, _SAME_TEXT, leaf.text_hash, 0) == 1
        _count_alike(alike, _SAME_TAGS, context.tag_path, leaf.long_prose)
        _count_alike(alike, _SAME_NAMES, context.name_path, leaf.prose)

    for index in range(len(leaves) - 1):
        leaf, following = leaves[index], leaves[index + 1]
        leaf.copies = alike[_alike(alike, _SAME_TEXT, leaf.text_hash)].count
        following.length_before = leaf.length_before + leaf.length
        following.prose_before = leaf.prose_before + leaf.prose
        following.long_prose_before = leaf.long_prose_before + leaf.long_prose
        following.paragraphs_before = leaf.paragraphs_before + (leaf.long_prose > 0)
        following.headings_before = leaf.headings_before + (blocks[leaf.block].level > 0)
        following.copies_before = leaf.copies_before + (leaf.copies > 1)
    for group in groups:
        prose = leaves[group.end].prose_before - leaves[group.first].prose_before
        _count_alike(alike, _SAME_GROUP_NAMES, positions[group.element].name_path, prose)


@kernel
def describe_leaves(
    elements: Rows[Element],
    tokens: Rows[Token],
    blocks: Rows[Block],
    containers: Rows[Container],
    positions: Rows[Position],
    leaves: Rows[Leaf],
    groups: Rows[Group],
    alike: Rows[Alike],
    headline: int,
    lead: int,
    features: Matrix,
) -> None:
    """Write the rest of each leaf's features. `lead` is the leaf in which the page's description starts, or NONE."""
    count = len(leaves) - 1
    top = headline_leaf(blocks, headline, count)
    all_prose, all_long_prose = leaves[count].prose_before + 1, leaves[count].long_prose_before + 1
    for index in range(count):
        leaf, block = leaves[index], blocks[leaves[index].block]
        holder = elements[block.holder]
        previous = leaves[max(index - 1, 0)].block
        start, end = tokens[block.start_token], tokens[block.end_token]
        gap_start = tokens[blocks[previous].end_token if index else 0]
        gap_end = tokens[blocks[leaves[index + 1].block].start_token if index + 1 < count else block.end_token]
        at_start, at_end = positions[start.elements_before], positions[end.elements_before]
        context = positions[_context(block, elements, tokens)]
        same_tags = alike[_alike(alike, _SAME_TAGS, context.tag_path)]
        same_names = alike[_alike(alike, _SAME_NAMES, context.name_path)]

        counts = (
            leaf.length,
            leaf.prose,
            leaf.copies - 1,
            same_tags.count,
            same_names.count,
            same_names.total // same_names.count,
            at_end.links_before - at_start.links_before,
            end.tags_before - start.tags_before,
            at_end.images_before - at_start.images_before,
            start.tags_before - gap_start.tags_before,
            gap_end.tags_before - end.tags_before,
            at_start.images_before - positions[gap_start.elements_before].images_before,
            max(index - top, 0),
            max(top - index, 0),
            count - index - 1,
            abs(leaf.prose_before - leaves[top].prose_before) // 50,
            max(leaf.block - previous - 1, 0),
            groups[leaf.home].depth,
        )
        shares = (
            leaf.prose / leaf.length,
            min(leaf.length, 600) / 300,
            index / count,
            leaf.long_prose_before / all_long_prose,
            leaf.prose / all_prose,
            same_tags.total / all_long_prose,
            same_names.total / all_prose,
        )
        facts = (
            not leaf.is_first_copy,
            block.is_likely,
            elements[block.element].within & LINK != 0,
            block.level > 0,
            block.level == 1,
            block.row > 0,
            containers[block.container].item > 0,
            block.is_code,
            index == top and headline != NONE,
            index < top,
            index == lead,
            index < lead,
            headline != NONE,
            block.is_tagged,
            block.shows_price,
            holder.zones & IN_PRICE != 0,
            holder.zones & IN_COMMENT != 0,
            holder.zones & IN_LANDMARK != 0,
            holder.within & TERM != 0,
            holder.within & DEFINITION != 0,
            holder.within & CONTROL != 0,
            containers[block.container].quote_depth > 0,
        )
        _write(features, _TEXT_FEATURES, index, counts, shares, facts)


@kernel
def describe_groups(
    elements: Rows[Element],
    tokens: Rows[Token],
    blocks: Rows[Block],
    positions: Rows[Position],
    leaves: Rows[Leaf],
    groups: Rows[Group],
    alike: Rows[Alike],
    headline: int,
    lead: int,
    features: Matrix,
) -> None:
    """Write each group's features."""
    last = leaves[len(leaves) - 1]
    top = headline_leaf(blocks, headline, len(leaves) - 1)
    all_prose, all_long_prose = last.prose_before + 1, last.long_prose_before + 1
    for index, group in enumerate(groups):
        element, parent = elements[group.element], groups[group.parent]
        before, after, count = leaves[group.first], leaves[group.end], group.end - group.first
        start, end = tokens[element.start_token], tokens[element.end_token]
        at_start, at_end = positions[group.element], positions[end.elements_before]
        length, prose = after.length_before - before.length_before, after.prose_before - before.prose_before
        long_prose = after.long_prose_before - before.long_prose_before
        same_names = alike[_alike(alike, _SAME_GROUP_NAMES, at_start.name_path)]

        counts = (
            length // 20,
            count,
            prose // count,
            group.depth,
            same_names.count - 1,
            group.children,
            group.own_leaves,
            after.headings_before - before.headings_before,
            (end.tags_before - start.tags_before) // count,
            at_end.links_before - at_start.links_before,
            at_end.images_before - at_start.images_before,
            after.paragraphs_before - before.paragraphs_before,
            max(group.first - top, 0),
            max(top - group.end + 1, 0),
            element.end_block - element.first_block - count,
        )
        shares = (
            prose / length,
            prose / all_prose,
            long_prose / all_long_prose,
            prose / (leaves[parent.end].prose_before - leaves[parent.first].prose_before + 1),
            long_prose / length,
            group.own_long_prose / all_long_prose,
            group.own_long_prose / length,
            min(same_names.total / all_prose, 1.0),
            prose / (same_names.total + 1),
            before.long_prose_before / all_long_prose,
            (after.copies_before - before.copies_before) / count,
        )
        facts = (
            group.first <= top < group.end and headline != NONE,
            group.first <= lead < group.end,
            index == 0,
            element.holds & PREFORMATTED != 0,
            element.holds_flags & PRICE != 0,
        )
        _write(features, 0, index, counts, shares, facts)


@helper
def _write(
    features: Matrix,
    first: int,
    column: int,
    counts: tuple[int, ...],
    shares: tuple[float, ...],
    facts: tuple[bool, ...],
) -> None:
    """Write a column from the row `first` on: counts on a logarithmic scale, then shares, then facts."""
    for feature, count in enumerate(counts):
        features[first + feature, column] = _logarithm(count)
    for feature, share in enumerate(shares):
        features[first + len(counts) + feature, column] = nearest_whole(share * ONE)
    for feature, fact in enumerate(facts):
        features[first + len(counts) + len(shares) + feature, column] = ONE * fact
