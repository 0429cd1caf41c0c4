"""Measures codeQuality from the errors and warnings of the suite's linters."""

from zelda.config.resolution import ResolvedSuite
from zelda.grading.checks.command import run_check
from zelda.grading.checks.linter_results import LinterOutput
from zelda.grading.score import scored, unmeasured
from zelda.records.measurements import LinterRun, Measurement, QualityDetails
from zelda.sandbox.protocol import Sandbox


async def quality(suite: ResolvedSuite, sandbox: Sandbox) -> Measurement[QualityDetails]:
    if not (commands := [command for command in suite.static_analysis if command.strip()]):
        return unmeasured("codeQuality", "the suite has no staticAnalysis", QualityDetails())
    rows: list[LinterRun] = []
    uncounted = []
    for command in commands:
        output = LinterOutput()
        check = await run_check(sandbox, command, suite.execution.check_timeout_seconds, output.add)
        errors, warnings = output.finish()
        if not (check.ok or errors or warnings):
            errors = 1
            uncounted.append(f"; `{command}` {check.ending} with nothing to count")
        rows.append(
            LinterRun(
                command=command,
                exit_code=check.exit_code,
                timed_out=check.timed_out,
                passed=check.ok,
                errors=errors,
                warnings=warnings,
                output=check.output,
            )
        )
    errors, warnings = sum(row.errors for row in rows), sum(row.warnings for row in rows)
    return scored(
        "codeQuality",
        100 - 10 * errors - 2 * warnings,
        f"errors: {errors}, warnings: {warnings}{''.join(uncounted)}",
        QualityDetails(commands=rows, total_errors=errors, total_warnings=warnings),
    )
