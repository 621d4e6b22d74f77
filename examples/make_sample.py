"""Write a small invented crawl, mailbox and page to try pagebeam on: `python examples/make_sample.py DIR`.

`python examples/make_sample.py --recrawl FILE` writes a second crawl of the same sites, a month later.
"""

import base64
import gzip
import json
import quopri
import sys
import uuid
from pathlib import Path

POST = "https://www.example.com"
SITES = {
    POST: ("Estuary Post", {"/": "Home", "/news/ferry": "Ferries", "/news/market": "Town", "/tides": "Tides"}),
    "https://docs.example.org": ("Tidekit", {"/guide/install": "Install", "/api/": "API", "/changes": "Changes"}),
    "https://blog.example.net": ("Notes from the Quay", {"/": "Posts", "/about": "About", "/feed.xml": "Feed"}),
}

LAYOUT = """<!DOCTYPE html>
<html lang="{language}">
<head>
<meta charset="{charset}">
<title>{title} | {site}</title>
<meta name="description" content="{description}">
<meta property="og:site_name" content="{site}">
<link rel="canonical" href="{canonical}">
<link rel="stylesheet" href="/site.css">
{head}
</head>
<body>
<div class="cookie-banner">We use cookies to count visits. <a href="/privacy">Cookie settings</a></div>
<header class="site-header"><a href="/"><img src="/logo.gif" alt="{site}"></a>
<nav><ul>{menu}</ul></nav>
<form action="/search"><input name="q" placeholder="Search"><button>Search</button></form>
</header>
<main><article>
<h1>{title}</h1>
{body}
</article></main>
<aside class="sidebar"><h2>Most read</h2><ul>
<li><a href="https://www.example.com/news/ferry">The ferry is back</a></li>
<li><a href="https://www.example.com/tides">This week's tides</a></li>
</ul></aside>
<footer><p>&copy; 2024 {site}. All rights reserved.</p>
<a href="/privacy">Privacy notice</a> <a href="/contact">Contact us</a></footer>
<script>window.visits = (window.visits || 0) + 1;</script>
</body>
</html>
"""

FERRY = """<p>The island ferry carried its first passengers of the season on Monday, five months after a cracked
propeller shaft sent it to the dry dock. About forty people made the crossing, most of them with bicycles.</p>
<h2 id="repairs">What the yard found</h2>
<p>Engineers replaced the shaft and both rudder bearings, and found time to rebuild the loading ramp. The work cost less
than the council had feared, because the yard made most of the parts itself.</p>
<blockquote><p>She has not run this quietly since the day she was launched.</p></blockquote>
<h2 id="timetable">The summer timetable</h2>
<p>The boat cannot cross the bar at low water, so check the <a href="/tides">tide table</a> before you travel. Traders
at the <a href="/news/market">covered market</a> have asked for a later boat on Saturdays.</p>
<ul><li>Weekdays: every two hours from 07:00</li><li>Weekends: every hour from 08:00</li></ul>"""

MARKET = """<p>The covered market opened its doors again on Saturday, after two years under scaffolding. By nine o'clock
the queue at the bakery reached the street, and the fishmonger had sold out of crab.</p>
<h2 id="roof">A roof of old oak</h2>
<p>Carpenters kept two thirds of the original beams. The rest came from trees that fell in the winter storms, and
crossed from the island on the last trip that <a href="/news/ferry">the ferry</a> made before its repairs.</p>"""

TIDES = """<p>Times are for the harbour mouth, and heights are in metres above chart datum. A strong westerly wind can
add half a metre. We work them out with <a href="https://docs.example.org/guide/install">Tidekit</a>.</p>
<table><tr><th>Day</th><th>High water</th><th>Height</th></tr>
<tr><td>Monday</td><td>06:12</td><td>4.8</td></tr><tr><td>Tuesday</td><td>06:58</td><td>5.1</td></tr>
<tr><td>Wednesday</td><td>07:41</td><td>5.3</td></tr></table>"""

INSTALL = """<p>Tidekit predicts high and low water from a port's harmonic constants. It needs no network once the
constants are on your disk, so it also works at sea.</p>
<h2 id="steps">Three steps</h2>
<ol><li>Unpack the release.</li>
<li>Copy your port's constants into <code>ports/</code>.</li><li>Ask for a day.</li></ol>
<pre><code>tidekit predict --port estuary \\
    --day 2024-03-04</code></pre>
<h2 id="accuracy">How close it comes</h2>
<p>In calm weather the predictions are within ten minutes of the gauge. The Estuary Post prints
<a href="https://www.example.com/tides">a weekly table</a> that is made this way.</p>"""

WALK = """<p>I took <a href="https://www.example.com/news/ferry">the first ferry of the year</a> and walked round the
island before lunch. The path is dry as far as the lighthouse; after that you will want boots.</p>
<h2 id="birds">Birds on the north shore</h2>
<p>Oystercatchers were everywhere, and two curlews were feeding where the stream meets the sand. Go on a falling tide,
and sit still for a quarter of an hour. (<a href="https://shop.example.net/boots" rel="sponsored nofollow">My
boots</a> were a gift from their maker.)</p>"""

CREPES = """<p>Après la traversée, rien ne vaut une crêpe au café du port. La pâte repose toute la nuit, et le beurre
salé vient de la ferme d'à côté, où l'on élève une vingtaine de vaches.</p>
<p>Le dimanche, arrivez tôt : dès midi, la terrasse est pleine de promeneurs qui reviennent
<a href="/2024/island-walk">du tour de l'île</a>.</p>"""

SEARCH = """<p>Two stories match your search for the word ferry. The newest is shown first.</p>
<ul><li><a href="/news/market">Covered market reopens under its old roof</a></li>
<li><a href="/news/ferry">Island ferry returns after a winter of repairs</a></li></ul>"""

GIF = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")


def page(url: str, title: str, description: str, body: str, head: str = "", language="en", charset="utf-8") -> bytes:
    site, links = next(site for origin, site in SITES.items() if url.startswith(origin))
    menu = "".join(f'<li><a href="{path}">{text}</a></li>' for path, text in links.items())
    parts = {"title": title, "description": description, "body": body, "head": head, "language": language}
    return LAYOUT.format(canonical=url, site=site, menu=menu, charset=charset, **parts).encode(charset)


def byline(author: str, published: str) -> str:
    facts = {
        "@context": "https://schema.org",
        "@type": "NewsArticle",
        "author": {"@type": "Person", "name": author},
        "datePublished": published,
    }
    return (
        f'<meta property="og:type" content="article">\n<script type="application/ld+json">{json.dumps(facts)}</script>'
    )


def article() -> bytes:
    title, description = "Island ferry returns after a winter of repairs", "The boat is back, with a new shaft."
    return page(f"{POST}/news/ferry", title, description, FERRY, byline("Ida Marsh", "2024-03-04T09:30:00+01:00"))


def record(kind: str, url: str | None, media_type: str, block: bytes, day: str = "2024-03-18") -> bytes:
    """Return one WARC record, as a gzip member."""
    fields = {
        "WARC-Type": kind,
        "WARC-Record-ID": f"<{uuid.uuid5(uuid.NAMESPACE_URL, f'{kind} {url}').urn}>",
        "WARC-Date": f"{day}T06:00:00Z",
        "WARC-Target-URI": url,
        "Content-Type": media_type,
        "Content-Length": len(block),
    }
    head = "WARC/1.1\r\n" + "".join(f"{name}: {value}\r\n" for name, value in fields.items() if value)
    return gzip.compress(f"{head}\r\n".encode() + block + b"\r\n\r\n", mtime=0)


def response(url: str, body: bytes, media_type: str = "text/html; charset=utf-8", status: str = "200 OK") -> bytes:
    head = f"HTTP/1.1 {status}\r\nContent-Type: {media_type}\r\nContent-Length: {len(body)}\r\n\r\n"
    return record("response", url, "application/http; msgtype=response", head.encode() + body)


def crawl() -> bytes:
    def fetched(url: str, *content: str) -> bytes:
        return response(url, page(url, *content))

    whole = fetched(f"{POST}/news/regatta", "Regatta results", "This record is damaged.", "<p>Lost at sea.</p>")
    french = "https://blog.example.net/2024/crepes"
    crepes = page(french, "Les crêpes du café du port", "Où déjeuner.", CREPES, language="fr", charset="windows-1252")
    return b"".join(
        [
            record("warcinfo", None, "application/warc-fields", b"description: an invented crawl\r\n"),
            response(f"{POST}/news/ferry", article()),
            response(f"{POST}/logo.gif", GIF, "image/gif"),
            fetched(
                f"{POST}/news/market",
                "Covered market reopens under its old roof",
                "The stalls are back after two years.",
                MARKET,
                byline("Gus Reed", "2024-03-09T14:00:00+01:00"),
            ),
            response(f"{POST}/news/ferry?utm_source=newsletter", article()),
            whole[:200] + bytes(100) + whole[300:],
            fetched(f"{POST}/tides", "Tide table for the week", "High water at the harbour mouth.", TIDES),
            fetched(
                f"{POST}/search?q=ferry",
                "Search results",
                "Stories that match your search.",
                SEARCH,
                '<meta name="robots" content="noindex, follow">',
            ),
            response(f"{POST}/news/lighthouse", b"<!DOCTYPE html><h1>Not found</h1>", status="404 Not Found"),
            fetched("https://docs.example.org/guide/install", "Installing Tidekit", "Set up in three steps.", INSTALL),
            fetched(
                "https://blog.example.net/2024/island-walk",
                "A walk round the island",
                "Nine miles, two curlews.",
                WALK,
                byline("Zoé Brun", "2024-03-05"),
            ),
            response(french, crepes, "text/html; charset=windows-1252"),
        ]
    )


def recrawl() -> bytes:
    def answer(path: str, status: str, location: str = "", body: bytes = b"", kind: str = "response") -> bytes:
        head = f"HTTP/1.1 {status}\r\nContent-Type: text/html\r\n" + f"Location: {location}\r\n" * bool(location)
        block = f"{head}\r\n".encode() + body
        return record(kind, POST + path, "application/http; msgtype=response", block, day="2024-04-18")

    tides = page(f"{POST}/sea/tides", "Tide table for the week", "High water at the harbour mouth.", TIDES)
    return b"".join(
        [
            answer("/news/ferry", "200 OK", kind="revisit"),
            answer("/news/ferry?utm_source=newsletter", "503 Service Unavailable"),
            answer("/news/market", "410 Gone"),
            answer("/tides", "301 Moved Permanently", "/tides/"),
            answer("/tides/", "301 Moved Permanently", "/sea/tides"),
            answer("/sea/tides", "200 OK", body=tides),
        ]
    )


INBOX = """From ida@example.org Mon Mar  4 10:02:00 2024
Message-ID: <outing.1@example.org>
Date: Mon, 04 Mar 2024 11:02:00 +0100
From: Ida Marsh <ida@example.org>
To: Crew <crew@example.org>
List-Id: The rowing crew <crew.example.org>
X-Gmail-Labels: Inbox,Outings
Subject: Island outing on Saturday?

The ferry is running again: https://www.example.com/news/ferry

Shall we go over on Saturday? If we take the boat at eight, we can walk
round the island and be back before the tide turns.

>From the quay it is a short walk to the path.

Ida

From gus@example.com Mon Mar  4 11:40:00 2024
Message-ID: <outing.2@example.com>
In-Reply-To: <outing.1@example.org>
References: <outing.1@example.org>
Date: Mon, 04 Mar 2024 12:40:00 +0100
From: Gus Reed <gus@example.com>
To: Crew <crew@example.org>
List-Id: The rowing crew <crew.example.org>
X-Gmail-Labels: Inbox,Outings
Subject: Re: Island outing on Saturday?

Ida Marsh wrote:
> Shall we go over on Saturday?

Yes, but the market reopens that morning and I have to write about it.
Could we take the boat at ten?

From zoe@example.net Tue Mar  5 07:15:00 2024
Message-ID: <outing.3@example.net>
In-Reply-To: <outing.2@example.com>
References: <outing.1@example.org> <outing.2@example.com>
Date: Tue, 05 Mar 2024 08:15:00 +0100
From: =?utf-8?q?Zo=C3=A9_Brun?= <zoe@example.net>
To: Crew <crew@example.org>
Cc: Gus Reed <gus@example.com>
List-Id: The rowing crew <crew.example.org>
X-Gmail-Labels: Inbox,Outings
Subject: Re: Island outing on Saturday?
MIME-Version: 1.0
Content-Type: multipart/mixed; boundary="part"

--part
Content-Type: text/plain; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

Ten suits me. I have booked a table at the caf=E9, and the times of the
boats back are attached.
--part
Content-Type: text/csv
Content-Disposition: attachment; filename="boats.csv"

leaves,arrives
15:00,15:25
16:00,16:25
--part--

From news@example.com Sun Mar 10 06:00:00 2024
Message-ID: <weekly.10@example.com>
Date: Sun, 10 Mar 2024 07:00:00 +0100
From: Estuary Post <news@example.com>
To: ida@example.org
X-Gmail-Labels: Newsletters
Subject: The week on the estuary
MIME-Version: 1.0
Content-Type: multipart/alternative; boundary="either"

--either
Content-Type: text/plain

Read this week's letter at https://www.example.com/letter/10
--either
Content-Type: text/html; charset=utf-8
Content-Transfer-Encoding: quoted-printable

{letter}
--either--

"""

LETTER = """<html><body><h1>The week on the estuary</h1>
<p>It was a week of returns. <a href="https://www.example.com/news/ferry?utm_source=newsletter">The ferry</a> sailed on
Monday, and <a href="https://www.example.com/news/market">the market</a> opened on Saturday.</p>
<h2>Next week</h2><p>Spring tides may cover the coast road on Wednesday morning.</p>
<footer><a href="https://www.example.com/unsubscribe">Unsubscribe</a></footer></body></html>"""


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "crawl.warc.gz").write_bytes(crawl())
    (folder / "inbox.mbox").write_bytes(INBOX.format(letter=quopri.encodestring(LETTER.encode()).decode()).encode())
    (folder / "article.html").write_bytes(article())


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--recrawl", file]:
            Path(file).write_bytes(recrawl())
        case [folder] if not folder.startswith("-"):
            main(Path(folder))
        case _:
            sys.exit(__doc__)
