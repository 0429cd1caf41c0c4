import json
import tracemalloc

import pytest

from tests.conformance import CONFORMANCE
from zelda.grading.checks.linter_results import LinterOutput
from zelda.grading.checks.test_results import Counts, RunnerOutput, read_junit


def read(reader, output, chunk=7):
    output = output if isinstance(output, bytes) else output.encode()
    for start in range(0, len(output), chunk):
        reader.add(output[start : start + chunk])
    return reader.finish()


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_captured_output_gives_the_counts_that_it_shows(newline):
    folder = CONFORMANCE / "runner-output"
    for name, true in json.loads((folder / "expected.json").read_text()).items():
        output = (folder / name).read_bytes().replace(b"\n", newline)
        if true["kind"] == "lint":
            assert read(LinterOutput(), output) == (true["errors"], true["warnings"]), name
            continue
        if "Without -v" in true.get("note", ""):
            true |= {"passed": None, "skipped": 0}
        counts = Counts(true["passed"], true["failed"], true["errors"], true["skipped"])
        assert read(RunnerOutput(), output) == (counts, true["coverage"]), name


@pytest.mark.parametrize(
    ("output", "counts"),
    [
        ("5 passed", None),
        (
            "\x1b[31m1 failed\x1b[0m, 2 passed, 1 xfailed, 3 warnings in 61.2s (0:01:01)",
            Counts(2, 1, 0, 1),
        ),
        (
            "= test session starts =\n9 passed in 1s\nTests: 9 passed, 9 total\n= 1 error in 2s =",
            Counts(0, 0, 1),
        ),
        ("= test session starts =\n= 1 passed in 1s =\n" * 2, Counts(2)),
        ("Ran 4 tests in 0.1s\n\nOK (skipped=1, expected failures=1)", Counts(2, 0, 0, 2)),
        (" Test Files  1 failed (1)\n      Tests  1 failed | 18 passed (19)", Counts(18, 1)),
        (" Test Files  2 failed (2)\n      Tests  no tests", Counts(0, 0, 2)),
        (
            "Test Suites: 1 passed, 1 total\nTests:       1 todo, 2 passed, 3 total\n" * 2,
            Counts(4, 0, 0, 2),
        ),
        ("  3 passing (2s)\n  1 pending\n  2 failing", Counts(3, 2, 0, 1)),
        ("ℹ tests 3\nℹ pass 2\nℹ fail 0\nℹ cancelled 1", Counts(2, 0, 1)),
        ("?   \tshop\t[no test files]\nok  \tshop/a\t0.1s [no tests to run]", Counts()),
        ("?   \tshop\t[no test files]\nok  \tshop/a\t(cached)", Counts(None)),
        ("test result: FAILED. 1 passed; 2 failed; 3 ignored; 0 measured", Counts(1, 2, 0, 3)),
    ],
)
def test_only_a_runners_own_summary_counts(output, counts):
    assert read(RunnerOutput(), output)[0] == counts


@pytest.mark.parametrize(
    ("output", "percent"),
    [
        ("TOTAL      10      1    90%", 90),
        ("Statements   : 82.5% ( 33/40 )", 82.5),
        (
            "ok  \ta\t1s\tcoverage: 40.0%\nok  \tb\t1s\tcoverage: 90.0%",
            40,
        ),
        ("We have 100% coverage", None),
    ],
)
def test_coverage(output, percent):
    assert read(RunnerOutput(), output)[1] == percent


@pytest.mark.parametrize(
    ("output", "found"),
    [
        ("src/a b.c:3:1: warning: unused\nC:\\x\\b.c:9: error: no\nb.c:9: note: here", (1, 1)),
        ("\x1b[96ma.ts\x1b[0m:1:2 - error TS1: no", (1, 0)),
        (
            "warning: unused\n --> src/a.rs:1:2\nerror[E1]: no\n --> src/a.rs:3:4\nerror: aborting",
            (1, 1),
        ),
        ("Started at 12:30:45: fine\nhttp://example.com:80: up", (0, 0)),
    ],
)
def test_linters(output, found):
    assert read(LinterOutput(), output) == found


def test_junit_is_counted_by_its_cases():
    cases = "".join(
        f"<testcase>{inner}</testcase>" for inner in ["", "<failure/>", "<error/>", "<skipped/>"]
    )
    assert read_junit(
        f'<testsuites tests="99"><testsuite>{cases}</testsuite></testsuites>'.encode()
    ) == Counts(1, 1, 1, 1)
    assert read_junit(b"<html/>") is read_junit(b"cut <") is None


def test_memory_does_not_grow_with_the_output():
    reader = RunnerOutput()
    tracemalloc.start()
    for block in [b"--- PASS: TestA (0.00s)\n" * 20, b"x" * 200_000] * 200:
        reader.add(block)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3_000_000 and reader.finish()[0].passed > 3000
