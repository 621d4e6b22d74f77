"""The reports as Chromium shows them."""

import re

import pytest

from pagebeam import parse_page

FERRY = "https://www.example.com/news/ferry"
HOSTILE = ("--url", "https://hostile.example/")


def card(tab, title):
    return " ".join(tab.locator(".card", has=tab.get_by_role("heading", name=title, exact=True)).inner_text().split())


def test_an_output_shows_its_counts_and_errors(view, made):
    tab = view(made / "out")
    assert tab.locator(".figure b").all_inner_texts() == ["18", "14", "3", "1"]
    assert card(tab, "Top hosts").startswith("Top hosts www.example.com 5 56% blog.example.net 2 22%")
    assert "fr 1 7%" in card(tab, "Languages")
    assert "windows-1252" in card(tab, "Charsets")
    assert card(tab, "Skips by reason") == "Skips by reason media_type 1 33% record_type 1 33% status 1 33%"
    assert card(tab, "Errors by reason") == "Errors by reason damaged 1 100%"
    assert "crawl.warc.gz, at byte" in card(tab, "Errors")
    assert "<b>odd.bin" in tab.inner_text("main")
    assert tab.locator("dt").all_inner_texts() == ["inputs", "drop", "versions"]


def test_a_sampled_message_opens_and_its_command_works(view, made):
    tab = view(made / "out")
    assert tab.locator(".sample").count() == 14
    row = tab.locator(".sample", has_text="Zoé Brun").last
    assert not row.locator(".excerpt").is_visible()
    row.locator("summary").click()
    assert row.locator(".excerpt").inner_text().startswith("Ten suits me.")
    tab = view(*row.locator("code").inner_text().split()[2:-2])
    assert tab.inner_text("h1") == "Re: Island outing on Saturday?"
    assert "boats.csv" in card(tab, "Metadata")


def test_a_page_shows_each_block_with_what_decided_it(view, made):
    file = made / "sample" / "article.html"
    tab, blocks = view(file, "--url", FERRY), parse_page(file.read_bytes(), FERRY, extras=["blocks"]).blocks
    assert tab.locator(".block p span").all_inner_texts() == [block.text for block in blocks]
    assert tab.locator(".kept .block p").all_inner_texts() == [block.text for block in blocks if block.in_content]
    beside = "all => all.map(one => one.closest('.block').querySelector('.why').innerText)"
    assert [" ".join(why.split()) for why in tab.locator(".block p span").evaluate_all(beside)] == [
        block.reason + ("" if block.score is None else f" {block.score:.2f}") for block in blocks
    ]
    assert any(block.score for block in blocks)
    assert tab.locator(".run", has_text="Ferries").locator(".block").count() == 1
    colours = tab.locator(".run").evaluate_all("runs => runs.map(run => getComputedStyle(run).boxShadow)")
    assert len(set(colours)) == 2
    assert "Authors Ida Marsh Published 2024-03-04" in card(tab, "Metadata")
    assert tab.get_by_role("link", name="https://www.example.com/news/market").is_visible()


def test_the_switch_and_the_outline_work_without_scripts(view, made):
    tab = view(made / "out", "--url", FERRY)
    tab.locator(".outline").get_by_text("The summer timetable").click()
    assert tab.inner_text(":target p") == "The summer timetable"
    for label, shown, hidden in (("Content", "kept", "chrome"), ("Chrome", "chrome", "kept")):
        tab.locator(".switch").get_by_text(label).click()
        assert tab.locator(f".run.{shown}:visible").count() and not tab.locator(f".run.{hidden}:visible").count()


@pytest.mark.parametrize("which", [(), HOSTILE])
def test_a_pages_text_stays_text(view, made, markup, which):
    tab = view(made / "out", *which)
    assert markup in tab.text_content("main")
    assert tab.title().endswith("· pagebeam")
    assert tab.locator("script, img, iframe, object, form, [onerror]").count() == 0
    targets = tab.locator("a[href]").evaluate_all("links => links.map(link => link.getAttribute('href'))")
    assert targets and all(re.match(r"https?://|#b\d+$", target) for target in targets)


@pytest.mark.parametrize("which", [(), HOSTILE])
def test_nothing_runs_off_a_narrow_screen(view, made, which):
    tab = view(made / "out", *which)
    tab.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
    for width in (320, 700, 1400):
        tab.set_viewport_size({"width": width, "height": 800})
        wide = "all => all.filter(one => one.scrollWidth > one.clientWidth + 1).map(one => one.outerHTML.slice(0, 80))"
        assert tab.locator("html, .card, .block p").evaluate_all(wide) == []
