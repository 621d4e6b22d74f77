"""The reports as Chromium shows them."""

import re
import shlex
from email.message import EmailMessage

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pagebeam import parse_page
from pagebeam.cli import main
from tests.report.conftest import SAMPLE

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
    assert tab.locator("main > .card > dl dt").all_inner_texts() == ["inputs", "drop", "versions"]


def test_a_sampled_message_opens_and_its_command_works(view, made):
    tab = view(made / "out")
    assert tab.locator("#sample .sample").count() == 14
    row = tab.locator("#sample .sample", has_text="Zoé Brun").last
    assert not row.locator(".excerpt").is_visible()
    row.locator("summary").click()
    assert row.locator(".excerpt").inner_text().startswith("Ten suits me.")
    tab = view(*row.locator("code").inner_text().split()[2:-2])
    assert tab.inner_text("h1") == "Re: Island outing on Saturday?"
    assert "boats.csv text/csv" in tab.inner_text(".envelope")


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
    assert targets and all(re.match(r"https?://|#[\w-]+$", target) for target in targets)


@pytest.mark.parametrize("which", [(), HOSTILE])
def test_nothing_runs_off_a_narrow_screen(view, made, which):
    tab = view(made / "out", *which)
    tab.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
    for width in (320, 700, 1400):
        tab.set_viewport_size({"width": width, "height": 800})
        wide = "all => all.filter(one => one.scrollWidth > one.clientWidth + 1).map(one => one.outerHTML.slice(0, 80))"
        assert tab.locator("html, .card, .block p").evaluate_all(wide) == []


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """An output of 30 pages on as many hosts, one of them empty, whose confidence falls as their length grows."""
    folder = tmp_path_factory.mktemp("site")
    bodies = ["<title>App</title><div id=app></div><script src=app.js></script>"]
    bodies += [f"<title>Page {number}</title><nav>Home</nav><p>{'word ' * number}" for number in range(1, 30)]
    records = (SAMPLE["response"](f"https://h{at}.example/", body.encode()) for at, body in enumerate(bodies))
    (folder / "site.warc.gz").write_bytes(b"".join(records))
    assert main(["run", str(folder / "site.warc.gz"), "-o", str(folder / "out"), "--unit-mb", "0.004"]) == 0
    for part in (folder / "out" / "pages").iterdir():
        table = pq.read_table(part)
        place = table.column_names.index("confidence")
        values = pa.array([1 - (words or 0) / 50 for words in table["words"].to_pylist()], table.field(place).type)
        pq.write_table(table.set_column(place, "confidence", values), part)
    return folder / "out"


def test_the_worst_pages_are_named_and_shown(view, site):
    tab = view(site)
    titles = {key: tab.locator(f"#{key} summary b").all_inner_texts() for key in ("shortest", "least_confident")}
    assert titles["shortest"] == [f"Page {number}" for number in range(1, 11)]
    assert titles["least_confident"] == [f"Page {number}" for number in range(29, 19, -1)]
    assert "https://h0.example/ It has no text, so its scripts" in " ".join(tab.inner_text("#empty").split())
    assert tab.locator(".inset").count() == 7
    ids = tab.locator("[id]").evaluate_all("all => all.map(one => one.id)")
    assert len(ids) == len(set(ids))

    first, second = tab.locator("#least_confident .sample").all()[:2]
    for row in (first, second):
        row.locator("> summary").click()
    assert "confidence 0.42" in first.inner_text()
    first.locator(".switch").get_by_text("Content").click()
    assert [row.locator(".run.chrome:visible").count() for row in (first, second)] == [0, 1]
    assert view(*shlex.split(first.locator(".command").inner_text())[2:-2]).inner_text("h1") == "Page 29"


def test_all_hosts_unfold(view, site):
    tab = view(site)
    tab.get_by_text("22 more").click()
    assert all(f"h{number}.example" in card(tab, "Top hosts") for number in range(30))


def test_a_clicked_selector_mends_its_block(view, made):
    tab = view(made / "out", "--url", FERRY)
    row = tab.locator(".block", has_text="We use cookies")
    assert row.locator(".matched").inner_text() == 'class="cookie-banner"'
    row.locator(".css").click()
    tab = view(made / "out", "--url", FERRY, "--keep", tab.evaluate("getSelection().toString()"))
    assert "We use cookies" in tab.locator(".run.kept").first.inner_text()


def test_a_message_shows_its_envelope_above_its_body(view, tmp_path):
    message = EmailMessage()
    headers = {"From": "Ida <ida@example.org>", "To": "a@example.org", "Cc": "b@example.org", "Bcc": "c@example.org"}
    for name, value in {**headers, "Date": "Mon, 4 Mar 2024 10:02:00 +0100", "Subject": "Boats"}.items():
        message[name] = value
    message.set_content("Two files.")
    message.add_attachment(b"x" * 2500, "application", "pdf", filename="boats.pdf")
    message.add_attachment(b"x" * 12, "image", "png")
    (tmp_path / "one.eml").write_bytes(bytes(message))
    tab = view(tmp_path / "one.eml")
    assert " ".join(tab.inner_text(".envelope").split()) == (
        "From Ida <ida@example.org> To a@example.org Cc b@example.org Bcc c@example.org Date 2024-03-04 10:02:00 +0100 "
        "Attached boats.pdf application/pdf, 2.5 kB No name image/png, 12 Bytes"
    )
    assert tab.locator(".envelope").bounding_box()["y"] < tab.locator(".blocks").bounding_box()["y"]
    assert not re.search("model|Threshold|Confidence", tab.inner_text("main"))


def test_a_date_in_right_to_left_text_keeps_its_order(view, tmp_path):
    text = "نشر في 2024-03-04 صباحا"
    page = f'<!DOCTYPE html><title>{text}</title><meta name=description content="{text}"><h1>{text}</h1><p>{text}'
    (tmp_path / "arabic.html").write_text(page, encoding="utf-8")
    year_is_left_of_day = """() => {
        const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), found = [];
        while (walker.nextNode()) {
            const node = walker.currentNode, start = node.data.indexOf("2024-03-04"), range = new Range();
            const left = at => (range.setStart(node, at), range.setEnd(node, at + 1), range.getBoundingClientRect().x);
            if (start >= 0) found.push(left(start) < left(start + 9));
        }
        return found;
    }"""
    found = view(tmp_path / "arabic.html").evaluate(year_is_left_of_day)
    assert len(found) >= 5 and all(found)
