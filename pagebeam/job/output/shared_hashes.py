"""Finding the hashes that two large collections share, in memory that does not grow with them."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter

from pagebeam.job.faults import JobError

_SHARED = """
    SELECT DISTINCT hash, side, owner FROM hashes
    WHERE hash IN (SELECT hash FROM hashes GROUP BY hash HAVING min(side) < max(side))
    ORDER BY hash, side, owner
"""


def shared_hashes(
    left: Iterable[tuple[str, int]], right: Iterable[tuple[str, int]]
) -> Iterator[tuple[list[int], list[int]]]:
    """Take pairs of a hash and its owner's number. For each hash that both sides have, yield its owners on each.

    >>> list(shared_hashes([("a", 0), ("b", 0), ("b", 1)], [("b", 7), ("c", 7)]))
    [([0, 1], [7])]
    """
    try:
        with closing(sqlite3.connect("")) as database:  # without a name, it spills into a temporary file
            database.execute("CREATE TABLE hashes (hash, owner, side)")
            if database.executemany("INSERT INTO hashes VALUES (?, ?, 0)", left).rowcount:
                database.executemany("INSERT INTO hashes VALUES (?, ?, 1)", right)
            for _, rows in groupby(database.execute(_SHARED), itemgetter(0)):
                owners: tuple[list[int], list[int]] = [], []
                for _, side, owner in rows:
                    owners[side].append(owner)
                yield owners
    except sqlite3.OperationalError as error:
        raise JobError(f"cannot match old and new rows in the temporary folder: {error}") from None
