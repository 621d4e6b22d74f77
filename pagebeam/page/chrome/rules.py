"""Chrome by what elements are called, with guards for the names that mislead."""

from collections.abc import Sequence

import numpy as np

from pagebeam.html.tags import CELLS, CODE
from pagebeam.page.chrome.headline import find_headlines
from pagebeam.page.layout.blocks import LEAST_MAIN_TEXT, Layout
from pagebeam.page.layout.names import (
    ARTICLE,
    ASIDE,
    CERTAIN,
    CHROME,
    DROP,
    FOOTER,
    FORM,
    HEADER,
    HIDDEN,
    KEEP,
    MAIN,
    NAV,
    NOTE,
    WIDGET,
)
from pagebeam.page.layout.ranges import Ints, Mask, sums, where
from pagebeam.page.layout.shapes import Shapes

REGIONS = ("other", "nav", "footer", "aside", "form", "header", "content")
CONTENT = REGIONS.index("content")
_REGION_FLAGS = (NAV, FOOTER, ASIDE, FORM, HEADER)
_OUTSIDE = NAV | FOOTER | ASIDE
_TABLE_PARTS = CELLS | {"tr", "thead", "tbody", "tfoot"}
_LONG_NOTICE, _SENTENCE = 1000, 60  # bytes


class Rules:
    """What the rules find in a batch. For each block: `hidden`; `certain`, chrome by a tag or a role; `likely`, chrome
    by a class or an id; and `kept` or `dropped` by the user. `headlines` has a block, or -1, for each page.
    """

    def __init__(self, layout: Layout, shapes: Shapes, titles: Sequence[Sequence[str]]) -> None:
        self._layout = layout
        elements = layout.elements
        self._landmarks = where(_has(layout.names.flags, MAIN | ARTICLE))
        self._flags = flags = layout.names.flags | _id_flags(layout, shapes, self._landmarks)
        named = where(flags & CHROME != 0)
        # An inline element counts where it is all of its block, or has no text, like a row of icons.
        starts, ends = layout.text_ranges(named)
        named = named[(layout.lasts[named] > layout.firsts[named]) | (starts == ends)]
        named = named[~elements.inside(layout.code_elements)[elements.opens[named]] & ~elements.named(CODE)[named]]
        # A footnote is no sidebar, and a table of data or a part of one is named after what it counts.
        on_topic = elements.named({"table"})[named] & (flags[named] & CHROME == WIDGET)
        is_data = elements.named(_TABLE_PARTS)[named] | on_topic
        is_data &= np.append(shapes.headed, False)[layout.firsts[named]]
        is_note = flags[named] & (CHROME | NOTE) == ASIDE | NOTE
        named = named[~is_data & ~is_note]
        # Where a tag or a role says what an element is, its class has no say.
        certain = named[_has(flags[named], CERTAIN)]
        flags[certain] = flags[certain] & ~CHROME | layout.names.tag_flags[certain]
        plainly = _has(flags[named], CERTAIN) & _has(flags[named], _OUTSIDE)
        outside = layout.blocks_in(named[plainly])

        self._hidden_elements = self._find_hidden(outside)
        self.hidden = layout.blocks_in(self._hidden_elements)
        self.headlines = find_headlines(layout, shapes.levels, ~self.hidden & ~(outside & (shapes.levels != 1)), titles)

        is_rule = _has(flags[named], CERTAIN | CHROME & ~HEADER)
        guarded = self._holds_main_text(named, plainly, outside) | self._is_own_header(named, outside, shapes)
        self._zones = named[is_rule & ~guarded]
        is_certain = _has(flags[self._zones], CERTAIN)
        self.certain = layout.blocks_in(self._zones[is_certain])
        self.likely = layout.blocks_in(self._zones[~is_certain]) & ~layout.is_code
        # Many things are called "header"; the site's own is the one that opens the page.
        opens_page = layout.firsts[named] - layout.pages[elements.page_of[named]] < 5
        self._regions = named[~guarded & (is_rule | opens_page) & _has(flags[named], CHROME & ~WIDGET)]
        self._selected = where(_has(flags, KEEP | DROP))
        self.kept, self.dropped = self.selected_at(layout.tags)

    def regions_at(self, tags: Ints) -> Ints:
        """The index into `REGIONS` of the innermost region around each tag."""
        flags = self._flags[self._regions]
        regions = np.select([_has(flags, flag) for flag in _REGION_FLAGS], range(1, len(_REGION_FLAGS) + 1))
        return np.append(regions, 0)[self._layout.elements.nesting(self._regions).innermost(tags)]

    def ruled_out_at(self, tags: Ints) -> Mask:
        """Whether a rule makes chrome of the element around each tag."""
        return self._layout.elements.inside(self._zones)[tags]

    def hidden_at(self, tags: Ints) -> Mask:
        """Whether each tag lies in an element that stays hidden."""
        return self._layout.elements.inside(self._hidden_elements)[tags]

    def selected_at(self, tags: Ints) -> tuple[Mask, Mask]:
        """Whether the user keeps, and whether drops, the text after each tag. The innermost match decides."""
        if not len(self._selected):
            return np.zeros(len(tags), np.bool_), np.zeros(len(tags), np.bool_)
        flags = np.append(self._flags[self._selected], 0)[self._layout.elements.nesting(self._selected).innermost(tags)]
        return flags & (KEEP | DROP) == KEEP, _has(flags, DROP)

    def _page_sums(self, values: Ints, chosen: Ints) -> Ints:
        """The sum of a value of the blocks over the page of each chosen element."""
        pages = self._layout.pages
        return sums(values, pages[:-1], pages[1:])[self._layout.elements.page_of[chosen]]

    def _find_hidden(self, outside: Mask) -> Ints:
        """The hidden elements, but for those that hold the main text, which a script would have shown."""
        layout, elements = self._layout, self._layout.elements
        hidden = where(_has(self._flags, HIDDEN))
        prose = layout.prose * ~outside
        titles = where(elements.named({"h1"}))
        under_title = np.zeros(len(prose) + 1, np.bool_)
        under_title[layout.lasts[titles[layout.lasts[titles] > layout.firsts[titles]]]] = True
        under_title[layout.pages] = False
        under_title = under_title[:-1] & (prose > 0)
        for _ in range(3):  # one round for each hidden wrapper around the main text
            own = sums(prose, layout.firsts[hidden], layout.lasts[hidden])
            seen = prose * ~layout.blocks_in(hidden)
            shown = self._page_sums(seen, hidden)
            is_main = (own > 2 * shown) & ~_has(self._flags[hidden], CHROME & ~ASIDE)
            if is_main.any():
                # A headline with text under it is a whole page, however short.
                is_all = (shown == 0) & (sums(under_title, layout.firsts[hidden], layout.lasts[hidden]) > 0)
                is_main &= (elements.nesting(hidden).levels == 0) & ((own >= LEAST_MAIN_TEXT) | is_all)
                is_whole = self._page_sums(seen * under_title, hidden) > 0
                outweighs = (own > 5 * shown + _LONG_NOTICE * is_whole) | ((shown < LEAST_MAIN_TEXT // 2) & ~is_whole)
                is_marked = elements.holds(hidden, self._landmarks) | (elements.holds(hidden, titles) & ~is_whole)
                is_main &= is_marked | (outweighs & (own >= LEAST_MAIN_TEXT))
            if not is_main.any():
                break
            hidden = hidden[~is_main]
        return hidden

    def _holds_main_text(self, named: Ints, plainly: Mask, outside: Mask) -> Mask:
        layout, elements = self._layout, self._layout.elements
        firsts, lasts = layout.firsts[named], layout.lasts[named]
        prose, headlines = layout.prose * ~self.hidden, self.headlines[elements.page_of[named]]
        # A wrapper is weighed against the text outside plain chrome; plain chrome against that and itself.
        inner, all_inner = sums(prose * ~outside, firsts, lasts), sums(prose, firsts, lasts)
        own = np.where(plainly, all_inner, inner)
        rest = self._page_sums(prose * ~outside, named) - inner
        has_headline = (firsts <= headlines) & (headlines < lasts)
        is_main = _has(self._flags[named], MAIN) | elements.holds(named, where(_has(self._flags, MAIN)))
        in_landmark = np.append(layout.blocks_in(self._landmarks), False)
        title = np.append(prose, 0)[headlines]
        # A long notice beside a short article is still a notice.
        is_form = self._flags[named] & (CERTAIN | CHROME) == CERTAIN | FORM
        is_brief = (own < _LONG_NOTICE) & (rest > title)
        stands_apart = ~in_landmark[firsts] & (in_landmark[headlines] | _has(self._flags[named], WIDGET) | is_brief)
        rivalled = (headlines >= 0) & (stands_apart | (is_form & is_brief))
        # The headline and its text, in the main landmark, are the page's own however long the rest is.
        is_article = has_headline & in_landmark[firsts] & (title > 0) & (own > title + _SENTENCE)
        # A thread can have a form around each post.
        in_forms = self._page_sums(prose * (layout.blocks_in(named[is_form]) & ~outside), named)
        forms_hold_text = (in_forms > 10 * LEAST_MAIN_TEXT) & (2 * in_forms > rest + inner)
        guarded: Mask = (is_form & forms_hold_text & (inner > 0)) | np.where(
            plainly,
            (own > rest) & (has_headline | is_main | (rest == 0)) & ((own >= LEAST_MAIN_TEXT) | is_main),
            np.where(
                has_headline | is_main,
                (3 * own > rest) | is_article,
                (own > np.where(rivalled, 20 * rest + _LONG_NOTICE * (rest > title), rest))
                & ((own >= LEAST_MAIN_TEXT) | (rest == 0)),
            ),
        )
        return guarded

    def _is_own_header(self, named: Ints, outside: Mask, shapes: Shapes) -> Mask:
        """A header that belongs to the article: it lies in one, or it holds the headline and no menu, and is
        not the page's first header or has its only `<h1>`.
        """
        layout, elements = self._layout, self._layout.elements
        sections = np.union1d(self._landmarks, where(elements.named({"section", "blockquote", "figure"})))
        firsts, lasts = layout.firsts[named], layout.lasts[named]
        headlines = self.headlines[elements.page_of[named]]
        holds_headline = (firsts <= headlines) & (headlines < lasts)
        has_headline = holds_headline & (np.append(layout.linked, 0)[headlines] == 0)
        ends = np.sort(elements.closes[named[(self._flags[named] & CHROME == HEADER) & (lasts > firsts)]])
        page_starts = elements.opens[elements.roots[elements.page_of[named]]]
        is_later = holds_headline & (ends.searchsorted(elements.opens[named]) > ends.searchsorted(page_starts))
        has_menu = sums(outside | (layout.prose == 0), firsts, lasts) > 3
        is_only_h1 = self._page_sums((shapes.levels == 1) & ~self.hidden, named) <= 1
        in_section = elements.inside(sections)[elements.opens[named]]
        is_own = np.where(has_menu, in_section & has_headline, in_section | is_later | (has_headline & is_only_h1))
        # A quote's own footer names who is quoted.
        quotes = where(elements.named({"blockquote"}))
        cites = elements.named({"footer"})[named] & elements.inside(quotes)[elements.opens[named]]
        found: Mask = ((self._flags[named] & CHROME == HEADER) & is_own) | cites
        return found


def _has(flags: Ints, any_of: int) -> Mask:
    found: Mask = flags & any_of != 0
    return found


def _id_flags(layout: Layout, shapes: Shapes, landmarks: Ints) -> Ints:
    """What ids say, but for those that were made from the words of a heading or a term."""
    elements, flags = layout.elements, layout.names.id_flags.copy()
    flags[elements.inside(layout.headings)[elements.opens] | elements.named({"dt"})] = 0
    opens_with_heading = np.append(shapes.levels, 0)[layout.firsts] > 0
    sections = _has(flags, CHROME) & opens_with_heading & (layout.lasts > layout.firsts)
    is_section, in_landmark = elements.named({"section"}), elements.inside(landmarks)
    for section, name in elements.value_map("id", sections).items():
        block = layout.firsts[section]
        heading = layout.text[layout.starts[block] : layout.ends[block]].tobytes()[:200].decode(errors="ignore")
        # Cookies, consent and sharing are also things that an article has a section on.
        is_topic = flags[section] & CHROME == WIDGET and in_landmark[elements.opens[section]]
        if is_topic and layout.prose[block + 1 : layout.lasts[section]].max(initial=0) >= _SENTENCE:
            is_slug = _letters(heading.partition(" ")[0]) in _letters(name)
        else:
            is_slug = _letters(heading) == _letters(name) and (" " in heading or is_section[section])
        if is_slug:
            flags[section] = 0
    return flags


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.lower()))
