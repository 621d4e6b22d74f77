"""Parts of one page set into another: wordy chrome and menus around the text, and lists, tables and code inside it."""

from collections.abc import Sequence

import numpy as np

from pagebeam.page.scan.keys import key_of
from training.labels import label
from training.markup import Outline

_LONGEST_PART = 40_000  # bytes of markup
_STRUCTURES = [key_of(tag) for tag in ("table", "ul", "ol", "pre", "blockquote", "dl")]


class Stock:
    """What a page with a true text has to give, and where it can take."""

    def __init__(self, markup: bytes, text: str) -> None:
        self.markup, self.text = markup, text
        page = Outline(markup)
        texts, starts, ends = page.scan.texts(), page.starts, page.ends
        shares = label(texts, {"text": text}).shares if texts else np.empty(0)
        true, false, prose = page.sums(shares > 0.5), page.sums(shares < 0.5), page.sums(page.blocks["prose"])
        small = ends - starts < _LONGEST_PART

        def parts(is_chosen: np.ndarray) -> list[tuple[bytes, str]]:
            chosen = is_chosen.nonzero()[0]
            return [
                (markup[starts[e] : ends[e]], "\n".join(texts[page.firsts[e] : page.lasts[e]]))
                for e in chosen[:: 1 + len(chosen) // 12]
            ]

        self.chrome = parts(small & (true == 0) & (false > 1) & (prose > 400))
        self.menus = parts(small & (true == 0) & (false > 3) & (page.sums(page.blocks["linked"]) - 4 * prose > 150))
        self.structures = parts(small & (true > 0) & (false == 0) & np.isin(page.elements["tag"], _STRUCTURES))
        self.inside = ends[(page.elements["tag"] == key_of("p")) & (true > 0) & (false == 0)][:-1]
        inner, true_before = (true > 0) & (page.elements["depth"] > 0), np.append(0, np.cumsum(shares > 0.5))
        is_first, is_last = true_before[page.firsts] == 0, true_before[page.lasts] == true_before[-1]
        self.outside = np.concatenate((starts[inner & is_first], *[ends[inner & is_last]] * 2))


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
