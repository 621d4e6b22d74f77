"""From drafts to pages, a batch at a time."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from pagebeam.page.chrome.decision import decide
from pagebeam.page.chrome.rules import CONTENT, REGIONS, Rules
from pagebeam.page.chrome.verdicts import REASONS
from pagebeam.page.content import write
from pagebeam.page.draft import Draft
from pagebeam.page.headings import read_headings
from pagebeam.page.language import language_of
from pagebeam.page.layout.blocks import Layout
from pagebeam.page.layout.ranges import sums, where
from pagebeam.page.layout.shapes import KINDS, Shapes
from pagebeam.page.links import in_content_at, read_links
from pagebeam.page.metadata.choice import choose_metadata
from pagebeam.page.model.features import Features, describe
from pagebeam.page.model.scoring import Model
from pagebeam.page.options import Options
from pagebeam.page.values import Block, Columns, Page

MOST_BLOCKS = 4000  # the model has met no larger page, and needs 2 kB for each block: the rules alone judge such a one


class Batch:
    """Drafts, laid out together and judged block by block. No page's result depends on the others."""

    def __init__(self, drafts: Sequence[Draft], options: Options, model: Model | None, selectors: bool = False) -> None:
        self._drafts, self._extras = drafts, options.extras
        self.layout = layout = Layout([draft.markup for draft in drafts], selectors)
        self.shapes = Shapes(layout)
        self.rules = Rules(layout, self.shapes, [draft.stated.titles for draft in drafts])
        self._ruled = np.array([draft.chrome != "none" for draft in drafts])
        self.scores = np.full(len(layout.starts), np.nan)
        modelled = np.array([draft.chrome == "model" for draft in drafts])
        open_blocks = ~self.rules.certain & ~self.rules.hidden
        modelled &= sums(open_blocks, layout.pages[:-1], layout.pages[1:]) <= MOST_BLOCKS
        self.seen = modelled[layout.page_of] & open_blocks
        if model is not None and self.seen.any():
            self.scores[self.seen] = model.score(self.features())
        self.content, self._reasons = decide(
            layout, self.shapes, self.rules, self._ruled, self.scores, options.threshold
        )

    def features(self) -> Features:
        """What the model is given of the blocks that it has `seen`."""
        return describe(self.layout, self.shapes, self.rules, self._drafts, self.seen)

    def pages(self) -> list[Page]:
        """Each draft's page."""
        layout, drafts, bases = self.layout, self._drafts, [draft.base for draft in self._drafts]
        contents, offsets = write(layout, self.shapes, where(self.content))
        headings = read_headings(layout, self.content, offsets)
        links = read_links(layout, self.rules, self.content, self._ruled, bases)
        metadata = choose_metadata(layout, self.rules, self.content, [draft.stated for draft in drafts], bases)
        texts, markdowns, blocks, samples = self._texts(), self._markdowns(), self._blocks(), self._prose_samples()
        return [
            Page(
                url=draft.url,
                host=draft.base.host,
                charset=draft.charset,
                charset_source=draft.charset_source,
                language=language_of(samples[page], draft.stated.language),
                content=contents[page],
                headings=headings[page],
                links=links[page],
                fields=draft.fields,
                text=texts[page],
                markdown=markdowns[page],
                html=draft.html,
                blocks=blocks[page],
                **metadata[page],
            )
            for page, draft in enumerate(drafts)
        ]

    def _texts(self) -> list[str | None]:
        """The text with its chrome: on request, and always for mail."""
        wanted = np.array(["text" in self._extras or draft.forwarded is not None for draft in self._drafts])
        texts = write(self.layout, self.shapes, where(wanted[self.layout.page_of] & ~self.rules.hidden)).texts
        return [
            "\n\n".join(filter(None, (text, *draft.forwarded))) or None if draft.forwarded else text
            for text, draft in zip(texts, self._drafts, strict=True)
        ]

    def _markdowns(self) -> list[str | None]:
        if "markdown" not in self._extras:
            return [None] * len(self._drafts)
        from pagebeam.page.markdown import content_markup, to_markdown

        images = where(self.layout.elements.named({"img"}))
        kept = in_content_at(self.layout, self.rules, self.content, self._ruled, images)
        markups = content_markup(self.layout, self.content, kept)
        return [to_markdown(markup, draft.base) for markup, draft in zip(markups, self._drafts, strict=True)]

    def _blocks(self) -> list[Sequence[Block]]:
        if "blocks" not in self._extras:
            return [()] * len(self._drafts)
        shown = where(~self.rules.hidden)
        regions = np.where(self.content[shown], CONTENT, self.rules.regions_at(self.layout.tags[shown]))
        scores = self.scores[shown]
        columns = (
            np.array(KINDS, object)[self.shapes.kinds()[shown]].tolist(),
            self.layout.texts(shown),
            self.content[shown].tolist(),
            np.array(REGIONS, object)[regions].tolist(),
            np.where(np.isnan(scores), None, scores.round(4)).tolist(),  # type: ignore[call-overload]
            np.array(REASONS, object)[self._reasons[shown]].tolist(),
        )
        bounds = pairwise(shown.searchsorted(self.layout.pages).tolist())
        return [Columns(Block, columns, start, end) for start, end in bounds]

    def _prose_samples(self) -> list[str]:
        """For each page, the start of its content's longer paragraphs, which tell its language best."""
        layout = self.layout
        prose = layout.prose * (self.content & ~layout.is_code) + self.content
        samples = []
        for first, last in pairwise(layout.pages.tolist()):
            longest = first + (-prose[first:last]).argsort(kind="stable")[:6]
            longest = longest[prose[longest] > 0]
            ranges = zip(layout.starts[longest].tolist(), layout.ends[longest].tolist(), strict=True)
            pieces = [layout.text[start : min(end, start + 240)].data for start, end in ranges]
            samples.append(b" ".join(pieces).decode(errors="ignore"))
        return samples
