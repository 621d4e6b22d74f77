"""One scanned page on its way to a `Page`: its blocks are judged, and then its views are written."""

from collections.abc import Collection
from typing import Any

from pagebeam.page.chrome.confidence import confidence_of
from pagebeam.page.chrome.judgement import Judgement
from pagebeam.page.chrome.verdicts import PART_OF_TEXT
from pagebeam.page.language import language_of, prose_sample
from pagebeam.page.metadata.choice import choose_metadata
from pagebeam.page.metadata.declared import read_declared
from pagebeam.page.metadata.directives import refresh_link
from pagebeam.page.metadata.linked_data import as_json_texts
from pagebeam.page.model.description import Description, describe
from pagebeam.page.model.scoring import Model
from pagebeam.page.source import Scanned
from pagebeam.page.stored_text import Known
from pagebeam.page.urls import Base
from pagebeam.page.views.block_rows import read_blocks
from pagebeam.page.views.content import write_text
from pagebeam.page.views.headings import read_headings
from pagebeam.page.views.images import read_images
from pagebeam.page.views.links import read_links
from pagebeam.page.views.markdown import write_markdown
from pagebeam.page.views.spans import read_spans
from pagebeam.page.views.word_count import count_words


class Analysis:
    """Applies the rules when it is made. The model, or the rules for mail, may then have their say before `views`."""

    def __init__(self, scanned: Scanned, url: str | None, rules_apply: bool = True) -> None:
        self.scan, self._fields, self.rules_apply = scanned.scan, scanned.fields, rules_apply
        self.confidence: float | None = None
        self.measures: list[float] = []  # that the confidence follows from
        self._declarations = scanned.declarations
        self._declared = read_declared(scanned.declarations)
        self._base = Base(url, self._declared.base_href)
        self._judgement = Judgement(self.scan, self._declared.titles, rules_apply)

    @property
    def headline(self) -> int:
        """The block that is the page's headline, or NONE."""
        return self._judgement.headline

    def description(self) -> Description | None:
        """Return what the model is given of the page, or None if it is not to judge it."""
        declared = self._declared
        return describe(self.scan, self._judgement.headline, declared.description, declared.types, self._base.path)

    def follow_model(self, model: Model, threshold: float) -> None:
        """Let the model judge the blocks that the tags have left."""
        if description := self.description():
            kinds = model.score(description, self.scan.blocks)
            self.measures = self._judgement.follow_model(kinds, threshold)
            self.confidence = confidence_of(self.measures)

    def known(self) -> Known:
        """Return what the page tells of itself, by which a text that it does not show can be found."""
        is_hidden = self.scan.blocks.array["is_hidden"].tolist()
        texts = [text for text, hidden in zip(self.scan.texts(), is_hidden, strict=True) if not hidden]
        return Known(self._declared.titles, self._base.path, " ".join(texts))

    def keep_from(self, position: int) -> None:
        """Take the blocks from a position of the markup on for content, unless their tags say that they are chrome."""
        blocks = self.scan.blocks.array
        is_kept = (self.scan.tokens.array["start"][blocks["text_token"]] >= position) & ~blocks["is_certain"]
        blocks["in_content"][is_kept], blocks["reason"][is_kept] = True, PART_OF_TEXT
        self.confidence = None

    def views(self, extras: Collection[str], plain_links: bool = False) -> dict[str, Any]:
        """Give the user's selectors the last word, and return the fields of the `Page` that follow from the blocks."""
        scan, base = self.scan, self._base
        self._judgement.finish()
        content, links = write_text(scan, with_chrome=False), read_links(scan, base, self.rules_apply)
        language = language_of(prose_sample(scan), self._declared.language)
        markdown = write_markdown(scan, links, base, self.rules_apply, plain_links) if "markdown" in extras else None
        refresh = refresh_link(self._declared.values("refresh"), base) if "refresh" in self._declared.facts else None
        return {
            "host": base.host,
            "language": language.code,
            "language_score": language.score,
            "content": content,
            "words": count_words(content),
            "confidence": self.confidence,
            "headings": read_headings(scan),
            "links": [*links.rows, refresh] if refresh else links.rows,
            "spans": read_spans(scan, len(content or "")),
            "fields": self._fields,
            "text": write_text(scan, with_chrome=True) if "text" in extras else None,
            "markdown": markdown,
            "json_ld": as_json_texts(self._declarations.linked_data) if "json_ld" in extras else (),
            "images": read_images(scan, base, self.rules_apply) if "images" in extras else (),
            "blocks": read_blocks(scan) if "blocks" in extras else (),
            **choose_metadata(scan, self._judgement.headline, self._declared, base),
        }
