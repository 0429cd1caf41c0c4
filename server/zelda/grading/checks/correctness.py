"""Measures functionalCorrectness from the build, the tests and their coverage."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from zelda.config.resolution import ResolvedSuite
from zelda.grading.checks.command import run_check
from zelda.grading.checks.ignored_edits import is_posix
from zelda.grading.checks.test_names import Case, NamedOutput, asking_for_names, junit_cases
from zelda.grading.checks.test_results import Counts, RunnerOutput, read_junit
from zelda.grading.score import scored, unmeasured
from zelda.records.measurements import CheckDetails, CommandResult, CountedTests, Measurement
from zelda.sandbox.protocol import Sandbox

_LARGEST_REPORT = 100_000_000


@dataclass(frozen=True)
class Tested:
    check: CommandResult
    counts: Counts | None = None
    coverage: float | None = None
    cases: Sequence[Case] = ()

    @property
    def succeeded(self) -> bool:
        """Counted failures outweigh an exit code of 0."""
        return self.check.ok and not (self.counts and self.counts.wrong)

    @property
    def names_all(self) -> bool:
        """Tells whether the runner named every test that it counted as passed."""
        if not (self.cases and self.counts) or self.counts.passed is None:
            return False
        return sum(case.ending == "passed" for case in self.cases) >= self.counts.passed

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


@dataclass(frozen=True)
class Decision:
    """Says whether the tests passed. `passed` is None where that could not be established."""

    passed: bool | None
    reason: str = ""
    share: float | None = None
    """This is the share of the deciding tests that passed, where the counts do not give it."""
    doubt: str | None = None
    deciding: int | None = None
    """This many deciding tests were seen to pass, and none was missed."""


async def run_checks(
    suite: ResolvedSuite,
    sandbox: Sandbox,
    progress: Callable[[str], None],
    hidden: Sequence[str] = (),
) -> tuple[CommandResult | None, Tested | None]:
    """Runs the build and the tests. With `hidden` files, it also finds out each test's ending."""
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
    output, names, command = RunnerOutput(), NamedOutput(), suite.test_command
    if hidden and not suite.test_report and is_posix(sandbox):
        command = asking_for_names(command, hidden)

    def read(chunk: bytes) -> None:
        output.add(chunk)
        if hidden:
            names.add(chunk)

    check = await run_check(sandbox, command, seconds, read, brief=command != suite.test_command)
    (counts, coverage), cases = output.finish(), names.finish()
    if suite.test_report:
        content = bytearray()
        await sandbox.execute(
            f"head -c {_LARGEST_REPORT} < {report}", timeout=seconds, on_output=content.extend
        )
        if reported := read_junit(bytes(content)):
            counts, cases = reported, junit_cases(bytes(content))
    # Each run has a workspace of its own, whose path must not tell the same test apart.
    root = f"{sandbox.root}/"
    cases = [Case(c.name.replace(root, ""), c.ending, c.place.replace(root, "")) for c in cases]
    return build, Tested(replace(check, command=suite.test_command), counts, coverage, cases)


def correctness(
    threshold: float | None,
    build: CommandResult | None,
    tests: Tested | None,
    flags: Sequence[str] = (),
    decision: Decision | None = None,
) -> Measurement[CheckDetails]:
    """Scores the checks. Without a `decision` on hidden tests, every test decides."""
    if not (build or tests):
        reason = "the suite has no buildCommand or testCommand"
        return unmeasured("functionalCorrectness", reason, CheckDetails(flags=list(flags)))
    decision = decision or Decision(not tests or tests.succeeded)
    details = _details(threshold, build, tests, [*flags, *filter(None, [decision.doubt])])
    if tests and decision.passed is not None:
        details = details.joined(CheckDetails(test_status="pass" if decision.passed else "fail"))
    if decision.deciding:
        details = details.joined(CheckDetails(deciding_tests=decision.deciding))
    succeeded = decision.passed is not False and (not build or build.ok)
    reasons = [f"buildCommand {build.ending}"] if build else []
    reasons += [tests.describe()] if tests else []
    reasons += [decision.reason] if decision.reason else []

    def without_score(reason: str) -> Measurement[CheckDetails]:
        return unmeasured("functionalCorrectness", reason, details, None if succeeded else False)

    if decision.passed is None:
        return without_score(decision.reason)
    if tests and tests.counts and tests.counts.none_ran and decision.share is None:
        return without_score(f"no test ran: testCommand {tests.check.ending}")
    weights = (40, 60) if threshold is None else (30, 50)
    parts = [(weights[0], float(build.ok))] if build else []
    if tests:
        parts.append((weights[1], tests.share if decision.share is None else decision.share))
    if threshold is not None:
        coverage = tests.coverage if tests else None
        if coverage is None and threshold > 0 and succeeded:
            return without_score("coverageThreshold is set, but the tests reported no coverage")
        met = (coverage or 0) >= threshold
        details = details.joined(CheckDetails(coverage_met=met))
        parts.append((20, float(met)))
        succeeded = succeeded and met
        reasons += [] if coverage is None else [f"coverage {coverage:g}% against {threshold:g}%"]
    score = 100 * sum(weight * share for weight, share in parts) / sum(w for w, _ in parts)
    return scored("functionalCorrectness", score, "; ".join(reasons), details, succeeded)


def _details(
    threshold: float | None, build: CommandResult | None, tests: Tested | None, flags: Sequence[str]
) -> CheckDetails:
    parts = []
    if build:
        parts.append(
            CheckDetails(
                build_status="pass" if build.ok else "fail",
                build_command=build.command,
                build_exit_code=build.exit_code,
                build_timed_out=build.timed_out,
                build_output=build.output,
            )
        )
    if tests:
        parts.append(
            CheckDetails(
                test_status="pass" if tests.check.ok else "fail",
                test_command=tests.check.command,
                test_exit_code=tests.check.exit_code,
                test_timed_out=tests.check.timed_out,
                test_output=tests.check.output,
            )
        )
    if tests and (counts := tests.counts):
        counted = CountedTests(
            passed=counts.passed,
            failed=counts.failed,
            errors=counts.errors,
            skipped=counts.skipped,
            total=None if counts.passed is None else counts.passed + counts.wrong,
        )
        parts.append(CheckDetails(test_counts=counted))
    if tests and tests.coverage is not None:
        parts.append(CheckDetails(coverage_percent=tests.coverage))
    if threshold is not None:
        parts.append(CheckDetails(coverage_threshold=threshold))
    return CheckDetails(build_status="skipped", flags=list(flags)).joined(*parts)
