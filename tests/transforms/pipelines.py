"""Pipelines that run offline, and what they counted."""

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions


def batch(*flags):
    return beam.Pipeline("FnApiRunner", PipelineOptions(list(flags)))


def stream():
    return beam.Pipeline("BundleBasedDirectRunner", PipelineOptions(["--streaming"]))


def counters(pipeline):
    found = {}
    for counter in pipeline.result.metrics().query()["counters"]:
        if counter.key.metric.namespace == "pagebeam" and counter.result:
            found[counter.key.metric.name] = found.get(counter.key.metric.name, 0) + counter.result
    return found
