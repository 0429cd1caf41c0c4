"""codeQuality: the errors and warnings of the suite's linters."""

from typing import Any

from zelda.config.resolution import ResolvedSuite
from zelda.metrics.checks import run_check
from zelda.metrics.runners.linters import LinterOutput
from zelda.metrics.score import scored, unmeasured
from zelda.records.evaluation import Measurement
from zelda.sandbox.protocol import Sandbox


async def quality(suite: ResolvedSuite, sandbox: Sandbox) -> Measurement:
    if not (commands := [command for command in suite.static_analysis if command.strip()]):
        return unmeasured("codeQuality", "the suite has no staticAnalysis")
    rows: list[dict[str, Any]] = []
    uncounted = []
    for command in commands:
        output = LinterOutput()
        check = await run_check(sandbox, command, suite.execution.check_timeout_seconds, output.add)
        errors, warnings = output.finish()
        if not (check.ok or errors or warnings):
            errors = 1
            uncounted.append(f"; `{command}` {check.ending} with nothing to count")
        rows.append(
            {
                "command": command,
                "exitCode": check.exit_code,
                "timedOut": check.timed_out,
                "passed": check.ok,
                "errors": errors,
                "warnings": warnings,
                "output": check.output,
            }
        )
    errors, warnings = (sum(row[key] for row in rows) for key in ("errors", "warnings"))
    return scored(
        "codeQuality",
        100 - 10 * errors - 2 * warnings,
        f"errors: {errors}, warnings: {warnings}{''.join(uncounted)}",
        {"commands": rows, "totalErrors": errors, "totalWarnings": warnings},
    )
