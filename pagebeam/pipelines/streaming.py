"""Following inputs on a streaming runner, by matching patterns over and over or by notices of new files."""

import re
import uuid
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import apache_beam as beam
from apache_beam.io.fileio import MatchContinuously

from pagebeam.job.faults import SettingError
from pagebeam.job.output.folder import Folder
from pagebeam.job.planning.arrivals import KnownFiles, open_for_arrivals
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.start import opened
from pagebeam.pipelines.launch import launch
from pagebeam.pipelines.runners import Runner
from pagebeam.pipelines.wheel import shipping_flags
from pagebeam.storage import globs
from pagebeam.transforms.arrivals import extract_arrivals
from pagebeam.transforms.context import for_workers
from pagebeam.transforms.counters import count

_SUBSCRIPTION = re.compile(r"projects/[a-z][-a-z0-9:.]{4,61}[a-z0-9]/subscriptions/[^/\s]+")


def run_stream(settings: Settings, runner: Runner) -> None:
    """Start the streaming job, and wait for it."""
    if runner.name in ("local", "dask"):
        raise SettingError("this runner has no streaming; without --streaming, `watch` polls")
    if settings.subscription:
        _check_subscription(settings.subscription, settings.inputs)
    known = KnownFiles()
    if not runner.dry_run:
        with opened(settings):
            known = open_for_arrivals(settings)
    with shipping_flags(runner, [settings.out, *settings.inputs]) as flags:
        pipeline = runner.pipeline(settings.worker_count, 1, flags)
        settings = for_workers(replace(settings, out=Folder(settings.out).root), pipeline)
        extract_arrivals(_paths(pipeline, settings), settings, uuid.uuid4().hex, known)
        launch(pipeline, runner, lambda: None)


def _check_subscription(subscription: str, inputs: tuple[str, ...]) -> None:
    if not _SUBSCRIPTION.fullmatch(subscription):
        raise SettingError(f"subscription: {subscription!r} is not of the form projects/PROJECT_ID/subscriptions/NAME")
    if not all(given.startswith("gs://") for given in inputs):
        raise SettingError("a subscription tells only of files in Cloud Storage, so each input must start with gs://")


def _paths(pipeline: beam.Pipeline, settings: Settings) -> beam.PCollection[Any]:
    if settings.subscription:
        notices = pipeline | beam.io.ReadFromPubSub(subscription=settings.subscription, with_attributes=True)
        return notices | beam.FlatMap(paths_in_notice, list(settings.inputs))
    return [
        _matches_of(pipeline, f"Match{i}", given, settings.interval) for i, given in enumerate(settings.inputs)
    ] | beam.Flatten()


def _matches_of(pipeline: beam.Pipeline, label: str, given: str, interval: float) -> beam.PCollection[Any]:
    """Beam's globs differ from those of `run`, so Beam only lists what has the input's prefix."""
    listed = pipeline | label >> MatchContinuously(globs.fixed_prefix(given) + "**", interval, match_updated_files=True)
    return listed | f"{label}Filter" >> beam.Filter(lambda file: globs.matches(given, file.path))


def paths_in_notice(notice: Any, inputs: list[str]) -> Iterator[str]:
    """Yield the new file that a Cloud Storage notice tells of, if it is among the inputs. Other notices are counted."""
    about = notice.attributes or {}
    path = f"gs://{about.get('bucketId')}/{about.get('objectId')}"
    if about.get("eventType") == "OBJECT_FINALIZE" and any(globs.matches(given, path) for given in inputs):
        yield path
    else:
        count("notices_passed_over")
