"""The steps from a scanned page to a verdict on each of its blocks."""

from collections.abc import Sequence

from pagebeam.page.chrome.decision import follow_model, follow_rules, follow_selectors
from pagebeam.page.chrome.headline import find_headline
from pagebeam.page.chrome.hidden import find_hidden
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

    def follow_model(self, threshold: float) -> None:
        """Judge the blocks by the scores that the model has given them."""
        scan = self._scan
        wholes = Rows(Whole, len(scan.containers))
        follow_model(scan.elements, scan.blocks, scan.containers, self._sums, wholes, self.headline, threshold)

    def finish(self) -> None:
        """Apply the user's selectors."""
        follow_selectors(self._scan.blocks)
