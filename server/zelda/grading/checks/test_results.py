"""Counts the tests that passed, and reads their coverage, from what a runner reports."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from xml.etree import ElementTree

from zelda.grading.checks.output_lines import LineRules


@dataclass(frozen=True)
class Counts:
    passed: int | None = 0
    """It is None where the runner does not say, as with `go test` without -v."""
    failed: int = 0
    errors: int = 0
    skipped: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        passed = None if self.passed is None or other.passed is None else self.passed + other.passed
        return Counts(
            passed,
            self.failed + other.failed,
            self.errors + other.errors,
            self.skipped + other.skipped,
        )

    @property
    def wrong(self) -> int:
        return self.failed + self.errors

    @property
    def none_ran(self) -> bool:
        return self.passed == 0 and not self.wrong


def read_junit(report: bytes) -> Counts | None:
    """Counts the test cases, because writers disagree on what their totals cover."""
    try:
        root = ElementTree.fromstring(report)
    except (ElementTree.ParseError, ValueError, LookupError):
        return None
    if root.tag not in ("testsuites", "testsuite"):
        return None
    endings = Counter(
        next((tag for tag in ("failure", "error", "skipped") if case.find(tag) is not None), "")
        for case in root.iter("testcase")
    )
    return Counts(endings[""], endings["failure"], endings["error"], endings["skipped"])


_PYTEST = r"\d+ (?:x?passed|x?failed|errors?|skipped|deselected|warnings?|reruns?|subtests \w+)"
_Found = re.Match[str]


class RunnerOutput:
    def __init__(self) -> None:
        self._summaries: list[Counts] = []
        self._before_pytest: list[Counts] | None = None
        self._unittest_ran: int | None = None
        self._failed_files = 0
        self._go_verbose = False
        self._percent: float | None = None
        self._go_percents: list[float] = []
        self._lines = LineRules(
            {
                r"=+ test session starts =+$": self._pytest_starts,
                rf"(=+ )?({_PYTEST}(?:, {_PYTEST})*|no tests ran) in [\d.]+ ?s": self._pytest,
                r"Ran (\d+) tests? in [\d.]+s$": self._unittest_total,
                r"(?:OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$": self._unittest_ending,
                r"(?: +Test Files  |Test Suites: )(\d.*)": self._javascript_files,
                r"(?: +Tests  |Tests: +)(no tests|\d.*(?:\(\d+\)|total))$": self._javascript_tests,
                r"No test(?: file)?s found": lambda _: self._count(),
                r"  (\d+) (passing|failing|pending)(?: \(\d+\w+\))?$": self._one_figure,
                r"[#ℹ] (pass|fail|cancelled|skipped|todo) (\d+)$": self._node,
                r"=== RUN +Test": self._go_runs,
                r"--- (PASS|FAIL|SKIP): \S+ \(": self._go_test,
                r"(ok|FAIL|\?) *\t\S+[\t ](.*)": self._go_package,
                r"test result: \w+\. (.*)": lambda found: self._count(**_tally(found[1])),
                r"error: could not compile ": lambda _: self._count(errors=1),
                r"TOTAL +\d+ +\d+ .*?([\d.]*\d)%": self._coverage,
                r"(?:FAIL )?Required test coverage .* Total coverage: ([\d.]*\d)%": self._coverage,
                r"All files +\| +([\d.]*\d)": self._coverage,
                r"[#ℹ] all files +\| +([\d.]*\d)": self._coverage,
                r"Statements +: ([\d.]*\d)%": self._coverage,
                r"total:\s+\(statements\)\s+([\d.]*\d)%": self._coverage,
                r"([\d.]*\d)% coverage, \d+/\d+ lines": self._coverage,
            }
        )
        self.add = self._lines.add

    def finish(self) -> tuple[Counts | None, float | None]:
        """Returns the counts and the coverage in percent, each where the output showed it."""
        self._lines.finish()
        # Go gives a figure for each package and no sizes, so only the lowest is sure to hold.
        percent = (
            self._percent if self._percent is not None else min(self._go_percents, default=None)
        )
        return sum(self._summaries, Counts()) if self._summaries else None, percent

    def _count(
        self, passed: int | None = 0, failed: int = 0, errors: int = 0, skipped: int = 0
    ) -> None:
        self._summaries = [sum(self._summaries, Counts(passed, failed, errors, skipped))]

    def _pytest_starts(self, _: _Found) -> None:
        self._before_pytest = self._summaries

    def _pytest(self, found: _Found) -> None:
        if self._before_pytest is not None:
            # Whatever looked like a summary since the session began was a test's own output.
            self._summaries = self._before_pytest
        self._count(**_tally(found[2]))

    def _unittest_total(self, found: _Found) -> None:
        self._unittest_ran = int(found[1])

    def _unittest_ending(self, found: _Found) -> None:
        if self._unittest_ran is None:
            return
        said = Counter(
            {k.strip(): int(n) for k, n in re.findall(r"([a-z ]+)=(\d+)", found[1] or "")}
        )
        failed = said["failures"] + said["unexpected successes"]
        skipped = said["skipped"] + said["expected failures"]
        passed = max(self._unittest_ran - failed - said["errors"] - skipped, 0)
        self._count(passed, failed, said["errors"], skipped)
        self._unittest_ran = None

    def _javascript_files(self, found: _Found) -> None:
        self._failed_files = _tally(found[1]).get("failed", 0)

    def _javascript_tests(self, found: _Found) -> None:
        tally = _tally(found[1])
        # If more files failed than tests, the other files could not be loaded.
        self._count(**tally | {"errors": max(self._failed_files - tally.get("failed", 0), 0)})
        self._failed_files = 0

    def _one_figure(self, found: _Found) -> None:
        self._count(**_tally(found[0]))

    def _node(self, found: _Found) -> None:
        self._count(**_tally(f"{found[2]} {found[1]}"))

    def _go_runs(self, _: _Found) -> None:
        self._go_verbose = True

    def _go_test(self, found: _Found) -> None:
        self._count(**_tally(f"1 {found[1].lower()}"))

    def _go_package(self, found: _Found) -> None:
        if percent := re.search(r"coverage: ([\d.]*\d)%", found[2]):
            self._go_percents.append(float(percent[1]))
        self._count(errors=int(found[2].endswith(" failed]")))
        if "[" not in found[2] and not self._go_verbose:
            self._summaries = [replace(self._summaries[0], passed=None)]

    def _coverage(self, found: _Found) -> None:
        if found[1].count(".") <= 1:
            self._percent = float(found[1])


_MEANINGS = {
    "passed": ("passed", "passing", "pass", "xpassed"),
    "failed": ("failed", "failing", "fail"),
    "errors": ("error", "errors", "cancelled"),
    "skipped": ("skipped", "skip", "pending", "ignored", "todo", "xfailed"),
}


def _tally(text: str) -> dict[str, int]:
    said = re.findall(r"(\d+) ([a-z]+)", text)
    return {
        name: sum(int(number) for number, word in said if word in words)
        for name, words in _MEANINGS.items()
    }
