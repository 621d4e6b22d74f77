"""The batch job: plan the missing units, run them on Beam, sum up."""

import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from pagebeam.job.faults import JobError, SettingError, reason_of
from pagebeam.job.finish import finish
from pagebeam.job.output.folder import Folder
from pagebeam.job.planning.inputs import find_inputs
from pagebeam.job.planning.plan import CLUSTER_WORKERS, Plan, Poll, fresh_plan, plan
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.start import check_parser, opened
from pagebeam.job.workers.imports import hidden
from pagebeam.job.workers.supervisor import Supervisor
from pagebeam.pipelines.launch import launch
from pagebeam.pipelines.runners import Runner, import_beam
from pagebeam.pipelines.wheel import shipping_flags
from pagebeam.storage import files
from pagebeam.storage.listing import InputFile

_SECONDS_BETWEEN_LISTINGS = 10
_OPTIONAL_IN_BEAM = ("apitools", "boto3", "google.api_core", "google.auth", "google.cloud", "pandas")


class Progress(NamedTuple):
    """The share of this run's work that is done, and its pages so far, which a cluster does not tell."""

    share: float
    pages: int | None


Summary = dict[str, Any]
Report = Callable[[Progress], None]


def run_job(settings: Settings, report: Report = lambda _: None, *, owns_process: bool = False) -> Summary | None:
    """Do what `pagebeam run` does. There is no summary after a dry run, or a launch from a template.

    A local job that `owns_process` loads Beam without its optional packages, in less than half the time.
    """
    runner = checked_runner(settings)
    if runner.streaming:
        raise SettingError("--streaming is for `pagebeam watch`")
    listed = find_inputs(settings)
    if runner.name == "dataflow" and not runner.dry_run and not all(map(files.is_url, listed)):
        raise SettingError("Dataflow's workers cannot read files of this machine; use URLs such as gs://")
    if runner.dry_run:
        with supervised(settings) as supervisor:
            _run_plan(settings, runner, supervisor, fresh_plan(settings, listed, CLUSTER_WORKERS), report)
        return None
    is_lean = owns_process and not settings.beam and not any(map(files.is_url, (settings.out, *listed)))
    with opened(settings), supervised(settings) as supervisor, hidden(*(_OPTIONAL_IN_BEAM if is_lean else ())):
        return run_pass(settings, runner, supervisor, listed, report)


def checked_runner(settings: Settings) -> Runner:
    """Refuse what is wrong in the settings, and give their runner."""
    check_parser(settings)
    return Runner.of(settings)


@contextmanager
def supervised(settings: Settings) -> Iterator[Supervisor]:
    """Yield the workers of this machine, which end with the block. A fault of storage in it is a `JobError`."""
    settings = replace(settings, out=Folder(settings.out).root)
    try:
        with closing(Supervisor.of(settings, uuid.uuid4().hex)) as supervisor:
            yield supervisor
    except OSError as error:
        raise JobError(f"cannot write to {Folder(settings.out)}: {reason_of(error)}") from None


def run_pass(
    settings: Settings,
    runner: Runner,
    supervisor: Supervisor,
    listed: Mapping[str, InputFile],
    report: Report,
    poll: Poll | None = None,
) -> Summary | None:
    """Bring an opened output up to date with the listed files."""
    folder = Folder.of(settings)
    if poll is None:
        folder.storage.delete(folder.summary)
    else:
        folder.check_claim()
    work = plan(settings, listed, _worker_count(settings, runner), poll)
    if work.units or runner.only_launches:
        if runner.name == "local":
            supervisor.warm_up(len(work.units))
        folder.keep_readable(settings.tables)
        _run_plan(settings, runner, supervisor, work, report)
        if not _finishes_here(runner):
            return None if runner.only_launches else folder.read(folder.summary)
        folder.check_claim()
        if {unit.name for unit in work.units} - {name.partition(".")[0] for name in folder.marker_names()}:
            raise JobError(f"the workers' parts are not in {folder}: on a cluster, all machines must share that folder")
    return finish(settings, work, supervisor.run)


def _worker_count(settings: Settings, runner: Runner) -> int:
    return settings.worker_count if runner.name == "local" else CLUSTER_WORKERS


def _finishes_here(runner: Runner) -> bool:
    """A job on a service outlives the process that launched it, and so has to finish itself."""
    return runner.name in ("local", "dask")


def _run_plan(settings: Settings, runner: Runner, supervisor: Supervisor, work: Plan, report: Report) -> None:
    beam = import_beam()
    from pagebeam.transforms.context import for_workers, takes_turns
    from pagebeam.transforms.distribute import Distribute, Gather
    from pagebeam.transforms.supervised import ExtractUnit, Finish

    folder = Folder.of(settings)
    settings = replace(settings, out=folder.root)
    weights = {unit.name: unit.weight for unit in work.units}
    total, next_listing = sum(weights.values()), time.monotonic() + _SECONDS_BETWEEN_LISTINGS
    supervisor.total_weight = total
    earlier_weight, earlier_pages = supervisor.weight_done, supervisor.pages  # `watch` makes many passes

    def on_tick() -> None:
        nonlocal next_listing
        if supervisor.fault:
            raise JobError(supervisor.fault)
        if runner.name == "local":
            report(Progress((supervisor.weight_done - earlier_weight) / total, supervisor.pages - earlier_pages))
        elif time.monotonic() > next_listing and not runner.only_launches:
            with suppress(OSError):  # the job goes on where this machine has lost its network
                done = {name.partition(".")[0] for name in folder.marker_names()}
                report(Progress(sum(weights.get(name, 0) for name in done) / total, None))
            next_listing = time.monotonic() + _SECONDS_BETWEEN_LISTINGS * (1 + len(weights) / 5000)

    paths = (item.file.path for unit in work.units for item in unit.ranges)
    with shipping_flags(runner, chain([settings.out], paths)) as flags:
        pipeline = runner.pipeline(settings.worker_count, len(work.units), flags)
        there = for_workers(settings, pipeline)
        if there.beam != settings.beam:
            work = work.using(there.storage)
        done = (
            pipeline
            | "Units" >> Distribute(work.units)
            | "Extract" >> beam.ParDo(ExtractUnit(there, supervisor.job, takes_turns(pipeline)))
        )
        if not _finishes_here(runner):
            _ = done | Gather() | "Finish" >> beam.ParDo(Finish(there, supervisor.job, work))
        launch(pipeline, runner, on_tick)
