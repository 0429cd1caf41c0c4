"""Checks the conditions that a run must meet for `zelda run` to exit with 0.

Every trial that has no grade counts against the working tree, whatever kept it from getting one.
"""

from collections.abc import Iterator, Sequence

from zelda.experiment.comparison import Comparison
from zelda.records.evaluation import Evaluation
from zelda.records.files import Record
from zelda.records.procedure import EXPECT, RATIOS, MeasureName


class Gates(Record):
    """Holds the gates that the user asked for. By default there are none."""

    fail_under: float | None = None
    """This is the lowest pass rate that will do, in percent."""
    fail_if_worse: bool = False
    fail_on: tuple[MeasureName, ...] = ()
    """Among these, `any` stands for all measures."""


def missed_gates(
    gates: Gates, evaluations: Sequence[Evaluation], comparisons: Sequence[Comparison]
) -> list[str]:
    """Returns one sentence for each gate that a run misses."""
    reasons = [] if gates.fail_under is None else list(_under(gates.fail_under, evaluations))
    # An ablation judges a piece, and says nothing about the working tree.
    compared = [one for one in comparisons if not one.piece]
    if gates.fail_if_worse:
        reasons += _worse("--fail-if-worse", "passRate", compared)
    for name in dict.fromkeys(gates.fail_on):
        reasons += _worse(f"--fail-on {name}", name, compared)
    return reasons


def _under(least: float, evaluations: Sequence[Evaluation]) -> Iterator[str]:
    trials = [one for one in evaluations if one.variant.is_working_tree]
    rate = 100 * sum(one.outcome == "passed" for one in trials) / len(trials) if trials else 0
    if rate < least:
        said = f"{rate:.4g}% passed, which is under --fail-under {least:g}."
        if missing := sum(one.outcome not in ("passed", "failed") for one in trials):
            said += f" Trials without a grade count as failed: {missing} of {len(trials)}."
        yield said


def _worse(option: str, asked: MeasureName, comparisons: Sequence[Comparison]) -> Iterator[str]:
    if not any(one.change for one in comparisons):
        yield f"Nothing was compared, so {option} cannot pass."
        return
    for comparison in comparisons:
        every = [measure.name for measure in comparison.deciding_measures]
        for name in every if asked == "any" else [asked]:
            if cause := _cause(comparison, name):
                yield f"{cause}, so {option} does not pass."


def _cause(comparison: Comparison, name: MeasureName) -> str | None:
    noun = "pass rate" if name == "passRate" else name.replace(EXPECT, "rate of following ", 1)
    if name not in comparison.evidence:
        return f"The {noun} could not be compared"
    measure = comparison.measure(name)
    if measure.verdict == "worse":
        return f"The {noun} is worse"
    # An expectation may apply on one side only. That is an inconclusive result, not a missing one.
    if measure.estimate is None and not (measure.expectation and _is_complete(comparison, name)):
        return f"The {noun} could not be compared"
    alpha = measure.alpha
    if any(side.skipped for pair in comparison.suites for side in pair):
        # Those trials are filled in below, so the level is that of a whole run.
        alpha = comparison.level(name, comparison.procedure.levels(comparison.batch))
    if not comparison.evidence[name].is_worse_at_worst(alpha, measure.margin):
        return None
    doubts = [] if _is_complete(comparison, name) else ["the trials without a result"]
    if name == "passRate" and comparison.flagged:
        doubts.append("the flagged passes")
    return f"The {noun} is worse with {' and '.join(doubts)} counted against the working tree"


def _is_complete(comparison: Comparison, name: MeasureName) -> bool:
    """Tells whether a rate has the result of every trial."""
    pairs = comparison.expectations.get(name, comparison.passes).pairs
    sides = (side for pair in pairs for side in pair)
    return name not in RATIOS and all(side.n == len(side.evaluations) for side in sides)
