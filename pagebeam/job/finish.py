"""The end of a job: mend the seams between ranges, then sum up."""

from collections.abc import Callable, Mapping
from typing import Any

from pagebeam.job.output.folder import Folder
from pagebeam.job.output.markers import Ledger
from pagebeam.job.output.summary import summarize
from pagebeam.job.planning.plan import Plan
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.unit import Piece, Unit
from pagebeam.job.workers.task import Outcome
from pagebeam.storage.listing import InputFile


def finish(settings: Settings, plan: Plan, run: Callable[[Unit], Outcome]) -> dict[str, Any]:
    """Write `summary.json`, once the plan's units have run."""
    folder = Folder(settings.out)
    ledger = Ledger(folder, settings.tables)
    if _mend_seams(ledger, plan.split, run):
        ledger = Ledger(folder, settings.tables)
    ledger.save_index()
    folder.keep_readable(settings.tables)
    summary = summarize(settings, list(ledger), plan.gone)
    folder.write(folder.summary, summary, indent=2)
    return summary


def _mend_seams(ledger: Ledger, split: Mapping[str, InputFile], run: Callable[[Unit], Outcome]) -> bool:
    """Run again each range that did not start where the one before it stopped.

    A range's first record is a guess, since a payload can hold an archive of its own.
    """
    mended = False
    read = ledger.by_source()
    for source, file in split.items():
        expected = None
        for receipt in read.get(source, ()):
            if receipt.trial or receipt.failure:
                break
            if expected is not None and receipt.started != expected:
                receipt.stale = mended = True
                ledger.amend()
                piece = Piece(file, receipt.key or source, receipt.start, receipt.end, expected, receipt.growing)
                [receipt] = run(Unit((piece,))).receipts
            expected = receipt.stopped
    return mended
