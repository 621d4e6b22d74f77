"""The files in `cases/`. A case is `=== name`, the input, `---` and the result, as the file's view shows it.

Options for `parse_page` follow the name as JSON. PROSE stands for a paragraph that is long enough to be a main text.
"""

import json
import re
from pathlib import Path

import pytest

from pagebeam import parse_page

PROSE = (
    "The ferry carried its first passengers of the season on Monday, five months after a cracked shaft sent it to the "
    "dry dock. About forty people made the crossing, most of them with bicycles, and all of them came back before dark."
)
DEFAULTS = {"url": "https://example.org/a/b?q", "chrome": "rules", "extras": ["blocks", "markdown"]}


def lines(rows, *names):
    return "\n".join(" | ".join(str(getattr(row, name)) for name in names) for row in rows)


VIEWS = {
    "blocks": lambda page: lines(page.blocks, "kind", "region", "text"),
    "headings": lambda page: lines(page.headings, "level", "text", "anchor", "in_content", "content_offset"),
    "links": lambda page: lines(page.links, "text", "in_content", "region"),
    "markdown": lambda page: page.markdown,
    "urls": lambda page: lines(page.links, "url", "host"),
}


def read_cases():
    for file in sorted((Path(__file__).parent / "cases").glob("*.txt")):
        view = VIEWS.get(file.stem, lambda page: page.content)
        for case in re.split("^=== ", file.read_text(encoding="utf-8"), flags=re.M)[1:]:
            name, options, body, wanted = re.fullmatch(r"([^{\n]*)([^\n]*)\n(.*?)\n---\n(.*?)\n*", case, re.S).groups()
            values = body.replace("PROSE", PROSE), DEFAULTS | json.loads(options or "{}"), view, wanted
            yield pytest.param(*values, id=f"{file.stem}: {name.strip()}")


CASES = list(read_cases())


@pytest.mark.parametrize(("body", "options", "view", "wanted"), CASES)
def test_case(body, options, view, wanted):
    assert (view(parse_page(body, **options)) or "").replace(PROSE, "PROSE") == wanted
