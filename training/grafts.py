"""Parts of one page set into another: wordy chrome and menus around the text, and lists, tables and code inside it."""

from collections.abc import Sequence

import numpy as np
from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.ranges import Ints, sums, where

from training.labels import label

_LONGEST_PART = 40_000  # bytes of markup
_STRUCTURES = {"table", "ul", "ol", "pre", "blockquote", "dl"}


class Stock:
    """What a page with a true text has to give, and where it can take."""

    def __init__(self, markup: bytes, text: str) -> None:
        layout = Layout([markup])
        elements, firsts, lasts = layout.elements, layout.firsts, layout.lasts
        self.markup, self.text = markup, text
        starts = elements.tag_starts[elements.opens] - elements.tag_starts[0]
        ends = elements.tag_ends[elements.closes] - elements.tag_starts[0]
        texts = layout.texts(np.arange(len(layout.starts)))
        shares = label(texts, {"text": text}).shares if texts else np.empty(0)
        true, false = sums(shares > 0.5, firsts, lasts), sums(shares < 0.5, firsts, lasts)
        small = ends - starts < _LONGEST_PART

        def parts(chosen: Ints) -> list[tuple[bytes, str]]:
            return [
                (markup[starts[e] : ends[e]], "\n".join(texts[firsts[e] : lasts[e]]))
                for e in chosen[:: 1 + len(chosen) // 12]
            ]

        self.chrome = parts(where(small & (true == 0) & (false > 1) & (sums(layout.prose, firsts, lasts) > 400)))
        linked = sums(layout.linked - 4 * layout.prose, firsts, lasts)
        self.menus = parts(where(small & (true == 0) & (false > 3) & (linked > 150)))
        self.structures = parts(where(small & (true > 0) & (false == 0) & elements.named(_STRUCTURES)))
        self.inside = ends[where(elements.named({"p"}) & (true > 0) & (false == 0))[:-1]]
        inner = (true > 0) & (elements.depths > 0)
        before, after = sums(shares > 0.5, 0 * firsts, firsts), sums(shares > 0.5, lasts, 0 * lasts + len(shares))
        self.outside = np.concatenate((starts[inner & (before == 0)], *[ends[inner & (after == 0)]] * 2))


def grafted(host: Stock, donors: Sequence[Stock], random: np.random.Generator) -> tuple[bytes, str]:
    """The host's markup and true text, with a few parts of the donors."""
    grafts, text = [], host.text
    for donor in (donors[index] for index in random.permutation(len(donors))[:3]):
        for chrome, chance in ((donor.chrome, 0.6), (donor.menus, 0.3)):
            if chrome and len(host.outside) and random.random() < chance:
                grafts.append((random.choice(host.outside), chrome[random.integers(len(chrome))][0]))
        if donor.structures and len(host.inside) and random.random() < 0.4:
            part, its_text = donor.structures[random.integers(len(donor.structures))]
            grafts.append((random.choice(host.inside), part))
            text += f"\n{its_text}"
    markup = host.markup
    for place, part in sorted(grafts, reverse=True):
        markup = markup[:place] + part + markup[place:]
    return markup, text
