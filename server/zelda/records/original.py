"""Derives the outcome, cost and time that a result stored by the original does not state.

The original is the TypeScript command that Zelda replaces.
"""

from zelda.records.evaluation import Evaluation, Outcome, Result
from zelda.records.measurements import EfficiencyDetails, Measurements


def implied_result(stored: Evaluation) -> Result:
    metrics = stored.metrics
    session = metrics.efficiency.details if metrics.efficiency else EfficiencyDetails()
    return Result(
        outcome=_outcome(metrics),
        cost_usd=session.cost_usd or stored.cost_usd,
        duration_ms=round(session.duration_ms or stored.duration_ms),
        turn_count=stored.turn_count if session.turn_count is None else session.turn_count,
    )


def _outcome(metrics: Measurements) -> Outcome:
    """Derives the outcome from the details of the metrics.

    A score of 100 for the tests is no proof, because the original gave it to unreadable output too.
    """
    passes: list[bool | None] = []
    if metrics.requirement_fulfillment:
        passes.append(all(one.passed for one in metrics.rulings) if metrics.rulings else None)
    if metrics.functional_correctness:
        checks, counts = metrics.checks, metrics.checks.test_counts
        if (
            checks.build_status == "fail"
            or (counts and counts.failed)
            or checks.coverage_met is False
        ):
            passes.append(False)
        else:
            passes.append(True if counts and counts.passed else None)
    if False in passes:
        return "failed"
    return "passed" if passes and all(passes) else "ungraded"
