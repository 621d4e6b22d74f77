"""One ISO 639 code for each language, whatever a page, a user or the model calls it."""

# fastText's labels are the names of Wikipedia's editions. These are withdrawn, or mean another language in ISO 639.
CODES_OF_LABELS = {"als": "gsw", "bh": "bho", "eml": "egl", "sh": "hbs"}
# Withdrawn codes, and those of a standard form of the language that the tables name.
_SYNONYMS = {
    "nb": "no",
    "fil": "tl",
    "iw": "he",
    "in": "id",
    "ji": "yi",
    "jw": "jv",
    "mo": "ro",
    "sh": "hbs",
    "cmn": "zh",
}
_NO_LANGUAGE = ("und", "mul", "mis", "zxx")


def normal_code(tag: str | None) -> str | None:
    """Return the code that the tables have for a language tag, or None if it names no language.

    >>> normal_code("pt_BR"), normal_code("nb-NO"), normal_code("x-default")
    ('pt', 'no', None)
    """
    code = (tag or "").strip().lower().replace("_", "-").partition("-")[0]
    is_code = 2 <= len(code) <= 3 and code.isascii() and code.isalpha() and code not in _NO_LANGUAGE
    return _SYNONYMS.get(code, code) if is_code else None
