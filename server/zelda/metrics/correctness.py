"""functionalCorrectness: the build and the tests, judged by their exit codes."""

from typing import Any

from zelda.config.resolution import ResolvedSuite
from zelda.metrics.checks import Check
from zelda.metrics.score import scored, unmeasured
from zelda.records.evaluation import Measurement


def correctness(suite: ResolvedSuite, build: Check | None, tests: Check | None) -> Measurement:
    parts = [(n, c, weight) for n, c, weight in [("build", build, 40), ("test", tests, 60)] if c]
    if not parts:
        return unmeasured("functionalCorrectness", "the suite has no buildCommand or testCommand")
    details: dict[str, Any] = {"buildStatus": "skipped"}
    for name, check, _ in parts:
        details |= {
            f"{name}Status": "pass" if check.ok else "fail",
            f"{name}ExitCode": check.exit_code,
            f"{name}TimedOut": check.timed_out,
            f"{name}Output": check.output,
        }
    passed = all(check.ok for _, check, _ in parts)
    if passed and suite.coverage_threshold is not None:
        return unmeasured("functionalCorrectness", "this version cannot read coverage", details)
    score = 100 * sum(w for _, check, w in parts if check.ok) / sum(w for _, _, w in parts)
    reasoning = "; ".join(f"{name}Command {check.ending}" for name, check, _ in parts)
    return scored("functionalCorrectness", score, reasoning, details, passed)
