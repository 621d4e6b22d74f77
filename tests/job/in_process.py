"""The job in the test's own process, without Beam or workers, so that a test can cut it short anywhere."""

import io
import tempfile
from contextlib import contextmanager, suppress
from unittest import mock

import pyarrow.parquet as pq

from pagebeam.job.extractor import Extractor
from pagebeam.job.finish import finish
from pagebeam.job.output.folder import Folder
from pagebeam.job.output.markers import publish
from pagebeam.job.planning.inputs import find_inputs
from pagebeam.job.planning.plan import plan
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.start import opened
from pagebeam.job.workers.extraction import run_task
from pagebeam.job.workers.heartbeat import HEARTBEAT_BYTES, Heartbeat
from pagebeam.job.workers.task import Blame, Task
from pagebeam.storage.files import DEFAULT_STORAGE, Storage

READ_ERROR = Blame("read", "unreadable", "the network went away")
TOO_SLOW = Blame("parse", "deadline", "not done in time")


class Killed(BaseException):
    pass


def attempt(settings, unit, blamed=None):
    """Extract and publish a unit. `blamed` makes the items at some places fail."""
    folder = Folder.of(settings)
    with folder.scratch() as scratch, tempfile.NamedTemporaryFile() as memory:
        memory.truncate(HEARTBEAT_BYTES)
        task = Task(unit, scratch, blamed or {})
        outcome = run_task(task, settings, Extractor(settings), Heartbeat(memory.name))
        publish(folder, unit, outcome.parts, outcome.results)


def run(inputs, out, poll=None, attempts=lambda unit: [{}], **values):
    """Return the summary. `attempts` gives the trouble of each attempt at a unit."""
    settings = Settings.of({"inputs": inputs, "out": out, **values})
    with opened(settings):
        work = plan(settings, find_inputs(settings, missing_ok=True), 1, poll)
        for unit in work.units:
            for blamed in attempts(unit):
                attempt(settings, unit, blamed)
        return finish(settings, work, lambda unit: attempt(settings, unit))


@contextmanager
def killed_after(writes):
    """Cut the block short once it has made this many writes to storage, other than to inputs."""
    left = iter(range(writes))

    def limited(name):
        action = getattr(Storage, name)

        def write_or_stop(*arguments, **more):
            if "/in/" not in str(arguments[-1]) and next(left, None) is None:
                raise Killed
            action(*arguments, **more)

        return write_or_stop

    with suppress(Killed), mock.patch.multiple(Storage, **{n: limited(n) for n in ("put_file", "put_bytes", "delete")}):
        yield


@contextmanager
def parsed_records():
    """Collect the records that are parsed in the block."""
    with mock.patch.object(Extractor, "extract", autospec=True, side_effect=Extractor.extract) as extract:
        yield (records := [])
        records += [call.args[1] for call in extract.call_args_list]


def stored_rows(out, table, storage=DEFAULT_STORAGE):
    parts = (io.BytesIO(storage.read_bytes(entry.path)) for entry in storage.list_files(f"{out}/{table}"))
    return [row for part in parts for row in pq.read_table(part, use_threads=False).to_pylist()]
