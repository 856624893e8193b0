import pytest

from harness.server import Server


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path) as started:
        yield started
