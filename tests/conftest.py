import pytest

pytest.register_assert_rewrite("tests.machine")

from tests.machine import Machine  # noqa: E402


@pytest.fixture
def machine(tmp_path_factory):
    made = Machine(tmp_path_factory.mktemp("machine"))
    yield made
    made.close()
