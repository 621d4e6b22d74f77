"""What a step learns from the pipeline that it is applied in."""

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


def in_dask_task() -> bool:
    """`on_dask` for a DoFn, which never sees its pipeline."""
    try:
        return bool(sys.modules["distributed"].get_worker())
    except (KeyError, ValueError):
        return False


def for_workers(settings: Settings, pipeline: beam.Pipeline) -> Settings:
    """Return settings with all that another process needs: the file systems' options, and a user's parsers by value."""
    google = pipeline.options.view_as(options.GoogleCloudOptions)
    values = {name: getattr(google, name) for name in _GOOGLE_OPTIONS}
    for kind in _STORE_OPTIONS:
        values |= pipeline.options.view_as(kind).get_all_options(drop_default=True, current_only=True)
    flags = tuple(f"--{name}" if value is True else f"--{name}={value}" for name, value in values.items() if value)
    shipped: dict[str, Any] = {
        name: Shipped(plugin_name(plugin), cloudpickle.dumps(plugin))
        for name, plugin in settings.plugins.items()
        if not isinstance(plugin, str)
    }
    return replace(settings, beam=flags, **shipped)
