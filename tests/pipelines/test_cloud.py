"""Jobs on the code path that Dataflow takes: Beam's job service and SDK harness, Cloud Storage and Pub/Sub.

Each test starts itself again in a network namespace with only loopback.
"""

import sys
import threading
import time
from contextlib import ExitStack, suppress
from functools import wraps

import apache_beam as beam
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import fn_runner
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms.environments import EmbeddedPythonGrpcEnvironment

from pagebeam.pipelines import batch
from pagebeam.pipelines.launch import launch
from pagebeam.transforms import ExtractMetadata, ExtractPages, ReadAllRecords, ReadRecords, WriteTables
from tests.archives.samples import pages, read
from tests.job.in_process import run, stored_rows
from tests.job.jobs import counts, mixed_inputs, pagebeam, summary, tables, titles, until, warc, write
from tests.pipelines import cloud
from tests.storage.stores import gcs_bucket
from tests.transforms.test_read import FILES

IS_READING, IS_SPLIT = threading.Event(), threading.Event()
IMPATIENT_PAGEBEAM = """
import pagebeam.cli, pagebeam.transforms.arrivals
pagebeam.transforms.arrivals._FIRST_WAIT_SECONDS = 2
pagebeam.cli.main()
"""


def without_network(test):
    @wraps(test)
    def here_or_inside(**fixtures):
        if cloud.has_only_loopback():
            test(**fixtures)
        else:
            cloud.run_without_network(f"{__file__}::{test.__name__}")

    return here_or_inside


def upload(bucket, tmp_path):
    """Put inputs under `in/`, and return the output of a local run on them."""
    for path in mixed_inputs(tmp_path / "in").iterdir():
        bucket.storage.put_bytes(path.read_bytes(), f"{bucket.url}/in/{path.name}")
    run(tmp_path / "in", tmp_path / "wanted")
    return tmp_path / "wanted"


def download(bucket, folder):
    for entry in bucket.storage.list_files(f"{bucket.url}/out"):
        write(folder / entry.path.removeprefix(f"{bucket.url}/out/"), bucket.storage.read_bytes(entry.path))
    return folder


@without_network
def test_the_command_outlives_failed_polls_and_resumes_after_a_failed_read(tmp_path, monkeypatch):
    with gcs_bucket() as bucket, cloud.job_service() as options:
        wanted = upload(bucket, tmp_path)
        command = ("run", f"{bucket.url}/in/", "-o", f"{bucket.url}/out", "--unit-mb=0.004", "--", *options)
        launched, polls = threading.Event(), iter(range(2))
        monkeypatch.setattr(batch, "_SECONDS_BETWEEN_LISTINGS", 0)
        monkeypatch.setattr(batch, "launch", lambda *arguments: (launched.set(), launch(*arguments)))

        def is_refused(path):
            if "prefix=" in path:  # the first listings of a running job are the launcher's polls
                return launched.is_set() and next(polls, None) is not None
            return launched.is_set() and "inbox.mbox" in path

        with cloud.refusing(is_refused) as refused:
            assert pagebeam(*command) == 1
        first = download(bucket, tmp_path / "first")
        assert sum("prefix=" in path for path in refused) == 2
        assert (counts(first)["pages"], summary(first)["failed_files"]["count"]) == (34, 1)
        assert pagebeam(*command) == 0
        out = download(bucket, tmp_path / "second")
    assert tables(out, placeless=True) == tables(wanted, placeless=True)
    assert counts(out) == counts(wanted)


@without_network
def test_a_user_s_steps_give_the_rows_of_a_local_run_and_one_for_each_fault(tmp_path):
    with gcs_bucket() as bucket, cloud.job_service() as options:
        wanted = upload(bucket, tmp_path)
        inputs = [f"{bucket.url}/{name}" for name in ("in/", "closed/", "shut.warc.gz")]
        bucket.storage.put_bytes(warc("xy"), inputs[2])
        with (
            cloud.refusing(lambda path: "prefix=closed" in path or ("shut" in path and "alt=media" in path)),
            beam.Pipeline(options=PipelineOptions(options)) as pipeline,
        ):
            records = pipeline | beam.Create(inputs) | ReadAllRecords(unit_mb=0.004)
            _ = records | ExtractPages() | beam.Filter(bool) | WriteTables(f"{bucket.url}/out")
            found = records | beam.ParDo(ExtractMetadata()).with_outputs("errors", main="good")
            assert_that(found.good | beam.Values() | beam.Map(lambda about: about.title), equal_to(titles(wanted)))
        out = download(bucket, tmp_path / "out")
    got = tables(out, placeless=True)
    got["errors"] = [row for row in got["errors"] if row["reason"] != "unreadable"]
    assert all(row.pop("fields") in (None, []) for row in got["pages"])
    assert got == tables(wanted, placeless=True)
    assert counts(out) == {**counts(wanted), "records": 48, "errors": {"limit": 1, "unreadable": 2}}
    assert (summary(out)["finished"], summary(out)["failed_files"]["count"]) == (False, 2)


@pytest.mark.skipif(not cloud.pubsub_emulator(), reason="no Pub/Sub emulator")
@without_network
def test_a_stream_of_notices_takes_each_file_once_and_outlives_a_failed_read():
    from google.cloud.pubsub import PublisherClient, SubscriberClient

    topic, subscription = "projects/my-project/topics/files", "projects/my-project/subscriptions/files"
    with gcs_bucket() as bucket, cloud.pubsub():
        publisher, out = PublisherClient(), f"{bucket.url}/out"
        publisher.create_topic(name=topic)
        SubscriberClient().create_subscription(name=subscription, topic=topic)
        for name in ("in/ab", "other/cd", "in/ef", "in/ab"):
            if not bucket.storage.list_prefix(url := f"{bucket.url}/{name}"):
                bucket.storage.put_bytes(warc(name[-2:]), url)
            publisher.publish(topic, b"{}", eventType="OBJECT_FINALIZE", bucketId="archives", objectId=name).result()

        def has_rows(names, errors):
            time.sleep(0.5)
            with suppress(FileNotFoundError):  # a part was replaced while it was listed
                found = sorted(row["title"] for row in stored_rows(out, "pages"))
                return found == [f"Tide {name}" for name in names] and bool(stored_rows(out, "errors")) == errors

        command = ("watch", f"{bucket.url}/in/", "-o", out, f"--subscription={subscription}", "--workers=1", "--")
        options = ("--streaming", "--runner=BundleBasedDirectRunner", "--no_auth")
        with ExitStack() as stack:
            with cloud.refusing(lambda path: "%2Fef" in path and "alt=media" in path):
                stack.enter_context(cloud.running(sys.executable, "-c", IMPATIENT_PAGEBEAM, *command, *options))
                until(lambda: has_rows("ab", errors=True))
            until(lambda: has_rows("abef", errors=False))


def offset_once_split(record):
    IS_READING.set()
    assert IS_SPLIT.wait(60)
    return record.offset


@without_network
def test_a_runner_splits_a_file_while_it_is_read(tmp_path):
    file, splits = write(tmp_path / "a", FILES["nested.warc.gz"]), []
    offsets = [record.offset for record in pages(read(file))]

    def split_once(_):
        yield None  # the bundle starts
        if not splits:
            assert IS_READING.wait(60)
            splits.append((yield 0.5))
            IS_SPLIT.set()

    runner = fn_runner.FnApiRunner(default_environment=EmbeddedPythonGrpcEnvironment.default())
    with fn_runner.split_manager("Waiting", split_once), beam.Pipeline(runner, PipelineOptions([])) as pipeline:
        assert_that(pipeline | ReadRecords(file) | "Waiting" >> beam.Map(offset_once_split), equal_to(offsets))
    assert splits[0].residual_roots
