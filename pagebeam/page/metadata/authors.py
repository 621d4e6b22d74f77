"""Names, out of author fields and bylines."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import takewhile

from pagebeam.page.metadata.dates import MONTH_NUMBERS

# What stands before the names in a byline.
_VERBS = """written posted published created submitted started reported authored story text words article post blog
    recipe geschrieben verfasst veröffentlicht erstellt gepostet artikel beitrag écrit publié rédigé posté escrito
    publicado scritto geschreven skrevet skriven"""
_BY = "by von vom par por door av af przez"
_NOUNS = """author authors author(s) writer byline autor autorin autoren autor:in autor/in autor*in autora auteur
    auteure autrice autore tekst text texte texto автор авторы текст yazar oleh penulis 作者 记者 記者 文 撰文 著者"""
# Words that describe a person, or belong to the page around a name, and are no part of one.
_ROLES = """licensed certified editor editors editor-in-chief writer writers reporter correspondent contributor
    columnist journalist manager director founder co-founder cofounder ceo cto cmo coo president specialist expert
    analyst consultant strategist engineer lead head officer senior chief associate coordinator producer photographer
    educator professor marketer redakteur redakteurin korrespondent korrespondentin journalistin journaliste rédacteur
    rédactrice moderator"""
_DEGREES = "phd md rd rdn ms msc ma mba mph rn cpa cfp cfa esq dvm bsc ba bs lcsw lmft lpc psyd cscs cpt jd ld do"
_NO_NAMES = """author authors autor autorin autoren by share follow subscribe comment comments kommentar kommentare
    reply replies read more about posts post articles view views profile bio contact email e-mail home login updated
    published posted written reviewed edited last date min mins minutes ago unknown null none undefined n/a anonymous
    facebook twitter linkedin instagram photo photos foto fotos image images getty bild your our this how what why
    category categories tags uncategorized table print teilen mehr über publiziert log sign register datum
    veröffentlicht account shop free trial membership contributors bluesky mastodon monday tuesday wednesday thursday
    friday saturday sunday montag dienstag mittwoch donnerstag freitag samstag sonntag name website member members
    joined user"""
_PARTICLES = (
    """von van vom de der den del della da das dos du di la le el al bin ben ibn ter ten zu y e af of the for"""
)
_MOST_NAMES, _LONGEST_NAME, _LONGEST_FIELD = 50, 60, 1000


def _any_of(words: str) -> str:
    return "|".join(map(re.escape, sorted(words.split(), key=len, reverse=True)))


LABEL_WORDS = f"{_BY} di {_NOUNS}".split()
LABEL = (
    rf"(?:(?:(?:{_any_of(_VERBS)})\s+)?(?:{_any_of(_BY)}|(?-i:di))(?:\s*:|(?=\s)|$)"
    rf"|(?:{_any_of(_NOUNS)})\s*(?:[:：/／]|$|\n))"
)
_LEADING = rf"(?i)^\W{{0,4}}{LABEL}\s*"
# A label that is also a first name or a particle, before a single name: "Von Miller".
NAME_LIKE_LABEL = r"Von\s[A-Z][\w'-]++(?!\s(?!and\b|on\b)[^\W\d])"
# A Chinese byline names the outlet and the role before the names, and the place or other roles after them.
_CHINESE_ROLE = r"^\W{0,2}(?:(?:[图圖]?文|撰文|作者)\s?[/／:：|｜丨]\s?)?(?:[^\s:：]{0,12}?\s?[记記]者[\s/／:：]*+)?"
_CHINESE_END = r"[/／|｜(（)）]|[来來]源|[责責]任|[编編][辑輯]|通[讯訊][员員]|[实實][习習]|[摄攝]影|[发發]自|\d"
_CHINESE_NAME = r"(?:[记記]者)?+([\u3400-\u9fff]{2,4}|[\u3400-\u9fff]++·[\u3400-\u9fff·]++)(?<![报報][道導导])"
_PADDED_NAME = r"\b(\w)\s(\w)\b"  # a name of two characters is often set as wide as one of three
# What ends the names. "Jean le Carré" and "Channel 4 News" go on.
_END = (
    r"\s[-–—]\s|[|•·⋅»(\[@©]|\s(?:on|am|le(?!\s[A-Z])|in|at|from|via|[Uu]pdated|[Pp]ublished)\b|(?<=[\u3040-\u9fff])_"
    r"|\s(?!\d\s[A-Z][a-z]+$)\d|\s(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day,"
    r"|\s(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?\s\d\d?(?:[a-z]{2})?,?\s\d{4}"
)
_FOR = r"\s(?:[Ff]or|für)\b"  # after a person, an employer; after one word, the rest of an institution's name
_DATE_START = r"\w+[.,]{0,2}\s\d"
_NICKNAME = r"\s\(\w+\)(?=\s[A-Z]\w+$)"
_BETWEEN = (
    r"(\s?[,;，、]\s*(?:and\s|&\s)?|\s(?:and|AND|And|und|et|och|og|и|&|\+|/)\s"
    r"|(?<=\w\w)\sy\s(?=\w+\s\w)|(?<=[a-z]{3})/(?=[A-Z]\w+\s\w))"
)
_ROLE_WORDS, _DEGREE_WORDS, _NO_NAME_WORDS, _PARTICLE_WORDS = (
    frozenset(words.split()) for words in (_ROLES, _DEGREES, _NO_NAMES, _PARTICLES)
)
_compiled = cache(re.compile)


def declared_names(values: Iterable[str]) -> list[str]:
    """Return the names in the values of an author field, each once.

    >>> declared_names(["By Nora Quill, PhD and Émile Tarrant", "https://example.org/nora", "Ashby, Toby"])
    ['Nora Quill', 'Émile Tarrant', 'Toby Ashby']
    """
    names = {name.lower(): name for value in values for name in _split_names(value[:_LONGEST_FIELD])}
    return list(names.values())[:_MOST_NAMES]


@lru_cache(1024)
def _split_names(value: str) -> tuple[str, ...]:
    if "://" in value or value.startswith(("/", "www.", "{", "#")):
        return ()
    if not value.isascii() and (chinese := _chinese_names(value)):
        return chinese
    value = " ".join([word for word in value.split() if "@" not in word[1:]])  # an address is no name
    value = _compiled(_NICKNAME).sub("", value.removeprefix("(").removesuffix(")"))
    value = _compiled(_END).split(_without_label(value).lstrip("@"), 1)[0]
    person = _compiled(_FOR).split(value, 1)[0]
    if person != value and person.istitle() and " " not in person and _could_be_name(value):
        return (value,)
    if ";" in person and all(part.count(",") == 1 for part in person.split(";")):
        return tuple(name for part in person.split(";") for name in _split_names(part.strip()))
    pieces = _compiled(_BETWEEN).split(person)
    parts = [part.strip(' ,;:-–—/*"') for part in pieces[::2]]
    if len(parts) == 2 and "," in pieces[1] and _is_inverted(*parts):
        parts = [f"{parts[1]} {parts[0]}"]
    names: list[str] = []
    for part, joint in zip(parts, ["", *pieces[1::2]], strict=False):
        words = part.lower().split()
        if names and part.replace(".", "").lower() in ("jr", "sr", "ii", "iii", "inc", "llc", "ltd"):
            names[-1] += f", {part}"
        elif names and not _ROLE_WORDS.isdisjoint(words):
            break
        elif names and len(words) == 1 and (part.replace(".", "").lower() in _DEGREE_WORDS or joint.strip() == ","):
            if not part.isascii() and not part.istitle():
                names.append(part)
        elif len(words) <= 6 and _could_be_name(part) and not _NO_NAME_WORDS.issuperset(words):
            names.append(part)
    return tuple(names)


def _without_label(text: str) -> str:
    return text if text.startswith("Von ") and re.match(NAME_LIKE_LABEL, text) else _compiled(_LEADING).sub("", text)


def _chinese_names(value: str) -> tuple[str, ...]:
    """Return the names of a byline that has a Chinese label or dateline; else nothing.

    >>> _chinese_names("本报记者 林小禾 王明 北京报道"), _chinese_names("記者林小禾／台北報導")
    (('林小禾', '王明'), ('林小禾',))
    """
    rest = _compiled(_CHINESE_ROLE).sub("", value)
    if rest == value.lstrip("(（") and not value.endswith(("报道", "報道", "報導")):
        return ()
    words = re.split(r"[\s、，,]+", re.sub(_PADDED_NAME, r"\1\2", _compiled(_CHINESE_END).split(rest, 1)[0].strip()))
    return tuple(found[1] for found in takewhile(bool, map(_compiled(_CHINESE_NAME).fullmatch, words)) if found)


def given_name_first(cited: str) -> str:
    """Return one author as a bibliography has them, turned round.

    >>> given_name_first("García Márquez, Gabriel José")
    'Gabriel José García Márquez'
    """
    return " ".join(reversed(cited.split(", "))) if cited.count(",") == 1 else cited


def _could_be_name(text: str) -> bool:
    return 1 < len(text) <= _LONGEST_NAME and "：" not in text and any(map(str.isalpha, text))


def _is_inverted(family: str, given: str) -> bool:
    """Return whether this reads as "Quill, Nora" or "Quill, Nora B."."""
    words = given.split()
    is_family = " " not in family and family[:1].isupper() and not family.isupper()
    if not is_family or not given.istitle() or given.lower().strip(".") in ("inc", "ltd"):
        return False
    return _ROLE_WORDS.isdisjoint(given.lower().split()) and all(len(word) <= 2 for word in words[1:])


def byline_names(pieces: list[str], handles: bool) -> list[str]:
    """Return the names that open a byline, which is cut at its tags. `handles` admits one word, as forums have.

    >>> byline_names(["By", "Nora Quill", "and", "Toby Ashby", "Senior reporters"], False)
    ['Nora Quill', 'Toby Ashby']
    """
    text, is_open = "", True
    for piece in pieces[:24]:
        if not text:
            piece = _without_label(piece).lstrip(" :|-–—•·/,")
            if len(piece) == 2 and piece.isupper():  # initials, in place of a portrait
                continue
        elif not is_open and not _compiled(_BETWEEN).match(f" {piece} "):
            break
        text = f"{text} {piece}" if text and piece[0] not in ",;" else text + piece
        is_open = text.endswith((",", ";", "&", " and", " und", " et", " og", " och", " y"))
    if not text or text[0].isdigit() or (len(text) < 60 and _compiled(_DATE_START).match(text)):
        return []
    return list(takewhile(lambda name: _is_name(name, handles), declared_names([text.rstrip(".")])))


def _is_name(name: str, handles: bool) -> bool:
    words, lower = name.split(), name.lower().split()
    if not (_NO_NAME_WORDS.isdisjoint(lower) and _ROLE_WORDS.isdisjoint(lower)) or ":" in name or name[-1] in "?!":
        return False
    if len(words) == 1:
        return (handles or not name.islower()) and len(name) < 30 and lower[0] not in MONTH_NUMBERS
    return all(not word[0].islower() or word in _PARTICLE_WORDS for word in words)
