"""Build a tantivy index from pagebeam's tables, and search it. It needs the `search` extra (DuckDB and tantivy)."""

import argparse
import sys
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import duckdb
import pyarrow.dataset
import tantivy
from tantivy import FieldType, Filter, Occur, Query

from pagebeam.schemas.arrow import arrow_schema
from pagebeam.schemas.tables import FETCHES, MESSAGES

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
OWN_WEIGHTS = {"title": 2.0, "headings": 1.5, "link_texts": 1.5, "text": 1.0, "authors": 1.0}
# `whole_text` is a message with what it quotes and the messages attached to it.
WEIGHTS = OWN_WEIGHTS | {"whole_text": 0.3, "recipients": 0.3, "file_names": 0.5}

# What each URL holds now, and where its redirects end. docs/recipes.md explains both views.
HOLDINGS = """
CREATE VIEW holdings AS
WITH answers AS (  -- pages from Parquet, JSON Lines or WET files have no fetch
    SELECT *, row_number() OVER (ORDER BY fetched_at NULLS FIRST, source, "offset", page_id) AS turn
    FROM (
        FROM fetches UNION ALL BY NAME
        SELECT url, fetched_at, page_id, source, "offset" FROM pages ANTI JOIN fetches USING (page_id)
    ) WHERE url IS NOT NULL
), latest AS (  -- an outage, a rate limit or "not modified" changes nothing
    SELECT * REPLACE (coalesce(status, 200) AS status) FROM answers
    WHERE status IS NULL OR (status < 500 AND status NOT IN (304, 408, 429))
    QUALIFY turn = max(turn) OVER (PARTITION BY url)
), originals AS (
    FROM answers WHERE page_id IS NOT NULL
), revisited AS (  -- the page that has a revisit's digest; where a digest is missing, the URL's last page
    SELECT url, first(page_id ORDER BY fit, turn DESC) AS page_id FROM (
        SELECT l.url, o.page_id, o.turn, CASE WHEN l.payload_digest = o.payload_digest THEN 1 ELSE 3 END AS fit
        FROM latest l JOIN originals o USING (url)
        WHERE l.record_type = 'revisit' AND coalesce(l.payload_digest = o.payload_digest, true)
        UNION ALL
        SELECT l.url, o.page_id, 0, 2
        FROM latest l JOIN (SELECT payload_digest, arg_max(page_id, turn) AS page_id FROM originals GROUP BY ALL) o
        USING (payload_digest) WHERE l.record_type = 'revisit'
    ) GROUP BY url
)
SELECT url, fetched_at, status, robots,
       CASE WHEN status < 300 THEN coalesce(latest.page_id, revisited.page_id) END AS page_id,
       CASE WHEN status BETWEEN 300 AND 399 THEN split_part(location, '#', 1) END AS location
FROM latest LEFT JOIN revisited USING (url);
"""
REDIRECTS = """
CREATE VIEW redirects AS
WITH RECURSIVE chains AS (
    SELECT url, [location] AS hops FROM holdings WHERE location IS NOT NULL
    UNION ALL
    SELECT chains.url, list_append(hops, next.location) FROM chains JOIN holdings AS next ON next.url = hops[-1]
    WHERE next.location IS NOT NULL AND len(hops) < 20 AND NOT list_contains([chains.url] || hops[:-2], hops[-1])
)
SELECT url, arg_max(hops, len(hops)) AS hops, arg_max(hops[-1], len(hops)) AS target FROM chains GROUP BY url;
"""

# One row for each chunk of a web page, and for each message, that is worth a place in the index.
PASSAGES = """
WITH held AS (  -- each page at the URL that holds it now, which after a revisit can be another than its own
    SELECT pages.* REPLACE (
        holdings.url AS url, holdings.fetched_at AS fetched_at, list_concat(pages.robots, holdings.robots) AS robots,
        coalesce(nullif(canonical_url, pages.url), holdings.url) AS canonical_url
    ) FROM holdings JOIN pages USING (page_id)
    UNION ALL FROM pages WHERE url IS NULL
), allowed AS (
    SELECT page_id, kind, url, title, authors, published, source, content_hash, fetched_at, message_id,
           coalesce(CASE kind WHEN 'web' THEN canonical_url END, page_id) AS address
    FROM held LEFT JOIN messages USING (page_id)
    WHERE NOT list_has_any(robots, ['noindex', 'none'])
), canonical AS (  -- one page for each canonical URL, with the page that stands for all of its content
    SELECT *, first(page_id) OVER copies AS kept_id, row_number() OVER copies = 1 AS is_kept
    FROM (
        FROM allowed
        QUALIFY row_number() OVER (
            PARTITION BY address ORDER BY content_hash IS NULL, url = address DESC, fetched_at DESC, page_id
        ) = 1
    )
    WINDOW copies AS (
        PARTITION BY coalesce(content_hash, page_id),
            CASE kind WHEN 'mail' THEN (message_id, title, authors, published) END
        ORDER BY length(url), url, page_id
    )
), addresses AS (
    SELECT DISTINCT allowed.page_id, unnest([allowed.url, address]) AS url, kept_id
    FROM allowed JOIN canonical USING (address)
), aliases AS (  -- each URL that leads to a kept page
    FROM addresses
    UNION SELECT page_id, redirects.url, kept_id FROM redirects JOIN addresses ON addresses.url = target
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
       published, coalesce(
           split_part(canonical.url, '#', 1) || nullif(regexp_extract(chunks.url, '#.*'), ''),
           canonical.url, concat_ws(', ', authors[1], published, source)
       ) AS place
FROM canonical LEFT JOIN names USING (kept_id) LEFT JOIN chunks USING (page_id)
WHERE is_kept AND kind = 'web'
UNION ALL BY NAME
SELECT page_id, title, list_distinct([from_name, from_address]) AS authors, content AS text, text AS whole_text,
       "to" || cc || bcc AS recipients, list_distinct([file.name FOR file IN attachments]) AS file_names, published,
       concat_ws(', ', authors[1], published, coalesce('<' || message_id || '>', 'page ' || page_id), source) AS place
FROM pages JOIN messages USING (page_id)
WHERE page_id IN (SELECT kept_id FROM canonical)
"""


def build(out: Path, folder: Path) -> tuple[int, int]:
    """Index an output, in place of what the index held. Return the number of pages and of passages."""
    database = duckdb.connect()
    for table in ("pages", "links", "chunks"):
        if not (out / table).is_dir():
            sys.exit(f"{out} has no {table} table: make it with `pagebeam run ... -c configs/search-index.toml`")
        database.register(table, pyarrow.dataset.dataset(out / table))
    for table in (MESSAGES, FETCHES):  # an output may lack these
        parts = [str(part) for part in (out / table.name).glob("*.parquet")]
        database.register(table.name, pyarrow.dataset.dataset(parts, arrow_schema(table)))
    # Tables, so that each is worked out once.
    database.execute((HOLDINGS + REDIRECTS).replace("CREATE VIEW", "CREATE TABLE"))

    schema = tantivy.SchemaBuilder()
    for field in WEIGHTS:
        schema.add_text_field(field, stored=field in ("title", "text", "whole_text"), tokenizer_name="words")
    for field in ("page_id", "place"):
        schema.add_text_field(field, stored=True, tokenizer_name="raw")
    schema.add_integer_field("day", indexed=True, fast=True)
    folder.mkdir(parents=True, exist_ok=True)
    index = tantivy.Index(schema.build(), str(folder), reuse=False)
    index.register_tokenizer("words", WORDS)

    pages, passages = set(), 0
    with index.writer() as writer:
        writer.delete_all_documents()
        for batch in database.sql(PASSAGES).to_arrow_reader(1000):
            for row in batch.to_pylist():
                published = row.pop("published")
                document = tantivy.Document(**{field: value for field, value in row.items() if value})
                if published:
                    document.add_integer("day", published.toordinal())
                writer.add_document(document)
                pages.add(row["page_id"])
                passages += 1
    return len(pages), passages


def search(
    folder: Path, text: str, limit: int, sender: str = "", since: date | None = None, until: date | None = None
) -> Iterator[tuple[str, str, str]]:
    """Yield the title, place and best lines of each of the best pages. `text` never reaches tantivy's query parser."""
    if not folder.is_dir() or not tantivy.Index.exists(str(folder)):
        sys.exit(f"{folder} holds no index: make it with `search.py index OUT {folder}`")
    index = tantivy.Index.open(str(folder))
    index.register_tokenizer("words", WORDS)
    schema, searcher = index.schema, index.searcher()
    words = dict.fromkeys(words_of(text))
    filters = [(Occur.Must, Query.const_score_query(one, 0)) for one in filters_of(schema, sender, since, until)]

    def matching(weights: dict[str, float], occur: Occur) -> Query:
        def anywhere(word: str) -> Query:
            fields = [Query.boost_query(Query.term_query(schema, field, word), weights[field]) for field in weights]
            return Query.disjunction_max_query(fields, 0.3)

        wanted = [(Occur.Must, Query.boolean_query([(occur, anywhere(word)) for word in words]))] if words else []
        return Query.boolean_query(wanted + filters)

    # Whoever wrote the words comes before all who quote them.
    queries = [matching(OWN_WEIGHTS, Occur.Must), matching(WEIGHTS, Occur.Must)]
    if not searcher.search(queries[-1], 1).hits:
        queries = [matching(WEIGHTS, Occur.Should)]
    shown: list[str] = []
    for query in queries:
        snippets = [tantivy.SnippetGenerator.create(searcher, query, schema, field) for field in ("text", "whole_text")]
        while len(shown) < limit:  # a page's best passage stands for it
            others = query.and_must_not_match(Query.term_set_query(schema, "page_id", shown))
            if not (hits := searcher.search(others, 1).hits):
                break
            passage = searcher.doc(hits[0][1])
            shown.append(passage.get_first("page_id"))
            fragments = (snippet.snippet_from_doc(passage).fragment() for snippet in snippets)
            lines = next(filter(None, fragments), (passage.get_first("text") or "")[:150])
            yield passage.get_first("title") or "No title", passage.get_first("place"), lines


def words_of(text: str) -> list[str]:
    """Return the words of a text as the index has them."""
    return WORDS.analyze(text.encode(errors="replace").decode())


def filters_of(schema: tantivy.Schema, sender: str, since: date | None, until: date | None) -> Iterator[Query]:
    """Yield the conditions that every answer must meet."""
    words = words_of(sender)
    if "@" in sender and len(words) > 1:
        yield Query.phrase_query(schema, "authors", words)
    elif sender:  # a name can be written in either order
        yield Query.boolean_query([(Occur.Must, Query.term_query(schema, "authors", word)) for word in words])
    if since or until:
        first, last = (since or date.min).toordinal(), (until or date.max).toordinal()
        yield Query.range_query(schema, "day", FieldType.Integer, first, last)


def one_line(text: str) -> str:
    """Return a page's text without the characters that would command a terminal."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    indexing = commands.add_parser("index", help="Build an index from an output folder.")
    indexing.add_argument("out", type=Path, metavar="OUT")
    indexing.add_argument("index", type=Path, metavar="INDEX")
    asking = commands.add_parser("query", help="Print the pages that best fit some words. Options go before INDEX.")
    asking.add_argument("-n", type=int, default=5, help="How many pages to print. Default: 5.")
    asking.add_argument("--from", dest="sender", default="", metavar="WHO", help="A sender's name, address or domain.")
    asking.add_argument("--since", type=date.fromisoformat, metavar="YYYY-MM-DD", help="The first day.")
    asking.add_argument("--until", type=date.fromisoformat, metavar="YYYY-MM-DD", help="The last day.")
    asking.add_argument("index", type=Path, metavar="INDEX")
    asking.add_argument("words", nargs=argparse.REMAINDER, metavar="WORD...")
    arguments = parser.parse_args()

    if arguments.command == "index":
        pages, passages = build(arguments.out, arguments.index)
        print(f"Indexed {pages:,} pages as {passages:,} passages in {arguments.index}")
        return
    text = " ".join(arguments.words)
    found = list(search(arguments.index, text, arguments.n, arguments.sender, arguments.since, arguments.until))
    for rank, (title, place, lines) in enumerate(found, 1):
        print(f"{rank}. {one_line(title)}\n   {one_line(place)}\n   {one_line(lines)}")
    if not found:
        print("Nothing found.")


if __name__ == "__main__":
    main()
