"""How many tests passed."""

from collections import Counter
from dataclasses import dataclass
from xml.etree import ElementTree


@dataclass(frozen=True)
class Counts:
    passed: int | None = 0
    """None where the runner does not say, as `go test` without -v."""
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
    """From the test cases: writers disagree on what the totals in the attributes cover."""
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
