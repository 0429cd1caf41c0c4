import signal
import socket

import pytest

pytest.register_assert_rewrite("tests.machine")

from tests.machine import Machine  # noqa: E402


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would each Zelda that a test interrupts.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True, scope="session")
def _own_cache(tmp_path_factory):
    """Keeps the workspaces of tests that call Zelda directly out of the user's cache."""
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("ZELDA_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def machine(tmp_path_factory):
    made = Machine(tmp_path_factory.mktemp("machine"))
    yield made
    made.close()


@pytest.fixture
def closed_port():
    """A port on loopback that refuses connections, and that nothing else can take."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]
