"""Title, author and date on labelled pages, beside trafilatura's, for each half of the sites.

python benchmarks/metadata.py FOLDER
"""

import argparse
import re
import zlib
from collections import defaultdict
from pathlib import Path
from urllib.parse import urlsplit

import trafilatura
from timing import print_table

from pagebeam import Page, parse_pages
from pagebeam.charsets.decoding import decode
from training.corpus import read_corpus
from training.scores import word_f1

FIELDS = ("title", "author", "date")
LEAST_F1 = {"title": 0.9, "author": 0.8}
HALVES = ("tuning", "held out")
COMPLETE = "wcxb"  # the set whose labels also say where there is no author or date, so that precision has a meaning


def is_right(field: str, answer: str, label: str) -> bool:
    if field == "date":
        return answer[:10] == label[:10]
    return word_f1(answer, label) >= LEAST_F1[field]


def answers(text: str, ours: Page) -> tuple[tuple[str, ...], ...]:
    """pagebeam's and trafilatura's, in the order of `FIELDS`."""
    theirs = trafilatura.extract_metadata(text)
    rows = (ours.title, " ".join(ours.authors), ours.published), (theirs.title, theirs.author, theirs.date)
    return tuple(tuple(str(value or "") for value in row) for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    pages = read_corpus(parser.parse_args().folder)
    sets = {page.set for page in pages if "title" in page.truth}
    marks: dict[tuple[str, str], dict[tuple[str, int], list[bool]]] = defaultdict(lambda: defaultdict(list))
    pages = [page for page in pages if page.set in sets]
    texts = [decode(page.record.body, label=page.record.charset).text for page in pages]
    parsed = parse_pages((text, page.record.url) for text, page in zip(texts, pages, strict=True))
    for page, text, ours in zip(pages, texts, parsed, strict=True):
        host = (urlsplit(page.record.url or "").hostname or "").removeprefix("www.")
        half = HALVES[zlib.crc32(host.encode()) % 2]
        for tool, row in enumerate(answers(text, ours)):
            for field, answer in zip(FIELDS, row, strict=True):
                label = str(page.truth.get(field, ""))
                is_labelled = bool(re.match(r"\d{4}-\d\d-\d\d", label)) if field == "date" else field in page.truth
                right = is_labelled and is_right(field, answer, label)
                if is_labelled:
                    marks[page.set, field][half, tool].append(right)
                if answer and page.set == COMPLETE and field != "title":
                    marks[page.set, f"{field} precision"][half, tool].append(right)
    columns = [(half, tool) for half in HALVES for tool in (0, 1)]
    header = [f"{half}: {('pagebeam', 'trafilatura')[tool]}" for half, tool in columns]
    rows = [
        (*key, *(f"{sum(found[column]) / max(len(found[column]), 1):.3f}" for column in columns))
        for key, found in sorted(marks.items())
    ]
    print_table(("set", "field", *header), rows)


if __name__ == "__main__":
    main()
