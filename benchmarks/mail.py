"""Mail from an mbox to Parquet: `python benchmarks/mail.py [--memory] [--against COMMAND] [MBOX...]`.

The rival is a plain script or, with `--against`, another version's `pagebeam` command. Each then runs on the mail and
on several copies of it, and the difference gives the CPU of a message without start-up. An MBOX may be gzipped.

Otherwise both run as whole processes, start-up included. The script uses `mailbox`, `email.policy.default` and
BeautifulSoup on lxml.

The default mbox is invented: half plain replies, half HTML letters, some with a file. With `--memory`, it shows
pagebeam's largest process on that mbox repeated to 100 MB and to 1 GB, which takes minutes.
"""

import argparse
import email.policy
import gzip
import mailbox
import os
import random
import resource
import subprocess
import sys
import tempfile
from email.message import EmailMessage
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from bs4 import BeautifulSoup
from timing import print_table, run_python

MESSAGES, DISTINCT = 20_000, 400
COPIES, ROUNDS = 4, 2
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
    """Return the messages, CPU seconds and largest process in MB of a command that writes to the folder given last."""
    with tempfile.TemporaryDirectory() as out:
        used = run_python(*command, out)
        messages = sum(pq.read_metadata(part).num_rows for part in Path(out).glob("pages/*.parquet"))
    return messages, used.cpu, used.memory


def job_cpu(command: list[str], data: bytes) -> tuple[int, float]:
    """Return the messages and the CPU seconds of a `pagebeam` command's job on an mbox."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "mail.mbox").write_bytes(data)
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        job = [*command, "run", "mail.mbox", "-o", "out", "--workers", "1"]
        subprocess.run(job, cwd=folder, check=True, capture_output=True)
        seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        return sum(pq.read_metadata(part).num_rows for part in Path(folder).glob("out/pages/*.parquet")), seconds


def compare_versions(other: Path, data: bytes) -> None:
    """Print the least CPU of each version. They run turn about, and the first round also fills their caches."""
    commands = {"this version": [sys.executable, "-m", "pagebeam"], str(other): [str(other.absolute())]}
    runs = [(name, copies) for name in commands for copies in (1, COPIES)]
    rounds = [{(name, copies): job_cpu(commands[name], data * copies) for name, copies in runs} for _ in range(ROUNDS)]
    rows = []
    for name in commands:
        (few, short), (many, long) = (min(results[name, copies] for results in rounds) for copies in (1, COPIES))
        rows.append([name, few, short, many, long, round(1e6 * (long - short) / (many - few))])
    print_table(["version", *["messages", "CPU seconds"] * 2, "CPU µs for each further message"], rows)


def read_mbox(path: Path) -> bytes:
    return (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()) + b"\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mbox", nargs="*", type=Path)
    parser.add_argument("--against", type=Path, metavar="COMMAND")
    parser.add_argument("--memory", action="store_true")
    parser.add_argument("--script", metavar="OUT", help="only run the plain script")
    given = parser.parse_args()
    if given.script:
        plain_script(given.mbox[0], given.script)
        return
    data = b"".join(map(read_mbox, given.mbox) if given.mbox else map(invented, range(DISTINCT)))
    if given.against:
        compare_versions(given.against, data)
        return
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
