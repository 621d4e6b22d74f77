"""`summary.json`: the sum of an output's receipts, with the settings and versions that made it."""

import platform
from collections import Counter
from collections.abc import Collection, Sequence
from importlib.metadata import version
from typing import Any

import pagebeam
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.unit import Receipt
from pagebeam.schemas.tables import SCHEMA_VERSION

_LIBRARIES = ("apache-beam", "charset-normalizer", "pyarrow", "selectolax")
_MOST_NAMES = 1000


def summarize(settings: Settings, receipts: Sequence[Receipt], gone: Collection[str] = ()) -> dict[str, Any]:
    """The summary. It always holds that records = pages + skipped + errors."""
    skipped: Counter[str] = Counter()
    errors: Counter[str] = Counter()
    for receipt in receipts:
        if receipt.skipped or receipt.errors:
            skipped.update(receipt.skipped)
            errors.update(receipt.errors)
    pages = sum(receipt.pages for receipt in receipts)
    failed = {receipt.source: receipt.failure for receipt in receipts if receipt.failure and receipt.source not in gone}
    return {
        "records": pages + skipped.total() + errors.total(),
        "pages": pages,
        "skipped": dict(sorted(skipped.items())),
        "errors": dict(sorted(errors.items())),
        "finished": not failed and not any(receipt.trial for receipt in receipts),
        "files": len({receipt.source for receipt in receipts}),
        "failed_files": _named([f"{source}: {message}" for source, message in failed.items()]),
        "unknown_files": _named({source for receipt in receipts for source in receipt.unknown}),
        "gone_files": _named(gone),
        "settings": settings.stated(lambda _: True),
        "versions": {
            "pagebeam": pagebeam.__version__,
            "schema": SCHEMA_VERSION,
            "python": platform.python_version(),
            **{library: version(library) for library in _LIBRARIES},
        },
    }


def _named(names: Collection[str]) -> dict[str, Any]:
    return {"count": len(names), "names": sorted(names)[:_MOST_NAMES]}
