"""How likely it is that a page's content is right: that its F1 against the true text is at least `GOOD_F1`.

It is a logistic regression on a few measures of the finished page. `python -m training score` fits its coefficients on
pages of sites that the model had not seen, and prints them.
"""

import math
from collections.abc import Sequence
from operator import mul

from pagebeam.page.kernels.registry import kernel
from pagebeam.page.kernels.rows import Rows
from pagebeam.page.scan.tables import Block

GOOD_F1 = 0.7

# For each of the `measures`, in their order.
COEFFICIENTS = (3.995, 0.59, -4.569, -0.362, 0.263, 0.176, 0.538, 1.263, -0.331, -0.838, -0.709)


def measures(blocks: Rows[Block], kinds: Sequence[float]) -> list[float]:
    """Return the measures of a page that the model has judged. `kinds` has its probability of each kind of page."""
    right, given, wanted, doubt, shown = _expectations(blocks)
    expected_f1 = (2 * right + 1) / (given + wanted + 3)
    size, share = math.log1p(given), (given + 1) / (shown + 1)
    return [
        1.0,
        math.log(expected_f1 / (1 - expected_f1)),
        doubt / (given + 100),
        size,
        math.log(share),
        expected_f1,
        *kinds,
    ]


def confidence_of(page_measures: Sequence[float]) -> float:
    """Return the confidence, from 0 to 1."""
    logit = sum(map(mul, COEFFICIENTS, page_measures))
    return round(0.5 + math.tanh(logit / 2) / 2, 3)


@kernel
def _expectations(blocks: Rows[Block]) -> tuple[float, float, float, float, float]:
    """Return five sums of bytes: expected to be right, kept, expected to be true, in doubt, and shown."""
    right = given = wanted = doubt = shown = 0.0
    for block in blocks:
        expected = block.score * block.size
        wanted, doubt = wanted + expected, doubt + expected * (1 - block.score)
        shown += 0 if block.is_hidden else block.size
        if block.in_content:
            right, given = right + expected, given + block.size
    return right, given, wanted, doubt, shown
