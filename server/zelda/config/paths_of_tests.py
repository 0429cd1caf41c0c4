"""Tells from a path whether a file is a test. Paths are relative, and use forward slashes."""

import re

_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|spec|__snapshots__)/"
    r"|(?:^|/)test_[^/]*$|[._](?:test|spec)\.\w+$"
)
_GOES_WITH_TESTS = re.compile(
    r"(?:^|/)(?:specs|testdata|__(?:mocks|fixtures)__)/"
    r"|(?:^|/)(?:conftest\.py|tests?\.(?:py|[cm]?[jt]s))\Z"
    r"|[._](?:test-d|tst)\.\w+\Z"
)
_PYTEST_FILE = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test|tests?)\.py\Z")
_SCRIPT_FILE = re.compile(r"(?<!\.d)(?<!-d)(?<!\.tst)\.[cm]?[jt]sx?\Z")
_SUPPORT = re.compile(r"(?:^|/)_*(?:fixtures?|helpers?|support|mocks|utils?|setup)_*(?:/|\.\w+\Z)")
_NAMED_AS_TEST = re.compile(r"[._-](?:test|spec)\.\w+\Z")


def is_test(path: str) -> bool:
    """Tells whether a file is named as a test or lies in a folder of tests.

    Grading uses this narrow sense to report an agent that changed existing tests.
    """
    return bool(_TEST.search(path))


def belongs_with_tests(path: str) -> bool:
    """Tells whether a file is a test in the widest sense, which takes in fixtures and mocks.

    A suite that is drafted from a commit hides all such files from the agent.
    """
    return is_test(path) or bool(_GOES_WITH_TESTS.search(path))


def pytest_can_run(path: str) -> bool:
    """Tells whether a file that belongs with the tests can be named to pytest."""
    return bool(_PYTEST_FILE.search(path))


def node_can_run(path: str) -> bool:
    """Tells whether a file that belongs with the tests can be named to a JavaScript test runner.

    Tests of types cannot, and neither can helpers and fixtures.
    """
    is_support = _SUPPORT.search(path) and not _NAMED_AS_TEST.search(path)
    return bool(_SCRIPT_FILE.search(path)) and not is_support
