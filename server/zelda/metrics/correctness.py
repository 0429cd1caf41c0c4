"""functionalCorrectness. The exit codes decide; counts only refine the score."""

import shlex
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from zelda.config.resolution import ResolvedSuite
from zelda.metrics.checks import Check, run_check
from zelda.metrics.runners.counts import Counts, read_junit
from zelda.metrics.runners.tests import RunnerOutput
from zelda.metrics.score import scored, unmeasured
from zelda.records.evaluation import Measurement
from zelda.sandbox.protocol import Sandbox

_LARGEST_REPORT = 100_000_000


@dataclass(frozen=True)
class Tested:
    check: Check
    counts: Counts | None = None
    coverage: float | None = None

    @property
    def share(self) -> float:
        if self.counts and self.counts.wrong:
            passed = self.counts.passed or 0
            return 0 if self.check.timed_out else passed / (passed + self.counts.wrong)
        return float(self.check.ok)

    def describe(self) -> str:
        said = f"testCommand {self.check.ending}"
        if not self.counts or not (self.check.ok or self.counts.wrong):
            return said
        if self.counts.passed is None:
            return f"{said}, {self.counts.wrong} failed" if self.counts.wrong else said
        return f"{said}, {self.counts.passed} of {self.counts.passed + self.counts.wrong} passed"


async def run_checks(
    suite: ResolvedSuite, sandbox: Sandbox, progress: Callable[[str], None]
) -> tuple[Check | None, Tested | None]:
    seconds, build = suite.execution.check_timeout_seconds, None
    if suite.build_command:
        progress("Building")
        build = await run_check(sandbox, suite.build_command, seconds)
    if not suite.test_command:
        return build, None
    progress("Running the tests")
    report = shlex.quote(suite.test_report or "")
    if suite.test_report:  # One from before could be stale, or written by the agent.
        await run_check(sandbox, f"rm -f -- {report}", seconds)
    output = RunnerOutput()
    check = await run_check(sandbox, suite.test_command, seconds, output.add)
    counts, coverage = output.finish()
    if suite.test_report:
        content = bytearray()
        await sandbox.execute(
            f"head -c {_LARGEST_REPORT} < {report}", timeout=seconds, on_output=content.extend
        )
        counts = read_junit(bytes(content)) or counts
    return build, Tested(check, counts, coverage)


def correctness(threshold: float | None, build: Check | None, tests: Tested | None) -> Measurement:
    if not (build or tests):
        return unmeasured("functionalCorrectness", "the suite has no buildCommand or testCommand")
    details = _details(threshold, build, tests)
    succeeded = all(check.ok for check in (build, tests and tests.check) if check)
    reasons = [f"buildCommand {build.ending}"] if build else []
    reasons += [tests.describe()] if tests else []

    def without_score(reason: str) -> Measurement:
        measured = unmeasured("functionalCorrectness", reason, details)
        return measured if succeeded else measured.with_(passed=False)

    if tests and tests.counts and tests.counts.none_ran:
        return without_score(f"no test ran: testCommand {tests.check.ending}")
    weights = (40, 60) if threshold is None else (30, 50)
    parts = [(weights[0], float(build.ok))] if build else []
    parts += [(weights[1], tests.share)] if tests else []
    if threshold is not None:
        coverage = tests.coverage if tests else None
        if coverage is None and threshold > 0 and succeeded:
            return without_score("coverageThreshold is set, but the tests reported no coverage")
        met = details["coverageMet"] = (coverage or 0) >= threshold
        parts.append((20, float(met)))
        succeeded = succeeded and met
        reasons += [] if coverage is None else [f"coverage {coverage:g}% against {threshold:g}%"]
    score = 100 * sum(weight * share for weight, share in parts) / sum(w for w, _ in parts)
    return scored("functionalCorrectness", score, "; ".join(reasons), details, succeeded)


def _details(threshold: float | None, build: Check | None, tests: Tested | None) -> dict[str, Any]:
    details: dict[str, Any] = {"buildStatus": "skipped"}
    for name, check in (("build", build), ("test", tests and tests.check)):
        if check:
            details |= {
                f"{name}Status": "pass" if check.ok else "fail",
                f"{name}Command": check.command,
                f"{name}ExitCode": check.exit_code,
                f"{name}TimedOut": check.timed_out,
                f"{name}Output": check.output,
            }
    if tests and (counts := tests.counts):
        total = None if counts.passed is None else counts.passed + counts.wrong
        details["testCounts"] = {**asdict(counts), "total": total}
    figures = {"coveragePercent": tests and tests.coverage, "coverageThreshold": threshold}
    return details | {name: value for name, value in figures.items() if value is not None}


def stored_checks(measurement: Measurement) -> list[Check]:
    """What the judge is shown, whether the checks ran just now or before."""
    details = measurement.details
    return [
        Check(*(details[f"{name}{part}"] for part in ("Command", "ExitCode", "TimedOut", "Output")))
        for name in ("build", "test")
        if f"{name}Command" in details
    ]
