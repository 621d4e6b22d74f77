"""A page's images, each with its real address, its caption and its verdict."""

import re
from collections.abc import Iterator

import numpy as np

from pagebeam.html.markdown.inline import clean_url
from pagebeam.html.whitespace import collapse
from pagebeam.page.chrome.textless import is_among_content
from pagebeam.page.scan.attributes import ALT, FOR_IMAGES, attribute
from pagebeam.page.scan.keys import key_of
from pagebeam.page.scan.scan import Scan
from pagebeam.page.scan.tables import Element
from pagebeam.page.scan.traits import IMAGE, MUTED
from pagebeam.page.urls import Base
from pagebeam.page.values import Image

# Where an address may stand, the best first. The `src` of an image that a script loads is only a placeholder.
_SOURCES = "data-src data-lazy-src data-original data-lazy data-srcset data-lazy-srcset src srcset"
_IS_SET = {attribute(name, FOR_IMAGES): name.endswith("srcset") for name in _SOURCES.split()}
_CANDIDATE = re.compile(r"[\s,]*+(\S++)(?:(?<=,)|\s*+(\d{0,9})[^,]*+)")  # of a `srcset`: an address and its size
_FIGURE, _FIGCAPTION, _CAPTION_WORD = map(key_of, ("figure", "figcaption", "caption"))
_MOST_WRAPPERS = 6  # between an image or a caption and the element that holds both
_LONGEST_CAPTION = 2000  # bytes


def read_images(scan: Scan, base: Base, rules_apply: bool) -> list[Image]:
    """Return the images of a judged page."""
    indices = (scan.elements.array["traits"] & IMAGE).nonzero()[0].tolist()
    captions = _captions(scan) if indices else {}
    images = []
    for index in indices:
        element = scan.elements[index]
        alt = collapse(scan.value(element, ALT) or "").strip() or None
        caption = next((captions[outer] for outer in _wrappers(scan, index) if outer in captions), None)
        is_shown = not element.within & MUTED
        in_content = is_shown and is_among_content(element, scan.tokens, scan.blocks, rules_apply)
        images.append(Image(image_url(scan, element, base), alt, caption, bool(in_content)))
    return images


def image_url(scan: Scan, image: Element, base: Base) -> str | None:
    """Return the absolute URL that an image is loaded from in the end, or None. A `data:` URL is none."""
    attributes = scan.attributes.array["name"][image.first_attribute : image.end_attribute].tolist()
    for name in filter(attributes.__contains__, _IS_SET):
        address = scan.value(image, name) or ""
        address = clean_url(_largest(address) if _IS_SET[name] else address)
        is_switch = address.lower() in ("", "true", "false", "0", "1")
        if not is_switch and (url := base.resolve(address)) and not url.startswith(("data:", "javascript:", "about:")):
            return url
    return None


def _largest(srcset: str) -> str:
    """Return the address of the largest image of a set.

    >>> _largest("a.jpg, w_9,h_9/b.jpg 900w,c.jpg 80w")
    'w_9,h_9/b.jpg'
    """
    address: str = max(_CANDIDATE.findall(srcset), key=lambda found: int(found[1] or 0), default=("", ""))[0]
    return address.rstrip(",")


def _captions(scan: Scan) -> dict[int, str]:
    """Return each caption's text, by the element that holds it and its images: a figure, or a box with one image."""
    elements = scan.elements.array
    images_before = np.concatenate(([0], np.cumsum(elements["traits"] & IMAGE != 0)))
    words = (scan.words[: elements["end_word"][-1]] == _CAPTION_WORD).nonzero()[0]
    named = np.searchsorted(elements["end_word"], words, side="right")
    captions: dict[int, str] = {}
    for index in (*(elements["tag"] == _FIGCAPTION).nonzero()[0].tolist(), *named.tolist()):
        caption = scan.elements[index]
        if caption.holds & IMAGE or not 0 < caption.text_end - caption.text_start <= _LONGEST_CAPTION:
            continue
        if outer := next((outer for outer in _wrappers(scan, index) if scan.elements[outer].holds & IMAGE), 0):
            box = scan.elements[outer]
            has_one_image = images_before[scan.tokens[box.end_token].elements_before] - images_before[outer] == 1
            has_little_else = box.end_block - box.first_block <= caption.end_block - caption.first_block + 1
            if box.tag == _FIGURE or (has_one_image and has_little_else):
                captions.setdefault(outer, " ".join(scan.text[caption.text_start : caption.text_end].decode().split()))
    return captions


def _wrappers(scan: Scan, index: int) -> Iterator[int]:
    """Yield the nearest elements around one, up to the first figure."""
    for _ in range(_MOST_WRAPPERS):
        index = scan.elements[index].parent
        yield index
        if scan.elements[index].tag == _FIGURE:
            break
