"""The steps from a scanned page to a verdict on each of its blocks."""

from collections.abc import Sequence

from pagebeam.page.chrome.confidence import measures
from pagebeam.page.chrome.decision import follow_model, follow_rules, follow_selectors
from pagebeam.page.chrome.headline import find_headline
from pagebeam.page.chrome.hidden import find_hidden
from pagebeam.page.chrome.kinds import Siblings
from pagebeam.page.chrome.names import find_named
from pagebeam.page.chrome.rules import apply_rules
from pagebeam.page.chrome.smoothing import Whole
from pagebeam.page.chrome.zones import Sums
from pagebeam.page.kernels.rows import Rows
from pagebeam.page.scan.scan import Scan


class Judgement:
    """Applies the rules to a scan when it is made. `headline` is a block, or NONE.

    Whoever has more to say then says it, the model by `follow_model`, and `finish` gives the user the last word.
    """

    def __init__(self, scan: Scan, titles: Sequence[str], rules_apply: bool = True) -> None:
        self._scan, self.rules_apply = scan, rules_apply
        self._sums = Rows(Sums, len(scan.blocks) + 1)
        find_named(scan.markup, scan.text, scan.elements, scan.attributes, scan.blocks)
        find_hidden(scan.elements, scan.blocks, self._sums)
        self.headline = find_headline(scan, titles)
        apply_rules(scan.elements, scan.blocks, self._sums, self.headline)
        follow_rules(scan.blocks, rules_apply)

    def follow_model(self, kinds: Sequence[float], threshold: float) -> list[float]:
        """Judge the blocks by the scores that the model has given them, and return the measures of its confidence.

        `kinds` has the model's probability of each kind of page.
        """
        scan, kind = self._scan, kinds.index(max(kinds))
        wholes, alike = Rows(Whole, len(scan.containers)), Rows(Siblings, len(scan.blocks))
        follow_model(
            scan.text,
            scan.elements,
            scan.blocks,
            scan.containers,
            self._sums,
            wholes,
            alike,
            self.headline,
            kind,
            threshold,
        )
        return measures(scan.blocks, kinds)

    def finish(self) -> None:
        """Apply the user's selectors."""
        follow_selectors(self._scan.blocks)
