"""What a page declares for machines: `<title>`, `<meta>`, `<link>` and JSON-LD."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from operator import itemgetter

from pagebeam.html.entities import decode_entities
from pagebeam.html.whitespace import without_invisible
from pagebeam.page.metadata.linked_data import read_linked_data
from pagebeam.page.metadata.titles import LONGEST_TITLE, Site, site_names
from pagebeam.page.scan.declarations import NAME_END, Declarations

# The names under which each fact is declared, the best first. `work.`, `page.`, `media.` and `site.` are nodes of
# JSON-LD, `@` marks microdata, `=` an `http-equiv`, `<>` an element, and `*date` any name like `_ANY_DATE`.
# The rest name `<meta>` elements.
SOURCES = {
    "title": "work.headline og:title twitter:title <title> page.headline work.name",
    "description": "description og:description twitter:description work.description page.description dc.description",
    "author": """work.author citation_author author parsely-author article:author sailthru.author dc.creator
        dcterms.creator byl og:author og:article:author cxenseparse:author dc.author article:author_name authors
        work.creator page.author media.author""",
    "published": """work.datepublished article:published_time og:article:published_time og:published_time
        citation_publication_date citation_date citation_online_date parsely-pub-date article:published
        datepublished pubdate publishdate publish-date publish_date pub_date publisheddate published_date
        published_time published_at publication_date publicationdate originalpublicationdate og:pubdate
        og:publish_date og:release_date article.published cxenseparse:recs:publishtime cxenseparse:publishtime
        dc.date.issued dcterms.issued prism.publicationdate sailthru.date work.datecreated page.datepublished""",
    "dated": """date dc.date dcterms.date dc.date.created dcterms.created date.created created media.datepublished
        media.uploaddate *date""",
    "modified": """work.datemodified article:modified_time og:article:modified_time og:updated_time page.datemodified
        article:modified datemodified dcterms.modified dc.date.modified date.modified last-modified lastmod
        @datemodified""",
    "site": "og:site_name site.name work.publisher page.publisher application-name",
    "canonical": "<link> og:url",
    "og_type": "og:type",
    "robots": "robots =robots =x-robots-tag",
    "refresh": "=refresh",
    "microdata_author": "@author",
    "microdata_published": "@datepublished @datecreated",
}
_FACTS = {name: (rank, fact) for fact, names in SOURCES.items() for rank, name in enumerate(names.split())}
_TITLE_RANK, _OG_TITLE_RANK = _FACTS["<title>"][0], _FACTS["og:title"][0]
CITATION_RANK = _FACTS["citation_author"][0]
_KNOWN: dict[str, list[tuple[int, str]]] = {}
_MOST_KEYS, _LONGEST_KEY = 4096, 100
_LONGEST_VALUE = 4000
_MOST_VALUES = 400
_RANK, _VALUE = itemgetter(0), itemgetter(1)
_ANY_DATE = (
    r"(?:pub|publish|published|publication|post|article|release)[-_.:]?(?:date|time|at)$|first.?published$|\.date$"
)
_TAG = r"(?i)</?(?:a|b|i|em|strong|span|sup|sub|img|(p|br|div|h[1-6]|ul|ol|li))(?: [^<>]*+(?:>|$)|/?>)|</\w*+\W{0,3}$"
# A start tag alone is what the text is about, unless it has a value in it or opens a text that was cut before its end.
_SIGN_OF_MARKUP = r"</|<[bB][rR]|^\s*+(?:<\w++>)++[^\sa-z:,]|^\s*+<[pP]>\w|<(?:a|p|img|span|div) [\w-]++=\S"


@dataclass(slots=True)
class Declared:
    """The declarations of one page.

    `titles` are without the site's name, as far as the page tells it.
    `facts` has the values of each key of `SOURCES`, with the rank of their source, the most trusted first.
    """

    titles: list[str] = field(default_factory=list)
    description: str | None = None
    types: list[str] = field(default_factory=list)
    base_href: str | None = None
    language: str | None = None
    site_names: list[str] = field(default_factory=list)
    facts: dict[str, list[tuple[int, str]]] = field(default_factory=dict)

    def values(self, fact: str) -> list[str]:
        """Return the values of a fact as they were written."""
        return [*map(_VALUE, self.facts[fact])] if fact in self.facts else []

    def first(self, fact: str) -> str | None:
        """Return the most trusted value of a fact, as plain text."""
        for _, value in self.facts.get(fact, ()):
            if text := plain(value):
                return text
        return None


def plain(value: str) -> str:
    r"""Return a declared value as one line of text. Templates often escape a value twice, or leave markup in it.

    >>> plain(" Fish &amp;amp;\n<em>chips</em> \ud83d")
    'Fish & chips �'
    """
    value = value[:_LONGEST_VALUE]
    if "&" in value and ";" in value:
        value = decode_entities(value.replace("&amp;", "&"))
    if "<" in value and re.search(_SIGN_OF_MARKUP, value):
        value = re.sub(_TAG, lambda tag: " " * bool(tag[1]), value)
    if not value.isascii():
        value = without_invisible(value)
    if value.isprintable() and "  " not in value:
        return value.strip()
    return " ".join(value.replace("\0", "").split()).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _sources(names: str) -> list[tuple[int, str]]:
    """Return the ranks and facts that a `<meta>` element with these names stands for. Short ones go into `_KNOWN`."""
    properties, plain_names, itemprops, headers = (
        name[:_LONGEST_KEY].lower().split() for name in names.split(NAME_END)[:4]
    )
    named = [
        name if name in _FACTS else "*date" * bool(re.search(_ANY_DATE, name)) for name in properties + plain_names
    ]
    named += [f"@{name}" for name in itemprops] + [f"={name}" for name in headers]
    sources = [_FACTS[name] for name in set(named) if name in _FACTS]
    if len(_KNOWN) >= _MOST_KEYS:
        _KNOWN.clear()
    if len(names) < _LONGEST_KEY:
        _KNOWN[names] = sources
    return sources


def read_declared(found: Declarations) -> Declared:
    """Sort what a page declares into facts."""
    facts: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    for names, value in zip(found.metas[::2], found.metas[1::2], strict=False):
        if (sources := _KNOWN.get(names)) is None:
            sources = _sources(names)
        for rank, fact in sources:
            facts[fact].append((rank, value))
    for title in found.titles:
        facts["title"].append((_TITLE_RANK, title))
    if found.canonical:
        facts["canonical"].append((0, found.canonical))
    types: list[str] = []
    if found.linked_data:
        titles = " ".join([value for rank, value in facts["title"] if rank in (_TITLE_RANK, _OG_TITLE_RANK)])
        types, linked = read_linked_data(found.linked_data, titles[:_LONGEST_VALUE])
        for name, value in linked:
            if name in _FACTS:
                rank, fact = _FACTS[name]
                facts[fact].append((rank, value))
    for values in facts.values():
        if len(values) > 1:
            values.sort(key=_RANK)
            del values[_MOST_VALUES:]

    declared = Declared([], None, types, found.base_href, found.language, [], facts)
    declared.site_names, declared.titles = _names_and_titles(declared)
    declared.description = declared.first("description")
    types[:0] = declared.values("og_type")[:1]
    return declared


def _names_and_titles(declared: Declared) -> tuple[list[str], list[str]]:
    titles = [plain(title)[:LONGEST_TITLE] for title in dict.fromkeys(declared.values("title")[:8])]
    names = site_names(list(map(plain, dict.fromkeys(declared.values("site")[:4]))), titles)
    address = next(iter(declared.values("canonical")), "")
    site = Site(names, address.partition("//")[2].partition("/")[0])
    return names, list(dict.fromkeys(filter(None, map(site.strip, dict.fromkeys(titles)))))
