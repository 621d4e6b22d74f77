"""Guessing the encoding of text that has no usable label."""

from charset_normalizer import from_bytes

from pagebeam.html.encodings import lookup


def detect(body: bytes, *, markup: bool, language: str | None, url: str | None) -> str | None:
    """The likeliest of the web's legacy encodings."""
    best = from_bytes(body, preemptive_behaviour=False).best()
    return lookup(best.encoding) if best else None
