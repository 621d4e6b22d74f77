"""Each `pagebeam.html` function beside its peers: `python benchmarks/html_functions.py [CORPORA]`.

CORPORA is a folder of WARC files, by default ../shared/corpora. Each call starts from the page's source, so parsing is
included. pagebeam gets bytes, and decides the charset; the peers get decoded text. Figures are CPU ms per page.
"""

import argparse
import re
import warnings
from functools import partial
from html import unescape
from pathlib import Path

import html_to_markdown
import turbohtml
from bs4 import BeautifulSoup, XMLParsedAsHTMLWarning
from fastwarc.warc import ArchiveIterator, WarcRecordType
from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree
from selectolax.lexbor import LexborHTMLParser
from timing import cpu_seconds, print_table

from pagebeam import html
from pagebeam.charsets.decoding import decode
from pagebeam.html.lexbor import build_tree
from pagebeam.html.limits.prescan import check_shape

PAGES, LINKS = 30, "a[href]"
SLOW = {"BeautifulSoup", "from_markdown"}  # timed in one round only

soup = partial(BeautifulSoup, features="lxml")
CALLS = {
    "open": {
        "pagebeam": html.open,
        "selectolax": LexborHTMLParser,
        "Resiliparse": HTMLTree.parse,
        "turbohtml": turbohtml.parse,
    },
    "parse": {"pagebeam": html.parse, "BeautifulSoup": soup},
    "text": {
        "pagebeam": html.text,
        "selectolax": lambda page: LexborHTMLParser(page).text(),
        "Resiliparse": extract_plain_text,
        "turbohtml": lambda page: turbohtml.parse(page).to_text(),
        "BeautifulSoup": lambda page: soup(page).get_text(),
    },
    "select": {
        "pagebeam": partial(html.select, selector=LINKS),
        "selectolax": lambda page: LexborHTMLParser(page).css(LINKS),
        "Resiliparse": lambda page: HTMLTree.parse(page).document.query_selector_all(LINKS),
        "turbohtml": lambda page: turbohtml.parse(page).select(LINKS),
        "BeautifulSoup": lambda page: soup(page).select(LINKS),
    },
    "serialize": {
        "pagebeam": html.serialize,
        "selectolax": lambda page: LexborHTMLParser(page).html,
        "Resiliparse": lambda page: str(HTMLTree.parse(page)),
        "turbohtml": lambda page: turbohtml.parse(page).html,
        "BeautifulSoup": lambda page: str(soup(page)),
    },
    "to_markdown": {
        "pagebeam": html.to_markdown,
        "turbohtml": lambda page: turbohtml.parse(page).to_markdown(),
        "html-to-markdown": html_to_markdown.convert,
    },
}


def read_pages(folder: Path) -> list[bytes]:
    pages = []
    for path in sorted(folder.rglob("*.warc.gz")):
        with path.open("rb") as stream:
            records = ArchiveIterator(stream, record_types=WarcRecordType.response)
            pages += [decode(record.reader.read(), label=record.http_charset).utf8 for record in records]
    return sorted(pages, key=len)


def spread(pages: list[bytes], count: int = PAGES) -> list[bytes]:
    return pages[len(pages) // count // 2 :: max(len(pages) // count, 1)][:count]


def kinds_of_page(pages: list[bytes]) -> dict[str, list[bytes]]:
    """The smallest and largest tenth, all sizes, two scripts with and without a declared charset, and the largest."""
    tenth = len(pages) // 10
    kinds = {"small": spread(pages[:tenth]), "all": spread(pages, 2 * PAGES), "large": spread(pages[-tenth:], 8)}
    for name, lead_bytes, codec in (("Chinese", b"\xe4\xe5\xe6\xe7", "gbk"), ("Russian", b"\xd0\xd1", "cp1251")):
        kinds[name] = spread([page for page in pages if sum(map(page[:100_000].count, lead_bytes)) > 3000], 10)
        undeclared = (re.sub("(?i)charset|encoding", "", page.decode()) for page in kinds[name])
        kinds[f"{name}, undeclared"] = [page.encode(codec, "xmlcharrefreplace") for page in undeclared]
    return kinds | {"largest": pages[-1:]}


def each(call, inputs) -> None:
    for value in inputs:
        call(value)


def milliseconds(jobs: dict, rounds: int = 3) -> dict[str, float]:
    """For each `name: (call, inputs)`, the time of one call."""
    seconds = cpu_seconds({name: partial(each, *job) for name, job in jobs.items()}, rounds)
    return {name: 1000 * seconds[name] / len(inputs) for name, (_, inputs) in jobs.items()}


def measure(pages: list[bytes]) -> dict[tuple[str, str], float]:
    texts = [decode(page).text for page in pages]
    jobs = {
        (function, library): (call, pages if library == "pagebeam" else texts)
        for function, libraries in CALLS.items()
        for library, call in libraries.items()
    }
    markdowns, utf8 = [html.to_markdown(page) for page in pages], [text.encode() for text in texts]
    jobs |= {
        ("decode_entities", "pagebeam"): (html.decode_entities, texts),
        ("decode_entities", "html.unescape"): (unescape, texts),
        ("from_markdown", "pagebeam"): (html.from_markdown, markdowns),
        ("(charset decision)", "pagebeam"): (lambda page: decode(page).utf8, pages),
        ("(guards)", "pagebeam"): (check_shape, utf8),
        ("(lexbor's parse)", "pagebeam"): (build_tree, utf8),
    }
    quick = milliseconds({name: job for name, job in jobs.items() if SLOW.isdisjoint(name)})
    slow = milliseconds({name: job for name, job in jobs.items() if name not in quick}, 1)
    return {name: (quick | slow)[name] for name in jobs}


def main() -> None:
    warnings.simplefilter("ignore", XMLParsedAsHTMLWarning)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="?", type=Path, default=Path(__file__).resolve().parents[2] / "shared/corpora")
    kinds = {name: pages for name, pages in kinds_of_page(read_pages(parser.parse_args().corpora)).items() if pages}
    times = [measure(pages) for pages in kinds.values()]

    def ratios(one: tuple[str, str], other: tuple[str, str]) -> list:
        return [one[0], f"{one[1]} / {other[1]}", *(column[one] / column[other] for column in times)]

    print_table(
        ["function", "library", *kinds],
        [
            ["", "KB per page", *(sum(map(len, pages)) // len(pages) // 1000 for pages in kinds.values())],
            *([*name, *(column[name] for column in times)] for name in times[0]),
            ratios(("text", "pagebeam"), ("text", "Resiliparse")),
            ratios(("to_markdown", "html-to-markdown"), ("to_markdown", "pagebeam")),
        ],
    )


if __name__ == "__main__":
    main()
