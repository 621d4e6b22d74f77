"""Address lists, as people's programs really write them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pagebeam.archives.mail.fields import decode_words

_TOKEN = re.compile(
    r"(?P<word>=\?[^?\s]{1,64}\?[bBqQ]\?[^?]*+\?=)"
    r'|"(?P<quoted>(?:[^"\\]++|\\.){0,64}+)"'
    r"|\((?P<comment>(?:[^()\\]|\\.|\([^()]*+\))*+(?=\))|[^<]*+)\)?"
    r"|<(?P<angle>[^<>]*+)>?"
    r"|(?P<end>[,;])|(?P<group>:)"
    r'|(?P<atom>(?:\[[^][]{0,200}+]|[^"(<,;:=])++|.)',
    re.DOTALL,
)
_NO_COMMA = re.compile(r'@[^\s@,"]++(?=\s++[^\s@,"]++@)')
_PIPERMAIL = re.compile(r"([^\s@]++) (?:at|en) ([^\s@.]++(?:\.[^\s@.]++)*+)")
_ADDRESS = re.compile(r"""(?<![^\s"'<\[:])(?:"[^"]{1,64}"|[^\s"<>@\[:']{1}[^\s"<>@\[:]{0,255}+)@[^\s"'<>]++""")


class Mailbox(NamedTuple):
    name: str | None
    address: str | None


def parse_addresses(text: str) -> list[Mailbox]:
    """Return the names and addresses in a field such as To.

    >>> [tuple(box) for box in parse_addresses('Crew: "Marsh, Ida" <ida@example.org>, gus at example.org (Gus);')]
    [('Marsh, Ida', 'ida@example.org'), ('Gus', 'gus@example.org')]
    """
    if "@" not in text and "=?" in text and "@" in (whole := decode_words(text)) and " at " not in text:
        text = whole  # the address was encoded along with the name
    text = text.replace(" <at> ", " at ")
    if "<" not in text and "(" not in text:
        text = _NO_COMMA.sub(r"\g<0>,", text)
    boxes, phrase, written, comment, angle = [], "", "", "", None
    last_end = text.rfind(";")
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup
        if kind == "end" or (kind == "angle" and angle and "@" in angle and phrase == "" and "@" in token[0]):
            boxes.append((_mailbox(phrase, written, comment, angle), bool(angle)))
            phrase, written, comment, angle = "", "", "", None
        if kind == "angle":
            angle = token[kind]
        elif kind == "comment":
            comment = token[kind]
            if angle is None and "@" not in phrase:
                phrase += token[0]
        elif kind == "group" and (token.end() <= last_end or token.end() == len(text)):
            phrase = written = ""
        elif kind != "end" and len(phrase) < 4096:
            phrase += (
                re.sub(r"\\(.)", r"\1", token[kind]) if kind == "quoted" and "\\" in token[0] else token[kind or 0]
            )
            written += token[0]
    boxes.append((_mailbox(phrase, written, comment, angle), bool(angle)))
    return list(_rejoined(boxes))


def _rejoined(boxes: list[tuple[Mailbox, bool]]) -> Iterator[Mailbox]:
    """Yield the mailboxes, with the names joined again that an unquoted comma split: `Marsh, Ida <ida@example.org>`."""
    loose: list[Mailbox] = []
    for box, in_brackets in boxes:
        if not in_brackets and "@" not in (box.address or ""):
            loose += [box] if box.name or box.address else []
        elif loose and box.name:
            yield Mailbox(", ".join([*(name or address or "" for name, address in loose), box.name]), box.address)
            loose = []
        else:
            yield from (*loose, box)
            loose = []
    yield from loose


def _mailbox(phrase: str, written: str, comment: str, angle: str | None) -> Mailbox:
    address = (written if angle is None else angle).strip()
    if pipermail := _PIPERMAIL.fullmatch(address):
        address, phrase = f"{pipermail[1]}@{pipermail[2]}", "" if angle is None else phrase
    elif angle is not None:
        address = address.rpartition(":")[2] if address.startswith(("@", "mailto:")) else address
    elif comment and " " in address and address.count("@") + address.count("|") > 1:
        address = phrase = ""  # an archive has masked the address: `nor@ @end|ng |rom m|||@ex@mp|e (Nora Vale)`
    elif found := _ADDRESS.search(address):
        address, phrase = found[0].rstrip("]"), (address[: found.start()] + address[found.end() :]).strip(' "[]')
    elif " " in address or address.startswith(('"', "=?")) or not address.isascii():
        address = ""
    else:
        phrase = ""
    name = " ".join(decode_words(phrase.strip() or comment).split())
    if len(name) > 1 and name[0] == name[-1] and name[0] in "'\"":
        name = name[1:-1].strip()
    return Mailbox(name or None, decode_words(address) or None)
