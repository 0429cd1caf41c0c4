"""The parts of a result's `details` that people read, in our results and the original's."""

import re
from dataclasses import dataclass

from zelda.records.evaluation import Evaluation

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


@dataclass(frozen=True)
class Criterion:
    text: str
    verdict: str
    reason: str
    quote: str


def criteria(evaluation: Evaluation) -> list[Criterion]:
    metric = evaluation.metrics.get("requirementFulfillment")
    return [
        Criterion(
            str(row.get("criterion", "")),
            row.get("verdict") or ("pass" if row.get("passed") else "fail"),
            str(row.get("reasoning", "")),
            row.get("quote", ""),
        )
        for row in (metric.details.get("criteria", []) if metric else [])
    ]


def failing_output(evaluation: Evaluation, lines: int) -> dict[str, str]:
    """The last lines of each command that failed, by its key in the suite."""
    metric = evaluation.metrics.get("functionalCorrectness")
    details = metric.details if metric else {}
    return {
        f"{name}Command": "\n".join(_COLOUR.sub("", output).strip("\r\n").split("\n")[-lines:])
        for name in ("build", "test")
        if details.get(f"{name}Status") == "fail" and (output := details.get(f"{name}Output"))
    }
