"""How many trials a comparison needs, before it starts and after it has come out inconclusive."""

import math
from collections.abc import Sequence
from statistics import NormalDist

from zelda.analysis.comparison import Comparison
from zelda.analysis.statistics import Stratum, alpha_of, permutation_p, shared

# For each side, to tell 30% from 80% four times in five at the first look. See docs/statistics.md.
_LARGE_EFFECT_TRIALS = 20
_POWER = NormalDist().inv_cdf(0.8)
_STEPS = (*range(1, 11), 12, 15, 20, 25, 30, 40, 50, 75, 100)
_MOST_IN_ALL = 2000


def trials_for_a_large_effect(suites: int, comparisons: int) -> int:
    """For each suite and variant."""
    plain, corrected = (NormalDist().inv_cdf(1 - alpha_of(1) / m / 2) for m in (1, comparisons))
    in_all = _LARGE_EFFECT_TRIALS * ((corrected + _POWER) / (plain + _POWER)) ** 2
    return max(math.ceil(in_all / suites - 1e-9), 2)


def trials_short_of_a_large_effect(comparison: Comparison, comparisons: int) -> int:
    """How many more of each suite it would take to have those."""
    if not (strata := shared(comparison.strata)):
        return 0
    have = min(min(stratum.n, stratum.baseline_n) for stratum in strata)
    return max(trials_for_a_large_effect(len(strata), comparisons) - have, 0)


def can_reach_a_verdict(trials: Sequence[int], comparisons: int, batch: int = 1) -> bool:
    """With a perfect split. `trials` has each suite's, for one side."""
    return permutation_p([Stratum(n, n, 0, n) for n in trials]) <= alpha_of(batch) / comparisons


def trials_to_settle(comparison: Comparison, comparisons: int) -> int | None:
    """How many more of each suite would give a verdict, if three quarters of the lead holds."""
    strata = shared(comparison.strata)
    alpha = alpha_of(max(evaluation.batch for evaluation in comparison.ours) + 1) / comparisons
    for more in (step for step in _STEPS if step * len(strata) <= _MOST_IN_ALL):
        if strata and permutation_p(_grown(strata, more)) <= alpha:
            return more
    return None


def _grown(strata: Sequence[Stratum], more: int) -> list[Stratum]:
    """Fractions of a pass carry over to the next suite, or rounding would erase a small lead."""
    grown, owed = [], [0.0, 0.0]
    for stratum in strata:
        rates = stratum.passed / stratum.n, stratum.baseline_passed / stratum.baseline_n
        gains = []
        for side, (own, other) in enumerate((rates, rates[::-1])):
            owed[side] += more * (own * 7 + other) / 8
            gains.append(min(max(round(owed[side]), 0), more))
            owed[side] -= gains[-1]
        passed, n, baseline_passed, baseline_n = stratum
        grown.append(
            Stratum(passed + gains[0], n + more, baseline_passed + gains[1], baseline_n + more)
        )
    return grown
