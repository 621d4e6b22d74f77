"""A labelled page as markup that training can cut and paste, and the outline of such markup."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from pagebeam import Record
from pagebeam.html.document import decode_source
from pagebeam.media_types import XHTML
from pagebeam.page.metadata.declared import read_declared
from pagebeam.page.options import Options
from pagebeam.page.scan.attributes import READ, USES
from pagebeam.page.scan.keys import key_of, look_up
from pagebeam.page.scan.scan import Scan
from pagebeam.page.selectors import Selectors
from pagebeam.page.source import scan_html
from pagebeam.page.urls import Base

_ATTRIBUTE = re.compile(rb' ([^ =>]+)="[^"]*"')
_RENAMED = re.compile(rb"<(/?)(?:noscript|template)(?=[ >])")  # where these are among the tokens, they are shown


class Sample(NamedTuple):
    """A page's `<body>` with only what the scan reads, and what the model is told of the rest."""

    markup: bytes
    titles: Sequence[str]
    summary: str | None
    types: Sequence[str]
    path: str


def sample_of(record: Record) -> Sample:
    """Parse a record."""
    source = decode_source(record.body, label=record.charset, url=record.url)
    scanned = scan_html(source, record.url, Selectors(Options()), whole=True, xhtml=record.content_type == XHTML)
    tokens, markup = scanned.scan.tokens.array, scanned.scan.markup
    pieces = [markup[start:end] for start, end in zip(tokens["start"].tolist(), tokens["end"].tolist(), strict=True)]
    body = b"".join(_ATTRIBUTE.sub(_if_read, piece) if piece.endswith(b'">') else piece for piece in pieces)
    declared = read_declared(scanned.declarations)
    return Sample(
        _RENAMED.sub(rb"<\1span", body), declared.titles, declared.description, declared.types, Base(record.url).path
    )


def _if_read(attribute: re.Match[bytes]) -> bytes:
    return attribute[0] if _is_read(attribute[1]) else b""


@cache
def _is_read(name: bytes) -> bool:
    return bool(look_up(USES, key_of(name.decode())) & READ)


class Outline:
    """The elements and blocks of some markup as arrays, with each element's bytes and its range of blocks."""

    def __init__(self, markup: bytes) -> None:
        self.scan = Scan(markup)
        self.elements, self.blocks, tokens = self.scan.elements.array, self.scan.blocks.array, self.scan.tokens.array
        self.starts, self.ends = (
            tokens["start"][self.elements["start_token"]],
            tokens["end"][self.elements["end_token"]],
        )
        self.firsts, self.lasts = self.elements["first_block"], self.elements["end_block"]

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Return for each element the sum of a value over its blocks."""
        before = np.append(0, np.cumsum(values))
        return before[self.lasts] - before[self.firsts]
