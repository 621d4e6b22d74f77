"""`summary.json`: the sum of an output's results, with the settings and versions that made it."""

import platform
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from importlib.metadata import version
from typing import Any

import pagebeam
from pagebeam.job.output.tidy import by_archive
from pagebeam.job.planning.split import is_all_read
from pagebeam.job.results import RangeResult
from pagebeam.job.settings.definitions import Settings
from pagebeam.schemas.tables import SCHEMA_VERSION

_LIBRARIES = ("apache-beam", "charset-normalizer", "pyarrow", "selectolax")
_MOST_NAMES = 1000


def summarize(
    settings: Settings, results: Sequence[RangeResult], is_input: Callable[[RangeResult], bool]
) -> dict[str, Any]:
    """Return the summary. It always holds that records = pages + skipped + errors."""
    skipped: Counter[str] = Counter()
    errors: Counter[str] = Counter()
    for result in results:
        if result.skipped or result.errors:
            skipped.update(result.skipped)
            errors.update(result.errors)
    pages = sum(result.pages for result in results)
    failed = {result.source: result.failure for result in results if result.failure and is_input(result)}
    gone = [result for result in results if not is_input(result)]
    unread = [same[0] for same in by_archive(results).values() if not is_all_read(same)]
    return {
        "records": pages + skipped.total() + errors.total(),
        "pages": pages,
        "skipped": dict(sorted(skipped.items())),
        "errors": dict(sorted(errors.items())),
        "finished": not failed and not unread,
        "files": len({result.source for result in results}),
        "failed_files": _named([f"{source}: {message}" for source, message in failed.items()]),
        "unknown_files": _named({source for result in results for source in result.unknown}),
        "gone_files": _named({result.source for result in gone}),
        "gone_pages": sum(result.pages for result in gone),
        "half_read_files": _named({result.source for result in unread if not is_input(result)}),
        "migrated_pages": sum(result.pages for result in results if result.migrated),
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
