"""What every metric's result has in common."""

from collections.abc import Mapping
from typing import Any

from zelda.config.models import MetricName
from zelda.records.evaluation import Measurement, Outcome
from zelda.records.transcript import LIMITS, Ending

DECIDING: tuple[MetricName, ...] = ("functionalCorrectness", "requirementFulfillment")


def scored(
    metric: MetricName,
    score: float,
    reasoning: str,
    details: dict[str, Any],
    passed: bool | None = None,
) -> Measurement:
    score = round(min(max(score, 0), 100), 1)
    return Measurement(
        metric=metric, score=score, passed=passed, details=details, reasoning=reasoning
    )


def unmeasured(
    metric: MetricName, reason: str, details: dict[str, Any] | None = None
) -> Measurement:
    return Measurement(metric=metric, score=None, details=details or {}, reasoning=reason)


def outcome(ending: Ending, metrics: Mapping[str, Measurement]) -> Outcome:
    """What could not be established is never a pass."""
    verdicts = [metrics[name].passed for name in DECIDING if name in metrics]
    if ending in LIMITS or False in verdicts:
        return "failed"
    return "passed" if verdicts and all(verdicts) else "ungraded"
