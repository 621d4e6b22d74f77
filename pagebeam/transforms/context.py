"""What a step learns from the pipeline that it is applied in."""

import argparse
import sys
from dataclasses import replace
from typing import Any

import apache_beam as beam
from apache_beam.internal.cloudpickle import cloudpickle
from apache_beam.options import pipeline_options as options

from pagebeam.job.settings.definitions import Settings
from pagebeam.job.settings.plugins import Shipped, plugin_name

_STORE_OPTIONS = (options.S3Options, options.AwsOptions, options.AzureOptions, options.HadoopFileSystemOptions)
_GOOGLE_OPTIONS = ("project", "no_auth", "impersonate_service_account")


def on_dask(pipeline: beam.Pipeline) -> bool:
    """Return whether the runner is Dask's, which runs only a pipeline's last branch and knows no tagged outputs."""
    return type(pipeline.runner).__name__ == "DaskRunner"


def is_local(pipeline: beam.Pipeline) -> bool:
    """Return whether the runner works on this machine alone."""
    return type(pipeline.runner).__name__.endswith(("DirectRunner", "FnApiRunner", "PrismRunner"))


def runs_splittable_dofns(elements: beam.PCollection[Any]) -> bool:
    """Return whether the runner can apply a splittable DoFn here. Dask's cannot, nor can Beam's own in a stream."""
    pipeline = elements.pipeline
    is_stream = pipeline.options.view_as(options.StandardOptions).streaming or not elements.is_bounded
    is_bundle_based = type(pipeline.runner).__name__ == "BundleBasedDirectRunner"
    return not (on_dask(pipeline) or is_bundle_based or (is_local(pipeline) and is_stream))


def in_dask_task() -> bool:
    """`on_dask` for a DoFn, which never sees its pipeline."""
    try:
        return bool(sys.modules["distributed"].get_worker())
    except (KeyError, ValueError):
        return False


def with_store_options(settings: Settings, pipeline: beam.Pipeline) -> Settings:
    """Return settings that hold the pipeline's options for object stores."""
    google = pipeline.options.view_as(options.GoogleCloudOptions)
    values = {name: getattr(google, name) for name in _GOOGLE_OPTIONS}
    for kind in _STORE_OPTIONS:
        values |= pipeline.options.view_as(kind).get_all_options(drop_default=True, current_only=True)
    flags = tuple(f"--{name}" if value is True else f"--{name}={value}" for name, value in values.items() if value)
    return replace(settings, beam=flags)


def for_workers(settings: Settings, pipeline: beam.Pipeline) -> Settings:
    """Return the settings as the runner's workers get them, with a user's parsers by value.

    A cluster's workers act as their own service account: as in Beam, impersonation is for the launcher alone.
    """
    changes: dict[str, Any] = {
        name: Shipped(plugin_name(plugin), cloudpickle.dumps(plugin))
        for name, plugin in settings.plugins.items()
        if not isinstance(plugin, str | Shipped)
    }
    if not is_local(pipeline):
        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
        parser.add_argument("--impersonate_service_account")
        changes["beam"] = tuple(parser.parse_known_args(settings.beam)[1])
    if _has_process_for_each_core(pipeline):
        changes["workers"] = 1
    return replace(settings, **changes)


def takes_turns(pipeline: beam.Pipeline) -> bool:
    """Return whether several processes of the runner may share one machine's count of workers."""
    return not is_local(pipeline) and not _has_process_for_each_core(pipeline)


def _has_process_for_each_core(pipeline: beam.Pipeline) -> bool:
    """Dataflow does by default, each in a container of its own, so that they cannot count each other's workers."""
    one_process = pipeline.options.view_as(options.DebugOptions).lookup_experiment("no_use_multiple_sdk_containers")
    return type(pipeline.runner).__name__.endswith("DataflowRunner") and not one_process
