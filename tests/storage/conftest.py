"""Fixtures for the tests of storage."""

import pytest

from tests.storage.web_server import web_server


@pytest.fixture
def server():
    with web_server() as server:
        yield server
