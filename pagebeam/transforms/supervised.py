"""The steps of the supervised job. Only descriptions of units cross a shuffle."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import apache_beam as beam

from pagebeam.job.finish import finish
from pagebeam.job.planning.plan import Plan
from pagebeam.job.results import RangeResult
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.unit import Unit
from pagebeam.job.workers.supervisor import Supervisor
from pagebeam.transforms.counters import count
from pagebeam.transforms.turns import machine_turn


class ExtractUnit(beam.DoFn):
    """Hands each unit to a supervised worker process, and emits its name once it is published.

    If it `takes_turns`, it shares its machine's `worker_count` with the other processes of the runner.
    """

    def __init__(self, settings: Settings, job: str, takes_turns: bool) -> None:
        self._settings = replace(settings, inputs=())
        self._job = job
        self._takes_turns = takes_turns

    def process(self, unit: Any) -> Iterator[Any]:
        if isinstance(unit, Plan):  # it travels with its units to the finish
            yield unit
        else:
            self.run(unit)
            yield unit.name

    def run(self, unit: Unit) -> list[RangeResult]:
        """Extract and publish a unit, and return its results."""
        with machine_turn(self._job, self._settings.worker_count) if self._takes_turns else nullcontext():
            results = Supervisor.of(self._settings, self._job).run(unit).results
        count("units")
        count("pages", sum(result.pages for result in results))
        count("skipped", sum(sum(result.skipped.values()) for result in results))
        count("errors", sum(result.error_count for result in results))
        return results


class Finish(beam.DoFn):
    """Finishes the run, and emits its summary. Without a `plan`, it takes the one that came with the units."""

    def __init__(self, settings: Settings, job: str, plan: Plan | None = None) -> None:
        self._settings = settings
        self._job = job
        self._plan = plan and replace(plan, units=())

    def process(self, done: list[Any]) -> Iterator[dict[str, Any]]:
        plan = self._plan or next(item for item in done if isinstance(item, Plan))
        supervisor = Supervisor.of(self._settings, self._job)
        try:
            summary = finish(self._settings, plan, supervisor.run)
        finally:
            supervisor.close()
        yield summary
