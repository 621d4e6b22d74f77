"""The end of a run: check the ranges, give each record one row, prune, and sum up."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

from pagebeam.job.output.edits import Edits
from pagebeam.job.output.folder import Folder, State
from pagebeam.job.output.markers import Markers
from pagebeam.job.output.merge import merge_small_parts
from pagebeam.job.output.summary import summarize
from pagebeam.job.output.takeover import Takeover
from pagebeam.job.output.tidy import by_archive, by_range, tidy
from pagebeam.job.planning.plan import Plan
from pagebeam.job.planning.split import is_all_read
from pagebeam.job.results import RangeResult
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.unit import FileRange, Unit
from pagebeam.schemas.tables import MESSAGES


def finish(settings: Settings, plan: Plan, run: Callable[[Unit], object]) -> dict[str, Any]:
    """Write `summary.json` and return it, once the plan's units have run. Every step can be done twice."""
    folder = Folder.of(settings)
    while True:
        markers = Markers(folder)
        edits = Edits(markers, settings.tables)
        tidy(edits)
        misread = [*_follow_twins(edits, plan), *_remove_misread_ranges(edits, plan)]
        edits.commit()
        if not misread:
            break
        for item in misread:
            run(Unit((item,), plan.run))

    state = folder.read_state()
    last_run = max([state.settled_run, *(result.run for result in markers)])
    takeover = Takeover(edits, plan.is_input, lambda result: result.run > state.settled_run, state.compared)
    compared = takeover.run(plan.is_poll)
    keeps_gone = settings.prune and (plan.keeps_gone or _prune(edits, plan))
    clear_displaced_places(edits)
    mail = [marker for marker in markers.by_name.values() if MESSAGES.name in marker.parts]
    if any(result.run > state.threaded_run for marker in mail for result in marker.results):
        from pagebeam.job.output.rethread import rethread  # Arrow is slow to load, and a finished job needs none

        rethread(folder, [marker.name for marker in mail])
        markers.is_indexed = False
    if (settled := State(last_run, last_run, compared)) != state:
        folder.write_state(settled)
    if plan.is_poll:
        merge_small_parts(markers, settings.tables)
    markers.save_index()
    folder.keep_readable(settings.tables)
    summary = summarize(settings, list(markers), plan.is_input)
    if keeps_gone:
        summary["not_pruned"] = keeps_gone
    folder.write(folder.summary, summary, indent=2)
    return summary


def clear_displaced_places(edits: Edits) -> None:
    """Set `offset` and `length` to null where other bytes have a row's source. An outage of a server shows none."""
    out_of_reach = {result.source for result in edits.markers if result.failure and "unreadable" in result.errors}
    for result in edits.results:
        if result.displaced and not result.placeless and result.source not in out_of_reach:
            result.placeless = edits.rows(result).clear_places = True
    edits.commit()


def _follow_twins(edits: Edits, plan: Plan) -> Iterator[FileRange]:
    """Give each archive that a worker has recognised its new name. Yield the files that must be read after all."""
    recognised = [result for result in edits.results if result.same_as]
    archives = by_archive(edits.results) if recognised else {}
    for result in recognised:
        edits.remove([result])
        archive = archives.get(result.same_as or "")
        if archive and not plan.is_input(archive[0]):
            for old in archive:
                edits.move(old, result.source)
        elif result.key in plan.files:  # another input is that archive too
            yield FileRange(plan.files[result.key], result.key)


def _remove_misread_ranges(edits: Edits, plan: Plan) -> Iterator[FileRange]:
    """Remove each file's first range that did not start where the one before it stopped, and yield it to read again.

    A range's first record is a guess, since a payload can hold an archive of its own.
    """
    archives = by_archive(result for result in edits.markers if result.key in plan.files)
    for key, archive in archives.items():
        read = [(result, same) for same in by_range(archive) for result in same if result.covers_range]
        for (before, _), (result, same_range) in pairwise(read):
            if before.covered_to == result.start and before.stopped not in (result.started, result.first):
                edits.remove(same_range)
                where = result.start, result.end, before.stopped, result.growing and result.end is None
                digest = result.digest if result.size == plan.files[key].size else None
                yield FileRange(plan.files[key], key, *where, digest)
                break


def _prune(edits: Edits, plan: Plan) -> str | None:
    """Remove the rows of the records that are in no input. Return why not, if an input has failed."""
    inputs: dict[str, list[RangeResult]] = defaultdict(list)
    for result in edits.markers:
        if plan.is_input(result):
            if result.failure:
                return f"{result.source} failed"
            inputs[result.source].append(result)
    # An old row may be that of a record which this run could not parse.
    in_doubt = {source for source, same in inputs.items() if any(r.retry for r in same) or not is_all_read(same)}
    edits.remove(r for r in edits.results if (r.void or not plan.is_input(r)) and r.source not in in_doubt)
    edits.commit()
    return None
