"""Mail from an mbox to Parquet, against a plain script: `python benchmarks/mail.py [--memory] [MBOX]`.

Both run as whole processes, start-up included. The script uses `mailbox`, `email.policy.default` and BeautifulSoup on
lxml. The default mbox is invented: half plain replies, half HTML letters, some with a file. With `--memory`, it shows
pagebeam's largest process on that mbox repeated to 100 MB and to 1 GB, which takes minutes.
"""

import argparse
import email.policy
import mailbox
import os
import random
import tempfile
from email.message import EmailMessage
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from bs4 import BeautifulSoup
from timing import print_table, run_python

MESSAGES, DISTINCT = 20_000, 400
WORDS = "the ferry leaves at high water and we shall walk round island before lunch if café is open on Saturday"


def invented(number: int) -> bytes:
    chance = random.Random(number)

    def words(count: int) -> str:
        return " ".join(chance.choices(WORDS.split(), k=count)).capitalize()

    message = EmailMessage()
    for hop in range(4):
        message["Received"] = f"from relay{hop}.example.org by mx.example.com; Mon, 4 Mar 2024 11:02:00 +0100"
    message["From"], message["To"] = "Zoé Brun <zoe@example.net>", "Ida Marsh <ida@example.org>, gus@example.com"
    message["Subject"], message["Date"] = words(6), "Mon, 4 Mar 2024 11:02:00 +0100"
    message["Message-ID"], message["References"] = f"<{number}@example.net>", f"<{number // 4}@example.net>"
    lines = [f"> {words(12)}" for _ in range(10)] + ["", *(words(12) for _ in range(15)), "https://example.org/tides"]
    message.set_content("\n".join(lines))
    if number % 2:
        cell = (
            '<tr><td style="padding:8px"><h2>{}</h2><p>{}. <a href="https://example.org/{}">Read on</a></p></td></tr>'
        )
        cells = "\n".join(cell.format(words(4), words(50), row) for row in range(chance.randrange(2, 30)))
        message.add_alternative(f"<html><body><table>{cells}</table></body></html>", subtype="html")
    if number % 20 == 0:
        message.add_attachment(chance.randbytes(100_000), "application", "pdf", filename="tides.pdf")
    return b"From zoe@example.net Mon Mar  4 10:02:00 2024\n" + bytes(message) + b"\n"


def plain_script(mbox: str, out: str) -> None:
    rows = []
    for message in mailbox.mbox(mbox, lambda file: email.message_from_binary_file(file, policy=email.policy.default)):
        body = message.get_body(("html", "plain"))
        text, links = body.get_content() if body else "", []
        if body and body.get_content_subtype() == "html":
            soup = BeautifulSoup(text, "lxml")
            text, links = soup.get_text("\n"), [link["href"] for link in soup.find_all("a", href=True)]
        row = {name: str(message[name]) for name in ("subject", "from", "to", "date", "message-id", "references")}
        files = [part.get_filename() for part in message.iter_attachments()]
        rows.append({**row, "text": text, "links": links, "attachments": files})
    os.mkdir(os.path.join(out, "pages"))
    pq.write_table(pa.Table.from_pylist(rows), os.path.join(out, "pages", "all.parquet"), compression="zstd")


def measure(*command: object) -> tuple[int, float, int]:
    """The messages, CPU seconds and largest process in MB of a command that writes to the folder given last."""
    with tempfile.TemporaryDirectory() as out:
        used = run_python(*command, out)
        messages = sum(pq.read_metadata(part).num_rows for part in Path(out).glob("pages/*.parquet"))
    return messages, used.cpu, used.memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mbox", nargs="?", type=Path)
    parser.add_argument("--memory", action="store_true")
    parser.add_argument("--script", metavar="OUT", help="only run the plain script")
    given = parser.parse_args()
    if given.script:
        plain_script(given.mbox, given.script)
        return
    data = given.mbox.read_bytes() if given.mbox else b"".join(map(invented, range(DISTINCT)))
    with tempfile.NamedTemporaryFile(suffix=".mbox") as mbox:

        def run(copies: int) -> tuple[int, float, int]:
            mbox.seek(0)
            mbox.writelines([data] * copies)
            mbox.flush()
            return measure("-m", "pagebeam", "run", mbox.name, "--workers", 1, "-o")

        if given.memory:
            runs = {f"{size} MB": run(max(1, size * 10**6 // len(data))) for size in (100, 1000)}
        else:
            runs = {"pagebeam": run(1 if given.mbox else MESSAGES // DISTINCT)}
            runs["plain script"] = measure(__file__, mbox.name, "--script")
    rows = [[name, count, cpu, round(count / cpu), memory] for name, (count, cpu, memory) in runs.items()]
    print_table(["run", "messages", "CPU seconds", "messages a CPU second", "largest process, MB"], rows)


if __name__ == "__main__":
    main()
