"""Fuzz the compiled scan, by hand: `python -m tests.page.fuzz SECONDS [SEED [HTML FILES]]`.

Compiled code gives a fuzzer no coverage, so this damages tag soup and the given pages at random. Each input must give a
page whose views agree, or a `LimitError`. One in fifty is also read uncompiled, with the same result.
"""

import random
import sys
import time
from pathlib import Path

import pagebeam
from tests.page.soup import assert_views_agree, make_soup, uncompiled

EXTRAS = ["text", "markdown", "blocks", "images"]
OPTIONS = [{}, {}, {"chrome": "none"}, {"keep": ".keep", "drop": ".drop"}, {"media_type": "text/plain"}]


def damaged(markup, generator):
    for _ in range(generator.randrange(4)):
        start, other = generator.randrange(len(markup) + 1), generator.randrange(len(markup) + 1)
        piece = markup[other : other + generator.randrange(60)] * generator.choice((0, 1, 1, 30))
        markup = markup[:start] + piece + markup[start + generator.choice((0, 1, 5)) :]
    return markup


def main(seconds, seed=0, *files):
    pagebeam.compile_ahead()
    generator, count, end = random.Random(seed), 0, time.process_time() + float(seconds)
    pages = [pagebeam.fixtures.article_html(), *(Path(file).read_text(errors="replace") for file in files)]
    while time.process_time() < end:
        real = generator.choice(pages) if generator.random() < 0.1 else ""
        start = generator.randrange(len(real) + 1)
        markup = damaged(make_soup(generator, most=120) + real[start : start + 8000], generator)
        options, count = {"extras": EXTRAS, **generator.choice(OPTIONS)}, count + 1
        try:
            page = pagebeam.parse_page(markup, "https://example.org/", **options)
            assert_views_agree(page)
            if count % 50 == 0:
                with uncompiled():
                    assert page == pagebeam.parse_page(markup, "https://example.org/", **options)
        except pagebeam.LimitError:
            continue
        except Exception:
            print(f"{options}\n{markup!r}")
            raise
    print(f"{count:,} inputs")


if __name__ == "__main__":
    main(*sys.argv[1:])
