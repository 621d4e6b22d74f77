"""Seeded histories of chores on the inputs, between runs that are killed, repeat units and meet trouble.

Set PAGEBEAM_SEEDS to try more of them.
"""

import gzip
import itertools
import os
import random
from collections import Counter
from dataclasses import dataclass, field

import pytest

from pagebeam.archives.lookup import read_record
from pagebeam.job.planning.plan import Poll
from pagebeam.storage.files import DEFAULT_STORAGE
from tests.job.in_process import READ_ERROR, TOO_SLOW, killed_after, run, stored_rows
from tests.job.jobs import mbox, record
from tests.storage.stores import s3_bucket

CHORES = ("add", "grow", "grow", "rename", "rotate", "compress", "copy_project", "empty", "delete", "edit", "touch")


@dataclass
class Archive:
    kind: str
    numbers: list = field(default_factory=list)
    is_compressed: bool = False
    flags: int = 0

    def data(self):
        if self.kind == "mbox":
            data = mbox(self.numbers).replace(b"\nTo:", b"\nX-Flags: %d\nTo:" % self.flags)
            for number in self.numbers:
                if number % 3 == 0:  # such a message is known only by a digest
                    data = data.replace(b"Message-ID: <%d@example.org>\n" % number, b"")
        else:
            records = [record(number, status="200 OK" if number % 5 else "404 Not Found") for number in self.numbers]
            data = b"".join(gzip.compress(one, mtime=0) if self.kind == "warc.gz" else one for one in records)
        return gzip.compress(data, mtime=0) if self.is_compressed else data

    def titles(self):
        return [
            f"Mail {n}" if self.kind == "mbox" else f"Tide {n}" for n in self.numbers if self.kind == "mbox" or n % 5
        ]

    def urls(self):
        return [f"https://example.org/{number}" for number in self.numbers if self.kind != "mbox"]


class Project:
    def __init__(self, root, storage, seed):
        self.chance, self.storage = random.Random(seed), storage
        self.roots = (f"{root}/{number}" for number in itertools.count())
        self.root, self.numbers, self.clock = next(self.roots), itertools.count(1), itertools.count(1)
        self.archives, self.ids, self.titles, self.urls = {}, {}, set(), set()

    def path(self, name):
        return f"{self.root}/in/{name}"

    def save(self, name):
        self.storage.put_bytes(self.archives[name].data(), self.path(name))
        if self.storage is DEFAULT_STORAGE:
            os.utime(self.path(name), (now := next(self.clock), now))

    def chore(self):
        name, other = self.chance.sample("abcd", 2)
        getattr(self, self.chance.choice(CHORES) if name in self.archives else "add")(name, other)

    def add(self, name, _):
        self.archives[name] = Archive(self.chance.choice(["mbox", "mbox", "warc", "warc.gz"]))
        self.grow(name, _)

    def grow(self, name, _):
        self.archives[name].numbers += itertools.islice(self.numbers, self.chance.randint(1, 5))
        self.save(name)

    def touch(self, name, _):
        self.save(name)

    def rename(self, name, other):
        self.archives[other] = self.archives[name]
        self.save(other)
        self.delete(name, other)

    def rotate(self, name, other):
        self.rename(name, other)
        self.add(name, other)

    def compress(self, name, other):
        self.archives[name].is_compressed = self.archives[name].kind != "warc.gz"
        self.rename(name, other)

    def empty(self, name, _):
        self.archives[name] = Archive(self.archives[name].kind)
        self.save(name)

    def delete(self, name, _):
        del self.archives[name]
        self.storage.delete(self.path(name))

    def edit(self, name, _):
        archive = self.archives[name]
        archive.numbers = self.chance.sample(archive.numbers, self.chance.randint(0, len(archive.numbers)))
        archive.flags += 1
        self.save(name)

    def copy_project(self, *_):
        old, self.root = self.root, next(self.roots)
        for entry in self.storage.list_files(old):
            self.storage.put_bytes(self.storage.read_bytes(entry.path), self.root + entry.path.removeprefix(old))

    def rows(self, table):
        return stored_rows(f"{self.root}/out", table, self.storage)

    def run(self, poll=None, attempts=lambda _: [{}], **values):
        return run(
            f"{self.root}/in/", f"{self.root}/out", poll, attempts, chrome="none", beam=self.storage.flags, **values
        )

    def troubled_run(self):
        chance = self.chance

        def attempts(unit):
            trouble = {(chance.randrange(len(unit.ranges)), chance.randrange(4)): chance.choice([READ_ERROR, TOO_SLOW])}
            if chance.random() < 0.1 and self.archives:
                name, other = chance.choice(sorted(self.archives)), chance.choice("ef")
                chance.choice([self.rename, self.rotate, self.grow, self.edit])(name, other)
            return chance.choice([[{}], [{}], [{}], [{}, {}], [trouble], [trouble, {}], [{}, trouble]])

        poll = chance.choice([None, Poll([self.path(name) for name in self.archives if chance.random() < 0.5], False)])
        values = chance.choice([{}, {}, {"unit_mb": 0.001}, {"unit_mb": 0.0005}, {"limit": 2}])
        with killed_after(chance.choice([10**6, 10**6, chance.randrange(40)])):
            self.check(self.run(poll, attempts, **values))

    def check(self, summary):
        """Whatever a run met, it leaves no record twice, and none that it has seen is lost or has another id."""
        pages, fetches = self.rows("pages"), self.rows("fetches")
        ids = {row["title"]: row["page_id"] for row in pages}
        assert len(ids) == len(set(ids.values())) == len(pages) == summary["pages"]
        assert self.ids.items() <= ids.items()
        self.ids = ids
        assert Counter(row["reason"] for row in self.rows("errors")) == summary["errors"]
        assert sorted(row["page_id"] for row in self.rows("headings") + self.rows("messages")) == sorted(ids.values())
        fetched = sorted((row["url"], row["page_id"]) for row in fetches if row["page_id"])
        assert fetched == sorted((row["url"], row["page_id"]) for row in pages if row["url"])
        return pages, fetches

    def finished_run(self):
        summary = self.run(deadline=next(self.clock) + 5)
        pages, fetches = self.check(summary)
        assert summary["finished"] or summary["half_read_files"]["count"]
        wanted = {(self.path(name), title) for name, held in self.archives.items() for title in held.titles()}
        assert wanted <= {(row["source"], row["title"]) for row in pages}
        urls = [row["url"] for row in fetches]
        self.urls.update(url for archive in self.archives.values() for url in archive.urls())
        assert len(set(urls)) == len(urls) and self.urls <= set(urls)
        for row in pages:
            if row["offset"] is not None and row["source"] in map(self.path, self.archives):
                found = read_record(row["source"], row["offset"], row["length"], storage=self.storage)
                assert (found.url, found.message and found.message.subject) in (
                    (row["url"], None),
                    (None, row["title"]),
                )
        return wanted

    def live(self, steps):
        for _ in range(steps):
            for _ in range(self.chance.choice([1, 1, 2, 3])):
                self.chore()
            self.chance.choice([self.troubled_run, self.troubled_run, self.finished_run])()
        self.add("z", None)
        wanted = self.finished_run()
        summary = self.run(prune=True)
        self.ids = {title: self.ids[title] for _, title in wanted}
        pages, fetches = self.check(summary)
        assert (summary["finished"], summary["errors"], len(pages)) == (True, {}, len(wanted))
        assert sorted(row["url"] for row in fetches) == sorted(url for a in self.archives.values() for url in a.urls())
        assert summary["records"] == sum(max(1, len(archive.numbers)) for archive in self.archives.values())


@pytest.mark.parametrize("seed", range(int(os.environ.get("PAGEBEAM_SEEDS", "12"))))
def test_each_record_ever_read_has_exactly_one_row_on_disk(tmp_path, seed):
    Project(tmp_path, DEFAULT_STORAGE, seed).live(12)


def test_each_record_ever_read_has_exactly_one_row_on_s3():
    with s3_bucket() as bucket:
        Project(bucket.url, bucket.storage, 1).live(7)
