import signal

import pytest

pytest.register_assert_rewrite("tests.machine")

from tests.machine import Machine  # noqa: E402


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would each Zelda that a test interrupts.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def machine(tmp_path_factory):
    made = Machine(tmp_path_factory.mktemp("machine"))
    yield made
    made.close()
