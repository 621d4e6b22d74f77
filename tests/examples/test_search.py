"""From the sample, and some awkward pages, to answers."""

import re
import runpy
import sys
from pathlib import Path

import pytest

from pagebeam.cli import main

ROOT = Path(__file__).parents[2]
SAMPLE = runpy.run_path(str(ROOT / "examples" / "make_sample.py"))
SEARCH = runpy.run_path(str(ROOT / "examples" / "search.py"))
FERRY = "https://www.example.com/news/ferry"

PAGES = {
    "kelp": "<p>Kelp grows fast.",
    "mirror/kelp": "<p>Kelp grows fast.",
    "print/eel": '<link rel=canonical href="/eel"><p>Eels migrate. Printed edition.',
    "eel": "<p>Eels migrate.",
    "links": '<nav><a href="/kelp">Algae</a></nav><p>Read about <a href="/mirror/kelp#top">seaweed</a> and then about '
    '<a href="/print/eel">elvers</a>.',
    "private": '<meta name=robots content="NONE"><p>Smugglers.',
    "ja": "<p>明日の朝、連絡船が港を出ます。",
    "escape": "<title>Bell\x1b[2J\x9b</title><p>Klaxon \u202e\x9b31m",
}
MESSAGE = "From a@example.org Mon Mar  4 10:02:00 2024\nFrom: a@example.org\nSubject: {}\n\n{}\n\n"

THREAD = """From x Mon Mar  4 10:02:00 2024
From: Otto Fenn <otto@mill.example>
To: potters@guild.example
Date: 4 Mar 2024 10:00 +0000
Subject: Oven
Message-ID: <first@mill.example>

I looked at many things this morning, and among them I saw that the kiln lining is cracked.

From x Mon Mar  4 10:02:00 2024
From: Nora Vale <nora@clay.example>
Date: 6 Mar 2024 10:00 +0000
Subject: Re: Oven
Message-ID: <second@mill.example>
Content-Type: multipart/mixed; boundary=b

--b

Approved.

Otto wrote:
> kiln lining cracked, kiln lining cracked
--b
Content-Type: message/rfc822; name=invoice.eml

Subject: Terms

A rebate.
--b--
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's [odd]")
    SAMPLE["main"](folder / "sample")
    records = [SAMPLE["response"](f"https://x.example/{path}", body.encode()) for path, body in PAGES.items()]
    (folder / "sample" / "more.warc.gz").write_bytes(b"".join(records))
    mail = (("Oars", "Thanks!"), ("Rowlocks", "Thanks!"), ("Rudder", ""))
    (folder / "sample" / "more.mbox").write_text("".join(MESSAGE.format(*message) for message in mail))
    (folder / "sample" / "thread.mbox").write_text(THREAD)
    config = ROOT / "configs" / "search-index.toml"
    assert main(["run", str(folder / "sample"), "-o", str(folder / "out"), "-c", str(config)]) == 0
    SEARCH["build"](folder / "out", folder / "index")
    return folder


@pytest.fixture
def command(folder, monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.chdir(folder)
        monkeypatch.setattr(sys, "argv", ["search.py", *arguments])
        SEARCH["main"]()
        return capsys.readouterr().out

    return run


def places(folder, text):
    return [place for _, place, _ in SEARCH["search"](folder / "index", text, 20)]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("rudder bearings", [f"{FERRY}#repairs"]),
        ("CREPE", ["https://blog.example.net/2024/crepes"]),
        ("curlew", ["https://blog.example.net/2024/island-walk#birds"]),
        ("curlew zeppelin", ["https://blog.example.net/2024/island-walk#birds"]),
        ("連絡船", ["https://x.example/ja"]),
        ("kelp", ["https://x.example/kelp"]),
        ("eels", ["https://x.example/eel"]),
        ("seaweed", ["https://x.example/kelp", "https://x.example/links"]),
        ("elvers", ["https://x.example/eel", "https://x.example/links"]),
        ("algae", []),
        ("cookies", []),
        ("newest", []),
        ("smugglers", []),
        ("", []),
    ],
)
def test_answers(folder, text, wanted):
    assert sorted(places(folder, text)) == wanted


def test_each_page_is_one_answer_and_the_best_is_first(folder):
    found = [place.partition("#")[0] for place in places(folder, "ferry") if place.startswith("https:")]
    assert found[0] == FERRY and len(set(found)) == len(found) == 3


def test_mail_is_found_by_subject_and_sender(folder):
    for subject in ("oars", "rowlocks", "rudder"):
        assert any(place.endswith("more.mbox") for place in places(folder, subject))
    assert places(folder, "zoe booked")[0].startswith("Zoé Brun, 2024-03-05, ")


@pytest.mark.parametrize(
    ("arguments", "messages"),
    [
        ("index kiln lining cracked", ["first", "second"]),
        ("index rebate", ["second"]),
        ("index invoice", ["second"]),
        ("index potters", ["first"]),
        ("--from vale index kiln", ["second"]),
        ("--from otto@mill.example index", ["first"]),
        ("--from otto@clay.example index kiln", []),
        ("--since 2024-03-06 index kiln", ["second"]),
        ("--until 2024-03-04 index kiln", ["first"]),
    ],
)
def test_mail_is_found_by_its_own_words_first_and_filtered(command, arguments, messages):
    assert re.findall(r"<(\w+)@mill.example>", command("query", *arguments.split())) == messages


@pytest.mark.parametrize("text", ['"kelp', "-kelp", "kelp^)", "[kelp*", "kelp:~", "kelp\udcff"])
def test_a_query_is_text(command, text):
    assert command("query", "index", text) == command("query", "index", "kelp")


def test_a_page_cannot_command_the_terminal(command):
    answer = command("query", "index", "klaxon")
    assert "Klaxon" in answer and answer.replace("\n", "").isprintable()


def test_indexing_again_replaces_the_index(command):
    first = command("index", "out", "again"), command("query", "again", "ferry")
    assert first[0].startswith("Indexed 20 pages as ")
    assert (command("index", "out", "again"), command("query", "again", "ferry")) == first


@pytest.mark.parametrize(
    ("arguments", "message"), [(("index", "sample", "x"), "has no pages table"), (("query", "out", "a"), "no index")]
)
def test_a_wrong_folder_is_named(command, arguments, message):
    with pytest.raises(SystemExit, match=message):
        command(*arguments)
