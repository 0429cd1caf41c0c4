"""What repeated checks, before a solution and with it, show about a suite."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from zelda.errors import ZeldaError

Result = Literal["passed", "failed", "unmeasured"]
Status = Literal["verified", "unproven", "invalid", "flaky", "skipped", "error"]
_NOT_INSTALLED = re.compile("No module named|Cannot find (module|package)|: (command )?not found")


@dataclass(frozen=True)
class Attempt:
    """One trial of the checks, in a fresh workspace."""

    result: Result
    reason: str
    output: str
    """The end of what the deciding check printed."""


@dataclass(frozen=True)
class Verification:
    suite: str
    backend: str
    status: Status
    reason: str
    before: Sequence[Attempt] = ()
    after: Sequence[Attempt] = ()
    output: str = ""
    """What explains a status other than `verified`."""
    error: ZeldaError | None = None


def conclude(
    suite: str, backend: str, before: Sequence[Attempt], after: Sequence[Attempt]
) -> Verification:
    """`after` is empty for a suite without a solution."""

    def found(status: Status, reason: str, shown: Attempt | None = None) -> Verification:
        reason += f" ({shown.reason})." if shown else "."
        output = shown.output if shown else ""
        if status == "invalid" and _NOT_INSTALLED.search(output):
            reason += " Something is not installed: add it to setupCommand."
        return Verification(suite, backend, status, reason, before, after, output)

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
