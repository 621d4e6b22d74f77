"""The text of a batch of pages as a reader sees it: one buffer of UTF-8, and where in it each tag stood."""

from typing import NamedTuple

import numpy as np

from pagebeam.page.layout.elements import Elements
from pagebeam.page.layout.keys import PADDING
from pagebeam.page.layout.ranges import Bytes, Ints, Mask, covered, cut, heads, running, where

SPACE, NEW_LINE = b" \n"


class Flow(NamedTuple):
    """`text[places[t]:places[t + 1]]` is what tag `t` stands for, and the text after it.

    The white space of plain text's indents and columns is not yet in `text`, so that no trimming can take it:
    `spacing` belongs at `spacing_places`.
    """

    text: Bytes
    places: Ints
    spacing: Bytes
    spacing_places: Ints


def flow(elements: Elements, stands_for: Bytes, silent: Mask, verbatim: Mask) -> Flow:
    """Join the text between tags, decode it and collapse its white space.

    For each tag, `stands_for` is a white space byte to write in its place, or 0; `silent` leaves out the text after
    it; and `verbatim` keeps that text's white space. Control characters count as white space.
    """
    stands_for = stands_for * ~silent
    parts = where(stands_for != 0)
    starts = elements.tag_ends.copy()
    starts[parts] -= 1
    ends = np.append(elements.tag_starts[1:], len(elements.data))
    ends[silent] = starts[silent]
    filled = where(ends > starts)
    text = np.require(cut(elements.data, starts[filled], ends[filled])[0], requirements="W")
    places = running(ends - starts)
    text[places[parts]] = stands_for[parts]

    blank = text <= SPACE
    code = where(verbatim)
    kept_as_is = covered(places[code], places[code + 1], len(text)) if len(code) else None
    gone, no_breaks, numeric = _decode_references(text)
    spacing = (text[numeric + 2] - ord("0")) * 10 + text[numeric + 3] - ord("0")
    _blank_idle_no_breaks(blank, no_breaks)
    if kept_as_is is not None:
        blank &= ~kept_as_is
        blank[-len(PADDING) :] = True
    keep = np.ones(len(text), np.bool_)
    np.logical_and(blank[1:], blank[:-1], out=keep[1:])
    np.logical_not(keep[1:], out=keep[1:])
    keep[gone] = False
    keep[-len(PADDING) - 1 :] = True
    text += (SPACE - text) * blank

    edges = np.concatenate(([0], where(keep[1:] != keep[:-1]) + 1, [len(text)]))
    text, offsets = cut(text, edges[::2], edges[1::2])
    moved = np.interp(np.append(places, numeric), edges, offsets.repeat(2)[1:-1]).astype(np.intp)
    return Flow(np.require(text, requirements="W"), moved[: len(places)], spacing, moved[len(places) :])


def _decode_references(text: Bytes) -> tuple[Ints, Ints, Ints]:
    """Overwrite the start of each named reference with its character. Gives the bytes left over, the no-break spaces,
    and the numeric references, which only `html.plain` writes.
    """
    references = where(text == ord("&"))
    kinds = text[references + 1]
    ampersands, no_breaks = references[kinds == ord("a")], references[kinds == ord("n")]
    text[references[kinds == ord("l")]] = ord("<")
    text[references[kinds == ord("g")]] = ord(">")
    text[no_breaks], text[no_breaks + 1] = "\xa0".encode()
    rests = (references[kinds != ord("n")] + 1, references + 2, references + 3, ampersands + 4, no_breaks + 4)
    numeric = references[kinds == ord("#")]
    return np.concatenate((*rests, no_breaks + 5, numeric + 4)), no_breaks, numeric


def _blank_idle_no_breaks(blank: Mask, no_breaks: Ints) -> None:
    """A run of no-break spaces that touches white space holds no two words together: it is white space too."""
    size = len("&nbsp;")
    runs = heads(no_breaks - size * np.arange(len(no_breaks))).cumsum()
    idle = np.bincount(runs, blank[no_breaks - 1] | blank[no_breaks + size]) > 0
    blank[no_breaks[idle[runs], None] + np.arange(size)] = True
