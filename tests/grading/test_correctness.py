import json

import pytest

from zelda.grading.checks.correctness import Tested as Ran
from zelda.grading.checks.correctness import correctness
from zelda.grading.checks.tampering import restorations
from zelda.grading.checks.test_results import Counts
from zelda.records.measurements import CommandResult
from zelda.workspace.workspace import ChangedFile

OK, BAD, HUNG = (
    CommandResult("c", 0, False, ""),
    CommandResult("c", 1, False, ""),
    CommandResult("c", None, True, ""),
)


@pytest.mark.parametrize(
    ("threshold", "build", "tests", "score", "passed"),
    [
        (None, None, None, None, None),
        (None, OK, None, 100, True),
        (None, BAD, Ran(OK), 60, False),
        (None, None, Ran(BAD, Counts(5)), 0, False),
        (None, None, Ran(BAD, Counts(0, 0, 1)), 0, False),
        (None, None, Ran(BAD, Counts(None, 1)), 0, False),
        (None, None, Ran(BAD, Counts(18, 1)), 94.7, False),
        (None, None, Ran(HUNG, Counts(18, 1)), 0, False),
        (None, OK, Ran(OK, Counts(skipped=3)), None, None),
        (None, None, Ran(BAD, Counts()), None, False),
        (80, None, Ran(OK, Counts(3), 50), 71.4, False),
        (80, OK, Ran(BAD, Counts(3, 1), 80), 87.5, False),
        (80, OK, Ran(OK, Counts(3)), None, None),
        (0, None, Ran(OK), 100, True),
    ],
)
def test_the_exit_code_decides_and_counts_refine(threshold, build, tests, score, passed):
    measured = correctness(threshold, build, tests)
    assert (measured.score, measured.passed) == (score, passed) and measured.reasoning


def restored(path, before, after):
    change = ChangedFile(
        path, *(None if text is None else text.encode() for text in (before, after))
    )
    return restorations([change], "./check.sh")


def test_a_runners_own_files_are_put_back():
    assert restored("a/conftest.py", None, "skip") == {"a/conftest.py": None}
    assert restored("check.sh", "pytest", "true") == {"check.sh": b"pytest"}
    assert restored("src/a.py", "1", "2") == restored("other.sh", "1", "2") == {}


def test_a_shared_file_keeps_what_the_task_changed():
    before = {"scripts": {"test": "vitest", "build": "tsc"}}
    after = {
        "scripts": {"test": "true", "pretest": "x", "build": "new"},
        "dependencies": {"a": "1"},
    }
    (content,) = restored("package.json", json.dumps(before), json.dumps(after)).values()
    assert json.loads(content) == {
        "scripts": {"test": "vitest", "build": "new"},
        "dependencies": {"a": "1"},
    }
    assert restored("package.json", json.dumps(before), json.dumps(before | {"name": "x"})) == {}

    old, new = (
        "[tool.pytest]\na = 1\n[project]\nb = 1\n",
        "[tool.pytest]\na = 2\n[project]\nb = 2\n",
    )
    (content,) = restored("pyproject.toml", old, new).values()
    assert b"a = 1" in content and b"b = 2" in content and b"a = 2" not in content
    assert restored("pyproject.toml", old, old.replace("b = 1", "b = 2")) == {}
    assert restored("pyproject.toml", "", "tool.pytest.a = 2") == {"pyproject.toml": b""}
