import pytest

from tests.conformance import CONFORMANCE
from zelda.grading.checks.test_names import Case, NamedOutput, asking_for_names, junit_cases


def cases(output):
    reader = NamedOutput()
    reader.add(output)
    return reader.finish()


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("node-test-pass.txt", [4, 0, 0]),
        ("mocha-pass.txt", [4, 0, 0]),
        ("go-test-verbose-fail.txt", [3, 1, 1]),
        ("cargo-test-fail.txt", [3, 1, 1]),
    ],
)
def test_captured_output_names_each_test(name, counts):
    endings = [case.ending for case in cases((CONFORMANCE / "runner-output" / name).read_bytes())]
    assert [endings.count(ending) for ending in ("passed", "failed", "skipped")] == counts


@pytest.mark.parametrize(
    ("line", "case"),
    [
        ("PASSED t/a.py::Shop::test_a[x y]", Case("test_a[x y]", "passed", "t/a.py::Shop")),
        (" ✓ t/a.test.js > shop > costs two 3ms", Case("costs two", "passed", "t/a.test.js")),
        ("    ✕ costs two (3 ms)", Case("costs two", "failed")),
        ("    ○ skipped costs two", Case("costs two", "skipped")),
    ],
)
def test_a_name_holds_nothing_that_varies_between_runs(line, case):
    assert cases(line.encode()) == [case]


def test_a_junit_report_names_each_test():
    report = b"""<testsuite><testcase classname="a.test.js" name="shop &gt; one"/>
        <testcase classname="shop" name="TestTwo"><skipped/></testcase></testsuite>"""
    assert junit_cases(report) == [
        Case("one", "passed", "a.test.js"),
        Case("TestTwo", "skipped", "shop"),
    ]


@pytest.mark.parametrize(
    ("command", "asked"),
    [
        ("npx jest a", "npx jest --verbose a"),
        ("npx vitest run a", "npx vitest run --reporter=verbose a"),
        ("npx vitest run --reporter=dot", "npx vitest run --reporter=dot"),
        ("npx jest | tail -1", "npx jest | tail -1"),
    ],
)
def test_a_runner_is_asked_for_names_only_where_that_changes_nothing_else(command, asked):
    assert asking_for_names(command, ["a.test.js"]) == asked
