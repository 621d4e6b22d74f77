"""The words that the model reads: tags, names, each text's first word and last byte, and the page's type and path.

Words go into *bags*, each of which the model sees as the sum of its words' embeddings. A leaf has three bags: the words
of the elements that wrap it, of those inside it, and of its text. A group has one.
"""

import math

import numpy as np

from pagebeam.page.kernels.builtins import nearest_whole
from pagebeam.page.kernels.registry import arithmetic_kernel, helper, inlined, kernel
from pagebeam.page.kernels.rows import NONE, IntMatrix, Ints, Matrix, Rows, row
from pagebeam.page.model.graph import Leaf, Position, model_tag
from pagebeam.page.scan.attributes import HREF, value_of
from pagebeam.page.scan.keys import EMPTY_KEY, extended, first_slot, look_up, read_word
from pagebeam.page.scan.tables import Attribute, Block, Element
from pagebeam.page.scan.traits import LINK

# A word's lowest bits tell its kind.
NAME, TAG, OPENING, ENDING, SCHEME, TYPE, PATH = range(7)
KINDS = 8

WRAPPING, INSIDE, SAID = range(3)
BAGS = 3  # for each leaf; the bags of groups follow those of all leaves
EMBEDDING = 16  # numbers for each word

_LANES, _LANE_BITS, _LANE_MASK = 4, 16, 0xFFFF
PACKED = EMBEDDING // _LANES
_OFFSET, _MOST_IN_BAG = 128, 127  # these keep the sum in each lane above zero, and within its bits

_LONGEST_OPENING, _LONGEST_PATH = 8, 199
_LETTER_BIT, _WITHOUT_CASE = 0x40, 0x5F  # of ASCII letters, and of the first byte of any other


@row
class Word:
    """One word in one bag."""

    bag: int
    key: int


@inlined
def _add(found: Rows[Word], count: int, bag: int, kind: int, key: int) -> int:
    found[count].bag, found[count].key = bag, key * KINDS + kind
    return count + 1


@kernel
def list_words(
    markup: bytes,
    text: bytes,
    types: bytes,
    path: bytes,
    elements: Rows[Element],
    attributes: Rows[Attribute],
    names: Ints,
    blocks: Rows[Block],
    positions: Rows[Position],
    leaves: Rows[Leaf],
    found: Rows[Word],
) -> int:
    """List the words of each bag, and return their number. `types` are the page's declared types, `path` its URL's."""
    count, leaf_count = 0, len(leaves) - 1
    for index, element in enumerate(elements):
        position = positions[index]
        if index == 0 or position.leaves > 1:
            bag = BAGS * leaf_count + position.group
        elif position.leaves == 1:
            bag = BAGS * position.first_leaf + WRAPPING
        else:
            bag = BAGS * _leaf_around(element, blocks) + INSIDE
        if bag < 0:
            continue
        count = _add(found, count, bag, TAG, model_tag(element))
        for word in range(element.first_word, element.end_word):
            count = _add(found, count, bag, NAME, names[word])
        if element.traits & LINK:
            href = value_of(attributes, element.first_attribute, element.end_attribute, HREF)[0]
            count = _add(found, count, bag, SCHEME, markup[href] + 0)

    for leaf in range(leaf_count):
        block, opening = blocks[leaves[leaf].block], EMPTY_KEY
        for place in range(block.start, min(block.start + _LONGEST_OPENING, len(text))):
            opening = extended(opening, text[place] & _WITHOUT_CASE)
            if not text[place] & _LETTER_BIT:
                break
        count = _add(found, count, BAGS * leaf + SAID, OPENING, opening)
        count = _add(found, count, BAGS * leaf + SAID, ENDING, text[block.end - 1] + 0)
    count = _add_words_of(types, found, count, BAGS * leaf_count, TYPE)
    return _add_words_of(path, found, count, BAGS * leaf_count, PATH)


@helper
def _leaf_around(element: Element, blocks: Rows[Block]) -> int:
    """Return the leaf that an element starts inside of, or NONE."""
    for index in range(max(element.first_block - 1, 0), min(element.first_block + 1, len(blocks))):
        block = blocks[index]
        if block.is_scored and block.start_token < element.start_token < block.end_token:
            return block.leaves_before
    return NONE


@helper
def _add_words_of(text: bytes, found: Rows[Word], count: int, bag: int, kind: int) -> int:
    position, end = 0, min(len(text), _LONGEST_PATH)
    while position < end:
        key, after = read_word(text, position, end)
        if after > position:
            count = _add(found, count, bag, kind, key)
        position = max(after, position + 1)
    return count


def packed(embeddings: np.ndarray) -> IntMatrix:
    """Return embeddings as `embed` takes them: several numbers side by side in one, so that one addition adds all."""
    lanes = (embeddings.astype(np.int64) + _OFFSET).reshape(len(embeddings), -1, _LANES)
    numbers: IntMatrix = (lanes << _LANE_BITS * np.arange(_LANES)).sum(2)
    return numbers


@arithmetic_kernel
def embed(
    words: Rows[Word],
    vocabulary: Ints,
    embeddings: IntMatrix,
    seen: Ints,
    sums: IntMatrix,
    leaf_count: int,
    leaf_inputs: Matrix,
    group_inputs: Matrix,
) -> None:
    """Write for each bag the sum of the embeddings of its distinct known words, over the root of their number.

    `vocabulary` gives a word's place among the `embeddings`, from 1. `seen` is an empty hash set.
    `sums` has a row for each bag: `PACKED` sums, and then its number of words.
    """
    for word in words:
        known = look_up(vocabulary, word.key)
        if not known:
            continue
        entry = word.bag * len(embeddings) + known
        slot = first_slot(entry, len(seen))
        while seen[slot] != entry and seen[slot] != 0:
            slot = slot + 1 & len(seen) - 1
        if not seen[slot] and sums[word.bag, PACKED] < _MOST_IN_BAG:
            seen[slot] = entry
            for part in range(PACKED):
                sums[word.bag, part] += embeddings[known - 1, part]
            sums[word.bag, PACKED] += 1
    for bag in range(len(sums)):
        count = sums[bag, PACKED]
        if count:
            is_of_leaf, scale = bag < BAGS * leaf_count, 1 / math.sqrt(count)
            inputs = leaf_inputs if is_of_leaf else group_inputs
            first, column = (bag % BAGS * EMBEDDING, bag // BAGS) if is_of_leaf else (0, bag - BAGS * leaf_count)
            for part in range(PACKED):
                numbers = sums[bag, part]
                for lane in range(_LANES):
                    total = (numbers >> _LANE_BITS * lane & _LANE_MASK) - _OFFSET * count
                    inputs[first + part * _LANES + lane, column] = nearest_whole(total * scale)
