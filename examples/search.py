"""Build a tantivy index from pagebeam's tables, and search it. It needs the `search` extra (DuckDB and tantivy)."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import duckdb
import pyarrow.dataset
import tantivy
from tantivy import Filter, Occur, Query

# A word is a run of letters and digits, or one character of a script that is written without spaces.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
WORDS = (
    tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.regex(rf"[{UNSPACED}]|[\p{{L}}\p{{N}}\p{{M}}--{UNSPACED}]+"))
    .filter(Filter.remove_long(80))
    .filter(Filter.lowercase())
    .filter(Filter.ascii_fold())
    .filter(Filter.stemmer("english"))
    .build()
)
WEIGHTS = {"title": 2.0, "headings": 1.5, "link_texts": 1.5, "text": 1.0, "authors": 1.0}

# One row for each chunk of each page that is worth a place in the index.
PASSAGES = """
WITH allowed AS (  -- the last fetch of each URL, unless it asks not to be indexed
    SELECT page_id, kind, url, title, authors, published, source, content_hash, fetched_at,
           coalesce(CASE kind WHEN 'web' THEN canonical_url END, page_id) AS address
    FROM pages
    QUALIFY row_number() OVER (PARTITION BY coalesce(url, page_id) ORDER BY fetched_at DESC, page_id) = 1
        AND NOT list_has_any(robots, ['noindex', 'none'])
), canonical AS (  -- one page for each canonical URL, with the page that stands for all of its content
    SELECT *, first(page_id) OVER (
        PARTITION BY coalesce(content_hash, page_id), CASE kind WHEN 'mail' THEN (title, authors, published) END
        ORDER BY length(url), url, page_id
    ) AS kept_id
    FROM (
        FROM allowed
        QUALIFY row_number() OVER (
            PARTITION BY address ORDER BY content_hash IS NULL, url = address DESC, fetched_at DESC, page_id
        ) = 1
    )
), aliases AS (  -- each URL that leads to a kept page
    SELECT DISTINCT allowed.page_id, unnest([allowed.url, address]) AS url, kept_id
    FROM allowed JOIN canonical USING (address)
), mentions AS (  -- what the content of other pages calls it
    SELECT target.kept_id, left(links.text, 200) AS text, count(DISTINCT origin.kept_id) AS times
    FROM links
    JOIN (SELECT DISTINCT page_id, kept_id FROM aliases) AS origin USING (page_id)
    JOIN aliases AS target ON target.url = split_part(links.url, '#', 1)
    WHERE links.in_content AND links.text IS NOT NULL AND origin.kept_id <> target.kept_id
    GROUP BY ALL
), names AS (
    SELECT kept_id, list(text ORDER BY times DESC, text)[:50] AS link_texts FROM mentions GROUP BY kept_id
)
SELECT page_id, coalesce(chunks.title, canonical.title) AS title, authors, link_texts, heading_path AS headings, text,
       coalesce(chunks.url, canonical.url, concat_ws(', ', authors[1], published, source)) AS place
FROM canonical LEFT JOIN names USING (kept_id) LEFT JOIN chunks USING (page_id)
WHERE page_id = kept_id
"""


def build(out: Path, folder: Path) -> tuple[int, int]:
    """Index an output, in place of what the index held. Gives the number of pages and of passages."""
    database = duckdb.connect()
    for table in ("pages", "links", "chunks"):
        if not (out / table).is_dir():
            sys.exit(f"{out} has no {table} table: make it with `pagebeam run ... -c configs/search-index.toml`")
        database.register(table, pyarrow.dataset.dataset(out / table))

    schema = tantivy.SchemaBuilder()
    for field in WEIGHTS:
        schema.add_text_field(field, stored=field in ("title", "text"), tokenizer_name="words")
    for field in ("page_id", "place"):
        schema.add_text_field(field, stored=True, tokenizer_name="raw")
    folder.mkdir(parents=True, exist_ok=True)
    index = tantivy.Index(schema.build(), str(folder))
    index.register_tokenizer("words", WORDS)

    pages, passages = set(), 0
    with index.writer() as writer:
        writer.delete_all_documents()
        for batch in database.sql(PASSAGES).to_arrow_reader(1000):
            for row in batch.to_pylist():
                writer.add_document(tantivy.Document(**{field: value for field, value in row.items() if value}))
                pages.add(row["page_id"])
                passages += 1
    return len(pages), passages


def search(folder: Path, text: str, limit: int) -> Iterator[tuple[str, str, str]]:
    """The title, place and best lines of each of the best pages. `text` never reaches tantivy's query parser."""
    if not folder.is_dir() or not tantivy.Index.exists(str(folder)):
        sys.exit(f"{folder} holds no index: make it with `search.py index OUT {folder}`")
    index = tantivy.Index.open(str(folder))
    index.register_tokenizer("words", WORDS)
    schema, searcher = index.schema, index.searcher()

    def anywhere(word: str) -> Query:
        fields = [Query.boost_query(Query.term_query(schema, field, word), WEIGHTS[field]) for field in WEIGHTS]
        return Query.disjunction_max_query(fields, 0.3)

    words = [anywhere(word) for word in dict.fromkeys(WORDS.analyze(text.encode(errors="replace").decode()))]
    query = Query.boolean_query([(Occur.Must, word) for word in words])
    if not searcher.search(query, 1).hits:
        query = Query.boolean_query([(Occur.Should, word) for word in words])
    snippets = tantivy.SnippetGenerator.create(searcher, query, schema, "text")
    shown: list[str] = []
    while len(shown) < limit:  # a page's best passage stands for it
        others = query.and_must_not_match(Query.term_set_query(schema, "page_id", shown))
        if not (hits := searcher.search(others, 1).hits):
            return
        passage = searcher.doc(hits[0][1])
        shown.append(passage.get_first("page_id"))
        lines = snippets.snippet_from_doc(passage).fragment() or (passage.get_first("text") or "")[:150]
        yield passage.get_first("title") or "No title", passage.get_first("place"), lines


def one_line(text: str) -> str:
    """A page's text, without the characters that would command a terminal."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    indexing = commands.add_parser("index", help="Build an index from an output folder.")
    indexing.add_argument("out", type=Path, metavar="OUT")
    indexing.add_argument("index", type=Path, metavar="INDEX")
    asking = commands.add_parser("query", help="Print the pages that best fit some words.")
    asking.add_argument("-n", type=int, default=5, help="How many pages to print. It goes before INDEX. Default: 5.")
    asking.add_argument("index", type=Path, metavar="INDEX")
    asking.add_argument("words", nargs=argparse.REMAINDER, metavar="WORD...")
    arguments = parser.parse_args()

    if arguments.command == "index":
        pages, passages = build(arguments.out, arguments.index)
        print(f"Indexed {pages:,} pages as {passages:,} passages in {arguments.index}")
        return
    found = list(search(arguments.index, " ".join(arguments.words), arguments.n))
    for rank, (title, place, lines) in enumerate(found, 1):
        print(f"{rank}. {one_line(title)}\n   {one_line(place)}\n   {one_line(lines)}")
    if not found:
        print("Nothing found.")


if __name__ == "__main__":
    main()
