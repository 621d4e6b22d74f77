"""Guessing the encoding of text that has no usable label."""

import codecs
import re
from collections import Counter
from collections.abc import Iterable
from math import inf
from operator import mul

from charset_normalizer import from_bytes

from pagebeam.charsets.alphabets import ENCODINGS, is_latin, surprises
from pagebeam.charsets.encodings import MULTI_BYTE, codec_of, to_text

_SAMPLE, _LATE = 640, 256  # bytes
_CONTEXT = 16  # bytes of ASCII that are kept before a letter past ASCII
_HIGH = bytes(byte >> 7 for byte in range(256))
_CLASSES = bytes(ord("h" if byte > 127 else "a" if chr(byte).isalpha() else " ") for byte in range(256))
_ASCII = bytes(range(128))
_WORDS = re.compile(rb"[^<>]{1,48}[0-9@-\xff]{0,1024}")  # no other byte can be the second of a character
_REPEATS = re.compile(rb"([\x80-\xff].)\1+")  # spacers and rules, which say no more than their first character
_ASCII_RUN = re.compile(r"[\0-\x7f]+")
_BESIDE_ASCII = re.compile(r"[a-z][^\0-\x7f][a-z]")
_HOST_END = re.compile(r"[\w+.-]+://[^/?#]*\.([a-z][\w-]+)\.?(?::\d*)?(?:[/?#]|$)", re.I)

# Evidence, in nats.
_SIGN = 4.0  # for a language tag or a domain that goes with an alphabet
_LATIN_PAIR = 2.0  # against two accented letters in a row
_MIXED_PAIR = 3.0  # against a letter of another script beside one of ASCII
_NEAR = 8.0  # an encoding that is further behind the best is out
_TIDINESS = 10.0  # for each unit by which charset-normalizer's measure of mess stays under `_MESSY`
_ALL_CAPITALS = 5.0  # against a text in capitals, which is then weighed in small letters
_MESSY = 0.2


def detect(body: bytes, *, language: str | None, url: str | None) -> str:
    """Return the likeliest of the web's legacy encodings.

    The text's letters, its language tag and its top-level domain leave a few, and charset-normalizer weighs those.

    >>> detect("<p>Поезд опоздал на час".encode("koi8-r"), language=None, url=None)
    'koi8-r'
    """
    sample = _sample(body)
    domain = _HOST_END.match(url or "")
    signs = {language, (language or "").partition("-")[0], domain and domain[1].lower()}
    costs = _costs(sample, signs, ENCODINGS)
    # Kindred single-byte encodings differ in a few bytes, which may first come late in the text.
    if MULTI_BYTE.isdisjoint(costs) and (late := body.translate(None, _ASCII + sample)[:_LATE]):
        sample = b" ".join([sample, *(bytes([byte]) for byte in late)])
        costs = _costs(sample, signs, costs)
    if len({to_text(sample, name) for name in costs}) > 1:
        names = {codecs.lookup(codec_of(name)).name: name for name in costs}
        tidiness = {
            names.get(codecs.lookup(codec).name): _MESSY - reading.chaos
            for reading in from_bytes(sample, cp_isolation=list(names), threshold=_MESSY, preemptive_behaviour=False)
            for codec in reading.could_be_from_charset
        }
        costs = {name: cost - _TIDINESS * tidiness.get(name, 0) for name, cost in costs.items()}
    return min(costs, key=costs.__getitem__)


def _sample(body: bytes) -> bytes:
    """Return the first different stretches of text that hold bytes past ASCII, without the markup between them."""
    high = body.translate(_HIGH)
    stretches: dict[bytes, None] = {}
    size = end = 0
    for _ in range(_SAMPLE):
        if size >= _SAMPLE or (place := high.find(1, end)) < 0:
            break
        start = max(place - _CONTEXT, end)
        words = _WORDS.match(body, max(start, body.rfind(b">", start, place) + 1, body.rfind(b"<", start, place) + 1))
        assert words is not None
        end = words.end()
        size += len(words[0]) * (words[0] not in stretches)
        stretches[words[0]] = None
    return _REPEATS.sub(rb"\1", b" ".join(stretches))


def _costs(sample: bytes, signs: set[str | None], names: Iterable[str]) -> dict[str, float]:
    """Return the likeliest of these encodings, each with the sample's surprise in the language that suits it best."""
    classes = sample.translate(_CLASSES)
    pairs, after_ascii, before_ascii = (classes.count(pair) for pair in (b"hh", b"ah", b"ha"))
    high_bytes = Counter(sample.translate(None, _ASCII))
    costs: dict[str, float] = {}
    limit = inf
    for name in names:
        rarity, alphabets = ENCODINGS[name]
        if name in MULTI_BYTE:  # here an ASCII letter may be the second byte of a character
            text = to_text(sample, name)
            tally = Counter(_ASCII_RUN.sub("", text))
            chars, counts, mixed = "".join(tally), [*tally.values()], len(_BESIDE_ASCII.findall(text))
        else:
            chars, counts, mixed = to_text(bytes(high_bytes), name), [*high_bytes.values()], after_ascii + before_ascii
        if chars.isupper():
            chars, rarity = chars.replace("İ", "ı").lower(), rarity + _ALL_CAPITALS
        for alphabet in alphabets:
            cost = rarity + (_LATIN_PAIR * pairs if is_latin(alphabet) else _MIXED_PAIR * mixed)
            cost -= _SIGN * len(signs.intersection(alphabet.signs.split()))
            if cost < limit:
                cost += sum(map(mul, map(surprises(alphabet).__getitem__, chars), counts))
                costs[name], limit = min(cost, costs.get(name, inf)), min(limit, cost + _NEAR)
    return {name: cost for name, cost in costs.items() if cost < limit}
