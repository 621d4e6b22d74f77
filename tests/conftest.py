"""Fixtures for all tests, and an environment in which no cloud client looks for a metadata server."""

import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="us-east-1",
    NO_GCE_CHECK="true",
    PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public corpora and test files beside the checkout; tests that need it skip without it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("no ../shared folder")
    return folder
