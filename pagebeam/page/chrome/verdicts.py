"""Whether each block is content, and why."""

from typing import NamedTuple

from pagebeam.page.layout.ranges import Ints, Mask

REASONS = (
    "no rule applies",
    "keep selector",
    "drop selector",
    "rule: tag or role",
    "rule: class or id",
    "model",
    "model overrules a class or id",
    "with its list or table",
    "between kept blocks",
    "heading of a kept section",
    "headline",
    "best text on the page",
    "short page",
    "part of the main text",
)
FREE, KEEP, DROP, CERTAIN, LIKELY = range(5)
MODEL, SURE, WHOLE, ENCLOSED, SECTION, HEADLINE, BEST, SHORT, PART = range(5, len(REASONS))


class Verdicts(NamedTuple):
    """For each block: whether it is content, and an index into `REASONS`."""

    content: Mask
    reasons: Ints

    def settle(self, blocks: Mask | Ints, content: Mask | bool, reason: int) -> None:
        """Overrule what stood for these blocks."""
        self.content[blocks], self.reasons[blocks] = content, reason
