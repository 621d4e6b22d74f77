"""Following inputs on a streaming runner, by matching patterns over and over or by notices of new files."""

import re
import uuid
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import apache_beam as beam
from apache_beam.io.fileio import MatchContinuously
from apache_beam.io.filesystem import FileSystem

from pagebeam.job.faults import SettingError
from pagebeam.job.output.folder import Folder
from pagebeam.job.planning.arrivals import KnownFiles, open_for_arrivals
from pagebeam.job.settings.definitions import Settings
from pagebeam.job.start import opened
from pagebeam.pipelines.launch import launch
from pagebeam.pipelines.runners import Runner
from pagebeam.pipelines.wheel import shipping_flags
from pagebeam.storage import files
from pagebeam.transforms.archives import extract_arrivals
from pagebeam.transforms.counters import count


def run_stream(settings: Settings, runner: Runner) -> None:
    """Start the streaming job, and wait for it."""
    if runner.name in ("local", "dask"):
        raise SettingError("this runner has no streaming; without --streaming, `watch` polls")
    known = KnownFiles()
    if not runner.dry_run:
        with opened(settings):
            known = open_for_arrivals(settings)
    with shipping_flags(runner) as flags:
        pipeline = runner.pipeline(settings.worker_count, 1, flags)
        settings = replace(settings, out=Folder(settings.out).root)
        extract_arrivals(_paths(pipeline, settings), settings, uuid.uuid4().hex, known)
        launch(pipeline, runner, lambda: None)


def _paths(pipeline: beam.Pipeline, settings: Settings) -> beam.PCollection[Any]:
    if settings.subscription:
        notices = pipeline | beam.io.ReadFromPubSub(subscription=settings.subscription, with_attributes=True)
        return notices | beam.FlatMap(paths_in_notice, [_pattern(given) for given in settings.inputs])
    return [
        pipeline | f"Match{i}" >> MatchContinuously(_pattern(given), settings.interval, match_updated_files=True)
        for i, given in enumerate(settings.inputs)
    ] | beam.Flatten()


def _pattern(given: str) -> str:
    return given if "*" in given or "?" in given else files.join(given, "**")


def paths_in_notice(notice: Any, patterns: list[str]) -> Iterator[str]:
    """The new file that a Cloud Storage notice tells of, if it is among the inputs. Other notices are counted."""
    about = notice.attributes or {}
    path = f"gs://{about.get('bucketId')}/{about.get('objectId')}"
    is_new_file = about.get("eventType") == "OBJECT_FINALIZE" and not path.endswith("/")
    if is_new_file and any(re.match(FileSystem.translate_pattern(pattern), path) for pattern in patterns):
        yield path
    else:
        count("notices_passed_over")
