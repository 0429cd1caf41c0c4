"""Concludes what repeated checks, before a solution and with it, show about a suite."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from zelda.errors import ZeldaError
from zelda.grading.checks.output_lines import without_colour
from zelda.grading.checks.sorted_tests import SortedTests
from zelda.records.measurements import CheckDetails, Measurement

CheckResult = Literal["passed", "failed", "unmeasured"]
VerificationStatus = Literal["verified", "unproven", "invalid", "flaky", "skipped", "error"]
_NOT_INSTALLED = re.compile("No module named|Cannot find (module|package)|: (command )?not found")


@dataclass(frozen=True)
class CheckAttempt:
    """Holds one trial of the checks, which had a fresh workspace."""

    result: CheckResult
    reason: str
    output: str
    """This is the end of what the deciding check printed."""


@dataclass(frozen=True)
class Verification:
    suite: str
    backend: str
    status: VerificationStatus
    reason: str
    before: Sequence[CheckAttempt] = ()
    after: Sequence[CheckAttempt] = ()
    output: str = ""
    """This explains a status other than `verified`."""
    error: ZeldaError | None = None
    tests: SortedTests | None = None
    """This is known for hidden tests with a solution, where the runner names its tests."""
    warnings: Sequence[ZeldaError] = ()
    """These are about the prompt, and do not change the status."""


def conclude(
    suite: str,
    backend: str,
    before: Sequence[CheckAttempt],
    after: Sequence[CheckAttempt],
    tests: SortedTests | None = None,
    flaky_tests: Collection[str] = (),
) -> Verification:
    """`after` is empty for a suite without a solution. The suite lists the `flaky_tests`."""

    def found(
        status: VerificationStatus, reason: str, shown: CheckAttempt | None = None
    ) -> Verification:
        reason += f" ({shown.reason})." if shown else "."
        output = shown.output if shown else ""
        if status == "invalid" and _NOT_INSTALLED.search(output):
            reason += " Something is not installed: add it to setupCommand."
        return Verification(suite, backend, status, reason, before, after, output, tests=tests)

    if tests and (unlisted := [id for id in tests.flaky if id not in flaky_tests]):
        said = "Some tests ended differently on the same code. To leave them out, add to the suite"
        lines = ["flakyTests:", *(f"  - {json.dumps(id, ensure_ascii=False)}" for id in unlisted)]
        return replace(found("flaky", said), reason=f"{said}:", output="\n".join(lines))
    for attempts, when in ((before, "before the solution"), (after, "with the solution")):
        if len({attempt.result for attempt in attempts}) > 1:
            results = ", ".join(attempt.result for attempt in attempts)
            odd = next(attempt for attempt in attempts if attempt.result != "passed")
            return found("flaky", f"The same code gave different results {when}: {results}", odd)
    if after and after[0].result != "passed":
        what = "fail" if after[0].result == "failed" else "measure nothing"
        return found("invalid", f"The checks {what} with the solution", after[0])
    if before[0].result != "failed":
        what = "pass" if before[0].result == "passed" else "measure nothing"
        return found("invalid", f"The checks {what} before any work is done", before[0])
    if not after:
        said = "The checks fail at the start, but with no solution nothing shows that they can pass"
        return found("unproven", said, before[0])
    return found("verified", "The checks fail before the solution and pass with it")


_LINES_SHOWN = 25

_RESULTS: dict[bool | None, CheckResult] = {True: "passed", False: "failed", None: "unmeasured"}


def attempt_of(measurement: Measurement[CheckDetails]) -> CheckAttempt:
    checks = measurement.details.commands
    deciding = next((check for check in checks if not check.ok), checks[-1])
    lines = without_colour(deciding.output).rstrip().splitlines()[-_LINES_SHOWN:]
    output = "\n".join(line[:500] for line in lines).strip("\n")
    return CheckAttempt(_RESULTS[measurement.passed], measurement.reasoning or "", output)
