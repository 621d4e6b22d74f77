"""An output of the sample and of a hostile page, and a real browser to read the reports in."""

import html
import runpy
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from pagebeam.cli import main

SAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "make_sample.py"))
MARKUP = "\"'></p></title></style><script>document.title='ran'</script><img src=pixel.gif onerror=alert(1)>{{ 7*7 }}"


def hostile_page():
    text = html.escape(MARKUP)
    return f"""<title>{text}</title><meta name=description content="{text}"><meta name=author content="{text}">
    <link rel=canonical href="javascript:alert(1)"><script>document.title='ran'</script><img src=pixel.gif>
    <nav><a href=" JaVa&#9;Script:alert(1)">{text}</a></nav><h1 id="{text}">{text}</h1><p>{text}
    <a href="javascript:alert(1)//https://example.org" rel="{text}">one</a> <a href="data:text/html,{text}">two</a>
    <a href="/{text}">three</a> <a href="http://[{text}">four</a><p>{"wide" * 500}<pre>{text * 9}</pre>"""


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    """A folder with the inputs in `sample`, and their tables in `out`."""
    folder = tmp_path_factory.mktemp("report")
    SAMPLE["main"](folder / "sample")
    (folder / "sample" / "hostile.warc.gz").write_bytes(
        SAMPLE["response"]("https://hostile.example/", hostile_page().encode())
    )
    (folder / "sample" / "<b>odd.bin").write_bytes(bytes(range(256)))
    assert main(["run", str(folder / "sample"), "-o", str(folder / "out"), "--drop", "blockquote"]) == 0
    return folder


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("no chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
        )


@pytest.fixture
def view(browser, tmp_path):
    """Run `pagebeam inspect` and open the report. No report may load anything, or set off its own policy."""
    tab, events = browser.new_page(), []
    tab.on("request", lambda request: events.append(request.url))
    tab.on("console", lambda message: events.append(message.text))
    report = tmp_path / "report.html"

    def opened(*arguments):
        assert main(["inspect", *map(str, arguments), "-o", str(report)]) == 0
        tab.goto(report.as_uri())
        return tab

    yield opened
    tab.close()
    assert set(events) == {report.as_uri()}
