"""What each option, kind of page and way in costs: `python benchmarks/ways_in.py CORPORA`."""

import argparse
import os
import random
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from unittest.mock import patch

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.encoding import bytes_to_str
from timing import cpu_seconds, print_table, run_python

import pagebeam
from pagebeam.archives.reading import Reading
from pagebeam.charsets.decoding import decode
from pagebeam.storage.listing import list_inputs

Pages = Sequence[tuple[bytes, str | None]]
SAMPLE = 300
OPTIONS = {
    "default": {},
    'chrome="rules"': {"chrome": "rules"},
    **{f"with {extra}": {"extras": [extra]} for extra in ("text", "blocks", "html", "markdown")},
    "two `select`": {"select": {"headline": "h1", "image": "img@src"}},
    "`keep` and `drop`": {"keep": ["article"], "drop": [".advert"]},
}


def parse_each(pages: Pages, **options: object) -> None:
    for body, url in pages:
        pagebeam.parse_page(body, url, **options)


def by_resiliparse(pages: Pages) -> None:
    for body, _ in pages:
        extract_plain_text(bytes_to_str(body), main_content=True)


def kinds_of_page(pages: Pages) -> dict[str, Pages]:
    languages = [page.language for page in pagebeam.parse_pages(pages)]
    chinese, russian = (
        [page for page, own in zip(pages, languages, strict=True) if own == code] for code in ("zh", "ru")
    )
    unlabelled = [
        (decode(body).text.replace("charset", "").replace("encoding", "").encode("cp1251", "ignore"), url)
        for body, url in russian
    ]
    links = "".join(f'<li><a href="/story/{n}">Story number {n}</a></li>' for n in range(20_000))
    return {
        "pages in Chinese": chinese,
        "pages in Russian": russian,
        "the same, in an undeclared windows-1251": unlabelled,
        "the largest page": [max(pages, key=lambda page: len(page[0]))],
        "a page of 20,000 links": [(f"<ul>{links}</ul>".encode(), "https://example.org/")],
    }


def library(corpora: Path) -> None:
    records = (item for file in list_inputs([corpora]) for item in Reading(file))
    pages = [(record.body, record.url) for record in records if isinstance(record, pagebeam.Record)]
    sample = random.Random(0).sample(pages, min(SAMPLE, len(pages)))
    jobs: dict[str, tuple[Callable[..., None], Pages]] = {
        **{f"`parse_page`, {name}": (partial(parse_each, **options), sample) for name, options in OPTIONS.items()},
        "Resiliparse's main text": (by_resiliparse, sample),
        **{name: (parse_each, some) for name, some in kinds_of_page(pages).items() if some},
    }
    seconds = cpu_seconds({name: partial(job, some) for name, (job, some) in jobs.items()})
    rows = [
        (name, 1e3 * seconds[name] / len(some), 1e9 * seconds[name] / sum(len(body) for body, _ in some))
        for name, (_, some) in jobs.items()
    ]
    print_table(("", "CPU ms per page", "CPU ms per MB"), rows)


def start_up() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        page = Path(scratch, "page.html")
        page.write_text(pagebeam.fixtures.article_html(), encoding="utf-8")
        commands = {
            "`import pagebeam`": ["-c", "import pagebeam"],
            "`pagebeam --help`": ["-m", "pagebeam", "--help"],
            "`pagebeam page`": ["-m", "pagebeam", "page", page],
            "`pagebeam run`, one page": ["-m", "pagebeam", "run", page, "--overwrite", "-o", Path(scratch, "out")],
        }
        rows = [(name, min(run_python(*words).seconds for _ in range(5))) for name, words in commands.items()]
    print_table(("", "seconds"), rows)


def first_job(corpora: Path) -> None:
    """Print how much longer a job takes that has to compile."""
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, NUMBA_CACHE_DIR=scratch):
        job = ["-m", "pagebeam", "run", corpora, "--overwrite", "-o", Path(scratch, "out")]
        first, second = run_python(*job), run_python(*job)
    print_table(
        ("", "seconds", "largest process, MB"),
        [("the first job", first.seconds, first.memory), ("the next", second.seconds, second.memory)],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    corpora = parser.parse_args().corpora
    first_job(corpora)  # while this process is small: a child's peak memory starts at its parent's
    pagebeam.compile_ahead()
    library(corpora)
    start_up()
