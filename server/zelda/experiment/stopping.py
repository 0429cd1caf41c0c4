"""Decides whether a comparison needs its remaining rounds.

It does not once its advice is settled, or plainly will not be.
docs/reference/statistics.md has the method.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist

from zelda.experiment.comparison import Comparison, comparisons_within
from zelda.experiment.gates import Gates, missed_gates
from zelda.experiment.measure import Measure
from zelda.records.evaluation import Evaluation
from zelda.records.procedure import RATIOS

# A run gives up when no measure has this chance of a verdict by its last round.
_LEAST_HOPE = 0.05
# Advice is not settled while a measure has this chance of a verdict that would change it.
_MOST_RISK = 0.20
_NORMAL = NormalDist()


def can_stop(ended: Sequence[Evaluation], remaining: Sequence[Evaluation], gates: Gates) -> bool:
    """Tells whether a run can do without the `remaining` trials, given those that have ended."""
    comparisons = comparisons_within(ended)
    share = len(ended) / (len(ended) + len(remaining))
    return (
        bool(comparisons)
        and all(_is_settled(one, share) or _is_hopeless(one, share) for one in comparisons)
        and _exit_code_is_known(gates, ended, remaining)
    )


def _is_settled(comparison: Comparison, share: float) -> bool:
    """A saving in time settles nothing while the cost is on its way to being worse."""
    if comparison.advice in ("undecided", "untested"):
        return False
    measures = comparison.deciding_measures
    lacking = {"better", "worse"} - {measure.verdict for measure in measures}
    return not any(
        measure.verdict == "inconclusive"
        and ("better" if measure.gain > 0 else "worse") in lacking
        and _chance_of_a_verdict(comparison, measure, share) >= _MOST_RISK
        for measure in measures
    )


def _is_hopeless(comparison: Comparison, share: float) -> bool:
    """Trials that ended in an error say nothing yet, since `resume` can still repeat them."""
    trials = [*comparison.variant_trials, *comparison.baseline_trials]
    if any(trial.status != "done" for trial in trials):
        return False
    measures = comparison.deciding_measures
    if all(_could_become_the_same(measure, share) for measure in measures):
        return False
    return all(
        measure.verdict == "same" or _chance_of_a_verdict(comparison, measure, share) < _LEAST_HOPE
        for measure in measures
    )


def _chance_of_a_verdict(comparison: Comparison, measure: Measure, share: float) -> float:
    """Returns the predictive power: the chance that the side that leads wins at the last look.

    `share` is the part of the planned trials that has ended.
    """
    if measure.estimate is not None and measure.interval is None:
        return 1.0  # The trials are still too few to show their own spread.
    level = comparison.level(measure.name, comparison.procedure.final)
    seen = measure.p
    saves = measure.name in RATIOS and measure.gain > 0
    if saves and not any(one.passed for one, _ in comparison.suites):
        seen = 1.0  # A saving counts only among the trials that pass.
    lead, needed = (-_NORMAL.inv_cdf(max(p, 1e-300) / 2) for p in (seen, level))
    return _NORMAL.cdf((lead - needed * math.sqrt(share)) / math.sqrt(1 - share))


def _could_become_the_same(measure: Measure, share: float) -> bool:
    """At best an interval narrows in step with the trials, as that of a rate near 100% does."""
    if measure.interval is None:
        return False
    low, high = measure.interval
    return (high - low) * share <= 2 * measure.margin and abs(measure.gain) <= measure.margin


def _exit_code_is_known(
    gates: Gates, ended: Sequence[Evaluation], remaining: Sequence[Evaluation]
) -> bool:
    """Tells whether the gates give one answer now, and at the best and the worst that can come."""
    if gates == Gates():
        return True
    if set(gates.fail_on) - {"passRate"}:
        # Time and cost have no bounds, and nobody knows how often an expectation will yet apply.
        return False

    def with_the_rest(*, working_tree_passes: bool) -> list[Evaluation]:
        supposed = (
            _supposed(one, passed=one.variant.is_working_tree == working_tree_passes)
            for one in remaining
        )
        return [*ended, *supposed]

    futures = (
        ended,
        with_the_rest(working_tree_passes=True),
        with_the_rest(working_tree_passes=False),
    )
    return len({bool(missed_gates(gates, one, comparisons_within(one))) for one in futures}) == 1


def _supposed(trial: Evaluation, *, passed: bool) -> Evaluation:
    return trial.model_copy(update={"status": "done", "outcome": "passed" if passed else "failed"})
