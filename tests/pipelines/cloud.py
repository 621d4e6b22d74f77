"""Stand-ins for Google's cloud. Some listen on every interface, so they start only where there is no network."""

import glob
import os
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from functools import cache
from unittest import mock

import psutil
import pytest
from gcp_storage_emulator import server as emulator

from tests.job.jobs import ROOT, until

_WITHOUT_NETWORK = ("unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")
_PUBSUB_EMULATORS = "/usr/*/google-cloud-sdk/platform/pubsub-emulator/bin/cloud-pubsub-emulator"


def has_only_loopback():
    return [name for name, about in psutil.net_if_stats().items() if about.isup] == ["lo"]


@cache
def _can_leave_network():
    try:
        return subprocess.run([*_WITHOUT_NETWORK, "true"], capture_output=True).returncode == 0
    except FileNotFoundError:
        return False


def run_without_network(test):
    """Run a test by its id in a network namespace that has only loopback."""
    if not _can_leave_network():
        pytest.skip("no network namespace can be made here")
    command = [*_WITHOUT_NETWORK, sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", test]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=900)
    assert (done.returncode, "1 passed" in done.stdout) == (0, True), done.stdout + done.stderr


@contextmanager
def _serving(*command, port):
    assert has_only_loopback()

    def answers():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with running(*command, f"--port={port}"):
        until(answers)
        yield f"127.0.0.1:{port}"


@contextmanager
def running(*command):
    """Run a program during the block. It ends with all that it has started."""
    with psutil.Popen(command, cwd=ROOT) as process:
        try:
            yield process
        finally:
            for member in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()


@contextmanager
def job_service():
    """Yield the options for Beam's portable job service, whose workers run the SDK harness as Dataflow's do."""
    with _serving(sys.executable, "-m", "apache_beam.runners.portability.local_job_service_main", port=8099) as address:
        yield (
            "--runner=PortableRunner",
            f"--job_endpoint={address}",
            "--environment_type=beam:env:harness_subprocess_python:v1",
            f"--environment_config={sys.executable} -m apache_beam.runners.worker.sdk_worker_main",
            "--direct_num_workers=2",
        )


def pubsub_emulator():
    """Return the path of the Cloud SDK's Pub/Sub emulator, or None."""
    return next(iter(glob.glob(_PUBSUB_EMULATORS)), None)


@contextmanager
def pubsub():
    with (
        _serving(pubsub_emulator(), "--host=127.0.0.1", port=8085) as address,
        mock.patch.dict(os.environ, PUBSUB_EMULATOR_HOST=address),
    ):
        yield


@contextmanager
def refusing(is_refused):
    """Make the Cloud Storage emulator answer 403 to the GETs whose path `is_refused`. Yield those paths."""
    handle, refused = emulator.Router.handle, []

    def handle_or_refuse(router, method):
        request = router._request_handler
        if method != "GET" or not is_refused(request.path):
            return handle(router, method)
        refused.append(request.path)
        return request.send_error(403)

    with mock.patch.object(emulator.Router, "handle", handle_or_refuse):
        yield refused
