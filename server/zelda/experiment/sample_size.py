"""Estimates how many trials a comparison needs, before it starts or after it was inconclusive."""

import math
from collections.abc import Sequence
from statistics import NormalDist

from zelda.experiment.comparison import Comparison
from zelda.experiment.statistics import Stratum, comparable_strata, permutation_p
from zelda.records.procedure import Procedure

# Each side needs this many trials to tell a pass rate of 30% from one of 80%, four times in five,
# at the first look. See docs/reference/statistics.md.
_LARGE_EFFECT_TRIALS = 20
_ALPHA = Procedure().final.pass_rate
_POWER = NormalDist().inv_cdf(0.8)
_STEPS = (*range(1, 11), 12, 15, 20, 25, 30, 40, 50, 75, 100)
_MOST_IN_ALL = 2000


def trials_for_a_large_effect(suites: int, comparisons: int) -> int:
    """Returns how many trials of each suite and variant it takes to find a large effect."""
    plain, corrected = (NormalDist().inv_cdf(1 - _ALPHA / m / 2) for m in (1, comparisons))
    in_all = _LARGE_EFFECT_TRIALS * ((corrected + _POWER) / (plain + _POWER)) ** 2
    return max(math.ceil(in_all / suites - 1e-9), 2)


def trials_short_of_a_large_effect(comparison: Comparison, comparisons: int) -> int:
    """Returns how many more trials of each suite it would take to find a large effect."""
    if not (strata := comparable_strata(comparison.passes.strata)):
        return 0
    have = min(min(stratum.n, stratum.baseline_n) for stratum in strata)
    return max(trials_for_a_large_effect(len(strata), comparisons) - have, 0)


def can_reach_a_verdict(trials: Sequence[int], comparisons: int) -> bool:
    """Tells whether there would be a verdict if one side always passed and the other never did.

    `trials` holds the number of trials of each suite, for one side.
    """
    return permutation_p([Stratum(n, n, 0, n) for n in trials]) <= _ALPHA / comparisons


def trials_to_settle(comparison: Comparison, comparisons: int) -> int | None:
    """Returns how many more trials of each suite would give a verdict, or None if too many would.

    It assumes that the new trials show three quarters of the present lead.
    """
    strata = comparable_strata(comparison.passes.strata)
    alpha = comparison.procedure.levels(comparison.batch + 1).pass_rate / comparisons
    for more in (step for step in _STEPS if step * len(strata) <= _MOST_IN_ALL):
        if strata and comparison.passes.p_of(_projected(strata, more)) <= alpha:
            return more
    return None


def _projected(strata: Sequence[Stratum], more: int) -> list[Stratum]:
    """Returns the counts to be expected after `more` further trials of each suite.

    Fractions of a pass carry over to the next suite, or rounding would erase a small lead.
    """
    projected, carried = [], [0.0, 0.0]
    for stratum in strata:
        rates = stratum.passed / stratum.n, stratum.baseline_passed / stratum.baseline_n
        gains = []
        for side, (own, other) in enumerate((rates, rates[::-1])):
            carried[side] += more * (own * 7 + other) / 8
            gains.append(min(max(round(carried[side]), 0), more))
            carried[side] -= gains[-1]
        passed, n, baseline_passed, baseline_n = stratum
        projected.append(
            Stratum(passed + gains[0], n + more, baseline_passed + gains[1], baseline_n + more)
        )
    return projected
