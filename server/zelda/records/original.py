"""What a result of the original's implies, and does not state."""

from typing import Any


def implied(metrics: dict[str, Any]) -> dict[str, Any]:
    """`metrics` maps each name to its details."""
    session = metrics.get("efficiency", {})
    figures = {
        "cost_usd": session.get("costUsd"),
        "duration_ms": session.get("durationMs"),
        "turn_count": session.get("turnCount"),
    }
    known = {name: value for name, value in figures.items() if isinstance(value, int | float)}
    return known | {"outcome": _outcome(metrics)}


def _outcome(metrics: dict[str, Any]) -> str:
    """Its 100 for tests is no proof: it gave that to a run that it could not read."""
    verdicts: list[bool | None] = []
    if "requirementFulfillment" in metrics:
        criteria = metrics["requirementFulfillment"].get("criteria")
        verdicts.append(all(row.get("passed") for row in criteria) if criteria else None)
    if (checks := metrics.get("functionalCorrectness")) is not None:
        counts = checks.get("testCounts") or {}
        if (
            checks.get("buildStatus") == "fail"
            or counts.get("failed")
            or checks.get("coverageMet") is False
        ):
            verdicts.append(False)
        else:
            verdicts.append(True if counts.get("passed") else None)
    if False in verdicts:
        return "failed"
    return "passed" if verdicts and all(verdicts) else "ungraded"
