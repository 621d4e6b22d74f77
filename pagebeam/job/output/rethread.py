"""Writing the `thread_id` that the whole output gives each message."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from pagebeam.job.output.folder import Folder
from pagebeam.job.output.journal import Transaction
from pagebeam.job.output.rewrite import with_column
from pagebeam.job.output.stored import read_batches, read_columns, replace_part
from pagebeam.job.output.threads import COLUMNS, thread_changes
from pagebeam.schemas.tables import MESSAGES


def rethread(folder: Folder, names: Sequence[str]) -> None:
    """Write again, as one step, those of the named parts of `messages` in which a `thread_id` changes."""
    changes = thread_changes((name, read_columns(folder, MESSAGES.name, name, COLUMNS)) for name in names)
    change = Transaction(folder)
    for name, thread_ids in changes.items():
        replace_part(change, folder, MESSAGES, name, _with_threads(folder, name, thread_ids))
    change.commit()


def _with_threads(folder: Folder, name: str, thread_ids: pa.Array) -> Iterator[pa.RecordBatch]:
    first = 0
    for batch in read_batches(folder, MESSAGES.name, name):
        yield with_column(batch, "thread_id", thread_ids.slice(first, batch.num_rows))
        first += batch.num_rows
