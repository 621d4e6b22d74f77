"""The same job on a Dask cluster, on S3, and as a Dataflow graph. All servers are on 127.0.0.1."""

import json
import os
import pickle
import runpy
import socket
import subprocess
import sys
import zipfile
from contextlib import ExitStack
from types import SimpleNamespace
from unittest import mock

import apache_beam as beam
import boto3
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.dask.dask_runner import DaskRunner
from moto.server import ThreadedMotoServer

from pagebeam import Record
from pagebeam.job.faults import JobError, SettingError
from pagebeam.job.output.folder import Folder
from pagebeam.pipelines.launch import launch
from pagebeam.pipelines.runners import Runner
from pagebeam.pipelines.streaming import paths_in_notice
from pagebeam.pipelines.wheel import build_wheel
from pagebeam.transforms import ExtractArchives, ExtractPages, ExtractText, ReadRecords, WriteTables
from tests.job.jobs import (
    ROOT,
    counts,
    mixed_inputs,
    page,
    pagebeam,
    summary,
    tables,
    titles,
    until,
    write,
)
from tests.transforms.pipelines import batch

SECRET = "hunter2hunter2"
DRY_RUN = ("--dry_run=true", "--no_auth")  # Beam returns before it makes a client


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """Inputs, and the output of one local worker."""
    folder = tmp_path_factory.mktemp("local")
    assert pagebeam("run", mixed_inputs(folder / "in"), "-o", folder / "out", "--workers=1") == 0
    return folder / "in", folder / "out"


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """The address of a scheduler with two worker processes."""
    folder = tmp_path_factory.mktemp("dask")
    common = [
        "--scheduler-file=scheduler.json",
        "--host=127.0.0.1",
        "--no-dashboard",
        "--dashboard-address=127.0.0.1:0",
    ]
    with ExitStack() as stack:
        for role in (["scheduler", "--port=0"], *[["worker", "--no-nanny", "--nthreads=1", "--memory-limit=0"]] * 2):
            process = stack.enter_context(subprocess.Popen([sys.executable, "-m", "dask", *role, *common], cwd=folder))
            stack.callback(process.terminate)
            until(
                lambda: (folder / "scheduler.json").exists() and (folder / "scheduler.json").read_text().endswith("}")
            )
        yield json.loads((folder / "scheduler.json").read_text())["address"]


def on_dask(address):
    return beam.Pipeline(DaskRunner(), PipelineOptions([f"--dask_client_address={address}", "--dask_partition_size=1"]))


def test_the_command_on_dask(local, dask, tmp_path):
    options = ("--", "--runner=DaskRunner", f"--dask_client_address={dask}")
    assert pagebeam("run", local[0], "-o", tmp_path, "--unit-mb=0.002", *options) == 0
    assert tables(tmp_path) == tables(local[1])
    assert counts(tmp_path) == counts(local[1])


def test_parts_that_the_driver_cannot_see_fail_the_job(local, dask, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(Folder, "marker_names", lambda _: [])  # as when the workers have a disk of their own
    assert pagebeam("run", local[0], "-o", tmp_path, "--", "--runner=DaskRunner", f"--dask_client_address={dask}") == 1
    assert "must share that folder" in capsys.readouterr().err


def test_a_scheduler_that_does_not_answer_is_one_line(local, tmp_path, capsys):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        options = (f"--dask_client_address=tcp://127.0.0.1:{closed.getsockname()[1]}", "--dask_connection_timeout=1")
        assert pagebeam("run", local[0], "-o", tmp_path, "--", "--runner=DaskRunner", *options) == 1
    assert capsys.readouterr().err.splitlines()[-1].startswith("pagebeam: the pipeline failed: ")


def test_the_steps_on_dask(local, dask, tmp_path):
    with on_dask(dask) as pipeline:
        _ = pipeline | ReadRecords(local[0]) | ExtractPages() | WriteTables(tmp_path / "steps")
    with on_dask(dask) as pipeline:
        _ = pipeline | ExtractArchives(local[0], tmp_path / "job", unit_mb=0.01)
    assert tables(tmp_path / "steps") == tables(local[1])
    assert tables(tmp_path / "job") == tables(local[1])
    assert counts(tmp_path / "job") == counts(local[1])


def test_a_dofn_with_an_errors_output_refuses_dask(dask):
    with pytest.raises(SettingError, match="use ExtractPages"), on_dask(dask) as pipeline:
        _ = pipeline | beam.Create([Record(b"text")]) | beam.ParDo(ExtractText())


@pytest.fixture
def s3(local):
    """A bucket with the inputs under `in/`."""
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = "http://{}:{}".format(*server.get_host_and_port())
    client, bucket = boto3.client("s3", endpoint_url=endpoint), f"bucket-{os.urandom(4).hex()}"
    client.create_bucket(Bucket=bucket)
    for path in local[0].iterdir():
        client.upload_file(str(path), bucket, f"in/{path.name}")

    def download(folder):
        for key in (item["Key"] for item in client.list_objects_v2(Bucket=bucket, Prefix="out/")["Contents"]):
            write(folder / key, client.get_object(Bucket=bucket, Key=key)["Body"].read())
        return folder / "out"

    flags = (f"--s3_endpoint_url={endpoint}", "--s3_access_key_id=ida", f"--s3_secret_access_key={SECRET}")
    yield SimpleNamespace(client=client, bucket=bucket, url=f"s3://{bucket}", flags=flags, download=download)
    server.stop()


def holds(folder, text):
    return text in repr(tables(folder)) or any(text in path.read_text() for path in folder.rglob("*.json"))


def test_the_command_on_s3_resumes_and_leaks_no_credential(local, s3, tmp_path, capfd):
    command = ("run", f"{s3.url}/in", "-o", f"{s3.url}/out", "--workers=1", "--", *s3.flags)
    assert pagebeam(*command) == 0
    assert tables(s3.download(tmp_path / "first"), placeless=True) == tables(local[1], placeless=True)

    s3.client.put_object(Bucket=s3.bucket, Key="in/loose.html", Body=page("changed"))
    assert pagebeam(*command) == 0
    out = s3.download(tmp_path / "second")
    assert set(titles(out)) ^ set(titles(local[1])) == {"Tide loose", "Tide changed"}
    assert pagebeam("run", local[0], "-o", "s3://no-such-bucket/out", "--", *s3.flags) == 2
    assert not holds(out, SECRET)
    assert SECRET not in "".join(capfd.readouterr())


def test_the_steps_on_s3(local, s3, tmp_path):
    with batch(*s3.flags) as pipeline:
        _ = pipeline | ReadRecords(f"{s3.url}/in/") | ExtractPages() | WriteTables(f"{s3.url}/out")
    assert tables(s3.download(tmp_path), placeless=True) == tables(local[1], placeless=True)


def test_signed_urls_in_a_list_are_split_and_leak_no_signature(s3, tmp_path, capsys):
    urls = [
        s3.client.generate_presigned_url("get_object", {"Bucket": s3.bucket, "Key": f"in/{name}"})
        for name in ("a.warc.gz", "no-such.warc")
    ]
    listing, out = write(tmp_path / "urls", "\n".join(urls).encode()), tmp_path / "out"
    assert pagebeam("run", f"@{listing}", "-o", out, "--unit-mb=0.004") == 1
    assert (counts(out)["pages"], counts(out)["errors"]) == (30, {"unreadable": 1})
    assert (len(list((out / "pages").iterdir())) > 1, summary(out)["failed_files"]["count"]) == (True, 1)
    assert not holds(out, "Signature")
    assert "Signature" not in capsys.readouterr().err


@pytest.fixture
def graphs(monkeypatch):
    """The graph of each pipeline that reaches Dataflow's runner."""
    from apache_beam.runners.dataflow.dataflow_runner import DataflowRunner

    found, run = [], DataflowRunner.run_pipeline

    def run_and_note(self, *arguments):
        result = run(self, *arguments)
        found.append(str(self.proto_pipeline))
        return result

    monkeypatch.setattr(DataflowRunner, "run_pipeline", run_and_note)
    return found


@pytest.mark.parametrize(
    ("command", "step"),
    [
        (["run"], "Finish"),
        (["watch"], "Match0"),
        (["watch", "--subscription=projects/my-project/subscriptions/files"], "ReadFromPubSub"),
    ],
)
def test_a_dataflow_graph_has_the_steps_and_the_wheel(tmp_path, graphs, command, step):
    listing = write(tmp_path / "list", b"gs://my-bucket/crawl/a.warc.gz\ngs://my-bucket/crawl/b.warc.gz\n")
    inputs, streaming = (f"@{listing}", []) if command == ["run"] else ("gs://my-bucket/crawl/", ["--streaming"])
    config = ROOT / "configs/dataflow.toml"
    assert pagebeam(*command, inputs, "-o", "gs://my-bucket/out", "-c", config, "--", *DRY_RUN, *streaming) == 0
    [graph] = graphs
    assert all(name in graph for name in (step, "Extract", "py3-none-any.whl"))


def test_the_flex_template_passes_each_of_its_parameters(tmp_path):
    values = {
        "inputs": f"@{write(tmp_path / 'list', b'a.warc.gz')}",
        "out": "gs://my-bucket/out",
        "config": ROOT / "configs/dataflow.toml",
        "base_url": "gs://my-bucket/crawl",
        "with": "chunks",
        "without": "links",
        "languages": "en,de",
        "streaming": "false",
        "interval": "",
        "subscription": "",
    }
    assert [item["name"] for item in json.loads((ROOT / "deploy/metadata.json").read_text())["parameters"]] == [*values]
    command = [sys.executable, ROOT / "deploy/launch.py", *(f"--{name}={value}" for name, value in values.items())]
    done = subprocess.run([*command, *DRY_RUN], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "The job graph is built; nothing was run from here.\n")


@pytest.mark.parametrize(
    ("given", "step"),
    [
        (["--streaming=true", "--interval=5"], "Match0"),
        (["--streaming"], "Match0"),
        (["--subscription=projects/my-project/subscriptions/files"], "ReadFromPubSub"),
    ],
)
def test_the_flex_template_starts_a_stream(graphs, monkeypatch, given, step):
    places = ("--inputs=gs://my-bucket/in/", "--out=gs://my-bucket/out", f"--config={ROOT / 'configs/dataflow.toml'}")
    monkeypatch.setattr(sys, "argv", ["launch.py", *places, *given, *DRY_RUN])
    with pytest.raises(SystemExit, match="0"):
        runpy.run_path(ROOT / "deploy/launch.py", run_name="__main__")
    assert step in graphs[0]


@pytest.mark.parametrize("name", ["files", "projects/my-project/topics/files", "projects/X/subscriptions/files"])
def test_a_malformed_subscription_is_one_line(name, capsys):
    options = ("-c", ROOT / "configs/dataflow.toml", f"--subscription={name}", "--", "--streaming", *DRY_RUN)
    assert pagebeam("watch", "gs://my-bucket/in/", "-o", "gs://my-bucket/out", *options) == 2
    assert "projects/PROJECT_ID/subscriptions/NAME" in capsys.readouterr().err


def test_dataflow_s_workers_get_the_extras_and_one_child_each_but_no_impersonation(tmp_path, monkeypatch):
    seen = {}

    def note(pipeline, *_):
        [wheel] = pipeline.options.get_all_options()["extra_packages"]
        with zipfile.ZipFile(wheel) as archive:
            seen["metadata"] = archive.read(next(name for name in archive.namelist() if "METADATA" in name)).decode()
        steps = {step.full_label: step.transform for step in pipeline.transforms_stack[0].parts}
        seen["sent"] = pickle.dumps((steps["Units"]._items, vars(steps["Extract"].fn), vars(steps["Finish"].fn)))
        seen["workers"] = steps["Extract"].fn._settings.worker_count

    monkeypatch.setattr("pagebeam.pipelines.batch.launch", note)
    listing = write(tmp_path / "list", b"s3://my-bucket/a.warc.gz\n")
    options = (
        "--runner=DataflowRunner",
        "--project=my-project",
        "--region=us-east4",
        "--temp_location=gs://my-bucket/tmp",
    )
    account = ("--impersonate_service_account", "launcher@example.org")
    assert pagebeam("run", f"@{listing}", "-o", "gs://my-bucket/out", "--", *options, *account, *DRY_RUN) == 0
    assert "Requires-Dist: apache-beam[aws]\n" in seen["metadata"]
    assert (b"launcher@" in seen["sent"], b"my-project" in seen["sent"], seen["workers"]) == (False, True, 1)


def test_a_dataflow_job_is_named_and_not_cancelled_when_the_launcher_loses_it(capsys):
    result = mock.Mock(job_id=lambda: "2024-job", wait_until_finish=mock.Mock(side_effect=OSError("no network")))
    pipeline = SimpleNamespace(run=lambda: result, options=PipelineOptions(["--project=p", "--region=r"]))
    with pytest.raises(JobError, match="runs on out of reach"):
        launch(pipeline, Runner("dataflow", False, False, False, ()), lambda: None)
    assert "https://console.cloud.google.com/dataflow/jobs/r/2024-job?project=p" in capsys.readouterr().err
    result.cancel.assert_not_called()


def test_the_wheel_for_workers_holds_every_file_of_the_package(tmp_path):
    names = zipfile.ZipFile(build_wheel(tmp_path)).namelist()
    files = [path for path in (ROOT / "pagebeam").rglob("*.*") if "__pycache__" not in path.parts]
    assert {path.relative_to(ROOT).as_posix() for path in files} < set(names)


@pytest.mark.parametrize(
    ("event", "name", "paths"),
    [
        ("OBJECT_FINALIZE", "in/day/a.warc", ["gs://bucket/in/day/a.warc"]),
        ("OBJECT_DELETE", "in/a.warc", []),
        ("OBJECT_FINALIZE", "out/pages/part.parquet", []),
    ],
)
def test_only_a_notice_of_a_new_input_gives_a_path(event, name, paths):
    notice = SimpleNamespace(attributes={"eventType": event, "bucketId": "bucket", "objectId": name})
    assert list(paths_in_notice(notice, ["gs://bucket/in/**"])) == paths
