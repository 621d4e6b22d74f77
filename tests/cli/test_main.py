"""The command as a process: its streams, and a stop while it starts."""

import os
import subprocess
import sys

import pytest

from tests.job.jobs import ROOT, page, titles, write


@pytest.fixture
def one(tmp_path):
    return write(tmp_path / "one.html", page("one"))


@pytest.fixture
def unread():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def call(*arguments, **more):
    return subprocess.run([sys.executable, "-m", "pagebeam", *arguments], cwd=ROOT, **more)


def test_a_job_whose_messages_nobody_reads_keeps_its_exit_status(one, tmp_path, unread):
    assert call("run", one, "-o", tmp_path / "out", stderr=unread).returncode == 0
    assert call("run", "no-such.warc", "-o", tmp_path / "out", stderr=unread).returncode == 2


def test_a_job_needs_no_standard_streams(one, tmp_path):
    assert call("run", one, "-o", tmp_path / "out", preexec_fn=lambda: os.closerange(0, 3)).returncode == 0
    assert titles(tmp_path / "out") == ["Tide one"]


def test_a_closed_pipe_is_no_fault_but_a_full_disk_is(one, unread):
    done = call("page", one, stdout=unread, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, b"")
    with open("/dev/full", "wb") as full:
        done = call("page", one, stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert done.stderr == b"pagebeam: cannot write to standard output: No space left on device\n"


@pytest.mark.parametrize("module", ["argparse", "pagebeam.job.settings.definitions", "numpy", "apache_beam"])
def test_ctrl_c_during_an_import_is_one_line(one, tmp_path, module):
    script = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(lambda event, about: event == "import" and about[0] == {module!r} and signal.raise_signal(2))
from pagebeam.cli import main
sys.exit(main())
"""
    command = [sys.executable, "-c", script, "run", one, "-o", tmp_path / "out"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "pagebeam: stopped; the same command goes on from here\n")
