"""The shipped model, as users meet it."""

from itertools import pairwise

import numpy as np
import pytest

from pagebeam import PagebeamError, parse_page
from pagebeam.page.model.scoring import SHIPPED

STORY = [
    "The harbour master closed the inner basin on Friday, after divers found that the old wall had begun to lean.",
    "Boats were moved to the outer moorings overnight, and their owners were told to expect a wait of several weeks.",
    "An engineer who has seen the wall said that it could be saved, but that the work should start before the winter.",
    "The council will meet on Tuesday to decide who pays, and whether the fish market can stay open in the meantime.",
]
LINKS = "".join(f'<div><a href="/{n}">Another story from along the coast, part {n}</a></div>' for n in range(12))


def unnamed(body):
    """A page in which no tag, class or role says what is chrome."""
    title = "Harbour wall leans"
    return f"<title>{title}</title><div>{LINKS}</div><div><h1>{title}</h1>{body}</div><div>{LINKS}</div>"


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def scores(page):
    return [block.score for block in page.blocks]


@pytest.mark.parametrize(
    "body", [paragraphs(STORY), "<br><br>".join(STORY), "<div>" + "</div><div>".join(STORY) + "</div>"]
)
def test_finds_the_text_in_any_markup(body):
    assert parse_page(unnamed(body)).content == "\n\n".join(["# Harbour wall leans", *STORY])


@pytest.mark.parametrize(
    ("part", "written"),
    [
        ("<table><tr><th>Berth<th>Depth<tr><td>A<td>2.1<tr><td>B<td>3.4</table>", "Berth | Depth\nA | 2.1\nB | 3.4"),
        ("<ul><li>Rope<li>Tar<li>Oak</ul>", "- Rope\n- Tar\n- Oak"),
        ("<pre>x = 1\n  y = 2</pre>", "```\nx = 1\n  y = 2\n```"),
        ("<h2>Cost</h2>", "## Cost"),
    ],
)
def test_structure_inside_the_text_is_kept_whole(part, written):
    page = parse_page(unnamed(paragraphs(STORY[:2]) + part + paragraphs(STORY[2:])))
    assert f"{STORY[1]}\n\n{written}\n\n{STORY[2]}" in page.content


def test_a_higher_threshold_keeps_less_but_never_nothing():
    body = unnamed(paragraphs(STORY) + "<div>Photo: Estuary Post</div><div>Share this story with a friend</div>")
    sizes = [len(parse_page(body, threshold=threshold).content) for threshold in (0.001, 0.2, 0.5, 0.8, 0.999)]
    assert all(more >= less for more, less in pairwise(sizes))
    assert sizes[0] > sizes[-1] > 0


def test_weights_are_small_plain_arrays():
    assert SHIPPED.stat().st_size < 1_000_000
    with np.load(SHIPPED, allow_pickle=False) as arrays:
        assert {array.dtype.kind for array in arrays.values()} <= {"i", "u"}


def test_other_weights_are_used(tmp_path):
    with np.load(SHIPPED) as shipped:
        np.savez(tmp_path / "unsure.npz", **{**shipped, "content1": 0 * shipped["content1"]})
    assert set(scores(parse_page(unnamed(""), extras=["blocks"], weights=str(tmp_path / "unsure.npz")))) == {0.5}


@pytest.mark.parametrize("name", ["missing.npz", "text.npz", "empty.npz", "other.npz", "array.npy"])
def test_a_file_that_holds_no_weights_is_named(tmp_path, name):
    (tmp_path / "text.npz").write_text("no arrays")
    (tmp_path / "empty.npz").touch()
    np.savez(tmp_path / "other.npz", version=np.array(0))
    np.save(tmp_path / "array.npy", np.arange(3))
    with pytest.raises(PagebeamError, match=name):
        parse_page("<p>Tides", weights=str(tmp_path / name))


@pytest.mark.parametrize("copies", [900, 3000])
def test_a_very_long_page_loses_none_of_its_text(copies):
    texts = [f"{n}. {text}" for n, text in enumerate(STORY * copies)]
    assert parse_page(f"<nav>{LINKS}</nav>{paragraphs(texts)}").content == "\n\n".join(texts)


def test_a_clear_article_has_more_confidence_than_a_page_of_links():
    clear, links = parse_page(unnamed(paragraphs(STORY * 3))), parse_page(unnamed(""))
    assert 0 <= links.confidence < clear.confidence <= 1
    assert parse_page(unnamed(paragraphs(STORY)), chrome="rules").confidence is None
