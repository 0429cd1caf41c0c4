"""What all metrics have in common, and how they come to an outcome."""

from collections.abc import Sequence
from typing import TypeVar

from zelda.config.models import MetricName
from zelda.config.resolution import ResolvedSuite
from zelda.records.evaluation import ExpectationResult, Outcome
from zelda.records.measurements import Details, Measurement, Measurements
from zelda.records.transcript import LIMITS, Ending

D = TypeVar("D", bound=Details)

_PASSES = {"followed": True, "broken": False, "unknown": None}


def needs_judge(suite: ResolvedSuite) -> bool:
    is_asked = any(expectation.judge for expectation in suite.expectations)
    return is_asked or suite.metrics.requirement_fulfillment or suite.metrics.tool_usage


def scored(
    metric: MetricName, score: float, reasoning: str, details: D, passed: bool | None = None
) -> Measurement[D]:
    score = round(min(max(score, 0), 100), 1)
    return Measurement(
        metric=metric, score=score, passed=passed, details=details, reasoning=reasoning
    )


def unmeasured(
    metric: MetricName, reason: str, details: D, passed: bool | None = None
) -> Measurement[D]:
    return Measurement(metric=metric, score=None, passed=passed, details=details, reasoning=reason)


def outcome(
    ending: Ending,
    metrics: Measurements,
    own: Sequence[ExpectationResult] = (),
    *,
    is_probe: bool = False,
) -> Outcome:
    """The checks, the criteria and the suite's own expectations decide.

    What could not be established is never a pass.
    """
    if ending == "settled" and not is_probe:  # Its checks came later, and meet unfinished work.
        return "ungraded"
    deciding = (metrics.functional_correctness, metrics.requirement_fulfillment)
    passes = [measurement.passed for measurement in deciding if measurement]
    passes += [_PASSES[one.result] for one in own if one.result in _PASSES]
    is_over_limit = ending in LIMITS and not (is_probe and ending == "max_turns")
    if is_over_limit or False in passes:
        return "failed"
    return "passed" if passes and all(passes) else "ungraded"
