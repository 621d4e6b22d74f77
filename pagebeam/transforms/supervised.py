"""The steps of the supervised job. Only descriptions of units cross a shuffle."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import apache_beam as beam

from pagebeam.job.finish import finish
from pagebeam.job.planning.plan import Plan
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.unit import Unit
from pagebeam.job.workers.supervisor import Supervisor
from pagebeam.transforms.counters import count


class ExtractUnit(beam.DoFn):
    """Hands each unit to a supervised worker process, and emits its name once it is published."""

    def __init__(self, settings: Settings, job: str) -> None:
        self._settings = replace(settings, inputs=())
        self._job = job

    def process(self, unit: Unit) -> Iterator[str]:
        receipts = Supervisor.of(self._settings, self._job).run(unit).receipts
        count("units")
        count("pages", sum(receipt.pages for receipt in receipts))
        count("skipped", sum(sum(receipt.skipped.values()) for receipt in receipts))
        count("errors", sum(sum(receipt.errors.values()) for receipt in receipts))
        yield unit.name


class Finish(beam.DoFn):
    """Mends the seams between ranges, writes `summary.json` and emits it."""

    def __init__(self, settings: Settings, job: str, plan: Plan) -> None:
        self._settings = settings
        self._job = job
        self._plan = replace(plan, units=())

    def process(self, _: list[Any]) -> Iterator[dict[str, Any]]:
        supervisor = Supervisor.of(self._settings, self._job)
        try:
            summary = finish(self._settings, self._plan, supervisor.run)
        finally:
            supervisor.close()
        yield summary
